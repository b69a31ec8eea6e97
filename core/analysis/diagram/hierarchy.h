#pragma once

#include "core/analysis/diagram/op_family.h"
#include "core/graph/graph.h"

#include <span>
#include <string_view>
#include <vector>

namespace tensorscope {

/// A position in Hierarchy::parts.
using PartId = int;
inline constexpr PartId noPart = -1;

/// An op, or a group that opens and closes.
struct Part {
    /// A section is a stretch of a scope that has too many members to lay out at once.
    enum class Kind { Op, Scope, Section };

    Kind kind = Kind::Op;
    PartId parent = noPart;
    /// Within the scope around it. A section has none.
    std::string_view name = {};
    /// A group's is the op that says most about it.
    NodeId node = noNode;
    OpFamily family = OpFamily::Storage;
    std::vector<PartId> members = {};
    /// All that it holds, at any depth, lies between itself and this.
    PartId end = 0;
    int ops = 0;
    /// Convolutions and matrix products.
    int heavyOps = 0;

    bool isGroup() const { return kind != Kind::Op; }
    /// A group that a person would take for one layer of the network.
    bool isLayer() const { return kind == Kind::Scope && heavyOps <= 1 && ops <= 48; }
};

/// An edge between two ops.
struct Link {
    PartId from;
    PartId to;
    Output tensor;
    bool isControl = false;
    bool closesLoop = false;
};

struct DrawnOp {
    NodeId id;
    /// These three must outlive the Hierarchy. An input that is not drawn gives no Link.
    std::string_view name;
    std::span<const Output> inputs;
    std::span<const NodeId> controls = {};
};

/// Ops in their name scopes. A scope that holds one op, or only one other scope, makes no group.
struct Hierarchy {
    /// Members keep the order of `ops`, in which each should follow its inputs.
    Hierarchy(const Graph& graph, std::span<const DrawnOp> ops);

    /// The groups to open at first: as far as the network's layers, from its start, until the picture is full.
    std::vector<bool> openAtFirst() const;
    /// Marks `start`, all that it needs or all that needs it, and the groups around those.
    std::vector<bool> trace(PartId start, bool upstream) const;

    /// The first is the whole graph. Each group comes right before what it holds.
    std::vector<Part> parts;
    std::vector<Link> links;
    /// Indexed by NodeId; noPart for one that is not drawn.
    std::vector<PartId> partOfNode;
};

}  // namespace tensorscope
