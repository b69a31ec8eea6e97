#pragma once

#include "core/tensor/shape.h"

#include <span>
#include <vector>

/// Connectionist temporal classification: a sequence of labels is read from a class at each time step, by merging
/// repeats and dropping the blank class.
namespace tensorscope::kernels {

/// The scores of one sequence, within a [time, batch, classes] array.
struct CtcScores {
    const double* first;
    Index steps;
    Index classes;
    Index stepStride;

    Index blank() const { return classes - 1; }
    std::span<const double> at(Index time) const {
        return {first + time * stepStride, static_cast<std::size_t>(classes)};
    }
};

struct CtcPath {
    Indices labels;
    double score = 0;
};

/// The most likely label sequences, best first, while keeping `width` of them. Scores are log probabilities.
std::vector<CtcPath> beamSearch(const CtcScores& scores, Index width, Index pathCount);

/// The negative log likelihood of `labels`, from log probabilities. Writes its gradient for the logits to
/// `gradient`, which is laid out like the scores.
double ctcLoss(const CtcScores& scores, std::span<const Index> labels, bool mergesRepeats, double* gradient);

}  // namespace tensorscope::kernels
