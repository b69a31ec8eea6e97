#include "core/base/terminal.h"

#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>

namespace tensorscope {

bool isTerminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

std::size_t terminalWidthOf(std::string_view utf8) {
    std::size_t width = 0;
    while (!utf8.empty()) {
        utf8proc_int32_t code = static_cast<unsigned char>(utf8.front());
        const auto length = code < 0x80 ? 1
                                        : utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                                                           std::ssize(utf8), &code);
        width += code < 0x80 ? 1 : utf8proc_charwidth(code);
        utf8.remove_prefix(std::max<std::ptrdiff_t>(length, 1));
    }
    return width;
}

}  // namespace tensorscope
