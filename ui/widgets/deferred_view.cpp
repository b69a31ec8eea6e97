#include "ui/widgets/deferred_view.h"

#include "ui/widgets/parts.h"

namespace tensorscope::ui {

DeferredView::DeferredView(QWidget* view) : view_(view), waiting_(view) {}

void DeferredView::showEvent(QShowEvent* /*event*/) {
    if (waiting_) {
        setLayout(makeRow({waiting_.release()}));
        setFocusProxy(view_);
        view_->resize(size());
        view_->show();
    }
}

}  // namespace tensorscope::ui
