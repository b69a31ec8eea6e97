#pragma once

#include "ui/state/probe.h"
#include "ui/widgets/slice_chooser.h"
#include "ui/widgets/value_grid.h"

#include <QStackedWidget>

namespace tensorscope::ui {

/// The values of the selection.
class TensorView : public QStackedWidget {
public:
    TensorView(Workers& workers, Probe& probe, QAction* exportTensor);

    /// The table that follows the selection.
    ValueGrid& grid() { return *grid_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Probe& probe_;
    TensorSourcePointer source_;
    TensorSlice slice_;
    QLabel* message_;
    QLabel* name_;
    QLabel* type_;
    QLabel* currentValue_;
    SliceChooser* chooser_;
    ValueGrid* grid_;
};

}  // namespace tensorscope::ui
