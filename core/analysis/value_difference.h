#pragma once

#include "core/analysis/comparison.h"
#include "core/tensor/tensor_source.h"

#include <optional>
#include <span>
#include <vector>

namespace tensorscope {

inline constexpr Tolerance noTolerance{.relative = 0, .absolute = 0, .coversIntegers = true};

/// How the values of a tensor b differ from those of a tensor a. NaN equals NaN.
struct ValueDifference {
    /// Strings have none of these. All but the largest leave out the values that are not finite.
    struct Measures {
        /// NaN if a NaN stands against a number.
        double largest = 0;
        double mean = 0;
        /// |b - a|, and that over |a|.
        double norm = 0;
        double relativeNorm = 0;
        /// NaN if either is all zeros.
        double cosine = 1;
        double normOfB = 0;
        Index nansInB = 0;
        Index infinitiesInB = 0;
    };

    /// Values beyond the tolerance.
    Index differing = 0;
    /// The index of the largest difference, or of the first string that differs.
    Indices where = {};
    std::optional<Measures> measures = {};
};

struct SourcePair {
    TensorSourcePointer a;
    TensorSourcePointer b;
};

/// They have one shape, and both hold numbers or both strings.
bool areComparable(const TensorSource& a, const TensorSource& b);

/// One streaming pass over each comparable pair, on all workers, as a stage of `progress`. The figures are the same
/// with any number of threads. The tolerance covers integers too. Throws if a tensor is damaged.
std::vector<ValueDifference> compareValues(std::span<const SourcePair> pairs, const Tolerance& tolerance,
                                           Progress& progress);

/// b - a of a comparable pair of numbers, worked out as it is read.
TensorSourcePointer differenceOf(const SourcePair& pair);

}  // namespace tensorscope
