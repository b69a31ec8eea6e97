#include "core/analysis/extremes.h"

#include "core/base/checked_math.h"
#include "core/base/progress.h"
#include "core/kernels/cast.h"

#include <algorithm>
#include <cmath>

namespace tensorscope {
namespace {

void forEachPieceOfReals(const TensorSource& source, Progress& progress,
                         Callback<void(Index, std::span<const double>)> visit) {
    source.forEachPiece(TensorSource::Order::Sequential, progress,
                        [&](Index offset, const Tensor& piece) { visit(offset, realsOf(piece).values<double>()); });
}

}  // namespace

Tensor realsOf(const Tensor& values) {
    if (!isComplex(values.dtype())) {
        return kernels::cast(values.reinterpreted(storageOf(values.dtype()), values.shape()), DType::Float64);
    }
    Tensor magnitudes(DType::Float64, values.shape());
    const Tensor numbers = kernels::cast(values, DType::Complex128);
    std::ranges::transform(numbers.values<std::complex<double>>(), magnitudes.mutableData<double>(),
                           [](std::complex<double> number) { return std::abs(number); });
    return magnitudes;
}

std::vector<PlacedValue> largestOf(const TensorSource& source, int most, Progress& progress) {
    std::vector<PlacedValue> best;
    const auto prune = [&] {
        std::ranges::stable_sort(best, std::greater(), &PlacedValue::value);
        best.resize(std::min<std::size_t>(best.size(), most));
    };
    // Every number passes a bar that is NaN.
    double bar = std::numeric_limits<double>::quiet_NaN();
    forEachPieceOfReals(source, progress, [&](Index position, std::span<const double> values) {
        for (const double value : values) {
            if (!(value <= bar) && !std::isnan(value)) {
                best.push_back({position, value});
                if (std::ssize(best) == 2 * Index{most}) {
                    prune();
                    bar = best.back().value;
                }
            }
            ++position;
        }
    });
    prune();
    return best;
}

std::vector<PlacedValue> nonFiniteOf(const TensorSource& source, int most, Progress& progress) {
    std::vector<PlacedValue> found;
    forEachPieceOfReals(source, progress, [&](Index offset, std::span<const double> values) {
        for (Index index = 0; index < std::ssize(values) && std::ssize(found) < most; ++index) {
            if (!std::isfinite(values[index])) {
                found.push_back({offset + index, values[index]});
            }
        }
    });
    return found;
}

std::vector<Spread> spreadsAlong(const TensorSource& source, const Stretch& stretch, Progress& progress) {
    const Index stride = source.shape().strides()[stretch.axis];
    const Index period = source.shape()[stretch.axis] * stride;
    const Index first = stretch.begin * stride;
    const Index last = stretch.end * stride;
    const Index run = stretch.step * stride;
    std::vector<Spread> spreads(divideRoundingUp(last - first, run));
    const auto add = [&](Index offset, std::span<const double> values) {
        Index inPeriod = offset % period;
        const Index passed = std::clamp(inPeriod, first, last) - first;
        Index inRun = passed % run;
        Spread* spread = spreads.data() + passed / run;
        for (const double value : values) {
            if (inPeriod >= first && inPeriod < last) {
                if (std::isfinite(value)) {
                    *spread = {std::min(spread->min, value), std::max(spread->max, value), spread->sum + value,
                               spread->finite + 1, spread->nonFinite};
                } else {
                    ++spread->nonFinite;
                }
                if (++inRun == run) {
                    inRun = 0;
                    ++spread;
                }
            }
            if (++inPeriod == period) {
                inPeriod = inRun = 0;
                spread = spreads.data();
            }
        }
    };
    if (period < source.shape().count() || last - first == period) {
        forEachPieceOfReals(source, progress, add);
        return spreads;
    }
    // A stretch of the outermost axis lies together, so the rest need not be read.
    constexpr Index pieceCount = 1 << 16;
    for (Index offset = first; offset < last; offset += pieceCount) {
        const Tensor piece = realsOf(source.readRange(offset, std::min(pieceCount, last - offset)));
        add(offset, piece.values<double>());
        progress.advance(piece.count());
    }
    return spreads;
}

}  // namespace tensorscope
