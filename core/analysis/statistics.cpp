#include "core/analysis/statistics.h"

#include "core/analysis/tensor_work.h"
#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/base/weak_cache.h"
#include "core/formats/stored_sources.h"
#include "core/kernels/summary.h"

#include <cmath>
#include <map>
#include <mutex>

namespace tensorscope {
namespace {

void forEachPieceOfNumbers(const TensorSource& source, Progress& progress, TensorSource::PieceVisitor visit) {
    requireIntact(source);
    require(source.shape().count() <= mostVisitedValues, "shape {} has too many values for statistics: the limit is {}",
            source.shape(), mostVisitedValues);
    if (sizeOf(source.dtype()) > 0) {
        // Strings and objects are read too, for their checksum.
        source.forEachPiece(TensorSource::Order::Concurrent, progress, [&](Index offset, const Tensor& piece) {
            if (isPlain(piece.dtype())) {
                visit(offset, piece);
            }
        });
    }
}

/// An edit keeps the sources that it does not change, so their values need not be read again.
Statistics rememberedStatisticsOf(const TensorSourcePointer& source, Progress& progress) {
    constexpr Index fewestValues = 1 << 14;
    static WeakCache<const TensorSource*, Statistics> known;
    if (const std::optional<Statistics> found = known.find(source.get())) {
        progress.advance(source->shape().count());
        return *found;
    }
    const Statistics statistics = statisticsOf(*source, progress);
    if (source->shape().count() >= fewestValues) {
        known.add(source.get(), source, statistics);
    }
    return statistics;
}

}  // namespace

Statistics statisticsOf(const TensorSource& source, Progress& progress) {
    std::mutex mutex;
    std::map<Index, kernels::Summary> pieces;
    forEachPieceOfNumbers(source, progress, [&](Index offset, const Tensor& piece) {
        const kernels::Summary summary = kernels::summarize(piece);
        const std::lock_guard lock(mutex);
        pieces.emplace(offset, summary);
    });

    // Added in order, so that rounding does not depend on which worker was first.
    kernels::Summary whole;
    for (const auto& [offset, piece] : pieces) {
        whole.add(piece);
    }
    return statisticsOf(whole);
}

Statistics statisticsOf(const kernels::Summary& whole) {
    Statistics statistics{whole.finite, whole.zeros, whole.nans, whole.infinities};
    if (whole.finite > 0) {
        statistics.min = whole.min;
        statistics.max = whole.max;
        statistics.mean = static_cast<double>(whole.mean);
        statistics.deviation = static_cast<double>(std::sqrt(whole.squaredDeviations / whole.finite));
    }
    return statistics;
}

Statistics statisticsOf(const Tensor& tensor) {
    Progress progress;
    return statisticsOf(*sourceOf(tensor), progress);
}

std::vector<Result<Statistics>> statisticsOfEach(std::span<const TensorSourcePointer> sources, Progress& progress) {
    Indices counts;
    for (const TensorSourcePointer& source : sources) {
        counts.push_back(attempt([&] { return source->shape().count(); }).value_or(0));
    }
    std::vector<Result<Statistics>> results(sources.size());
    forEachTensor(counts, "Computing statistics", progress, [&](Index i) {
        results[i] = attempt([&] { return rememberedStatisticsOf(sources[i], progress); });
        progress.check();
    });
    return results;
}

Histogram histogramOf(const TensorSource& source, double low, double high, int bins, Progress& progress) {
    require(bins > 0, "a histogram cannot have {} bins", bins);
    Histogram histogram{low, high, Indices(bins)};
    if (!std::isfinite(low) || !std::isfinite(high)) {
        return histogram;
    }
    std::mutex mutex;
    forEachPieceOfNumbers(source, progress, [&](Index /*offset*/, const Tensor& piece) {
        Indices counts(bins);
        kernels::countIntoBins(piece, low, high, counts);
        const std::lock_guard lock(mutex);
        std::ranges::transform(histogram.counts, counts, histogram.counts.begin(), std::plus());
    });
    return histogram;
}

}  // namespace tensorscope
