#include "core/kernels/element/instances.h"

#include <numbers>

namespace tensorscope::kernels::element {
namespace {

namespace packet = Eigen::internal;

/// Without branches or calls, so that loops over it are vectorized.
[[gnu::always_inline]] inline float angleOf(float y, float x) {
    constexpr float pi = std::numbers::pi_v<float>;
    const float width = std::abs(x);
    const float height = std::abs(y);
    const bool isSteep = height > width;
    const float ratio = (isSteep ? width : height) / (isSteep ? height : width);
    const float slope = width == height ? (width == 0 ? 0.f : 1.f) : ratio;
    const float inOctant =
        slope * polynomial(slope * slope, 1.f, -0.333331527f, 0.199937716f, -0.142110436f, 0.106659525f, -0.075520903f,
                           0.0432102455f, -0.0163668418f, 0.0029203976f);
    const float inQuadrant = isSteep ? pi / 2 - inOctant : inOctant;
    return std::copysign(std::bit_cast<std::int32_t>(x) < 0 ? pi - inQuadrant : inQuadrant, y);
}

double angleOf(double y, double x) {
    return std::atan2(y, x);
}

}  // namespace

constinit const ElementOp exp = packetOp(inexactTypes, [](auto x) { return exponential(x); });
constinit const ElementOp expm1 = packetOp(inexactTypes, [](auto x) { return packet::pexpm1(x); });
constinit const ElementOp log = packetOp(inexactTypes, [](auto x) { return logarithm(x); });
constinit const ElementOp log1p = packetOp(inexactTypes, [](auto x) { return logarithmOfOnePlus(x); });
constinit const ElementOp xLogY =
    packetOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero<T>(x, x * logarithm(y)); });
constinit const ElementOp xLog1pY =
    packetOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero<T>(x, x * logarithmOfOnePlus(y)); });
constinit const ElementOp logAddExp = plainOp(
    floatTypes,
    []<class T>(T x, T y) {
        // Equal infinities have no difference.
        return x == y ? x + std::numbers::ln2_v<T> : largerOf(x, y) + std::log1p(std::exp(-std::abs(x - y)));
    },
    costly);

constinit const ElementOp sin = packetOp(inexactTypes, [](auto x) { return packet::psin(x); });
constinit const ElementOp cos = packetOp(inexactTypes, [](auto x) { return packet::pcos(x); });
constinit const ElementOp tan = plainOp(inexactTypes, [](auto x) { return std::tan(x); }, costly);
constinit const ElementOp asin = plainOp(inexactTypes, [](auto x) { return std::asin(x); }, costly);
constinit const ElementOp acos = plainOp(inexactTypes, [](auto x) { return std::acos(x); }, costly);
constinit const ElementOp atan = plainOp(
    inexactTypes,
    []<class T>(T x) {
        if constexpr (isComplexType<T>) {
            return std::atan(x);
        } else {
            return angleOf(x, T(1));
        }
    },
    moderate);
constinit const ElementOp atan2 = plainOp(floatTypes, [](auto y, auto x) { return angleOf(y, x); }, moderate);
constinit const ElementOp angle =
    plainOp(complexTypes, [](const auto& z) { return angleOf(z.imag(), z.real()); }, moderate);
constinit const ElementOp sinh = plainOp(inexactTypes, [](auto x) { return std::sinh(x); }, costly);
constinit const ElementOp cosh = plainOp(inexactTypes, [](auto x) { return std::cosh(x); }, costly);
constinit const ElementOp tanh = packetOp(inexactTypes, [](auto x) { return packet::ptanh(x); });
constinit const ElementOp asinh = plainOp(inexactTypes, [](auto x) { return std::asinh(x); }, costly);
constinit const ElementOp acosh = plainOp(inexactTypes, [](auto x) { return std::acosh(x); }, costly);
constinit const ElementOp atanh = plainOp(inexactTypes, [](auto x) { return std::atanh(x); }, costly);

}  // namespace tensorscope::kernels::element
