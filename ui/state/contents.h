#pragma once

#include "core/analysis/query.h"
#include "core/formats/example_input.h"
#include "core/model/tensor_rows.h"
#include "ui/state/selection.h"

#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace tensorscope::ui {

/// A line of the variables table, with what takes time to find out.
struct Weight : TensorRow {
    /// The most readable of its names.
    std::string label;
    std::string initializer;
    /// Why it cannot be read or restored, where that shows without reading it; else empty.
    std::string damage;
    /// It is all of `variable`, and no partitioned whole, so what a run assigns to that is its value.
    bool isWholeVariable = false;

    StoredTensor::Role role() const { return stored != nullptr ? stored->role : StoredTensor::Role::Parameter; }
};

/// One model under one of its tag sets. It is immutable, and made on a worker.
struct Contents {
    /// `metaGraph` is one of the model's own, or null if it has none.
    Contents(Snapshot snapshot, const MetaGraph* metaGraph);

    /// The position of the network's MetaGraph in the model. There must be a network.
    int metaGraphIndex() const;
    /// Whether a NodeId means the same in both, as it does after any edit that removes no node.
    bool sharesNodeIdsWith(const Contents& other) const;
    std::optional<Item> weightNamed(std::string_view name) const;

    Snapshot model;
    /// Null for a model without a graph.
    NetworkPointer network;
    /// A hash of the graph's op types in their order, which only adding, removing or moving a node changes.
    std::size_t nodeOrder = 0;
    /// Parameters first, then optimizer state, then bookkeeping.
    std::vector<Weight> weights;
    std::unordered_map<NodeId, int> weightOfNode;
    /// The tensors in the example.npz beside the model, with which its inputs are prefilled; null if there is none.
    TensorStorePointer example;
    std::map<Output, ExampleForm> exampleForms;
    /// The string inputs that the graph decodes as a picture or a sound.
    std::set<Output> mediaInputs;
};

/// What a Query sees of a weight.
std::string searchText(const Weight& weight, SearchField field);

using ContentsPointer = std::shared_ptr<const Contents>;

}  // namespace tensorscope::ui
