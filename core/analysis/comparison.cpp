#include "core/analysis/comparison.h"

#include "core/base/callback.h"
#include "core/base/text.h"
#include "core/kernels/cast.h"
#include "core/tensor/value_text.h"

#include <cmath>
#include <cstring>

namespace tensorscope {
namespace {

using Complex = std::complex<double>;

bool isNan(Complex number) {
    return std::isnan(number.real()) || std::isnan(number.imag());
}

bool isClose(Complex actual, Complex expected, const Tolerance& tolerance) {
    if (actual == expected || (isNan(actual) && isNan(expected))) {
        return true;
    }
    const double size = std::abs(expected);
    return std::isfinite(size) && std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * size;
}

std::string describeValues(const Tensor& actual, const Tensor& expected, Callback<bool(Index)> agreesAt) {
    Index differing = 0;
    Index first = 0;
    for (Index i = expected.count() - 1; i >= 0; --i) {
        if (!agreesAt(i)) {
            ++differing;
            first = i;
        }
    }
    if (differing == 0) {
        return {};
    }
    return fmt::format("{} of {} values differ, first at [{}]: {}, expected {}", differing, expected.count(),
                       fmt::join(indexAt(expected.shape(), first), ", "), printable(elementText(actual, first)),
                       printable(elementText(expected, first)));
}

}  // namespace

Indices indexAt(const Shape& shape, Index position) {
    Indices index = shape.strides();
    for (int axis = 0; axis < shape.rank(); ++axis) {
        index[axis] = position / index[axis] % shape[axis];
    }
    return index;
}

std::string describeMismatch(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
    const DType dtype = expected.dtype();
    if (actual.dtype() != dtype || actual.shape() != expected.shape()) {
        return fmt::format("it is {} {}, expected {} {}", actual.dtype(), actual.shape(), dtype, expected.shape());
    }
    if (dtype == DType::String) {
        return describeValues(actual, expected, [&](Index i) {
            return actual.data<std::string>()[i] == expected.data<std::string>()[i];
        });
    }
    if (!isPlain(dtype)) {
        return fmt::format("{} values cannot be compared", dtype);
    }
    if (isFloating(dtype) || isComplex(dtype) || tolerance.coversIntegers) {
        const Tensor a = kernels::cast(actual, DType::Complex128);
        const Tensor b = kernels::cast(expected, DType::Complex128);
        return describeValues(actual, expected,
                              [&](Index i) { return isClose(a.data<Complex>()[i], b.data<Complex>()[i], tolerance); });
    }
    const int size = sizeOf(dtype);
    return describeValues(actual, expected, [&](Index i) {
        return std::memcmp(actual.bytes() + i * size, expected.bytes() + i * size, size) == 0;
    });
}

}  // namespace tensorscope
