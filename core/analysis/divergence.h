#pragma once

#include "core/analysis/diff.h"

namespace tensorscope {

/// How what two models compute differs.
struct Divergence {
    /// In the order of the run, so that the first is where they part. Weights are not among them.
    Diff computed;
    /// The name of the first difference's node; empty if they agree.
    std::string firstNode;
};

/// Whether one side is a graph and the other a tensor file, which then holds reference values of its tensors.
bool comparesWithReference(const OpenedModel& a, const OpenedModel& b);

/// Feeds each tensor of `inputs` to the input of its name, and compares the outputs and every tensor on the way that
/// both sides name alike, also in loops. It holds few of them at a time: a Difference's are computed again when read.
/// One side may be reference values, or a checkpoint, which runs in the other's graph.
Divergence diffRuns(const OpenedModel& a, const OpenedModel& b, std::span<const StoredTensor> inputs,
                    std::string_view signature, const Tolerance& tolerance, Progress& progress);

}  // namespace tensorscope
