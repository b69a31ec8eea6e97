#pragma once

#include "core/graph/function.h"

#include <map>

namespace tensorscope {

class MessageDraft;

/// What goes from a graph or from a function's body, and how the rest makes up for it.
struct Pruning {
    struct Change {
        /// Positions among the data inputs, rising.
        std::vector<int> droppedInputs;
        /// The inputs that take an earlier output of the same node, by their positions before any is dropped.
        std::map<int, int> newOutputs;
        std::vector<Attribute> attributes;
    };

    /// By NodeId. Control inputs that name these go too.
    std::vector<bool> isRemoved;
    std::map<NodeId, Change> changes;
};

/// The other nodes' ids change. Collections forget what is removed.
void pruneGraph(MessageDraft& draft, int graph, const Pruning& pruning);
/// Arguments may go too. `function` is one of that graph's library.
void pruneFunction(MessageDraft& draft, int graph, const Function& function, const Pruning& pruning);

/// Without the items at those positions, which rise.
template <class Item>
std::vector<Item> withoutPositions(std::span<const Item> items, std::span<const int> positions) {
    std::vector<Item> remaining;
    for (int i = 0; i < std::ssize(items); ++i) {
        if (!std::ranges::binary_search(positions, i)) {
            remaining.push_back(items[i]);
        }
    }
    return remaining;
}

}  // namespace tensorscope
