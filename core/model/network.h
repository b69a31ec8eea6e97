#pragma once

#include "core/graph/shape_inference.h"
#include "core/model/entry_point.h"
#include "core/model/model.h"
#include "core/model/variable.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

struct TableRestore;

/// One MetaGraph of a model, ready to be shown and run. It is immutable and may be read from any thread; what
/// takes time is worked out when first asked for, so the window asks from a worker first.
class Network {
public:
    /// The MetaGraph with exactly these tags; with none given, the one tagged `serve` or the only one.
    /// Throws if there is no such graph.
    explicit Network(const Snapshot& model, std::span<const std::string> tags = {});
    /// `metaGraph` is one of the model's own.
    Network(Snapshot model, const MetaGraph& metaGraph);
    ~Network();

    const Snapshot& model() const { return model_; }
    const MetaGraph& metaGraph() const { return metaGraph_; }
    const FunctionLibrary& library() const { return *metaGraph_.library; }
    /// With calls inlined. Every NodeId and Output here refers to it. The nodes of metaGraph().graph keep their ids.
    const Graph& graph() const { return *graph_; }
    const GraphPointer& graphPointer() const { return graph_; }

    /// The signatures, `serving_default` first; or without any, the likely inputs and outputs. Never empty.
    const std::vector<EntryPoint>& entryPoints() const;
    /// With no key: `serving_default`, or the only one. Throws, listing the keys, if that does not decide.
    const EntryPoint& entryPoint(std::string_view key = {}) const;
    /// The same, but likely outputs have no dtype or shape, which would take an inference of the whole graph.
    const EntryPoint& entryPointToRun(std::string_view key = {}) const;

    /// One of `endpoints` by its name, else a tensor by its full name, else by a unique ending that starts after
    /// a `/`. Throws, suggesting near names, if there is none or several.
    Output findTensor(std::string_view name, std::span<const Endpoint> endpoints = {}) const;
    /// The same for a node, which need not have an output.
    NodeId findNode(std::string_view name, std::span<const Endpoint> endpoints = {}) const;
    /// Any tensor as an input, with the dtype and shape that a value for it must have.
    Endpoint asInput(Output tensor) const;
    /// The inputs that these tensors need: placeholders, and what stands for a queue or dataset.
    std::vector<Endpoint> inputsOf(std::span<const Output> tensors) const;

    /// In the graph's order.
    const std::vector<Variable>& variables() const;
    /// The mutable tables that the checkpoint fills.
    const std::vector<TableRestore>& tableRestores() const;

    /// Inferred dtypes, shapes and costs, indexed by NodeId.
    const std::vector<NodeFacts>& facts() const;
    /// The same, anew, where the user has given some inputs a shape.
    std::vector<NodeFacts> factsGiven(std::span<const Endpoint> inputs) const;

private:
    struct Derived;

    Snapshot model_;
    const MetaGraph& metaGraph_;
    GraphPointer graph_;
    std::unique_ptr<Derived> derived_;
};

using NetworkPointer = std::shared_ptr<const Network>;

/// Throws, saying what the model is instead, if it has no graph.
void requireGraph(const Model& model);
/// The MetaGraph to show when the user has not chosen: the one tagged `serve`, else the first. Null if there is none.
const MetaGraph* defaultMetaGraph(const Model& model);

}  // namespace tensorscope
