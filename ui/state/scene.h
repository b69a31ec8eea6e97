#pragma once

#include "core/analysis/query.h"
#include "core/analysis/summary.h"
#include "core/model/graph_view.h"
#include "ui/state/contents.h"
#include "ui/state/selection.h"

#include <map>
#include <memory>
#include <string_view>
#include <vector>

namespace tensorscope::ui {

using FactsPointer = std::shared_ptr<const std::vector<NodeFacts>>;

using GivenShapes = std::map<Output, Shape>;

/// The input with the shape that the user gave it, if any.
Endpoint withGivenShape(Endpoint input, const GivenShapes& shapes);

/// What the user has chosen to look at.
struct Viewpoint {
    GraphChoice graph;
    /// The entry point that runs, which stays while the raw graph or a function is shown.
    int entry = 0;
    GivenShapes givenShapes;
};

/// An entry point, with the shapes that the user gave its inputs and all that follows from them.
struct Analysis {
    EntryPoint entry;
    FactsPointer facts;
    Summary summary;
};

/// An inlined node's name without the calls in front that only package a TF2 model.
std::string_view withoutWrappers(std::string_view name);

/// A graph as the views list it.
struct ShownGraph {
    GraphChoice choice;
    GraphPointer graph;
    FactsPointer facts;
    /// Without the weights, which show at the ops that use them.
    std::vector<NodeId> listed;
    /// These are indexed by NodeId. In a signature, they lead past identities and reads of variables.
    std::vector<std::vector<Output>> inputs;
    std::vector<std::vector<NodeId>> consumers;
    std::vector<bool> isListed;
    /// In a signature, a scope such as "resnet50/" that holds nearly every op, and so tells none apart; else empty.
    std::string commonScope;

    bool isFunction() const { return choice.kind == GraphChoice::Kind::Function; }
    /// Any name withoutWrappers() and without the common scope.
    std::string_view shortName(std::string_view name) const;
    /// In a signature, these are short names.
    std::string_view nodeName(NodeId id) const;
    std::string tensorName(Output tensor) const;
    /// Unknown where the node has no such output.
    Fact factOf(Output tensor) const;
    /// What a Query sees of a node, with names as they are listed.
    std::string searchText(NodeId id, SearchField field) const;
};

/// All that the views of a model draw from. It is immutable, cheap to copy and may be read from any thread.
/// Parts that a change leaves alone keep their pointers, by which a view sees whether it must refresh.
struct Scene {
    ContentsPointer contents;
    Viewpoint viewpoint;
    /// Both are null for a model without a graph.
    std::shared_ptr<const Analysis> analysis;
    std::shared_ptr<const ShownGraph> shown;

    /// Works everything out, so it belongs on a worker, as does seenFrom().
    static Scene of(ContentsPointer contents, Viewpoint viewpoint);
    /// At the first entry point, whose inputs have the shapes that their ops ask for.
    static Scene of(const ContentsPointer& contents);
    static Scene open(const std::string& path, Progress& progress);
    Scene seenFrom(Viewpoint next) const;
    /// The same view of another version of the model, as far as that has the same tags, signature and function.
    Scene withModel(const Snapshot& model) const;

    /// The op of one of the network's tensors, in the graph that lists it: the shown one if it does.
    Item opItem(Output tensor) const;
    /// Where a link to a tensor of the shown graph leads: to its weight, else to its op.
    Item linkTo(Output tensor) const;
};

}  // namespace tensorscope::ui
