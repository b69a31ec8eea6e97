#pragma once

#include "core/analysis/diagram/hierarchy.h"
#include "core/analysis/diagram/layered_layout.h"
#include "core/base/callback.h"
#include "core/base/progress.h"

namespace tensorscope {

/// A position in Diagram::boxes.
using BoxId = int;

/// An op, a closed group, or the frame of an open one.
struct Box {
    PartId part;
    BoxId parent;
    bool isOpen;
    Extent size = {};
    Point corner = {};
};

/// All the links from one box to another. Neither is open.
struct Wire {
    BoxId from;
    BoxId to;
    /// That of the first link which carries one.
    Output tensor;
    bool isControl;
    bool closesLoop;
    /// It carries other tensors too.
    bool isBundle = false;
    Route route = {};
};

/// A Hierarchy with some of its groups open, laid out.
struct Diagram {
    /// The first is the whole graph. Each frame comes before what it holds.
    std::vector<Box> boxes;
    std::vector<Wire> wires;
    /// For each part, its own box or that of the closed group around it.
    std::vector<BoxId> boxOfPart;
};

/// Lays out one open group at a time, from the innermost. `measure` is called once for each box, in order, and
/// gives its size; for a frame, that of its heading.
Diagram arrange(const Hierarchy& hierarchy, const std::vector<bool>& isOpen, Callback<Extent(const Box&)> measure,
                Progress& progress);

}  // namespace tensorscope
