#pragma once

#include "core/tensor/tensor_source.h"

#include <limits>
#include <vector>

// Where a tensor's largest, smallest and odd values are. Each function is one streaming pass over plain values, in
// which a complex number counts as its magnitude.
namespace tensorscope {

/// The numbers that statistics and pictures are made of, as float64.
Tensor realsOf(const Tensor& values);

struct PlacedValue {
    /// Flat.
    Index position;
    double value;
};

/// The largest first, and of equal ones the earliest. NaNs are left out.
std::vector<PlacedValue> largestOf(const TensorSource& source, int most, Progress& progress);
/// The first NaNs and infinities.
std::vector<PlacedValue> nonFiniteOf(const TensorSource& source, int most, Progress& progress);

struct Spread {
    /// Of the finite values, of which there may be none.
    double min = std::numeric_limits<double>::infinity();
    double max = -min;
    double sum = 0;
    Index finite = 0;
    Index nonFinite = 0;

    double mean() const { return sum / static_cast<double>(finite); }
};

/// The indices along an axis from `begin` up to, but not including, `end`, in runs of `step`.
struct Stretch {
    int axis;
    Index begin;
    Index end;
    Index step;
};

/// One for each run.
std::vector<Spread> spreadsAlong(const TensorSource& source, const Stretch& stretch, Progress& progress);

}  // namespace tensorscope
