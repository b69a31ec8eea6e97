#include "ui/views/variables_view.h"

namespace tensorscope::ui {

VariablesView::VariablesView(Document& document, Runner& runner)
    : TableView(document, "variables"), runner_(runner), measuring_(document.workers(), "Reading the variables") {
    connect(&runner, &Runner::stateChanged, this, &VariablesView::refresh);
}

void VariablesView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void VariablesView::refresh() {
    if (!isVisible()) {
        return measuring_.abandon();
    }
    advance([contents = document().scene().contents, state = runner_.state(), earlier = weights_](Progress&) {
        return std::make_shared<const WeightsTable>(contents, *state, earlier.get());
    });
}

void VariablesView::advance(std::function<std::shared_ptr<const WeightsTable>(Progress&)> work) {
    measuring_.start(std::move(work), [this](const Result<std::shared_ptr<const WeightsTable>>& table) {
        if (!table) {
            return;
        }
        document().workers().discard(std::exchange(weights_, *table));
        setRows(weights_, "This model has no variables or constants.");
        if (isVisible() && !weights_->isComplete() && !measuring_.wasCancelled()) {
            advance([weights = weights_](Progress& progress) { return weights->measuredFurther(progress); });
        }
    });
}

}  // namespace tensorscope::ui
