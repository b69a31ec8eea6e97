#pragma once

#include "core/model/model.h"

#include <span>

namespace tensorscope {

/// Removes stored tensors, variables or nodes, with all that is computed from them and their share of saving,
/// restoring and initializing. A name may be a pattern for weights. Refused if an output needs one.
Snapshot remove(const Snapshot& model, std::span<const std::string> names);

/// Moving averages stay.
Snapshot removeOptimizerState(const Snapshot& model);

}  // namespace tensorscope
