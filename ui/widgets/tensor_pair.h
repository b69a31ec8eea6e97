#pragma once

#include "core/analysis/diff.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/slice_chooser.h"
#include "ui/widgets/value_grid.h"

#include <array>

namespace tensorscope::ui {

/// Two tensors and their difference side by side, which move as one.
class TensorPair : public QWidget {
public:
    explicit TensorPair(Workers& workers);

    /// It starts at the largest difference. At least one side must have values.
    void setDifference(const Difference& difference);

private:
    struct Side {
        TensorSourcePointer source;
        QWidget* frame;
        ValueGrid* grid;
    };

    void showSlice(const TensorSlice& slice);
    void link(const ValueGrid& leader, ValueGrid& follower);

    SliceChooser* chooser_;
    std::array<Side, 3> sides_{};
};

}  // namespace tensorscope::ui
