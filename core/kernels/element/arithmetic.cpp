#include "core/kernels/complex_product.h"
#include "core/kernels/element/instances.h"
#include "core/kernels/rounding.h"

namespace tensorscope::kernels::element {
namespace {

/// Pictures come as bytes, which are worth loops of their own.
constexpr Types<std::uint8_t> byteType;
constexpr auto orderedTypes = wideRealTypes + byteType + Types<bool>{};

template <class T>
T quotientOf(T x, T y) {
    if constexpr (std::is_same_v<T, std::int32_t>) {
        // Exact, and unlike a division of integers it is vectorized.
        const auto quotient = static_cast<T>(static_cast<double>(x) / (y == -1 ? 1 : y));
        return y == -1 ? -x : quotient;
    } else if constexpr (std::is_signed_v<T> && std::is_integral_v<T>) {
        return y == -1 ? -x : x / y;  // the processor traps on the lowest integer divided by -1
    } else {
        return x / y;
    }
}

template <class Formula, class T>
void divisionLoop(void* out, const void* x, const void* y, Index count) {
    if constexpr (std::is_integral_v<T>) {
        require(std::ranges::count(std::span(static_cast<const T*>(y), count), T{0}) == 0, "integer division by zero");
    }
    plainLoop<Formula, T>(out, x, y, count);
}

/// A plainOp that refuses a second operand that is an integer 0.
template <class... Ts, class Formula>
constexpr ElementOp divisionOp(Types<Ts...> /*types*/, Formula /*formula*/, int cost = 2) {
    return {{ElementOp::Instance{dtypeOf<Ts>, dtypeOf<Ts>, divisionLoop<Formula, Ts>}...}, cost};
}

template <class T>
T remainderOf(T x, T y) {
    if constexpr (std::is_integral_v<T>) {
        return x - quotientOf(x, y) * y;
    } else if constexpr (std::is_same_v<T, float>) {
        // Below this, a double holds the product exactly.
        constexpr double largestQuotient = 1 << 28;
        const double quotient = std::trunc(double{x} / y);
        return std::abs(quotient) < largestQuotient && std::isfinite(y)
                   ? std::copysign(static_cast<float>(x - quotient * y), x)
                   : std::fmod(x, y);
    } else {
        return std::fmod(x, y);
    }
}

/// Whether a truncated quotient that leaves this remainder is one more than the floored quotient.
template <class T>
bool wasRoundedUp(T remainder, T divisor) {
    return (remainder != 0) & ((remainder < 0) != (divisor < 0));
}

template <class T>
T integerPower(T base, T exponent) {
    require(exponent >= 0, "an integer cannot be raised to the negative power {}", exponent);
    T power = 1;
    for (; exponent != 0; exponent /= 2, base *= base) {
        power *= exponent % 2 != 0 ? base : 1;
    }
    return power;
}

/// Within 1.5 ulp, and faster than a root and a division. Halving the exponent gives a guess, which two steps refine.
Packet inverseRoot(Packet x) {
    const auto bits = std::bit_cast<PacketBits>(x);
    const auto guess = std::bit_cast<Packet>(0x5F375A86 - (bits >> 1));
    const Packet near = 0.5f * guess * (3.f - x * guess * guess);
    const Packet shortfall = 1.f - x * near * near;
    const Packet usual = near + near * shortfall * polynomial(shortfall, 0.5f, 0.375f);
    // One comparison finds all but the positive normal numbers, since the sum wraps for infinity and NaN.
    const PacketBits isUnusual = bits + (1 << 23) < (2 << 23);
    if (!simd::predux_any(std::bit_cast<Packet>(isUnusual))) {
        return usual;
    }
    return isUnusual ? 1.f / exactRoot(x) : usual;
}

/// Networks mostly square and cube, which need no call to the library.
Packet packetPower(Packet base, Packet exponent) {
    return mended(exponent == 2.f ? base * base : base * base * base, (exponent == 2.f) | (exponent == 3.f),
                  [&](int lane) { return std::pow(base[lane], exponent[lane]); });
}

}  // namespace

constinit const ElementOp abs = plainOp(wideNumberTypes, []<class T>(const T& x) {
    if constexpr (std::is_unsigned_v<T>) {
        return x;
    } else if constexpr (std::is_same_v<T, std::complex<float>>) {
        // In double the squares cannot overflow, and the loop is vectorized.
        return static_cast<float>(std::sqrt(double{x.real()} * x.real() + double{x.imag()} * x.imag()));
    } else {
        return std::abs(x);
    }
});
constinit const ElementOp negate = plainOp(wideNumberTypes, [](auto x) { return -x; });
constinit const ElementOp sign = plainOp(wideNumberTypes, []<class T>(T x) {
    if constexpr (isComplexType<T>) {
        return x == T(0) ? T(0) : x / std::abs(x);
    } else {
        return x > 0 ? T(1) : (x < 0 ? T(-1) : x);
    }
});
constinit const ElementOp square = plainOp(wideNumberTypes, [](auto x) { return x * x; });
constinit const ElementOp reciprocal = plainOp(inexactTypes, []<class T>(T x) { return T(1) / x; }, moderate);
constinit const ElementOp sqrt = plainOp(inexactTypes, [](auto x) { return std::sqrt(x); }, moderate);
constinit const ElementOp rsqrt =
    packetOp(inexactTypes, [](Packet x) { return inverseRoot(x); }, []<class T>(T x) { return T(1) / std::sqrt(x); });
constinit const ElementOp floor = plainOp(floatTypes, [](auto x) { return std::floor(x); });
constinit const ElementOp ceil = plainOp(floatTypes, [](auto x) { return std::ceil(x); });
constinit const ElementOp round = plainOp(wideRealTypes, []<class T>(T x) {
    if constexpr (std::is_integral_v<T>) {
        return x;
    } else {
        return std::rint(x);
    }
});
constinit const ElementOp roundTiesAway = plainOp(floatTypes, [](auto x) { return roundedAway(x); });

constinit const ElementOp add = plainOp(wideNumberTypes + byteType + Types<std::string>{},
                                        []<class T>(const T& x, const T& y) -> T { return x + y; });
constinit const ElementOp subtract = plainOp(wideNumberTypes + byteType, []<class T>(T x, T y) -> T { return x - y; });
constinit const ElementOp multiply = plainOp(wideNumberTypes, []<class T>(const T& x, const T& y) {
    if constexpr (isComplexType<T>) {
        return times(x, y);
    } else {
        return x * y;
    }
});
constinit const ElementOp squaredDifference =
    plainOp(wideNumberTypes, [](auto x, auto y) { return (x - y) * Eigen::numext::conj(x - y); });
constinit const ElementOp maximum = plainOp(orderedTypes, [](auto x, auto y) { return largerOf(x, y); });
constinit const ElementOp minimum = plainOp(orderedTypes, [](auto x, auto y) { return smallerOf(x, y); });
constinit const ElementOp pow = packetOp(inexactTypes + indexTypes, []<class T>(T x, T y) {
    if constexpr (std::is_integral_v<T>) {
        return integerPower(x, y);
    } else if constexpr (std::is_same_v<T, Packet>) {
        return packetPower(x, y);
    } else {
        return std::pow(x, y);
    }
});
constinit const ElementOp nextAfter = plainOp(floatTypes, [](auto x, auto y) { return std::nextafter(x, y); }, costly);

constinit const ElementOp divide = divisionOp(wideNumberTypes, [](auto x, auto y) { return quotientOf(x, y); });
constinit const ElementOp truncateDivide = divisionOp(wideRealTypes, []<class T>(T x, T y) {
    if constexpr (std::is_integral_v<T>) {
        return quotientOf(x, y);
    } else {
        return std::trunc(x / y);
    }
});
constinit const ElementOp floorDivide = divisionOp(wideRealTypes, []<class T>(T x, T y) {
    if constexpr (std::is_integral_v<T>) {
        return quotientOf(x, y) - T(wasRoundedUp(remainderOf(x, y), y));
    } else {
        return std::floor(x / y);
    }
});
constinit const ElementOp truncateModulo =
    divisionOp(wideRealTypes, [](auto x, auto y) { return remainderOf(x, y); }, costly);
constinit const ElementOp floorModulo = divisionOp(
    wideRealTypes,
    [](auto x, auto y) {
        const auto remainder = remainderOf(x, y);
        return wasRoundedUp(remainder, y) ? remainder + y : remainder;
    },
    costly);

constinit const ElementOp divideNoNan =
    plainOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero(y, x / y); });
constinit const ElementOp multiplyNoNan =
    plainOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero(y, x * y); });
constinit const ElementOp xDivY = plainOp(inexactTypes, []<class T>(T x, T y) { return zeroWhereZero(x, x / y); });

constinit const ElementOp real = plainOp(complexTypes, [](auto x) { return x.real(); });
constinit const ElementOp imaginary = plainOp(complexTypes, [](auto x) { return x.imag(); });
constinit const ElementOp conjugate = plainOp(complexTypes, [](auto x) { return std::conj(x); });
constinit const ElementOp complex = plainOp(floatTypes, [](auto x, auto y) { return std::complex(x, y); });

}  // namespace tensorscope::kernels::element
