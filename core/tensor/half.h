#pragma once

#include "core/tensor/dtype.h"

namespace tensorscope {

/// One value at a time. Whole tensors go through kernels::cast.
float toFloat(Float16 value);
float toFloat(BFloat16 value);
Float16 toFloat16(float value);
BFloat16 toBFloat16(float value);

}  // namespace tensorscope
