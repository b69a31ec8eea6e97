#pragma once

#include "core/kernels/element_ops.h"

/// Elementwise arithmetic, with broadcasting, for kernels that are best read as formulas.
namespace tensorscope::formulas {

inline Tensor operator+(Tensor x, Tensor y) {
    return kernels::apply(kernels::element::add, std::move(x), std::move(y));
}

inline Tensor operator-(Tensor x, Tensor y) {
    return kernels::apply(kernels::element::subtract, std::move(x), std::move(y));
}

inline Tensor operator*(Tensor x, Tensor y) {
    return kernels::apply(kernels::element::multiply, std::move(x), std::move(y));
}

inline Tensor operator+(Tensor x, double y) {
    const DType dtype = x.dtype();
    return std::move(x) + kernels::scalarOf(dtype, y);
}

inline Tensor operator*(Tensor x, double y) {
    const DType dtype = x.dtype();
    return std::move(x) * kernels::scalarOf(dtype, y);
}

}  // namespace tensorscope::formulas
