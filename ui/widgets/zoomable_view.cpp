#include "ui/widgets/zoomable_view.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QMouseEvent>

#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr double zoomStep = 1.4;

}  // namespace

ZoomableView::ZoomableView(const QString& name) {
    setAccessibleName(name);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    const auto add = [this](const QString& text, const QList<QKeySequence>& keys,
                            const std::function<void()>& perform) {
        QAction* action = addAction(text, this, perform);
        action->setShortcuts(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
    };
    add("Zoom In", {Qt::Key_Plus, Qt::Key_Equal, QKeySequence::ZoomIn}, [this] { zoom(zoomStep, focusPoint()); });
    add("Zoom Out", {Qt::Key_Minus, QKeySequence::ZoomOut}, [this] { zoom(1 / zoomStep, focusPoint()); });
    add("Show All", {Qt::Key_0, Qt::Key_F}, [this] { zoom(0, {}); });
    add("Copy Picture", {QKeySequence::Copy}, [this] { QApplication::clipboard()->setPixmap(grab()); });
}

bool ZoomableView::event(QEvent* event) {
    if (const auto* gesture = dynamic_cast<QNativeGestureEvent*>(event);
        gesture != nullptr && gesture->gestureType() == Qt::ZoomNativeGesture) {
        zoom(1 + gesture->value(), gesture->position());
        return true;
    }
    return QWidget::event(event);
}

void ZoomableView::wheelEvent(QWheelEvent* event) {
    zoom(std::pow(zoomStep, event->angleDelta().y() / 120.0), event->position());
}

void ZoomableView::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->position();
    dragged_ = 0;
}

void ZoomableView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF step = event->position() - std::exchange(pointer_, event->position());
    if (event->buttons().testFlag(Qt::LeftButton)) {
        dragged_ += step.manhattanLength();
        pan(step);
    } else {
        hover(pointer_);
    }
}

void ZoomableView::mouseReleaseEvent(QMouseEvent* event) {
    if (dragged_ < QApplication::startDragDistance()) {
        click(event->position());
    }
}

}  // namespace tensorscope::ui
