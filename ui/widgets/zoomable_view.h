#pragma once

#include <QWidget>

namespace tensorscope::ui {

/// A picture of values that the wheel, a pinch, keys and a context menu zoom, and that dragging moves.
class ZoomableView : public QWidget {
protected:
    explicit ZoomableView(const QString& name);

    /// A factor of 0 shows all.
    virtual void zoom(double factor, QPointF centre) = 0;
    virtual void pan(QPointF pixels) = 0;
    virtual void hover(QPointF position) = 0;
    virtual void click(QPointF position) = 0;
    /// What the keys zoom around.
    virtual QPointF focusPoint() const = 0;

    bool event(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    QPointF pointer_;
    double dragged_ = 0;
};

}  // namespace tensorscope::ui
