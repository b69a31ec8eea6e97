#pragma once

#include "ui/models/tensor_slice.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>

#include <functional>

namespace tensorscope::ui {

/// For a tensor above rank 2: which axes are the rows and the columns, and the index along each other one.
class SliceChooser : public QWidget {
public:
    explicit SliceChooser(std::function<void(const TensorSlice&)> chosen);

    void setSlice(const TensorSlice& slice);

private:
    struct AxisControls {
        QLabel* label;
        /// QSpinBox stops at 32 bits.
        QDoubleSpinBox* index;
    };

    void addAxisControls();
    void chooseAxis(int& axis, int& other, int chosen);
    void showAxes();

    std::function<void(const TensorSlice&)> chosen_;
    TensorSlice slice_;
    QComboBox* rows_;
    QComboBox* columns_;
    std::vector<AxisControls> axes_;
};

}  // namespace tensorscope::ui
