#pragma once

#include "core/analysis/activations.h"
#include "ui/state/runner.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/slice_chooser.h"
#include "ui/widgets/value_grid.h"

#include <QSpinBox>

namespace tensorscope::ui {

/// The output and the inputs of one run of one op, found by rehearsing up to it.
class StepView : public QFrame {
public:
    /// `steppers` get buttons at its top.
    StepView(Document& document, const QList<QAction*>& steppers);

    /// `index` is an element of the output to go to, and may be empty.
    void present(Runner::Rehearsal rehearsal, const Activation& activation, Index earlierRuns, Indices index);
    Index earlierRuns() const { return run_->value(); }

private:
    struct Shown {
        NamedTensor operand;
        double magnitude;
    };

    void load();
    void showOperand();
    void showSlice(const TensorSlice& slice);

    Document& document_;
    Runner::Rehearsal rehearsal_;
    Activation activation_;
    Indices index_;
    /// The output, and then the inputs.
    std::vector<Shown> shown_;
    TensorSourcePointer source_;

    ElidedLabel* name_;
    QSpinBox* run_;
    QComboBox* operands_;
    ElidedLabel* status_;
    SliceChooser* chooser_;
    ValueGrid* grid_;
    Task loading_;
};

}  // namespace tensorscope::ui
