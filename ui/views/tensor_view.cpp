#include "ui/views/tensor_view.h"

#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/views/tensor_pane.h"

namespace tensorscope::ui {

TensorView::TensorView(Workers& workers, Probe& probe, QAction* exportTensor)
    : workers_(workers),
      probe_(probe),
      pin_(new QAction(themedIcon("pin"), "Pin", this)),
      message_(makeParagraph({}, "muted")),
      following_(new TensorPane(workers, {makeButton(pin_), makeButton(exportTensor)})),
      stack_(new QStackedWidget) {
    pin_->setToolTip("Keep these values in view, to compare others with");
    message_->setAlignment(Qt::AlignCenter);
    message_->setMargin(40);
    stack_->addWidget(message_);
    stack_->addWidget(following_);
    addWidget(stack_);
    setHandleWidth(1);
    setChildrenCollapsible(false);
    setFocusProxy(following_);
    connect(pin_, &QAction::triggered, this, &TensorView::pin);
    connect(&probe, &Probe::changed, this, &TensorView::refresh);
}

ValueGrid& TensorView::grid() {
    return following_->grid();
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
    stack_->setCurrentIndex(hasValues ? 1 : 0);
    pin_->setEnabled(reading.measurements.has_value());
    if (hasValues) {
        return following_->present(reading);
    }
    const QString why = reading.source
                            ? "This tensor has no values: its shape is " + shown(reading.source->shape()) + '.'
                            : reading.message;
    message_->setText(reading.name.empty() ? why : shown(reading.name) + "\n\n" + why);
}

void TensorView::pin() {
    if (pinned_ == nullptr) {
        auto* close = new QAction(themedIcon("close"), "Unpin");
        connect(close, &QAction::triggered, this, &TensorView::unpin, Qt::QueuedConnection);
        pinned_ = new TensorPane(workers_, {makeButton(close)});
        close->setParent(pinned_);
        addWidget(pinned_);
        setSizes({width(), width()});
    }
    pinned_->copy(*following_);
}

void TensorView::unpin() {
    delete std::exchange(pinned_, nullptr);
}

}  // namespace tensorscope::ui
