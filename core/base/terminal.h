#pragma once

#include <cstdio>

namespace tensorscope {

bool isTerminal(std::FILE* stream);

}  // namespace tensorscope
