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
    return plainOp(floatTypes, []<class T>(T x, T y) { return static_cast<T>(Function{}(x, y)); }, costly);
}

double checkedZetaOffset(double offset) {
    require(!(offset < lowestZetaOffset) || offset == std::floor(offset), "{} is below the limit of {}", offset,
            lowestZetaOffset);
    return offset;
}

double normalQuantile(double probability) {
    return probability < 0 || probability > 1 ? NAN : simd::pndtri(probability);
}

/// Minimax fits in w = -log(4p(1 - p)), after Giles.
Packet normalQuantile(Packet p) {
    const Packet w = -logarithm(4.f * p * (1.f - p));
    const Packet middle =
        polynomial(w - 2.f, 1.94767644f, 0.353225518f, -0.0027834427f, -0.0023934959f, 0.000305455512f, 1.11274235e-05f,
                   -6.91473439e-06f, 3.05688339e-07f, 9.75832021e-08f);
    const Packet tail = polynomial(simd::psqrt(w) - 3.f, 4.00643418f, 1.41658231f, 0.0133595019f, -0.0108008927f,
                                   0.00802513329f, -0.00508385105f, 0.00215380405f, -9.50261929e-05f, -0.000497180355f,
                                   0.000179349075f, 1.70402397e-05f);
    return mended((2.f * p - 1.f) * (w < 4.f ? middle : tail), w < 16.f,
                  [&](int lane) { return normalQuantile(double{p[lane]}); });
}

constexpr float hugeArgument = 1e18f;

/// Stirling's series from 8 on. Below, the recurrence leads to [2, 3), where a fit keeps the zero at 2 exact.
Packet logGamma(Packet x) {
    Packet near = x < 1.f ? x : (x < 2.f ? x - 1.f : x - 2.f);  // less 2
    Packet factors = x < 1.f ? x * (x + 1.f) : (x < 2.f ? x : constant<Packet>(1));
    for (int step = 0; step < 5; ++step) {
        factors = near >= 1.f ? factors * (near + 1.f) : factors;
        near = near >= 1.f ? near - 1.f : near;
    }
    const Packet logged = logarithm(x < 8.f ? factors : x);
    const Packet fitted = near * polynomial(near, 0.422784336f, 0.322466884f, -0.0673488919f, 0.0205511178f,
                                            -0.00725698705f, 0.00257897997f, -0.000745720717f, 0.00011746374f);
    const Packet inverse = 1.f / x;
    const Packet series =
        (x - 0.5f) * logged - x + 0.918938533f + inverse * polynomial(inverse * inverse, 1.f / 12, -1.f / 360);
    return mended(x < 2.f ? fitted - logged : (x < 8.f ? fitted + logged : series), (x > 0.f) & (x < hugeArgument),
                  [&](int lane) { return special::lgamma(double{x[lane]}); });
}

/// The asymptotic series at x + 6, less the six terms of the recurrence, which are summed in pairs.
Packet logGammaSlope(Packet x) {
    const Packet inverse = 1.f / (x + 6.f);
    const Packet square = inverse * inverse;
    const Packet series =
        logarithm(x + 6.f) - 0.5f * inverse - square * polynomial(square, 1.f / 12, -1.f / 120, 1.f / 252);
    const Packet ends = x * (x + 5.f);
    const Packet terms = (2.f * x + 5.f) * (1.f / ends + 1.f / (ends + 4.f) + 1.f / (ends + 6.f));
    return mended(series - terms, (x > 0.f) & (x < hugeArgument),
                  [&](int lane) { return special::digamma(double{x[lane]}); });
}

/// Maps every |x| into [0, 1], where the scaled Bessel functions have minimax fits.
Packet besselArgument(Packet x) {
    const Packet size = simd::pabs(x) > hugeArgument ? constant<Packet>(hugeArgument) : simd::pabs(x);
    return size / (size + 4.f);
}

/// e^-|x| * I0(x)
Packet scaledBesselI0(Packet x) {
    const Packet s = besselArgument(x);
    const Packet fit = polynomial(s - 0.5f, -1.07425934f, 1.60822172f, -1.95332045f, 0.93843164f, 3.4610689f,
                                  -9.71519685f, 4.90758939f, 18.5508799f, -14.4084846f, -54.0080042f, 38.9405074f,
                                  127.912336f, -69.4178251f, -195.849144f, 70.0865308f, 119.604608f);
    return (1.f + s * fit) / exactRoot(simd::pabs(x) + 1.f);
}

/// e^-|x| * I1(x)
Packet scaledBesselI1(Packet x) {
    const Packet s = besselArgument(x);
    const Packet fit = polynomial(s - 0.5f, 1.01116753f, -2.49884492f, 4.56147887f, -5.81683182f, 2.33348562f,
                                  7.90984652f, -10.7178042f, -15.3098376f, 29.0590292f, 43.1378901f, -66.637415f,
                                  -109.433262f, 107.816291f, 174.900737f, -85.2316803f, -122.763654f);
    return (x < 0.f ? -s : s) * fit / exactRoot(simd::pabs(x) + 4.f);
}

/// erfc(x) = e^(-x^2) * t * P(1 - t) for x >= 0, where t = 1 / (1 + x / 2) and P is a minimax fit.
Packet complementaryError(Packet x) {
    const Packet t = 1.f / (1.f + 0.5f * simd::pabs(x));
    const Packet tail = exponential(-x * x) * t *
                        polynomial(1.f - t, 1.f, -1.25675266f, 0.486265484f, 0.214602078f, -0.11792718f, -0.0253986774f,
                                   -0.14622389f, 0.186072247f, -0.058550142f);
    return x < 0.f ? 2.f - tail : tail;
}

double complementaryError(double x) {
    return std::erfc(x);
}

}  // namespace

constinit const ElementOp erf = packetOp(floatTypes, [](auto x) { return simd::perf(x); });
constinit const ElementOp erfc = packetOp(floatTypes, [](auto x) { return complementaryError(x); });
constinit const ElementOp erfinv = packetOp(
    floatTypes, []<class T>(T x) { return normalQuantile(0.5f * x + 0.5f) * constant<T>(std::numbers::sqrt2 / 2); });
constinit const ElementOp ndtri = packetOp(floatTypes, [](auto x) { return normalQuantile(x); });
constinit const ElementOp lgamma =
    packetOp(floatTypes, [](Packet x) { return logGamma(x); }, [](double x) { return special::lgamma(x); });
constinit const ElementOp digamma =
    packetOp(floatTypes, [](Packet x) { return logGammaSlope(x); }, [](double x) { return special::digamma(x); });
constinit const ElementOp polygamma =
    doubleOp([](double n, double x) { return special::polygamma(n, checkedZetaOffset(x)); });
constinit const ElementOp zeta = doubleOp([](double x, double q) { return special::zeta(x, checkedZetaOffset(q)); });
constinit const ElementOp igamma = doubleOp([](double a, double x) { return special::igamma(a, x); });
constinit const ElementOp igammac = doubleOp([](double a, double x) { return special::igammac(a, x); });
constinit const ElementOp igammaGradA = doubleOp([](double a, double x) { return special::igamma_der_a(a, x); });

constinit const ElementOp gammaSampleGrad =
    doubleOp([](double alpha, double sample) { return special::gamma_sample_der_alpha(alpha, sample); });

constinit const ElementOp besselI0 = packetOp(
    floatTypes, [](Packet x) { return exponential(simd::pabs(x)) * scaledBesselI0(x); },
    [](double x) { return special::bessel_i0(x); });
constinit const ElementOp besselI0e =
    packetOp(floatTypes, [](Packet x) { return scaledBesselI0(x); }, [](double x) { return special::bessel_i0e(x); });
constinit const ElementOp besselI1 = packetOp(
    floatTypes, [](Packet x) { return exponential(simd::pabs(x)) * scaledBesselI1(x); },
    [](double x) { return special::bessel_i1(x); });
constinit const ElementOp besselI1e =
    packetOp(floatTypes, [](Packet x) { return scaledBesselI1(x); }, [](double x) { return special::bessel_i1e(x); });
constinit const ElementOp besselJ0 = packetOp(floatTypes, [](auto x) { return simd::pbessel_j0(x); });
constinit const ElementOp besselJ1 = packetOp(floatTypes, [](auto x) { return simd::pbessel_j1(x); });
constinit const ElementOp besselK0 = packetOp(floatTypes, [](auto x) { return simd::pbessel_k0(x); });
constinit const ElementOp besselK0e = packetOp(floatTypes, [](auto x) { return simd::pbessel_k0e(x); });
constinit const ElementOp besselK1 = packetOp(floatTypes, [](auto x) { return simd::pbessel_k1(x); });
constinit const ElementOp besselK1e = packetOp(floatTypes, [](auto x) { return simd::pbessel_k1e(x); });
constinit const ElementOp besselY0 = packetOp(floatTypes, [](auto x) { return simd::pbessel_y0(x); });
constinit const ElementOp besselY1 = packetOp(floatTypes, [](auto x) { return simd::pbessel_y1(x); });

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
