#pragma once

#include "ui/models/mosaic.h"
#include "ui/state/tasks.h"

#include <QWidget>

#include <functional>

namespace tensorscope::ui {

/// Shows a Mosaic, which the wheel zooms and dragging moves. Its picture is made on a worker.
class MosaicCanvas : public QWidget {
public:
    struct Handlers {
        /// With nothing once the pointer leaves the cells.
        std::function<void(const std::optional<Indices>&)> hovered;
        std::function<void(const Indices&)> picked;
        std::function<void()> activated;
        std::function<void(const Failure&)> failed;
    };

    MosaicCanvas(Workers& workers, Handlers handlers);

    /// The slice's fixed index is marked as picked. The view stays if the tiles have the same sizes as before.
    void setMosaic(TensorSourcePointer source, const Mosaic& mosaic, const ColourScale& colours,
                   std::vector<PlacedValue> marks);
    void clear();
    /// Moves the view, if need be, to the picked cell.
    void revealPick();

    QRectF rectOf(const Indices& index) const { return mosaic_.rectOf(index); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void resetView();
    void zoom(double factor, QPointF centre);
    void pan(QPointF pixels);
    void nudge(int axis, int tileAxis, Index step, bool byTiles);
    void redraw();

    Handlers handlers_;
    TensorSourcePointer source_;
    Mosaic mosaic_;
    /// The same with all of it in view.
    Mosaic fitted_;
    ColourScale colours_;
    std::vector<PlacedValue> marks_;

    QImage image_;
    /// Something changed while the image was being made.
    bool isOutdated_ = false;
    QPointF pointer_;
    double dragged_ = 0;
    Task drawing_;
};

}  // namespace tensorscope::ui
