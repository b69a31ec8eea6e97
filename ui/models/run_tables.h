#pragma once

#include "core/analysis/activations.h"
#include "core/analysis/non_finite.h"
#include "core/analysis/profile.h"
#include "ui/models/table.h"
#include "ui/state/node_measures.h"
#include "ui/state/scene.h"

namespace tensorscope::ui {

/// A tensor of a run under the name that the signature's other views give it.
QString runName(const Scene& scene, std::string_view name);

/// The first column numbers the rows from 1. `path` is marked, and may be empty.
TablePointer activationsTable(const Scene& scene, const std::vector<Activation>& activations,
                              const std::vector<std::string>& path);
std::vector<NodeMeasure> activationMeasures(const Graph& graph, const std::vector<Activation>& activations,
                                            const NonFiniteFault& fault);

/// By op, by scope and by op type.
std::vector<TablePointer> profileTables(const Scene& scene, const Profile& profile);
std::vector<NodeMeasure> profileMeasures(const Graph& graph, const Profile& profile);

}  // namespace tensorscope::ui
