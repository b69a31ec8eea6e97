#include "core/base/terminal.h"

#include <unistd.h>

namespace tensorscope {

bool isTerminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

}  // namespace tensorscope
