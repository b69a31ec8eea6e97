#include "ui/views/tensor_view.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {

TensorView::TensorView(Workers& workers, Probe& probe, QAction* exportTensor)
    : probe_(probe),
      message_(makeParagraph({}, "muted")),
      name_(new ElidedLabel("heading")),
      type_(makeLabel({}, "muted")),
      currentValue_(new ElidedLabel),
      chooser_(new SliceChooser([this](const TensorSlice& slice) {
          slice_ = slice;
          grid_->setValues(source_, slice_);
      })),
      grid_(new ValueGrid(workers, [this](const QString& text) { currentValue_->setText(text); })) {
    message_->setAlignment(Qt::AlignCenter);
    message_->setMargin(40);
    currentValue_->setFont(numberFont());
    currentValue_->setAccessibleName("Current value");
    addWidget(message_);
    addWidget(makeFrame(
        "", makeColumn({makeFrame("", makeRow({name_, type_, nullptr, makeButton(exportTensor)}, 10, {12, 8, 8, 8})),
                        chooser_, grid_, makeFrame("footer", makeRow({currentValue_}, 0, {12, 5, 12, 5}))})));
    setFocusProxy(grid_);
    connect(&probe, &Probe::changed, this, &TensorView::refresh);
}

void TensorView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void TensorView::refresh() {
    if (!isVisible()) {
        return;
    }
    const Reading& reading = probe_.reading();
    const bool hasValues = reading.source && reading.source->shape().count() > 0;
    setCurrentIndex(hasValues ? 1 : 0);
    if (!hasValues) {
        const QString why = reading.source
                                ? "This tensor has no values: its shape is " + shown(reading.source->shape()) + '.'
                                : reading.message;
        return message_->setText(reading.name.empty() ? why : shown(reading.name) + "\n\n" + why);
    }
    name_->setText(shown(reading.name));
    type_->setText(shown(reading.source->dtype(), reading.source->shape()));
    if (reading.source != source_) {
        source_ = reading.source;
        // Tensors of one shape keep the slice, so that a feature can be followed from op to op.
        if (slice_.shape != source_->shape()) {
            slice_ = TensorSlice(source_->shape());
        }
        chooser_->setSlice(slice_);
        currentValue_->clear();
        grid_->setValues(source_, slice_);
    }
    const Statistics statistics = reading.measurements ? reading.measurements->statistics : Statistics{};
    grid_->setShadeScale(statistics.min < statistics.max ? std::max(std::abs(statistics.min), std::abs(statistics.max))
                                                         : 0);
}

}  // namespace tensorscope::ui
