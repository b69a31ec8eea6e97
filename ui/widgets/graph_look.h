#pragma once

#include "ui/models/graph_picture.h"

#include <QColor>

#include <functional>

namespace tensorscope::ui {

/// A number for each part of a graph, shown as its colour.
struct Shading {
    /// Takes the scale from the ops and layers that show, since a larger group's sum would dwarf them.
    void fitTo(const GraphPicture& picture);
    /// From 0 to 1; NaN for a part without a number.
    double heatOf(PartId part) const;

    /// Empty to colour by family instead.
    std::vector<double> values;
    std::function<QString(double)> text;
    double least = 0;
    double most = 0;
};

/// How a picture is coloured. A copy may go to a worker.
struct GraphLook {
    GraphLook() { followTheme(); }

    void followTheme();
    QColor ofFamily(OpFamily family) const;
    QColor ofHeat(double heat) const;
    QColor ofBox(const GraphPicture& picture, BoxId box) const;
    bool isFaded(PartId part) const { return !traced.empty() && !traced[part]; }

    bool isDark = false;
    QColor canvas;
    QColor surface;
    QColor text;
    QColor muted;
    QColor accent;
    QColor danger;

    Shading shading;
    PartId marked = noPart;
    /// For each part, whether it is on the trace; empty without one.
    std::vector<bool> traced;
};

/// `share` of `a`, and the rest of `b`.
QColor mix(const QColor& a, const QColor& b, double share);

}  // namespace tensorscope::ui
