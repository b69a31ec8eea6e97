#pragma once

#include "ui/widgets/graph_look.h"

#include <QImage>
#include <QPainter>

// The panels in the corners of a graph's view.
namespace tensorscope::ui {

/// The whole picture in small, with the part that is in view.
class Minimap {
public:
    /// In a view of that size, which shows `area`. Empty while all of the picture shows.
    static QRect placeIn(QSize view, const GraphPicture& picture, const QRectF& area);

    void paint(QPainter& painter, const QRect& place, const GraphPicture& picture, const GraphLook& look,
               const QRectF& area);
    /// Call it when the picture or its colours change.
    void outdate() { thumbnail_ = {}; }

private:
    QImage thumbnail_;
};

/// The scale of a shading; or the families, once the cards are too small to name them.
void paintLegend(QPainter& painter, QSize view, const GraphPicture& picture, const GraphLook& look, double zoom);

}  // namespace tensorscope::ui
