#pragma once

#include "core/tensor/tensor.h"

#include <limits>
#include <span>

namespace tensorscope::kernels {

/// What one pass over some numbers finds. A complex number counts as its magnitude.
struct Summary {
    Index finite = 0;
    Index zeros = 0;
    Index nans = 0;
    Index infinities = 0;
    /// Of the finite values.
    double min = std::numeric_limits<double>::infinity();
    double max = -min;
    /// The wider type has room for the square of any double.
    long double mean = 0;
    long double squaredDeviations = 0;

    void add(const Summary& other);
};

/// These take any plain dtype, and stay on the calling thread.
Summary summarize(const Tensor& values);
/// Adds each value in [low, high] to its bin. The bounds must be finite.
void countIntoBins(const Tensor& values, double low, double high, std::span<Index> bins);

}  // namespace tensorscope::kernels
