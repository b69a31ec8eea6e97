#pragma once

#include <cstdint>

namespace tensorscope::kernels {

/// out[i] = f(x[i], y[i]) for `count` contiguous elements. A unary loop ignores `y`. `out` may be `x` or `y`.
using ElementLoop = void (*)(void* out, const void* x, const void* y, std::int64_t count);

}  // namespace tensorscope::kernels
