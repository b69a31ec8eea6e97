#pragma once

#include "core/tensor/tensor.h"

#include <functional>

namespace tensorscope::kernels {

/// The real forms keep only the frequencies from 0 to half the length. The inverse ones divide by the length.
enum class Fourier { Forward, Inverse, RealForward, RealInverse };

using FourierTransform = std::function<Tensor(const Tensor&)>;

/// Prepares a discrete Fourier transform of any positive length along an axis, which it cuts or pads with zeros
/// to fit. `complexType` is complex64 or complex128. It takes time in O(n log n).
FourierTransform planFourier(Fourier kind, DType complexType, Index axis, Index length);

}  // namespace tensorscope::kernels
