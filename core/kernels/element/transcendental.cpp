#include "core/kernels/element/instances.h"

#include <numbers>

namespace tensorscope::kernels::element {
namespace {

/// Which lanes have their sign bit set, as -0 has.
inline PacketBits hasSignBit(Packet x) {
    return std::bit_cast<PacketBits>(x) < 0;
}
inline bool hasSignBit(float x) {
    return std::bit_cast<std::int32_t>(x) < 0;
}

/// `value`, negated where `x` is negative.
template <class T>
T oddIn(T x, T value) {
    return hasSignBit(x) ? -value : value;
}

constexpr float pi = std::numbers::pi_v<float>;

/// For a float or a Packet. Without branches or calls, so that loops over it are vectorized.
template <class T>
[[gnu::always_inline]] inline T angleOf(T y, T x) {
    const T width = simd::pabs(x);
    const T height = simd::pabs(y);
    const auto isSteep = height > width;
    const T ratio = (isSteep ? width : height) / (isSteep ? height : width);
    const T slope = width == height ? (width == 0.f ? width : constant<T>(1)) : ratio;
    const T inOctant = slope * polynomial(slope * slope, 1.f, -0.333331527f, 0.199937716f, -0.142110436f, 0.106659525f,
                                          -0.075520903f, 0.0432102455f, -0.0163668418f, 0.0029203976f);
    const T inQuadrant = isSteep ? pi / 2 - inOctant : inOctant;
    return oddIn<T>(y, hasSignBit(x) ? pi - inQuadrant : inQuadrant);
}
double angleOf(double y, double x) {
    return std::atan2(y, x);
}

/// For |x| up to 1/2, asin(|x|); beyond, half of acos(|x|).
Packet reducedArcsine(Packet x) {
    const Packet size = simd::pabs(x);
    const Packet square = size > 0.5f ? 0.5f - 0.5f * size : size * size;
    const Packet root = size > 0.5f ? exactRoot(square) : size;
    return root +
           root * square * polynomial(square, 0.166666725f, 0.0749885325f, 0.0450014296f, 0.0265551007f, 0.0380829248f);
}

Packet arcsine(Packet x) {
    const Packet reduced = reducedArcsine(x);
    return oddIn<Packet>(x, simd::pabs(x) > 0.5f ? pi / 2 - 2.f * reduced : reduced);
}

Packet arccosine(Packet x) {
    const Packet reduced = oddIn(x, reducedArcsine(x));
    return x > 0.5f ? 2.f * reduced : (x < -0.5f ? pi + 2.f * reduced : pi / 2 - reduced);
}

Packet exponentialLessOne(Packet x) {
    const Packet series =
        x * polynomial(x, 1.f, 1.f / 2, 1.f / 6, 1.f / 24, 1.f / 120, 1.f / 720, 1.f / 5040, 1.f / 40320);
    return simd::pabs(x) < 0.5f ? series : exponential(x) - 1.f;
}

/// (e^|x| + sign * e^-|x|) / 2, which overflows later than e^|x| does.
Packet hyperbolic(Packet x, float sign) {
    const Packet root = exponential(0.5f * simd::pabs(x));
    return 0.5f * root * root + 0.5f * sign / (root * root);
}

Packet hyperbolicSine(Packet x) {
    const Packet series = x * polynomial(x * x, 1.f, 1.f / 6, 1.f / 120, 1.f / 5040, 1.f / 362880);
    return simd::pabs(x) < 1.f ? series : oddIn(x, hyperbolic(x, -1));
}

/// Past this, x^2 + 1 and x^2 - 1 are x^2, which may overflow.
constexpr float hugeArgument = 1e9f;

Packet inverseHyperbolicSine(Packet x) {
    const Packet size = simd::pabs(x);
    const Packet usual = logarithmOfOnePlus(size + x * x / (1.f + exactRoot(x * x + 1.f)));
    return mended(oddIn(x, usual), size < hugeArgument, [&](int lane) { return std::asinh(x[lane]); });
}

Packet inverseHyperbolicCosine(Packet x) {
    const Packet usual = logarithmOfOnePlus(x - 1.f + exactRoot((x - 1.f) * (x + 1.f)));
    return mended(usual, (x >= 1.f) & (x < hugeArgument), [&](int lane) { return std::acosh(x[lane]); });
}

Packet inverseHyperbolicTangent(Packet x) {
    const Packet size = simd::pabs(x);
    return oddIn<Packet>(x, 0.5f * logarithmOfOnePlus(2.f * size / (1.f - size)));
}

/// Up to here, a multiple of the first two parts of pi / 2 is exact.
constexpr double largestReducedAngle = 1e6;

/// sin(x + quarterTurns * pi / 2), with the polynomials of fdlibm.
DoublePacket turnedSine(DoublePacket x, int quarterTurns) {
    using Bits = std::int64_t __attribute__((vector_size(sizeof(DoublePacket))));
    constexpr double rounder = 0x1.8p52;
    const DoublePacket rounded = x * (2 / std::numbers::pi) + rounder;
    const DoublePacket n = rounded - rounder;
    const DoublePacket r =
        x - n * 1.57079632673412561417 - n * 6.07710050630396597660e-11 - n * 2.02226624879595063154e-21;
    const DoublePacket odd =
        r * polynomial(r * r, 1, -1.66666666666666324348e-1, 8.33333333332248946124e-3, -1.98412698298579493134e-4,
                       2.75573137070700676789e-6, -2.50507602534068634195e-8, 1.58969099521155010221e-10);
    const DoublePacket even =
        polynomial(r * r, 1, -0.5, 4.16666666666666019037e-2, -1.38888888888741095749e-3, 2.48015872894767294178e-5,
                   -2.75573143513906633035e-7, 2.08757232129817482790e-9, -1.13596475577881948265e-11);
    const Bits quadrant = std::bit_cast<Bits>(rounded) + quarterTurns;
    const DoublePacket inHalfTurn = (quadrant & 1) == 0 ? odd : even;
    return mended((quadrant & 2) == 0 ? inHalfTurn : -inHalfTurn, simd::pabs(x) < largestReducedAngle,
                  [&](int lane) { return quarterTurns == 0 ? std::sin(x[lane]) : std::cos(x[lane]); });
}

DoublePacket sine(DoublePacket x) {
    return turnedSine(x, 0);
}
template <class T>
T sine(T x) {
    return simd::psin(x);
}

DoublePacket cosine(DoublePacket x) {
    return turnedSine(x, 1);
}
template <class T>
T cosine(T x) {
    return simd::pcos(x);
}

/// Near 0, Lambert's continued fraction. Both ways are twice as fast as the library.
double hyperbolicTangent(double x) {
    if (std::abs(x) < 0.5) {
        const double z = x * x;
        return x * (((36 * z + 6930) * z + 270270) * z + 2027025) /
               ((((z + 630) * z + 51975) * z + 945945) * z + 2027025);
    }
    return std::copysign(1 - 2 / (std::exp(std::min(2 * std::abs(x), 100.0)) + 1), x);
}
template <class T>
T hyperbolicTangent(T x) {
    return simd::ptanh(x);
}

/// The library's complex exponential spends most of its time on the care that only extreme values need.
template <class T>
void complexExponentials(void* out, const void* x, const void* /*unused*/, Index count) {
    constexpr Index stretch = 128;
    const auto* const values = static_cast<const std::complex<T>*>(x);
    for (Index first = 0; first < count; first += stretch) {
        const Index size = std::min(stretch, count - first);
        std::array<T, stretch> radii;
        std::array<T, stretch> sines;
        std::array<T, stretch> cosines;
        for (Index i = 0; i < size; ++i) {
            radii[i] = values[first + i].real();
            sines[i] = values[first + i].imag();
        }
        exp.loopFor(dtypeOf<T>)(radii.data(), radii.data(), nullptr, size);
        cos.loopFor(dtypeOf<T>)(cosines.data(), sines.data(), nullptr, size);
        sin.loopFor(dtypeOf<T>)(sines.data(), sines.data(), nullptr, size);
        for (Index i = 0; i < size; ++i) {
            const std::complex<T> value = values[first + i];
            static_cast<std::complex<T>*>(out)[first + i] =
                std::abs(value.real()) < 80 && std::isfinite(value.imag())
                    ? std::complex(radii[i] * cosines[i], radii[i] * sines[i])
                    : std::exp(value);
        }
    }
}

constexpr auto realExponential = [](auto x) { return exponential(x); };

}  // namespace

constinit const ElementOp exp = {
    {packetInstance<decltype(realExponential), float>(), packetInstance<decltype(realExponential), double>(),
     ElementOp::Instance{DType::Complex64, DType::Complex64, complexExponentials<float>},
     ElementOp::Instance{DType::Complex128, DType::Complex128, complexExponentials<double>}},
    moderate};
constinit const ElementOp expm1 =
    packetOp(inexactTypes, [](Packet x) { return exponentialLessOne(x); }, [](auto x) { return simd::pexpm1(x); });
constinit const ElementOp log = doublePacketOp(inexactTypes, [](auto x) { return logarithm(x); });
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

constinit const ElementOp sin = doublePacketOp(inexactTypes, [](auto x) { return sine(x); });
constinit const ElementOp cos = doublePacketOp(inexactTypes, [](auto x) { return cosine(x); });
constinit const ElementOp tan =
    packetOp(inexactTypes, [](Packet x) { return simd::psin(x) / simd::pcos(x); }, [](auto x) { return std::tan(x); });
constinit const ElementOp asin =
    packetOp(inexactTypes, [](Packet x) { return arcsine(x); }, [](auto x) { return std::asin(x); });
constinit const ElementOp acos =
    packetOp(inexactTypes, [](Packet x) { return arccosine(x); }, [](auto x) { return std::acos(x); });
constinit const ElementOp atan = packetOp(
    inexactTypes, [](Packet x) { return angleOf(x, constant<Packet>(1)); }, [](auto x) { return std::atan(x); });
constinit const ElementOp atan2 = packetOp(floatTypes, [](auto y, auto x) { return angleOf(y, x); });
constinit const ElementOp angle =
    plainOp(complexTypes, [](const auto& z) { return angleOf(z.imag(), z.real()); }, moderate);
constinit const ElementOp sinh =
    packetOp(inexactTypes, [](Packet x) { return hyperbolicSine(x); }, [](auto x) { return std::sinh(x); });
constinit const ElementOp cosh =
    packetOp(inexactTypes, [](Packet x) { return hyperbolic(x, 1); }, [](auto x) { return std::cosh(x); });
constinit const ElementOp tanh = packetOp(inexactTypes, [](auto x) { return hyperbolicTangent(x); });
constinit const ElementOp asinh =
    packetOp(inexactTypes, [](Packet x) { return inverseHyperbolicSine(x); }, [](auto x) { return std::asinh(x); });
constinit const ElementOp acosh =
    packetOp(inexactTypes, [](Packet x) { return inverseHyperbolicCosine(x); }, [](auto x) { return std::acosh(x); });
constinit const ElementOp atanh =
    packetOp(inexactTypes, [](Packet x) { return inverseHyperbolicTangent(x); }, [](auto x) { return std::atanh(x); });

}  // namespace tensorscope::kernels::element
