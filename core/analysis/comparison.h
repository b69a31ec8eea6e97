#pragma once

#include "core/tensor/tensor.h"

#include <string>

namespace tensorscope {

/// A number agrees if it is within `absolute + relative * |expected|`. NaN agrees with NaN.
struct Tolerance {
    double relative = 1e-5;
    double absolute = 1e-5;
    /// Otherwise only floating-point and complex numbers may differ at all.
    bool coversIntegers = false;
};

/// The index along each axis of the element at a flat position.
Indices indexAt(const Shape& shape, Index position);

/// How `actual` differs from `expected` in dtype, shape or values, for the user; empty if they agree.
std::string describeMismatch(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance);

}  // namespace tensorscope
