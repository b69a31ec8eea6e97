#include "core/kernels/broadcast_blocks.h"
#include "core/kernels/cast.h"
#include "core/kernels/element/instances.h"

#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

namespace tensorscope::kernels::element {
namespace {

namespace special = Eigen::numext;

/// The zeta series takes a step for each whole number between its offset and 0.
constexpr double lowestZetaOffset = -1e5;

/// The function is compiled once, in double, and serves float32 too.
template <class Function>
constexpr ElementOp doubleOp(Function /*function*/) {
    if constexpr (std::is_invocable_v<Function, double>) {
        return plainOp(floatTypes, []<class T>(T x) { return static_cast<T>(Function{}(x)); }, costly);
    } else {
        return plainOp(floatTypes, []<class T>(T x, T y) { return static_cast<T>(Function{}(x, y)); }, costly);
    }
}

double checkedZetaOffset(double offset) {
    require(!(offset < lowestZetaOffset) || offset == std::floor(offset), "{} is below the limit of {}", offset,
            lowestZetaOffset);
    return offset;
}

double normalQuantile(double probability) {
    return probability < 0 || probability > 1 ? NAN : special::ndtri(probability);
}

/// erfc(x) = e^(-x^2) * t * P(1 - t) for x >= 0, where t = 1 / (1 + x / 2) and P is a minimax fit.
Packet complementaryError(Packet x) {
    const Packet t = 1.f / (1.f + 0.5f * Eigen::internal::pabs(x));
    const Packet tail = exponential(-x * x) * t *
                        polynomial(1.f - t, 1.f, -1.25675266f, 0.486265484f, 0.214602078f, -0.11792718f, -0.0253986774f,
                                   -0.14622389f, 0.186072247f, -0.058550142f);
    return x < 0.f ? 2.f - tail : tail;
}

double complementaryError(double x) {
    return std::erfc(x);
}

}  // namespace

constinit const ElementOp erf = packetOp(floatTypes, [](auto x) { return Eigen::internal::perf(x); });
constinit const ElementOp erfc = packetOp(floatTypes, [](auto x) { return complementaryError(x); });
constinit const ElementOp erfinv = doubleOp([](double x) { return normalQuantile(x / 2 + 0.5) / std::numbers::sqrt2; });
constinit const ElementOp ndtri = doubleOp([](double x) { return normalQuantile(x); });
constinit const ElementOp lgamma = doubleOp([](double x) { return special::lgamma(x); });
constinit const ElementOp digamma = doubleOp([](double x) { return special::digamma(x); });
constinit const ElementOp polygamma =
    doubleOp([](double n, double x) { return special::polygamma(n, checkedZetaOffset(x)); });
constinit const ElementOp zeta = doubleOp([](double x, double q) { return special::zeta(x, checkedZetaOffset(q)); });
constinit const ElementOp igamma = doubleOp([](double a, double x) { return special::igamma(a, x); });
constinit const ElementOp igammac = doubleOp([](double a, double x) { return special::igammac(a, x); });
constinit const ElementOp igammaGradA = doubleOp([](double a, double x) { return special::igamma_der_a(a, x); });

constinit const ElementOp gammaSampleGrad =
    doubleOp([](double alpha, double sample) { return special::gamma_sample_der_alpha(alpha, sample); });

constinit const ElementOp besselI0 = doubleOp([](double x) { return special::bessel_i0(x); });
constinit const ElementOp besselI0e = doubleOp([](double x) { return special::bessel_i0e(x); });
constinit const ElementOp besselI1 = doubleOp([](double x) { return special::bessel_i1(x); });
constinit const ElementOp besselI1e = doubleOp([](double x) { return special::bessel_i1e(x); });
constinit const ElementOp besselJ0 = doubleOp([](double x) { return special::bessel_j0(x); });
constinit const ElementOp besselJ1 = doubleOp([](double x) { return special::bessel_j1(x); });
constinit const ElementOp besselK0 = doubleOp([](double x) { return special::bessel_k0(x); });
constinit const ElementOp besselK0e = doubleOp([](double x) { return special::bessel_k0e(x); });
constinit const ElementOp besselK1 = doubleOp([](double x) { return special::bessel_k1(x); });
constinit const ElementOp besselK1e = doubleOp([](double x) { return special::bessel_k1e(x); });
constinit const ElementOp besselY0 = doubleOp([](double x) { return special::bessel_y0(x); });
constinit const ElementOp besselY1 = doubleOp([](double x) { return special::bessel_y1(x); });

Tensor incompleteBeta(const Tensor& a, const Tensor& b, const Tensor& x) {
    const std::array wide{cast(a, DType::Float64), cast(b, DType::Float64), cast(x, DType::Float64)};
    Tensor result(DType::Float64, broadcast(broadcast(a.shape(), b.shape()), x.shape()));
    auto* out = result.mutableData<double>();
    forEachBlock(result.shape(), {&wide[0], &wide[1], &wide[2]}, costly, [&](const Block& block) {
        for (Index i = 0; i < block.count; ++i) {
            out[block.start + i] =
                special::betainc(block.values<double>(0)[i], block.values<double>(1)[i], block.values<double>(2)[i]);
        }
    });
    return cast(result, x.dtype());
}

}  // namespace tensorscope::kernels::element
