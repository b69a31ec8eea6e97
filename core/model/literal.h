#pragma once

#include "core/tensor/tensor.h"

#include <string_view>

namespace tensorscope {

/// Reads `3`, `-inf`, `true`, `"text"` or such values in nested brackets. Numbers are int64 if all are whole, else
/// float64; `true` and `false` are 1 and 0. Throws, quoting the place, if the text is something else.
Tensor parseLiteral(std::string_view text);

/// Reads a complete shape, such as `[2, 3]`.
Shape parseShape(std::string_view text);

}  // namespace tensorscope
