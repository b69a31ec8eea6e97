#pragma once

#include "core/analysis/statistics.h"
#include "core/model/session.h"

#include <string>
#include <vector>

namespace tensorscope {

struct ObservedStep;

/// After a step: whether that output is new, and neither a weight nor what the step was given or a function gave it.
bool computes(const ObservedStep& step, int output);

/// A tensor that a run computes: no weight, no handle, and nothing that is only passed on.
struct Activation {
    std::string name;
    std::string opName;
    DType dtype = DType::Invalid;
    /// A size that changes between iterations is unknown.
    Shape shape;
    /// How often it was computed; more than once in a loop.
    Index runs = 0;
    /// Of all those values together.
    Statistics statistics = {};
};

/// Rehearses the job node by node, and keeps no tensor. They are in the order in which they are first computed.
std::vector<Activation> activationsOf(Session& session, Job job, Progress& progress);

/// One run of one op.
struct StepValues {
    Indices iterations;
    /// Without handles and lists.
    std::vector<NamedTensor> inputs;
    Tensor output;
};

/// Rehearses the job until a tensor has been computed `earlierRuns` times and then once more.
StepValues valuesAt(Session& session, Job job, const std::string& activation, Index earlierRuns, Progress& progress);

}  // namespace tensorscope
