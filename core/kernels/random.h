#pragma once

#include "core/kernels/philox.h"
#include "core/tensor/tensor.h"

// Tensors of random values. From the same stream they hold the same values as TensorFlow's.

namespace tensorscope::kernels {

/// How many blocks of its stream an op sets aside for each value that it makes.
inline constexpr std::uint64_t blocksPerValue = 256;

using FirstBlocks = std::array<Philox::Block, 64>;
/// The first block of those set aside for each of the next values.
FirstBlocks firstBlocksOfValues(const Philox& stream);

/// Floating-point values in [0, 1).
Tensor randomUniform(const Philox& stream, DType dtype, const Shape& shape);
Tensor randomNormal(const Philox& stream, DType dtype, const Shape& shape);
/// Normal values within two standard deviations.
Tensor randomTruncatedNormal(const Philox& stream, DType dtype, const Shape& shape);
/// Integers of 32 or 64 bits, over their whole range.
Tensor randomBits(const Philox& stream, DType dtype, const Shape& shape);
/// Integers of 32 or 64 bits in [low, high), which must not be empty.
Tensor randomIntegers(const Philox& stream, DType dtype, const Shape& shape, Index low, Index high);

/// These two give float64 values, and repeat the float64 parameters along the leading axes of `shape`.
Tensor randomGamma(const Philox& stream, const Shape& shape, const Tensor& alphas);
Tensor randomPoisson(const Philox& stream, const Shape& shape, const Tensor& rates);
/// For each row of float64 `logits`, `count` int64 class numbers.
Tensor randomClasses(const Philox& stream, const Tensor& logits, Index count);
Indices randomPermutation(const Philox& stream, Index size);

}  // namespace tensorscope::kernels
