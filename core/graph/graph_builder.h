#pragma once

#include "core/graph/fact.h"
#include "core/graph/graph.h"
#include "core/graph/op_registry.h"

#include <concepts>
#include <unordered_map>

namespace tensorscope {

/// A node that a GraphBuilder has added.
struct Operation {
    NodeId id;

    Output output(int index) const { return {id, index}; }
    Output asOutput() const { return output(0); }
};

/// Anything that yields an Output: an Output itself, or whatever has `asOutput()`.
class Operand {
public:
    Operand(Output output) : output_(output) {}
    template <class Yielder>
        requires requires(const Yielder& yielder) {
            { yielder.asOutput() } -> std::same_as<Output>;
        }
    Operand(const Yielder& yielder) : output_(yielder.asOutput()) {}

    Output asOutput() const { return output_; }

private:
    Output output_;
};

std::vector<Output> asOutputs(std::span<const Operand> operands);

class GraphBuilder;

/// Describes one node, argument by argument. The attributes that give its inputs' dtypes and numbers follow
/// from the inputs.
class OperationBuilder {
public:
    OperationBuilder& addInput(Operand input);
    OperationBuilder& addInputList(std::span<const Output> inputs);
    OperationBuilder& addControlInput(Operation operation);
    OperationBuilder& set(std::string attribute, AttributeValue value);
    /// Throws an Error, and adds nothing, if the inputs or attributes do not suit the op.
    Operation build();

private:
    friend class GraphBuilder;
    OperationBuilder(GraphBuilder& graph, Node node) : graph_(graph), node_(std::move(node)) {}

    void setUnlessGiven(std::string_view attribute, AttributeValue value);

    GraphBuilder& graph_;
    Node node_;
    std::size_t nextArgument_ = 0;
};

/// Makes a Graph from registered ops.
class GraphBuilder {
public:
    /// While it lives, the names of new nodes begin with its name and a slash.
    class Scope {
    public:
        Scope(GraphBuilder& graph, std::string_view name);
        ~Scope() { graph_.prefix_ = std::move(outer_); }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        GraphBuilder& graph_;
        std::string outer_;
    };

    explicit GraphBuilder(const OpRegistry& ops) : ops_(ops) {}
    /// Goes on from an existing graph, whose nodes keep their ids. `facts` has each node's outputs.
    GraphBuilder(const OpRegistry& ops, const Graph& graph, std::vector<Facts> facts);

    /// The name, by default the op's, gets a number if it is taken.
    OperationBuilder op(std::string_view op, std::string_view name = {});
    /// For an op whose arguments are single tensors.
    Operation add(std::string_view op, const std::vector<Operand>& inputs, const Attributes& attributes = {},
                  std::string_view name = {});
    Operation constant(const Tensor& value, std::string_view name = {});
    Operation placeholder(DType dtype, const Shape& shape, std::string_view name = {});
    /// Closes a loop: `input` of a Merge becomes a NextIteration that was added after it.
    void replaceInput(Operation operation, int input, Operand source);

    /// What inference knows of a tensor, which holds for a loop's first iteration only.
    const Fact& fact(Operand tensor) const;
    int outputCount(Operation operation) const { return static_cast<int>(facts_.at(operation.id).size()); }
    GraphPointer finish() const;

private:
    friend class OperationBuilder;

    std::string uniqueName(std::string_view name);
    Operation append(Node node);

    const OpRegistry& ops_;
    std::vector<Node> nodes_;
    std::vector<Facts> facts_;
    /// For each name in use, the last number that was tried after it.
    std::unordered_map<std::string, int> names_;
    std::string prefix_;
};

}  // namespace tensorscope
