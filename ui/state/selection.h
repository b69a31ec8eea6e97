#pragma once

#include "core/graph/node.h"

#include <functional>
#include <optional>
#include <vector>

namespace tensorscope::ui {

/// Which of a model's graphs to show. A signature and the raw graph share their NodeIds; a function has its own.
struct GraphChoice {
    enum class Kind { Signature, Raw, Function };

    Kind kind = Kind::Signature;
    /// Among the entry points or the library's names.
    int index = 0;

    bool operator==(const GraphChoice&) const = default;
};

/// Something in a model that can be selected.
struct Item {
    enum class Kind { Model, Graph, Op, Weight, Collection, Asset };

    Kind kind = Kind::Model;
    /// A NodeId, or a position among the weights, collections or assets.
    int index = 0;
    /// Which of an op's outputs.
    int output = 0;
    /// Set for a graph and for an op.
    std::optional<GraphChoice> graph = {};

    static Item ofGraph(GraphChoice choice) { return {Kind::Graph, 0, 0, choice}; }
    static Item ofOp(GraphChoice choice, Output tensor) { return {Kind::Op, tensor.node, tensor.index, choice}; }

    Output tensor() const { return {index, output}; }
    /// Lists have one row for an op, whichever of its outputs is selected.
    bool sharesRowWith(const Item& other) const {
        return kind == other.kind && index == other.index && graph == other.graph;
    }
    bool operator==(const Item&) const = default;
};

/// The selected Item, with those that Back and Forward lead to.
class Selection {
public:
    const Item& current() const { return items_[position_]; }
    /// -1 is Back and 1 is Forward. Nothing where the history ends.
    std::optional<Item> neighbour(int step) const;

    void select(const Item& item);
    /// There must be a neighbour(step).
    void move(int step) { position_ += step; }
    /// Replaces every item, those of the history too.
    void translate(const std::function<Item(const Item&)>& counterpartOf);

private:
    std::vector<Item> items_ = std::vector<Item>(1);
    int position_ = 0;
};

}  // namespace tensorscope::ui
