#pragma once

#include "core/analysis/diagram/diagram.h"
#include "ui/state/scene.h"

#include <QFont>
#include <QRectF>
#include <QString>

namespace tensorscope::ui {

/// What there is to draw of a scene's shown graph, whichever groups are open.
struct GraphParts {
    GraphParts(Scene shownScene, bool withMachinery);

    const Part& operator[](PartId id) const { return hierarchy.parts[id]; }
    /// The op that is selected, or the first that shows the selected weight; noPart if neither is drawn.
    PartId partOf(const Item& item) const;
    /// An op's or a scope's full name.
    QString nameOf(PartId id) const;

    Scene scene;
    /// Only the raw graph has any.
    bool showsMachinery;
    Hierarchy hierarchy;
    /// For each part, with all that it holds.
    std::vector<double> parameters;
    std::vector<double> flops;
};

/// The words on a box.
struct Card {
    enum class Role { Inner, Input, Output };

    struct Line {
        QString label;
        /// At the right.
        QString value = {};
        /// The weight or constant that the line stands for, if any.
        Output tensor = {};
    };

    static constexpr double headingHeight = 24;
    static constexpr double lineHeight = 16;
    static constexpr double margin = 9;
    /// For the arrow before a group's title.
    static constexpr double arrowWidth = 14;

    static QFont titleFont();
    static QFont lineFont();
    /// Where a line lies on a card.
    static QRectF lineRect(const QRectF& card, std::size_t line);

    QString title;
    std::vector<Line> lines = {};
    Role role = Role::Inner;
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
    BoxId nearestTo(QPointF point) const;
    /// The input with the most axes, which is the data rather than a setting; else the topmost box.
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
};

using GraphPicturePointer = std::shared_ptr<const GraphPicture>;

}  // namespace tensorscope::ui
