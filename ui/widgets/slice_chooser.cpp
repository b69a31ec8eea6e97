#include "ui/widgets/slice_chooser.h"

#include "ui/widgets/parts.h"

#include <QSignalBlocker>

namespace tensorscope::ui {

SliceChooser::SliceChooser(std::function<void(const TensorSlice&)> chosen)
    : chosen_(std::move(chosen)), rows_(makeComboBox("Row axis")), columns_(makeComboBox("Column axis")) {
    setLayout(makeRow({makeLabel("Rows", "muted"), rows_, makeLabel("Columns", "muted"), columns_, nullptr}, 8,
                      {12, 0, 12, 8}));
    setMinimumWidth(1);
    connect(rows_, &QComboBox::activated, this,
            [this](int axis) { chooseAxis(slice_.rowAxis, slice_.columnAxis, axis); });
    connect(columns_, &QComboBox::activated, this,
            [this](int axis) { chooseAxis(slice_.columnAxis, slice_.rowAxis, axis); });
    hide();
}

void SliceChooser::setSlice(const TensorSlice& slice) {
    slice_ = slice;
    setVisible(slice.shape.rank() > 2);
    rows_->clear();
    columns_->clear();
    for (int axis = 0; axis < slice.shape.rank(); ++axis) {
        const QString title = QString("Axis %1 (%2)").arg(axis).arg(slice.shape[axis]);
        rows_->addItem(title);
        columns_->addItem(title);
        if (axis == std::ssize(axes_)) {
            addAxisControls();
        }
        const QSignalBlocker blocker(axes_[axis].index);
        axes_[axis].index->setMaximum(static_cast<double>(slice.shape[axis] - 1));
        axes_[axis].index->setValue(static_cast<double>(slice.fixed[axis]));
        axes_[axis].index->setSuffix(QString(" / %1").arg(slice.shape[axis] - 1));
    }
    showAxes();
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
    showAxes();
    chosen_(slice_);
}

void SliceChooser::showAxes() {
    rows_->setCurrentIndex(slice_.rowAxis);
    columns_->setCurrentIndex(slice_.columnAxis);
    for (int axis = 0; axis < std::ssize(axes_); ++axis) {
        const bool hasChoice =
            axis < slice_.shape.rank() && slice_.shape[axis] > 1 && axis != slice_.rowAxis && axis != slice_.columnAxis;
        axes_[axis].label->setVisible(hasChoice);
        axes_[axis].index->setVisible(hasChoice);
    }
}

}  // namespace tensorscope::ui
