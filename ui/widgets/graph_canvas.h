#pragma once

#include "ui/widgets/graph_look.h"

#include <QImage>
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

    /// Clears the mark and the shading. The `anchor` keeps its place; with noPart, the view goes to the start.
    void setPicture(GraphPicturePointer picture, PartId anchor);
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
    /// With the weight whose line was clicked, if any. A click on nothing gives noPart.
    void picked(PartId part, Output weight);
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

    /// From the picture to this widget.
    QTransform toWidget() const;
    QRectF visibleArea() const;
    BoxId boxAt(QPointF position) const;
    bool isOnArrow(BoxId box, QPointF position) const;
    double fittingZoom() const;
    void moveTo(QPointF top);
    void centreOn(QPointF point);
    void zoomAt(QPointF position, double factor);
    void click(QPointF position);
    void step(Qt::Edge side);
    QString toolTipAt(QPointF position) const;

    /// Empty while all of the picture shows.
    QRect minimapRect() const;
    void followMinimap(QPointF position);
    void paintMinimap(QPainter& painter);
    void paintLegend(QPainter& painter) const;
    void paintPanel(QPainter& painter, const QRectF& panel) const;

    GraphPicturePointer picture_;
    GraphLook look_;
    /// The picture's point at the middle of the top side, which stays when the widget is resized.
    QPointF top_;
    double zoom_ = 1;
    Drag drag_ = Drag::None;
    QPointF dragFrom_;
    /// Null when it is out of date.
    QImage thumbnail_;
};

}  // namespace tensorscope::ui
