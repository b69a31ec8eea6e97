#include "core/kernels/summary.h"

#include "core/base/callback.h"
#include "core/kernels/cast.h"
#include "core/tensor/dispatch.h"

#include <Eigen/Core>

#include <cmath>

namespace tensorscope::kernels {
namespace {

/// As doubles, this many stay in the first-level cache, where further passes cost little.
constexpr Index blockSize = 2048;
/// Between these, squares neither overflow nor vanish in a double.
constexpr double tiny = 1e-130;
constexpr double huge = 1e130;

using Block = Eigen::Map<const Eigen::ArrayXd, Eigen::Aligned64>;

void forEachBlock(const Tensor& tensor, Callback<void(std::span<double>)> visit) {
    const Tensor values = widened(tensor.dtype()) == DType::Float32 ? cast(tensor, DType::Float32) : tensor;
    alignas(64) std::array<double, blockSize> block;
    for (Index begin = 0; begin < values.count(); begin += blockSize) {
        const Index count = std::min(blockSize, values.count() - begin);
        dispatch(floatTypes + integerTypes + complexTypes + Types<bool>{}, values.dtype(), [&]<class T>() {
            const T* in = values.data<T>() + begin;
            for (Index i = 0; i < count; ++i) {
                if constexpr (isComplexType<T>) {
                    block[i] = std::abs(std::complex<double>(in[i]));
                } else {
                    block[i] = static_cast<double>(in[i]);
                }
            }
        });
        visit(std::span(block).first(count));
    }
}

template <class Values>
void measureSpread(Summary& summary, const Values& values, typename Values::Scalar sum) {
    using Real = typename Values::Scalar;
    const Real mean = std::clamp<Real>(sum / static_cast<Real>(values.size()), summary.min, summary.max);
    summary.mean = mean;
    summary.squaredDeviations = (values - mean).square().sum();
}

Summary summarizeBlock(std::span<double> values) {
    Summary summary;
    double sum = Block(values.data(), std::ssize(values)).sum();
    if (!std::isfinite(sum)) {
        summary.nans = std::ranges::count_if(values, [](double value) { return std::isnan(value); });
        const auto rest = std::ranges::remove_if(values, [](double value) { return !std::isfinite(value); });
        summary.infinities = std::ssize(rest) - summary.nans;
        values = values.first(values.size() - rest.size());
        sum = Block(values.data(), std::ssize(values)).sum();
    }
    if (values.empty()) {
        return summary;
    }
    const Block finite(values.data(), std::ssize(values));
    summary.finite = finite.size();
    summary.zeros = std::ranges::count(values, 0.0);
    summary.min = finite.minCoeff();
    summary.max = finite.maxCoeff();
    if (const double largest = std::max(-summary.min, summary.max);
        largest == 0 || (largest > tiny && largest < huge)) {
        measureSpread(summary, finite, sum);
    } else {
        measureSpread(summary, finite.cast<long double>(), finite.cast<long double>().sum());
    }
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
    Summary summary;
    forEachBlock(values, [&](std::span<double> block) { summary.add(summarizeBlock(block)); });
    return summary;
}

void countIntoBins(const Tensor& values, double low, double high, std::span<Index> bins) {
    const Index count = std::ssize(bins);
    // The width of the widest range fits a double only when halved.
    const double scale = std::isfinite(high - low) ? 1 : 0.5;
    const double width = high * scale - low * scale;
    forEachBlock(values, [&](std::span<double> block) {
        for (const double value : block) {
            if (value >= low && value <= high) {
                const double place = width > 0 ? (value * scale - low * scale) / width : 0.5;
                ++bins[std::min(static_cast<Index>(place * static_cast<double>(count)), count - 1)];
            }
        }
    });
}

}  // namespace tensorscope::kernels
