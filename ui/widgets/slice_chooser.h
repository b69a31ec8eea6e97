#pragma once

#include "ui/models/tensor_slice.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>

#include <functional>

namespace tensorscope::ui {

/// Which axes are the rows and the columns, and the index along each other one.
class SliceChooser : public QWidget {
public:
    explicit SliceChooser(std::function<void(const TensorSlice&)> chosen);

    /// An index is offered for each axis but the shown ones; without those, nothing is. Only a grid above rank 2 has
    /// a choice of rows and columns.
    void setSlice(const TensorSlice& slice, const std::optional<std::vector<int>>& shownAxes, bool isGrid);

private:
    struct AxisControls {
        QLabel* label;
        /// QSpinBox stops at 32 bits.
        QDoubleSpinBox* index;
    };

    void addAxisControls();
    void chooseAxis(int& axis, int& other, int chosen);

    std::function<void(const TensorSlice&)> chosen_;
    TensorSlice slice_;
    QComboBox* rows_;
    QComboBox* columns_;
    QWidget* grid_;
    std::vector<AxisControls> axes_;
};

}  // namespace tensorscope::ui
