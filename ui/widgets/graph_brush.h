#pragma once

#include "ui/widgets/graph_look.h"

#include <QPainter>

namespace tensorscope::ui {

/// Further out than this, a box is only a patch of colour.
inline constexpr double readableZoom = 0.5;
inline constexpr double cardRadius = 6;

/// What paints the boxes of one picture, once. The painter is already scaled by `zoom`.
struct GraphBrush {
    void paintFrame(BoxId box) const;
    /// It lies over the wires that come in.
    void paintFrameHeading(BoxId box) const;
    void paintCard(BoxId box) const;
    /// A card from far out.
    void paintPatch(BoxId box) const;
    void paintTitle(BoxId box, const QColor& color) const;

    QColor faded(const QColor& color, BoxId box) const;
    QColor groundOf(BoxId frame) const;
    void outline(const QRectF& rect, double radius, const QPen& pen, const QBrush& fill) const;
    void write(const QRectF& rect, const QString& text, const QColor& color, Qt::Alignment alignment) const;

    QPainter& painter;
    const GraphPicture& picture;
    const GraphLook& look;
    /// The part of the picture that shows.
    QRectF area;
    double zoom;
    QFont titleFont = Card::titleFont();
    QFont lineFont = Card::lineFont();
    QFont patchFont = Card::titleFont(19);
};

}  // namespace tensorscope::ui
