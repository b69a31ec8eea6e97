#pragma once

#include "core/tensor/tensor.h"

#include <vector>

namespace tensorscope {

enum class Finiteness : char { Finite, NotANumber, Infinity, NegativeInfinity };

/// Floating-point or complex.
bool mayBeNonFinite(const Tensor& tensor);
bool hasNonFinite(const Tensor& tensor);

/// One for each element. A complex number goes by its first part that is not finite.
std::vector<Finiteness> finitenessOf(const Tensor& tensor);

/// A copy with 1 for each element that is not finite, but for those that `spared` marks; it may be empty.
Tensor healed(const Tensor& tensor, const std::vector<bool>& spared);

}  // namespace tensorscope
