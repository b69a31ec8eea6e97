#pragma once

#include "core/analysis/diagram/hierarchy.h"
#include "ui/models/graph_folding.h"

#include <QString>

namespace tensorscope::ui {

/// The inputs, or the outputs, that one op stands for.
struct GraphEnd {
    bool isInput = false;
    std::vector<Endpoint> endpoints;
};

/// What there is to draw of a scene's shown graph, whichever groups are open.
struct GraphParts {
    GraphParts(Scene shownScene, bool withMachinery);

    const Part& operator[](PartId id) const { return hierarchy.parts[id]; }
    /// The op that is selected, or the first that shows the selected weight; noPart if neither is drawn.
    PartId partOf(const Item& item) const;
    /// An op's or a scope's full name.
    QString nameOf(PartId id) const;

    Scene scene;
    bool showsMachinery;
    std::map<NodeId, GraphEnd> ends;
    Folding folding;
    Hierarchy hierarchy;
    /// The input on which most of the network depends, which is the data rather than a label or a setting.
    PartId mainInput = noPart;
    /// For each part, with all that it holds.
    std::vector<double> parameters;
    std::vector<double> flops;
};

}  // namespace tensorscope::ui
