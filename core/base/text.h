#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

/// Text from a model, made safe to show: control characters and bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view bytes);

/// " Did you mean 'a' or 'b'?" with the candidates nearest to `name`, or nothing when none is near.
std::string didYouMean(std::string_view name, std::span<const std::string> candidates);

/// "512 B", "1.5 MiB".
std::string byteCountText(std::int64_t bytes);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Without ASCII white space at either end.
std::string_view trimmed(std::string_view text);

}  // namespace tensorscope
