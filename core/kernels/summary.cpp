#include "core/kernels/summary.h"

#include "core/kernels/cast.h"
#include "core/kernels/lane_sums.h"
#include "core/kernels/packet.h"
#include "core/tensor/dispatch.h"

#include <cmath>

namespace tensorscope::kernels {
namespace {

/// Squares are taken about a block's first value, which costs at most this factor of a double's precision.
constexpr std::size_t blockSize = 4096;
constexpr std::size_t laneCount = lanes<float>;
/// Between these, squares neither overflow nor vanish in a double.
constexpr double tiny = 1e-130;
constexpr double huge = 1e130;

/// As float32 where that is exact, else as float64.
Tensor asReals(const Tensor& tensor) {
    if (!isComplex(tensor.dtype())) {
        return cast(tensor, fitsFloat(tensor.dtype()) ? DType::Float32 : DType::Float64);
    }
    const Tensor numbers = cast(tensor, DType::Complex128);
    Tensor magnitudes(DType::Float64, tensor.shape());
    std::ranges::transform(numbers.values<std::complex<double>>(), magnitudes.mutableData<double>(),
                           [](std::complex<double> number) { return std::abs(number); });
    return magnitudes;
}

/// One pass over at least one value, with sums of type Wide. The mean is not finite if a value is not.
template <class Wide, class T>
Summary summarizeFinite(std::span<const T> values) {
    const Wide origin = values.front();
    std::array<T, laneCount> lowest;
    lowest.fill(values.front());
    std::array<T, laneCount> highest = lowest;
    std::array<T, laneCount> zeros{};
    std::array<Wide, laneCount> sums{};
    std::array<Wide, laneCount> squares{};
    forEachInLanes<laneCount>(values.size(), [&](std::size_t lane, std::size_t i) {
        const T value = values[i];
        lowest[lane] = value < lowest[lane] ? value : lowest[lane];
        highest[lane] = value > highest[lane] ? value : highest[lane];
        zeros[lane] += value == 0 ? 1 : 0;
        const Wide offset = value - origin;
        sums[lane] += offset;
        squares[lane] += offset * offset;
    });
    const Wide meanOffset = total(sums) / static_cast<Wide>(values.size());
    return {.finite = std::ssize(values),
            .zeros = static_cast<Index>(total(zeros)),
            .min = std::ranges::min(lowest),
            .max = std::ranges::max(highest),
            .mean = origin + meanOffset,
            .squaredDeviations = std::max<Wide>(total(squares) - total(sums) * meanOffset, 0)};
}

template <class T>
Summary summarizeBlock(std::span<const T> values) {
    const auto isOrdinary = [](const Summary& summary) {
        const double largest = std::max(-summary.min, summary.max);
        return std::isfinite(summary.mean) && (largest == 0 || (largest > tiny && largest < huge));
    };
    if (const Summary usual = summarizeFinite<double>(values); isOrdinary(usual)) {
        return usual;
    }
    std::array<T, blockSize> buffer;
    const std::span<const T> finite(
        buffer.begin(), std::ranges::copy_if(values, buffer.begin(), [](T value) { return std::isfinite(value); }).out);
    Summary summary = finite.empty() ? Summary() : summarizeFinite<double>(finite);
    if (!finite.empty() && !isOrdinary(summary)) {
        summary = summarizeFinite<long double>(finite);
    }
    summary.nans = std::ranges::count_if(values, [](T value) { return std::isnan(value); });
    summary.infinities = std::ssize(values) - summary.finite - summary.nans;
    return summary;
}

}  // namespace

void Summary::add(const Summary& other) {
    if (other.finite > 0) {
        const long double share = static_cast<long double>(other.finite) / (finite + other.finite);
        const long double step = other.mean - mean;
        squaredDeviations += other.squaredDeviations + step * step * share * finite;
        mean += step * share;
    }
    finite += other.finite;
    zeros += other.zeros;
    nans += other.nans;
    infinities += other.infinities;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
}

Summary summarize(const Tensor& values) {
    const Tensor reals = asReals(values);
    Summary summary;
    dispatch(floatTypes, reals.dtype(), [&]<class T>() {
        const std::span<const T> all = reals.values<T>();
        for (std::size_t begin = 0; begin < all.size(); begin += blockSize) {
            summary.add(summarizeBlock(all.subspan(begin, std::min(blockSize, all.size() - begin))));
        }
    });
    return summary;
}

void countIntoBins(const Tensor& values, double low, double high, std::span<Index> bins) {
    const Index count = std::ssize(bins);
    // The width of the widest range fits a double only when halved.
    const double scale = std::isfinite(high - low) ? 1 : 0.5;
    const double width = high * scale - low * scale;
    const Tensor reals = asReals(values);
    dispatch(floatTypes, reals.dtype(), [&]<class T>() {
        for (const double value : reals.values<T>()) {
            if (value >= low && value <= high) {
                const double place = width > 0 ? (value * scale - low * scale) / width : 0.5;
                ++bins[std::min(static_cast<Index>(place * static_cast<double>(count)), count - 1)];
            }
        }
    });
}

}  // namespace tensorscope::kernels
