#pragma once

#include "core/model/entry_point.h"

#include <string>

namespace tensorscope {

class Progress;

/// The value for `input` in a tensor file: its only tensor, or the one of the input's name. A string input takes
/// any other file as its bytes.
Tensor fileValue(const std::string& path, const Endpoint& input, Progress& progress);

/// fileValue() if `text` names a file, else typedValue().
Tensor inputValue(const std::string& text, const Endpoint& input, Progress& progress);

}  // namespace tensorscope
