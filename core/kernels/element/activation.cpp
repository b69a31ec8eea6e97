#include "core/kernels/element/instances.h"

namespace tensorscope::kernels::element {
namespace {

using Eigen::numext::conj;

constexpr double seluScale = 1.0507009873554805;
constexpr double seluScaledAlpha = 1.7580993408473768;
/// What float16 and bfloat16 both round it to.
constexpr double halfSeluScaledAlpha = 1.7578125;

/// NaN stays NaN.
template <class T>
T positivePart(T x) {
    return x < constant<T>(0) ? constant<T>(0) : x;
}

template <class T>
T seluSlope(T y, double scaledAlpha) {
    return y < 0 ? y + T(scaledAlpha) : T(seluScale);
}

}  // namespace

constinit const ElementOp relu = plainOp(wideRealTypes, [](auto x) { return positivePart(x); });
constinit const ElementOp relu6 = plainOp(wideRealTypes, []<class T>(T x) { return std::min(positivePart(x), T(6)); });
constinit const ElementOp leakyRelu = plainOp(floatTypes, [](auto x, auto slope) { return x > 0 ? x : x * slope; });
constinit const ElementOp elu = packetOp(floatTypes, [](auto x) { return x < 0.f ? exponential(x) - 1.f : x; });
constinit const ElementOp selu = packetOp(floatTypes, []<class T>(T x) {
    return x < 0.f ? constant<T>(seluScaledAlpha) * (exponential(x) - 1.f) : constant<T>(seluScale) * x;
});
constinit const ElementOp sigmoid = doublePacketOp(inexactTypes, [](auto x) { return logistic(x); });
constinit const ElementOp swish = packetOp(floatTypes, [](auto x) { return x / (1.f + exponential(-x)); });
constinit const ElementOp softplus = packetOp(
    floatTypes, []<class T>(T x) { return positivePart(x) + logarithmOfOnePlus(exponential(-simd::pabs(x))); });
constinit const ElementOp softsign = plainOp(floatTypes, [](auto x) { return x / (std::abs(x) + 1); });

constinit const ElementOp reluGrad = plainOp(wideRealTypes, []<class T>(T dy, T x) { return dy * T(x > 0); });
constinit const ElementOp relu6Grad =
    plainOp(wideRealTypes, []<class T>(T dy, T x) { return dy * T((x > 0) & (x < 6)); });
constinit const ElementOp eluGrad = plainOp(floatTypes, [](auto dy, auto y) { return y < 0 ? dy * (y + 1) : dy; });
constinit const ElementOp seluGrad =
    plainOp(floatTypes, [](auto dy, auto y) { return dy * seluSlope(y, seluScaledAlpha); });
constinit const ElementOp halfSeluGrad =
    plainOp(Types<float>{}, [](float dy, float y) { return dy * seluSlope(y, halfSeluScaledAlpha); });
constinit const ElementOp softplusGrad = packetOp(floatTypes, [](auto dy, auto x) { return dy * logistic(x); });
constinit const ElementOp softsignGrad = plainOp(floatTypes, [](auto dy, auto x) {
    const auto divisor = std::abs(x) + 1;
    return dy / (divisor * divisor);
});

constinit const ElementOp sigmoidGrad = plainOp(inexactTypes, []<class T>(T y, T dy) { return dy * y * (T(1) - y); });
constinit const ElementOp tanhGrad = plainOp(inexactTypes, []<class T>(T y, T dy) { return dy * (T(1) - y * y); });
constinit const ElementOp sqrtGrad =
    plainOp(inexactTypes, []<class T>(T y, T dy) { return zeroWhereZero(dy, T(0.5) * dy / conj(y)); });
constinit const ElementOp rsqrtGrad =
    plainOp(inexactTypes, []<class T>(T y, T dy) { return zeroWhereZero(dy, T(-0.5) * dy * conj(y * y * y)); });
constinit const ElementOp reciprocalGrad =
    plainOp(inexactTypes, [](auto y, auto dy) { return zeroWhereZero(dy, -dy * conj(y * y)); });

}  // namespace tensorscope::kernels::element
