#include "core/graph/node_inference.h"

#include "core/base/error.h"
#include "core/graph/kernel_runner.h"

namespace tensorscope {
namespace {

/// Inference works out values up to this size: enough for shapes, axes and paddings.
constexpr Index largestInferredValue = 256;

bool isSmall(const Fact& fact) {
    return fact.shape.isComplete() && fact.shape.count() <= largestInferredValue;
}

bool isIndexType(DType dtype) {
    return dtype == DType::Int32 || dtype == DType::Int64;
}

/// Old graphs call their handles strings.
bool accepts(DType declared, DType given) {
    const auto isHandle = [](DType dtype) { return dtype == DType::String || dtype == DType::Resource; };
    return declared == given || (isHandle(declared) && isHandle(given));
}

/// The tensors on which the kernel can run now; empty if too little is known.
Tensors knownInputs(const Node& node, std::span<const Port> ports, std::span<const Fact> inputs, bool& isPartial) {
    Tensors values;
    bool knowsAnyMoved = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Fact& input = inputs[i];
        const bool isMoved = ports[i].argument->name == node.op->moves && isIndexType(input.dtype);
        knowsAnyMoved |= isMoved && input.value;
        if (ports[i].argument->isRef || !isSmall(input) || (!isMoved && (!input.value || input.isPartial))) {
            return {};
        }
        isPartial |= !input.value || input.isPartial;
        values.push_back(
            input.value ? input.value
                        : Tensor::ofIndices(input.dtype, input.shape, Indices(input.shape.count(), unknownElement)));
    }
    return isPartial && !knowsAnyMoved ? Tensors() : values;
}

void inferValues(const Node& node, std::span<const Port> ports, std::span<const Fact> inputs, Facts& outputs) {
    const auto isWanted = [](const Fact& output) {
        // Where only values decide the size, as for Where and Unique, small inputs give small outputs.
        return !output.value && (isSmall(output) || !output.shape.isComplete()) && isPlain(output.dtype);
    };
    if (node.op->kernel == nullptr || node.op->effect != Effect::None || inputs.empty() || outputs.empty() ||
        !std::ranges::all_of(outputs, isWanted)) {
        return;
    }
    bool isPartial = false;
    Tensors values = knownInputs(node, ports, inputs, isPartial);
    if (values.empty()) {
        return;
    }
    try {
        values = runOnce(node, std::move(values));
    } catch (const Error&) {
        return;  // perhaps in a branch that no run takes
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        outputs[i] = Fact::of(values[i]);
        if (isPartial && isIndexType(values[i].dtype())) {
            const Indices elements = values[i].toIndices();
            outputs[i].isPartial = std::ranges::find(elements, unknownElement) != elements.end();
        }
    }
}

}  // namespace

Facts checkSignature(const Node& node, std::span<const Port> inputPorts, std::span<const Port> outputPorts,
                     std::span<Fact> inputs) {
    require(inputs.size() == inputPorts.size(), "it has {} inputs, but {} takes {}", inputs.size(), node.opName,
            inputPorts.size());
    // A file may leave out a type attribute that the inputs decide.
    const auto dtypeOf = [&](const Port& port) {
        for (std::size_t i = 0; i < inputs.size() && port.dtype == DType::Invalid && !port.argument->isTypeList; ++i) {
            if (inputPorts[i].argument->typeAttribute == port.argument->typeAttribute) {
                return inputs[i].dtype;
            }
        }
        return port.dtype;
    };
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const DType declared = dtypeOf(inputPorts[i]);
        if (inputs[i].dtype == DType::Invalid) {
            inputs[i].dtype = declared;
        }
        require(declared == DType::Invalid || accepts(declared, inputs[i].dtype),
                "its input {} ('{}') must be {}, but is {}", i, inputPorts[i].argument->name, declared,
                inputs[i].dtype);
    }
    Facts outputs(outputPorts.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        outputs[i].dtype = dtypeOf(outputPorts[i]);
    }
    return outputs;
}

Facts inferNode(const Node& node, std::span<Fact> inputs, CallInference* calls) {
    const std::vector<Port> ports = node.inputPorts();
    Facts outputs = checkSignature(node, ports, node.outputPorts(), inputs);
    if (node.op->infer != nullptr) {
        InferContext context(node, inputs, outputs, calls);
        node.op->infer(context);
    }
    inferValues(node, ports, inputs, outputs);
    return outputs;
}

double costOf(const Node& node, const Facts& inputs, Facts& outputs) {
    if (node.op->cost == nullptr) {
        return 0;
    }
    const auto isComplete = [](const Fact& fact) { return fact.shape.isComplete(); };
    if (!std::ranges::all_of(inputs, isComplete) || (!outputs.empty() && !isComplete(outputs[0]))) {
        return -1;
    }
    return node.op->cost(InferContext(node, inputs, outputs, nullptr));
}

Facts declaredOutputs(const Node& node) {
    Facts outputs;
    try {
        for (const Port& port : node.outputPorts()) {
            outputs.push_back({port.dtype});
        }
    } catch (const Error&) {
        return {};
    }
    return outputs;
}

}  // namespace tensorscope
