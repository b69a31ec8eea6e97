#pragma once

#include "ui/models/mosaic.h"
#include "ui/state/tasks.h"
#include "ui/widgets/zoomable_view.h"

#include <functional>

namespace tensorscope::ui {

/// Shows a Mosaic. Its picture is made on a worker.
class MosaicCanvas : public ZoomableView {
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
    void zoom(double factor, QPointF centre) override;
    void pan(QPointF pixels) override;
    void hover(QPointF position) override;
    void click(QPointF position) override;
    QPointF focusPoint() const override;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void resetView();
    void nudge(int axis, int tileAxis, Index step, bool byTiles);
    void redraw();
    void numberTiles(QPainter& painter) const;

    Handlers handlers_;
    TensorSourcePointer source_;
    Mosaic mosaic_;
    /// The same with all of it in view.
    Mosaic fitted_;
    ColourScale colours_;
    std::vector<PlacedValue> marks_;

    QImage image_;
    /// As it was when the image was made.
    Mosaic drawn_;
    /// Something changed while the image was being made.
    bool isOutdated_ = false;
    Task drawing_;
};

}  // namespace tensorscope::ui
