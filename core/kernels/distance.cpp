#include "core/kernels/distance.h"

#include "core/kernels/cast.h"
#include "core/kernels/lane_sums.h"
#include "core/tensor/dispatch.h"

#include <array>
#include <cmath>
#include <cstring>
#include <optional>

namespace tensorscope::kernels {
namespace {

using Complex = std::complex<double>;

/// Few enough values that float sums over them stay accurate.
constexpr std::size_t blockSize = 4096;

struct Allowance {
    double relative;
    double absolute;
};

/// The narrowest of the dtypes with a loop here that holds the values of both.
DType commonType(DType a, DType b) {
    if (isComplex(a) || isComplex(b)) {
        return DType::Complex128;
    }
    if (fitsFloat(a) && fitsFloat(b)) {
        return DType::Float32;
    }
    return a == b && isInteger(a) && sizeOf(a) == sizeof(Index) ? a : DType::Float64;
}

template <class T>
bool isNan(T value) {
    return std::isnan(std::real(value)) || std::isnan(std::imag(value));
}

template <class T>
bool isSame(T a, T b) {
    return a == b || (isNan(a) && isNan(b));
}

bool outranks(double gap, double other) {
    return gap > other || (std::isnan(gap) && !std::isnan(other));
}

/// Right for any values. A long double holds a 64-bit integer exactly.
template <class T>
Distance measureOneByOne(std::span<const T> a, std::span<const T> b, Allowance allowance) {
    using Wide = std::conditional_t<isComplexType<T>, std::complex<long double>, long double>;
    Distance distance;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const Wide x = a[i];
        const Wide y = b[i];
        const long double gap = isSame(x, y) ? 0 : std::abs(x - y);
        const bool isFiniteA = std::isfinite(std::abs(x));
        const bool isFiniteB = std::isfinite(std::abs(y));
        if (isFiniteA && isFiniteB) {
            distance.differing += gap > allowance.absolute + allowance.relative * std::abs(y) ? 1 : 0;
            distance.gaps += gap;
            distance.squaredGaps += gap * gap;
            distance.products += std::real(x) * std::real(y) + std::imag(x) * std::imag(y);
        } else {
            distance.differing += gap != 0 ? 1 : 0;
        }
        distance.squaresOfA += isFiniteA ? std::norm(x) : 0;
        distance.squaresOfB += isFiniteB ? std::norm(y) : 0;
        distance.nansInB += isNan(y) ? 1 : 0;
        distance.infinitiesInB += !isFiniteB && !isNan(y) ? 1 : 0;
        if (outranks(static_cast<double>(gap), distance.largest)) {
            distance.largest = static_cast<double>(gap);
            distance.largestAt = static_cast<Index>(i);
        }
    }
    return distance;
}

/// Squares that are summed as Sum may have overflowed or vanished otherwise. No float's square does in a double.
template <class Sum, class T>
bool isReliable(long double squares) {
    const bool isWider = sizeof(Sum) > sizeof(T);
    return std::isfinite(squares) && (isWider || squares > std::numeric_limits<Sum>::min() * 1e12);
}

/// Most blocks of two versions of a model are equal, and need only their norm.
template <class Sum, class T>
std::optional<Distance> measureEqual(std::span<const T> values) {
    std::array<Sum, 8> squares{};
    std::array<Sum, 8> moreSquares{};
    const std::size_t half = values.size() / 2;
    // Two chains of sums, since each addition waits for the one before.
    forEachInLanes<8>(half, [&](std::size_t lane, std::size_t i) {
        squares[lane] += Sum{values[i]} * values[i];
        moreSquares[lane] += Sum{values[half + i]} * values[half + i];
    });
    const Sum odd = values.size() % 2 == 1 ? values.back() : 0;
    const double sum = total(squares) + total(moreSquares) + odd * odd;
    if (!isReliable<Sum, T>(sum)) {
        return std::nullopt;
    }
    return Distance{.squaresOfA = sum, .squaresOfB = sum, .products = sum};
}

/// Nothing where Sum cannot be trusted with these values. Only a gap above `toBeat` is located.
template <class Sum, class T>
std::optional<Distance> measureInLanes(std::span<const T> a, std::span<const T> b, Allowance allowance, double toBeat) {
    if (std::memcmp(a.data(), b.data(), a.size_bytes()) == 0) {
        return measureEqual<Sum>(a);
    }
    const auto relative = static_cast<Sum>(allowance.relative);
    const auto absolute = static_cast<Sum>(allowance.absolute);
    const auto gapAt = [&](std::size_t i) { return std::abs(Sum{a[i]} - Sum{b[i]}); };
    std::array<Sum, 8> differing{}, largest{}, gaps{}, squaredGaps{}, squaresOfA{}, squaresOfB{}, products{};
    forEachInLanes<8>(a.size(), [&](std::size_t lane, std::size_t i) {
        const Sum x = a[i];
        const Sum y = b[i];
        const Sum gap = gapAt(i);
        differing[lane] += gap > absolute + relative * std::abs(y) ? 1 : 0;
        largest[lane] = gap > largest[lane] ? gap : largest[lane];
        gaps[lane] += gap;
        squaredGaps[lane] += gap * gap;
        squaresOfA[lane] += x * x;
        squaresOfB[lane] += y * y;
        products[lane] += x * y;
    });
    Distance distance{.differing = static_cast<Index>(total(differing)),
                      .largest = std::ranges::max(largest),
                      .gaps = total(gaps),
                      .squaredGaps = total(squaredGaps),
                      .squaresOfA = total(squaresOfA),
                      .squaresOfB = total(squaresOfB),
                      .products = total(products)};
    if (!std::ranges::all_of(std::array{distance.squaredGaps, distance.squaresOfA, distance.squaresOfB},
                             isReliable<Sum, T>)) {
        return std::nullopt;
    }
    while (distance.largest > toBeat && gapAt(distance.largestAt) != distance.largest) {
        ++distance.largestAt;
    }
    return distance;
}

template <class T>
Distance measureBlock(std::span<const T> a, std::span<const T> b, Allowance allowance, double toBeat) {
    std::optional<Distance> distance;
    if constexpr (std::is_same_v<T, float>) {
        distance = measureInLanes<float>(a, b, allowance, toBeat);
    }
    if constexpr (std::is_floating_point_v<T>) {
        distance = distance ? distance : measureInLanes<double>(a, b, allowance, toBeat);
    }
    return distance ? *distance : measureOneByOne(a, b, allowance);
}

}  // namespace

void Distance::add(const Distance& later, Index offset) {
    if (outranks(later.largest, largest)) {
        largest = later.largest;
        largestAt = offset + later.largestAt;
    }
    differing += later.differing;
    nansInB += later.nansInB;
    infinitiesInB += later.infinitiesInB;
    gaps += later.gaps;
    squaredGaps += later.squaredGaps;
    squaresOfA += later.squaresOfA;
    squaresOfB += later.squaresOfB;
    products += later.products;
}

Distance distanceBetween(const Tensor& a, const Tensor& b, double relative, double absolute) {
    require(a.count() == b.count(), "{} values cannot be compared with {}", a.count(), b.count());
    const DType dtype = commonType(a.dtype(), b.dtype());
    const Tensor x = cast(a, dtype);
    const Tensor y = cast(b, dtype);
    Distance distance;
    dispatch(floatTypes + Types<std::int64_t, std::uint64_t, Complex>{}, dtype, [&]<class T>() {
        const auto count = static_cast<std::size_t>(x.count());
        for (std::size_t begin = 0; begin < count; begin += blockSize) {
            const std::size_t size = std::min(blockSize, count - begin);
            distance.add(measureBlock(x.values<T>().subspan(begin, size), y.values<T>().subspan(begin, size),
                                      {relative, absolute}, distance.largest),
                         static_cast<Index>(begin));
        }
    });
    return distance;
}

Tensor gapsBetween(const Tensor& a, const Tensor& b) {
    require(a.count() == b.count(), "{} values cannot be compared with {}", a.count(), b.count());
    Tensor gaps(isComplex(a.dtype()) || isComplex(b.dtype()) ? DType::Complex128 : DType::Float64, a.shape());
    const Tensor x = cast(a, gaps.dtype());
    const Tensor y = cast(b, gaps.dtype());
    dispatch(Types<double, Complex>{}, gaps.dtype(), [&]<class T>() {
        std::ranges::transform(x.values<T>(), y.values<T>(), gaps.mutableData<T>(),
                               [](T from, T to) { return isSame(from, to) ? T{} : to - from; });
    });
    return gaps;
}

}  // namespace tensorscope::kernels
