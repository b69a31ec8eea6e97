#pragma once

#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// What one pass over two runs of numbers, a and b, finds. NaN equals NaN.
struct Distance {
    /// Pairs that are further apart than `absolute + relative * |b|`.
    Index differing = 0;
    /// The largest |a - b| and where it first is. A NaN against a number gives NaN, which outranks the rest.
    double largest = 0;
    Index largestAt = 0;
    Index nansInB = 0;
    Index infinitiesInB = 0;
    /// Sums that leave out what is not finite. The wider type has room for the square of any double.
    long double gaps = 0;
    long double squaredGaps = 0;
    long double squaresOfA = 0;
    long double squaresOfB = 0;
    long double products = 0;

    /// `later` is of the pairs from position `offset` on.
    void add(const Distance& later, Index offset);
};

/// Takes equally many values of any two plain dtypes, and stays on the calling thread.
Distance distanceBetween(const Tensor& a, const Tensor& b, double relative, double absolute);

/// b - a for any two plain dtypes, as float64 or complex128. It is 0 where they are equal, or both NaN.
Tensor gapsBetween(const Tensor& a, const Tensor& b);

}  // namespace tensorscope::kernels
