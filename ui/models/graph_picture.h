#pragma once

#include "core/analysis/diagram/diagram.h"
#include "ui/models/graph_parts.h"

#include <QFont>
#include <QPainterPath>
#include <QRectF>

#include <set>

namespace tensorscope::ui {

/// The words on a box.
struct Card {
    struct Line {
        enum class Kind { Detail, Name, Counts, Function };

        QString label;
        /// At the right.
        QString value = {};
        Kind kind = Kind::Detail;
        /// What a click on it selects.
        std::optional<Item> link = {};
    };

    static constexpr double headingHeight = 24;
    static constexpr double lineHeight = 16;
    static constexpr double margin = 9;
    /// For the arrow before a group's title.
    static constexpr double arrowWidth = 14;

    static QFont titleFont(int pixels = 12);
    static QFont lineFont();
    /// Where a line lies on a card.
    static QRectF lineRect(const QRectF& card, std::size_t line);

    QString title;
    std::vector<Line> lines = {};
    /// An input or an output.
    bool isEnd = false;
    /// Its inputs or attributes are wrong.
    bool hasProblem = false;
};

struct WireLabel {
    int wire;
    QRectF rect;
    QString text;
};

/// A graph with some groups open, ready to paint. It is immutable, and made on a worker.
struct GraphPicture {
    GraphPicture(std::shared_ptr<const GraphParts> graphParts, std::vector<bool> openParts, Progress& progress);

    const Part& partAt(BoxId box) const { return (*parts)[diagram.boxes[box].part]; }
    QRectF rectOf(BoxId box) const;
    QRectF bounds() const { return rectOf(0); }
    /// Where a box has its title. A wide frame's keeps within the `view`.
    QRectF headingOf(BoxId box, const QRectF& view) const;
    /// The innermost; 0 where there is none.
    BoxId boxAt(QPointF point) const;
    /// The one whose line or label lies within `reach` of the point; null if there is none.
    const Wire* wireAt(QPointF point, double reach) const;
    BoxId nearestTo(QPointF point) const;
    /// That of the main input, else the topmost.
    BoxId start() const;
    /// The nearest box along a wire up or down, or beside this one; 0 if there is none.
    BoxId neighbourOf(BoxId box, Qt::Edge side) const;

    std::shared_ptr<const GraphParts> parts;
    /// For each part.
    std::vector<bool> isOpen;
    Diagram diagram;
    /// One for each box, and for each wire.
    std::vector<Card> cards;
    std::vector<QRectF> wireBounds;
    std::vector<WireLabel> labels;
    /// Those whose colours show.
    std::set<OpFamily> families;
};

using GraphPicturePointer = std::shared_ptr<const GraphPicture>;

/// The stretches of a route that lie in or near `area`. It stops `shortfall` before its end, to leave room for an
/// arrow.
QPainterPath curveOf(const Route& route, const QRectF& area, double shortfall);

}  // namespace tensorscope::ui
