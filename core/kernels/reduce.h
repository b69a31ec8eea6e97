#pragma once

#include "core/kernels/element_loop.h"
#include "core/tensor/tensor.h"

#include <span>

namespace tensorscope::kernels {

/// Max and Min pass NaN on, and serve as "any" and "all" for bool.
enum class Reduction { Sum, Mean, Product, Max, Min };

/// `shape` without those axes, or with size 1 there. An axis may be negative or repeated.
Shape reducedShape(const Shape& shape, std::span<const Index> axes, bool keepDims);

/// Reduces a tensor of any number dtype along `axes`. The result does not depend on the number of threads.
Tensor reduce(Reduction reduction, const Tensor& tensor, std::span<const Index> axes, bool keepDims = false);
/// The same along every axis, to a scalar.
Tensor reduceAll(Reduction reduction, const Tensor& tensor);
/// For float32 and float64.
Tensor sumOfSquares(const Tensor& tensor, std::span<const Index> axes, bool keepDims = false);

/// The scalar that reducing no elements gives: 0 for a sum or a mean, 1, or the lowest or highest value there is.
Tensor identityOf(Reduction reduction, DType dtype);
/// The loop that combines two rows of a widened() dtype; for a mean it adds them.
ElementLoop pairLoopOf(Reduction reduction, DType dtype);

}  // namespace tensorscope::kernels
