#pragma once

#include <span>

namespace tensorscope::kernels {

/// Gives the other case to the 26 letters from `firstLetter` on, which is 'a' or 'A'.
void flipCase(std::span<char> text, char firstLetter);

}  // namespace tensorscope::kernels
