#pragma once

#include "core/tensor/tensor.h"

#include <string>

namespace tensorscope {

/// One element. A float gets `digits` significant digits or, with 0, the fewest that read back to the same
/// bits. A string is given as its raw bytes; pass it through printable() before showing it.
std::string elementText(const Tensor& tensor, Index position, int digits = 0);

/// Nested brackets over several lines, as NumPy prints them, with "..." for the middle of long axes when the
/// tensor has more than `limit` elements. Safe for a terminal.
std::string tensorText(const Tensor& tensor, Index limit = 1000);

}  // namespace tensorscope
