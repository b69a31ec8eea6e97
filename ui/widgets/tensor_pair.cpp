#include "ui/widgets/tensor_pair.h"

#include "ui/style/theme.h"

#include <QScrollBar>

#include <cmath>

namespace tensorscope::ui {

TensorPair::TensorPair(Workers& workers)
    : chooser_(new SliceChooser([this](const TensorSlice& slice) { showSlice(slice); })) {
    constexpr std::array titles{"This model", "The other", "The other minus this"};
    QHBoxLayout* row = makeRow({}, 8, {8, 4, 8, 8});
    for (std::size_t i = 0; i < sides_.size(); ++i) {
        auto* value = new ElidedLabel("", Qt::ElideLeft);
        value->setFont(numberFont());
        value->setAccessibleName(titles[i]);
        sides_[i].grid = new ValueGrid(workers, [value](const QString& text) { value->setText(text); });
        sides_[i].frame =
            makeFrame("card", makeColumn({makeFrame("", makeRow({makeLabel(titles[i], "caption")}, 0, {9, 6, 9, 2})),
                                          sides_[i].grid, makeFrame("footer", makeRow({value}, 0, {9, 4, 9, 4}))},
                                         0, {1, 1, 1, 1}));
        row->addWidget(sides_[i].frame, 1);
    }
    for (const Side& leader : sides_) {
        for (const Side& follower : sides_) {
            if (&leader != &follower) {
                link(*leader.grid, *follower.grid);
            }
        }
    }
    QVBoxLayout* column = makeColumn({chooser_}, 0, {0, 6, 0, 0});
    column->addLayout(row, 1);
    setLayout(column);
}

void TensorPair::setDifference(const Difference& difference) {
    const ValueDifference values = difference.values.value_or(ValueDifference{});
    sides_[0].source = difference.sources.a;
    sides_[1].source = difference.sources.b;
    sides_[2].source = values.measures ? differenceOf(difference.sources) : nullptr;
    const double largest = values.measures ? values.measures->largest : 0;
    sides_[2].grid->setShadeScale(std::isfinite(largest) ? largest : 0);

    TensorSlice slice((difference.sources.a ? difference.sources.a : difference.sources.b)->shape());
    if (!values.where.empty()) {
        slice.fixed = values.where;
    }
    showSlice(slice);
    for (const Side& side : sides_) {
        if (side.source) {
            side.grid->goTo(slice.cursor());
        }
    }
}

void TensorPair::showSlice(const TensorSlice& slice) {
    chooser_->setSlice(slice, std::vector{slice.rowAxis, slice.columnAxis}, true);
    for (const auto& [source, frame, grid] : sides_) {
        frame->setVisible(source != nullptr);
        if (source) {
            grid->setValues(source, source->shape() == slice.shape ? slice : TensorSlice(source->shape()));
        }
    }
}

/// Only what the user does is passed on, so that grids of different sizes do not pull each other back.
void TensorPair::link(const ValueGrid& leader, ValueGrid& follower) {
    connect(&leader, &ValueGrid::moved, &follower, [&leader, &follower](GridPoint point) {
        if (leader.slice().size() == follower.slice().size()) {
            follower.goTo(point);
        }
    });
    for (const auto bar : {&ValueGrid::horizontalScrollBar, &ValueGrid::verticalScrollBar}) {
        connect((leader.*bar)(), &QScrollBar::actionTriggered, this,
                [from = (leader.*bar)(), to = (follower.*bar)()] { to->setValue(from->sliderPosition()); });
    }
}

}  // namespace tensorscope::ui
