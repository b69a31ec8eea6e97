#pragma once

#include "core/base/input_file.h"

#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

/// The nearest float to a decimal number, or to "nan", "inf" or "infinity" in any case. Nothing for other text,
/// or for a finite number beyond float32's range.
std::optional<float> parseFloat(std::string_view text);

/// Up to `size` bytes of a file as text: without a byte order mark, and as UTF-8 if the mark says UTF-16.
std::string readText(const InputFile& file, std::int64_t size);

/// Text from a file, short and safe enough to quote in a message.
std::string excerpt(std::string_view text);

}  // namespace tensorscope
