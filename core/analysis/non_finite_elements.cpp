#include "core/analysis/non_finite_elements.h"

#include "core/kernels/cast.h"
#include "core/kernels/summary.h"

#include <cmath>

namespace tensorscope {
namespace {

Finiteness finitenessOf(double number) {
    if (std::isinf(number)) {
        return number > 0 ? Finiteness::Infinity : Finiteness::NegativeInfinity;
    }
    return std::isnan(number) ? Finiteness::NotANumber : Finiteness::Finite;
}

}  // namespace

bool mayBeNonFinite(const Tensor& tensor) {
    return isFloating(tensor.dtype()) || isComplex(tensor.dtype());
}

bool hasNonFinite(const Tensor& tensor) {
    return mayBeNonFinite(tensor) && kernels::summarize(tensor).finite < tensor.count();
}

std::vector<Finiteness> finitenessOf(const Tensor& tensor) {
    std::vector<Finiteness> kinds(tensor.count());
    if (isComplex(tensor.dtype())) {
        const Tensor wide = kernels::cast(tensor, DType::Complex128);
        std::ranges::transform(wide.values<std::complex<double>>(), kinds.begin(), [](std::complex<double> number) {
            return finitenessOf(std::isfinite(number.real()) ? number.imag() : number.real());
        });
    } else {
        const Tensor wide = kernels::cast(tensor, DType::Float64);
        std::ranges::transform(wide.values<double>(), kinds.begin(),
                               [](double number) { return finitenessOf(number); });
    }
    return kinds;
}

Tensor healed(const Tensor& tensor, const std::vector<bool>& spared) {
    const Tensor one = kernels::cast(Tensor::scalar(1.0F), tensor.dtype());
    const std::vector<Finiteness> kinds = finitenessOf(tensor);
    const Index size = one.byteCount();
    Tensor copy = tensor.clone();
    for (Index i = 0; i < copy.count(); ++i) {
        if (kinds[i] != Finiteness::Finite && (spared.empty() || !spared[i])) {
            std::copy_n(one.bytes(), size, copy.mutableBytes() + i * size);
        }
    }
    return copy;
}

}  // namespace tensorscope
