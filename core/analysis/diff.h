#pragma once

#include "core/analysis/value_difference.h"
#include "core/formats/opened_model.h"

#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

/// One thing in which a model b differs from a model a.
struct Difference {
    enum class Kind { Added, Removed, Changed };

    Kind kind = Kind::Changed;
    /// As a has it, unless it was added.
    std::string name;
    /// Its variable's name, where that is another.
    std::string alias = {};
    /// For the user, such as "shape: [3] → [4]". Empty if only values differ.
    std::vector<std::string> changes = {};
    /// For what was removed or added, what was added or removed with the same values; else empty.
    std::string twin = {};
    /// Null on a side that has no values for it.
    SourcePair sources = {};
    /// Set where both sides' values could be compared.
    std::optional<ValueDifference> values = {};
    /// Its node in a's Network, else noNode.
    NodeId node = noNode;
    /// For a computed tensor: where in the loops around it it first differs, and how often it was computed before.
    Indices iterations = {};
    Index earlierRuns = 0;
};

struct Diff {
    std::vector<Difference> differences;
    /// How many pairs of tensors had their values compared.
    Index comparedTensors = 0;
    /// What could not be compared.
    std::vector<std::string> notices = {};
};

/// Stored values, and where both have a graph, nodes and signatures. Throws if a tensor is damaged.
Diff diffModels(const OpenedModel& a, const OpenedModel& b, const Tolerance& tolerance, Progress& progress);

/// Compares the candidates' `sources`, and keeps those with any change, in their order.
Diff keepDiffering(std::vector<Difference> candidates, const Tolerance& tolerance, Progress& progress);

/// Adds to `changes` if the two texts differ.
void noteChange(std::vector<std::string>& changes, std::string_view what, std::string_view from, std::string_view to);

/// All that there is to say of it but its measures, in one line.
std::string describe(const Difference& difference);

}  // namespace tensorscope
