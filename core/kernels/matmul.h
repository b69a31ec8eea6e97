#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

struct Transposes {
    bool left = false;
    bool right = false;
};

/// The matrix product over the last two axes; the axes before them broadcast. Both have one widened() dtype.
Tensor matmul(const Tensor& left, const Tensor& right, Transposes transposes = {});

}  // namespace tensorscope::kernels
