#pragma once

#include "core/analysis/divergence.h"
#include "core/analysis/history.h"
#include "ui/models/table.h"
#include "ui/state/scene.h"

namespace tensorscope::ui {

/// The answer to one of the Compare tab's questions, ready to be shown. It is immutable, and made on a worker.
struct Comparison {
    static Comparison ofModels(const Scene& scene, Diff diff);
    static Comparison ofRuns(const Scene& scene, Divergence divergence);
    static Comparison ofSteps(const Scene& scene, History history);

    /// One sentence.
    QString verdict;
    Tone tone = Tone::Good;
    /// A row is a difference or a track. What only the other model has is no Item here, so the table's Items hold
    /// just their rows' positions, and `subjects` has what each row leads to.
    TablePointer table;
    std::vector<std::optional<Item>> subjects;
    /// The row to show first.
    int focus = 0;
    std::vector<Difference> differences;
    History history;
};

}  // namespace tensorscope::ui
