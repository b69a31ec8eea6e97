#pragma once

#include "ui/widgets/graph_overlays.h"

#include <QWidget>

namespace tensorscope::ui {

/// Shows a GraphPicture, with panning, zooming and a minimap, and says what the user does to its parts.
class GraphCanvas : public QWidget {
    Q_OBJECT

public:
    GraphCanvas();

    /// Null before the first.
    const GraphPicturePointer& picture() const { return picture_; }
    const GraphLook& look() const { return look_; }
    double zoom() const { return zoom_; }
    /// Where the part, or the closed group around it, is in this widget.
    QRectF placeOf(PartId part) const;
    /// From the picture to this widget.
    QTransform toWidget() const;
    /// Empty while all of the picture shows.
    QRect minimapRect() const;

    /// Clears the mark and the shading. The `anchor` keeps its place; with noPart, the view goes to the start.
    void setPicture(GraphPicturePointer picture, PartId anchor);
    /// Leaves it without one.
    GraphPicturePointer takePicture() { return std::exchange(picture_, nullptr); }
    /// Says why there is no picture, while there is none.
    void setExcuse(const QString& text);
    void setShading(Shading shading);
    /// `traced` is as in GraphLook.
    void mark(PartId part, std::vector<bool> traced);
    /// The part nearest to the middle of the view.
    PartId centralPart() const;

    void zoomBy(double factor) { zoomAt(rect().center(), factor); }
    void fit();
    void goToStart();
    /// Moves only if the part is out of sight.
    void scrollTo(PartId part);

signals:
    /// With what a clicked line or wire stands for. A wire's part is its source; a click on nothing gives noPart.
    void picked(PartId part, const std::optional<Item>& link);
    /// By a double click or Enter, or a click on a group's arrow.
    void activated(PartId part);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    enum class Drag { None, Pressed, Panning, OnMinimap };

    /// What lies under the pointer.
    struct Hit {
        BoxId box = 0;
        bool isOnArrow = false;
        const Wire* wire = nullptr;
        std::optional<Item> link = {};
    };

    QRectF visibleArea() const;
    Hit hitAt(QPointF position) const;
    double fittingZoom() const;
    void moveTo(QPointF top);
    void centreOn(QPointF point);
    void zoomAt(QPointF position, double factor);
    void pick(const Hit& hit);
    void step(Qt::Edge side);
    void followMinimap(QPointF position);

    GraphPicturePointer picture_;
    GraphLook look_;
    /// The picture's point at the middle of the top side, which stays when the widget is resized.
    QPointF top_;
    double zoom_ = 1;
    Drag drag_ = Drag::None;
    QPointF dragFrom_;
    Minimap minimap_;
    QString excuse_;
};

}  // namespace tensorscope::ui
