#pragma once

#include "core/tensor/tensor_source.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

/// How the variables moved over the checkpoints of a training run.
struct History {
    struct Step {
        std::string prefix;
        /// The number in its name, else its position.
        Index number = 0;
    };

    /// The norms leave out values that are not finite.
    struct Point {
        double norm = 0;
        /// The norm of the difference from the step before; nothing where that lacks it or has another shape.
        std::optional<double> change = {};
        Index nans = 0;
        Index infinities = 0;
    };

    struct Track {
        std::string name;
        /// One for each step; nothing where the checkpoint lacks the variable.
        std::vector<std::optional<Point>> points;

        /// The position of the first step at which it has a NaN.
        std::optional<std::size_t> firstNan() const;
    };

    std::vector<Step> steps;
    /// The floating-point and complex tensors.
    std::vector<Track> tracks;

    /// The position of the first step at which any has a NaN.
    std::optional<std::size_t> firstNan() const;
    /// Those that have one there.
    std::vector<std::string> namesAtFirstNan() const;
};

/// Streams each checkpoint against the one before. Throws if one is damaged.
History historyOf(std::span<const std::string> prefixes, Progress& progress);

}  // namespace tensorscope
