#pragma once

#include "ui/views/rehearsal_view.h"

namespace tensorscope::ui {

class Editor;
class StepView;

/// A run op by op: each activation's statistics, where a NaN begins, and the values at any step.
class DebugView final : public RehearsalView {
public:
    DebugView(const RehearsalServices& services, const Editor& editor);
    ~DebugView() override;

    /// Feeds the selected tensor in place of its op, or stops doing so.
    QAction* overrideAction() const { return override_; }

private:
    struct Findings;

    void examine(bool seeksNan);
    void present(std::shared_ptr<const Findings> findings, bool seeksNan);
    void step(int by);
    void goTo(int activation, Index earlierRuns, const Indices& index);
    void showStep(int activation, Index earlierRuns, const Indices& index);
    void addOverrideAction();
    void updateOverrideAction();
    void saveCase(const std::string& folder);
    void forget() override;

    const Editor& editor_;
    std::shared_ptr<const Findings> findings_;
    StepView* stepView_;
    /// The step that is shown, if it lies in a function and so cannot be selected.
    std::optional<Endpoint> innerStep_;
    QAction* override_ = nullptr;
};

}  // namespace tensorscope::ui
