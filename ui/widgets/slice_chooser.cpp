#include "ui/widgets/slice_chooser.h"

#include "ui/widgets/parts.h"

#include <QSignalBlocker>

#include <algorithm>

namespace tensorscope::ui {

SliceChooser::SliceChooser(std::function<void(const TensorSlice&)> chosen)
    : chosen_(std::move(chosen)),
      rows_(makeComboBox("Row axis")),
      columns_(makeComboBox("Column axis")),
      grid_(makeFrame("", makeRow({makeLabel("Rows", "muted"), rows_, makeLabel("Columns", "muted"), columns_}))) {
    setLayout(makeRow({grid_, nullptr}, 8, {12, 0, 12, 6}));
    setMinimumWidth(1);
    connect(rows_, &QComboBox::activated, this,
            [this](int axis) { chooseAxis(slice_.rowAxis, slice_.columnAxis, axis); });
    connect(columns_, &QComboBox::activated, this,
            [this](int axis) { chooseAxis(slice_.columnAxis, slice_.rowAxis, axis); });
    hide();
}

void SliceChooser::setSlice(const TensorSlice& slice, const std::optional<std::vector<int>>& shownAxes, bool isGrid) {
    const Shape& shape = slice.shape;
    if (std::exchange(slice_, slice).shape != shape) {
        for (QComboBox* box : {rows_, columns_}) {
            box->clear();
            box->addItems(axisTitles(shape));
        }
    }
    rows_->setCurrentIndex(slice.rowAxis);
    columns_->setCurrentIndex(slice.columnAxis);
    bool hasChoice = shownAxes && isGrid && shape.rank() > 2;
    grid_->setVisible(hasChoice);
    while (std::ssize(axes_) < shape.rank()) {
        addAxisControls();
    }
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
        const auto [label, index] = axes_[axis];
        const bool steps =
            shownAxes && axis < shape.rank() && shape[axis] > 1 && std::ranges::count(*shownAxes, axis) == 0;
        const QSignalBlocker blocker(index);
        label->setVisible(steps);
        index->setVisible(steps);
        if (steps) {
            index->setMaximum(static_cast<double>(shape[axis] - 1));
            index->setValue(static_cast<double>(slice.fixed[axis]));
            index->setSuffix(QString(" / %1").arg(shape[axis] - 1));
            hasChoice = true;
        }
    }
    setVisible(hasChoice);
}

void SliceChooser::addAxisControls() {
    const std::size_t axis = axes_.size();
    const AxisControls controls{makeLabel(QString("Axis %1").arg(axis), "muted"), new QDoubleSpinBox};
    controls.index->setDecimals(0);
    controls.index->setAccessibleName(QString("Index along axis %1").arg(axis));
    connect(controls.index, &QDoubleSpinBox::valueChanged, this, [this, axis](double index) {
        slice_.fixed[axis] = static_cast<Index>(index);
        chosen_(slice_);
    });
    auto* row = static_cast<QHBoxLayout*>(layout());
    row->insertWidget(row->count() - 1, controls.label);
    row->insertWidget(row->count() - 1, controls.index);
    axes_.push_back(controls);
}

void SliceChooser::chooseAxis(int& axis, int& other, int chosen) {
    if (chosen == other) {
        other = axis;
    }
    axis = chosen;
    chosen_(slice_);
}

}  // namespace tensorscope::ui
