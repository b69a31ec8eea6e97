#pragma once

#include "core/base/result.h"
#include "core/tensor/tensor_source.h"

#include <limits>
#include <span>
#include <vector>

namespace tensorscope {

namespace kernels {
struct Summary;
}

/// A complex number counts as its magnitude, and a bool as 0 or 1. Strings and objects are no numbers: all their
/// counts are 0. The figures are the same with any number of threads.
struct Statistics {
    Index finite = 0;
    Index zeros = 0;
    Index nans = 0;
    Index infinities = 0;
    /// Of the finite values; NaN if there are none.
    double min = std::numeric_limits<double>::quiet_NaN();
    double max = min;
    double mean = min;
    /// The population's standard deviation, as NumPy gives it.
    double deviation = min;
};

/// Bins of equal width. The last one includes `high`.
struct Histogram {
    double low = 0;
    double high = 0;
    std::vector<Index> counts;
};

/// One streaming pass on all workers, which also verifies the checksum. Advances `progress` by the number of values.
Statistics statisticsOf(const TensorSource& source, Progress& progress);
Statistics statisticsOf(const Tensor& tensor);
Statistics statisticsOf(const kernels::Summary& whole);

/// Begins a stage of `progress`, and spreads small tensors over the workers too. A damaged tensor gives a Failure.
/// A large source is read only the first time.
std::vector<Result<Statistics>> statisticsOfEach(std::span<const TensorSourcePointer> sources, Progress& progress);

/// Counts the values in [low, high], usually Statistics' min and max. If the two are equal, the middle bin has them
/// all; if either is not finite, every bin is empty. Advances `progress` by the number of values.
Histogram histogramOf(const TensorSource& source, double low, double high, int bins, Progress& progress);

}  // namespace tensorscope
