#include "core/kernels/letter_case.h"

#include <cstdint>

namespace tensorscope::kernels {

void flipCase(std::span<char> text, char firstLetter) {
    for (char& byte : text) {
        byte = static_cast<char>(byte ^ (static_cast<std::uint8_t>(byte - firstLetter) < 26 ? 'a' ^ 'A' : 0));
    }
}

}  // namespace tensorscope::kernels
