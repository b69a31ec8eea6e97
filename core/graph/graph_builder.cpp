#include "core/graph/graph_builder.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/node_inference.h"

namespace tensorscope {

std::vector<Output> asOutputs(std::span<const Operand> operands) {
    std::vector<Output> outputs(operands.size());
    std::ranges::transform(operands, outputs.begin(), &Operand::asOutput);
    return outputs;
}

OperationBuilder& OperationBuilder::addInput(Operand input) {
    return addInputList(std::array{input.asOutput()});
}

OperationBuilder& OperationBuilder::addInputList(std::span<const Output> inputs) {
    const std::vector<Argument>& arguments = node_.op->inputArguments;
    require(nextArgument_ < arguments.size(), "{} takes only {} arguments", node_.opName, arguments.size());
    const Argument& argument = arguments[nextArgument_++];
    std::vector<DType> dtypes;
    for (const Output input : inputs) {
        dtypes.push_back(graph_.fact(input).dtype);
        node_.inputs.push_back(input);
    }
    if (argument.isTypeList) {
        setUnlessGiven(argument.typeAttribute, std::move(dtypes));
        return *this;
    }
    if (argument.countAttribute.empty()) {
        require(inputs.size() == 1, "the argument '{}' of {} is one tensor, not a list", argument.name, node_.opName);
    } else {
        setUnlessGiven(argument.countAttribute, Index{std::ssize(inputs)});
    }
    if (!argument.typeAttribute.empty() && !dtypes.empty()) {
        setUnlessGiven(argument.typeAttribute, dtypes.front());
    }
    return *this;
}

OperationBuilder& OperationBuilder::addControlInput(Operation operation) {
    node_.controlInputs.push_back(operation.id);
    return *this;
}

OperationBuilder& OperationBuilder::set(std::string attribute, AttributeValue value) {
    node_.attributes = node_.attributes.with(std::move(attribute), std::move(value));
    return *this;
}

void OperationBuilder::setUnlessGiven(std::string_view attribute, AttributeValue value) {
    if (node_.attributes.find(attribute) == nullptr) {
        set(std::string(attribute), std::move(value));
    }
}

Operation OperationBuilder::build() {
    return graph_.append(node_);
}

GraphBuilder::Scope::Scope(GraphBuilder& graph, std::string_view name) : graph_(graph), outer_(graph.prefix_) {
    graph.prefix_ = graph.uniqueName(graph.prefix_ + std::string(name)) + "/";
}

GraphBuilder::GraphBuilder(const OpRegistry& ops, const Graph& graph, std::vector<Facts> facts)
    : ops_(ops), nodes_(graph.nodes().begin(), graph.nodes().end()), facts_(std::move(facts)) {
    facts_.resize(nodes_.size());
    for (const Node& node : nodes_) {
        names_.emplace(node.name, 0);
    }
}

OperationBuilder GraphBuilder::op(std::string_view op, std::string_view name) {
    const Op* row = ops_.find(op);
    if (row == nullptr) {
        std::vector<std::string> known;
        for (const Op* each : ops_.all()) {
            known.emplace_back(each->name);
        }
        fail("there is no op '{}'.{}", op, didYouMean(op, known));
    }
    return {*this, {prefix_ + std::string(name.empty() ? op : name), std::string(op), row}};
}

Operation GraphBuilder::add(std::string_view op, const std::vector<Operand>& inputs, const Attributes& attributes,
                            std::string_view name) {
    OperationBuilder builder = this->op(op, name);
    builder.node_.attributes = attributes;
    for (const Operand& input : inputs) {
        builder.addInput(input);
    }
    return builder.build();
}

Operation GraphBuilder::constant(const Tensor& value, std::string_view name) {
    return add("Const", {}, {{"dtype", value.dtype()}, {"value", sourceOf(value)}}, name);
}

Operation GraphBuilder::placeholder(DType dtype, const Shape& shape, std::string_view name) {
    return add("Placeholder", {}, {{"dtype", dtype}, {"shape", shape}}, name);
}

void GraphBuilder::replaceInput(Operation operation, int input, Operand source) {
    nodes_.at(operation.id).inputs.at(input) = source.asOutput();
}

const Fact& GraphBuilder::fact(Operand tensor) const {
    const auto [node, index] = tensor.asOutput();
    require(node >= 0 && node < std::ssize(nodes_), "the tensor belongs to another graph");
    require(index >= 0 && index < std::ssize(facts_[node]), "'{}' has no output {}", nodes_[node].name, index);
    return facts_[node][index];
}

GraphPointer GraphBuilder::finish() const {
    return std::make_shared<Graph>(nodes_);
}

std::string GraphBuilder::uniqueName(std::string_view name) {
    std::string unique(name);
    while (!names_.emplace(unique, 0).second) {
        unique = fmt::format("{}_{}", name, ++names_[std::string(name)]);
    }
    return unique;
}

Operation GraphBuilder::append(Node node) {
    Facts inputs;
    for (const Output input : node.inputs) {
        inputs.push_back(fact(input));
    }
    facts_.push_back(withSubject(node.opName, [&] { return inferNode(node, inputs, nullptr); }));
    node.name = uniqueName(node.name);
    nodes_.push_back(std::move(node));
    return {static_cast<NodeId>(nodes_.size()) - 1};
}

}  // namespace tensorscope
