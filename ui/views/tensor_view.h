#pragma once

#include "ui/state/probe.h"
#include "ui/widgets/value_grid.h"

#include <QLabel>
#include <QSplitter>
#include <QStackedWidget>

namespace tensorscope::ui {

class TensorPane;

/// The values of the selection and, beside them, those of a tensor that the user has pinned.
class TensorView : public QSplitter {
public:
    TensorView(Workers& workers, Probe& probe, QAction* exportTensor);

    /// The table that follows the selection.
    ValueGrid& grid();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void pin();
    void unpin();

    Workers& workers_;
    Probe& probe_;
    QAction* pin_;
    QLabel* message_;
    TensorPane* following_;
    QStackedWidget* stack_;
    TensorPane* pinned_ = nullptr;
};

}  // namespace tensorscope::ui
