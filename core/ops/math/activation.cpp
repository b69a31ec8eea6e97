#include "core/kernels/reduce.h"
#include "core/ops/arguments.h"
#include "core/ops/math/element_rows.h"

namespace tensorscope {
namespace {

constexpr ElementSignature activation{"features: T", "activations: T", inferSameShape};
constexpr ElementSignature gradientFromInput{"gradients: T, features: T", "backprops: T", inferMergedShape};
constexpr ElementSignature gradientFromActivation{"gradients: T, outputs: T", "backprops: T", inferMergedShape};
constexpr ElementSignature gradientFromOutput{"y: T, dy: T", "z: T", inferMergedShape};
constexpr std::string_view leakyAttributes = "alpha: float = 0.2, T: type = float32";
constexpr std::string_view biasAttributes = "T: type, data_format: string = 'NHWC'";

const Tensor& slopeOf(KernelContext& c) {
    return c.prepared([&] { return kernels::scalarOf(c.outputType(0), c.node().real("alpha")); });
}

void runLeakyRelu(KernelContext& c) {
    c.setOutput(0, kernels::apply(element::leakyRelu, c.takeInput(0), slopeOf(c)));
}

void runLeakyReluGrad(KernelContext& c) {
    const Tensor isPositive = kernels::apply(element::greater, c.input(1), kernels::scalarOf(c.outputType(0), 0));
    c.setOutput(0, kernels::select(isPositive, c.input(0), kernels::apply(element::multiply, c.input(0), slopeOf(c))));
}

void runSeluGrad(KernelContext& c) {
    runElementOp(c, sizeOf(c.outputType(0)) == 2 ? element::halfSeluGrad : element::seluGrad);
}

int channelAxisOf(const Node& node) {
    return node.opName == "BiasAddV1" || choiceOf(node, "data_format", {"NHWC", "NCHW"}) == 0 ? -1 : 1;
}

void inferBiasAdd(InferContext& c) {
    Shape shape = c.shape(0).withRankAtLeast(2);
    const int axis = channelAxisOf(c.node());
    const Index biases = c.shape(1).withRank(1)[0];
    require(compatible({shape[axis]}, {biases}), "it has {} biases for the {} channels of shape {}", biases,
            shape[axis], shape);
    shape.set(axis, mergeSizes(shape[axis], biases));
    c.setShape(0, shape);
}

void runBiasAdd(KernelContext& c) {
    const Shape& biasShape = c.prepared([&] {
        Indices sizes(channelAxisOf(c.node()) == 1 ? c.input(0).rank() - 1 : 1, 1);
        sizes[0] = c.input(1).count();
        return Shape(sizes);
    });
    c.setOutput(0, kernels::apply(element::add, c.takeInput(0), c.input(1).reshaped(biasShape)));
}

void inferBiasAddGrad(InferContext& c) {
    c.setShape(0, {c.shape(0).withRankAtLeast(2)[channelAxisOf(c.node())]});
}

void runBiasAddGrad(KernelContext& c) {
    const Shape& shape = c.input(0).shape();
    const int axis = shape.axis(channelAxisOf(c.node()));
    const Tensor planes = c.input(0).reshaped({shape.count(0, axis), shape[axis], shape.count(axis + 1, shape.rank())});
    c.setOutput(0, kernels::reduce(kernels::Reduction::Sum, planes, Indices{0, 2}));
}

void addActivationRows(OpRegistry& ops) {
    addElementRow<element::relu>(ops, "Relu", activation, "Replaces negative values by 0.");
    addElementRow<element::relu6>(ops, "Relu6", activation, "Moves each value into the range from 0 to 6.");
    addElementRow(ops, "LeakyRelu", {activation.inputs, activation.outputs, inferSameShape, leakyAttributes},
                  "Scales negative values by alpha.", runLeakyRelu);
    addElementRow<element::elu>(ops, "Elu", activation, "exp(x) - 1 for negative values, else x.");
    addElementRow<element::selu>(ops, "Selu", activation, "Elu, scaled so that it keeps mean and variance.");
    addElementRow<element::softplus>(ops, "Softplus", activation, "log(1 + exp(x)).");
    addElementRow<element::softsign>(ops, "Softsign", activation, "x / (1 + abs(x)).");
    addElementRow<element::sigmoid>(ops, "Sigmoid", unary, "1 / (1 + exp(-x)).");
    addElementRow<element::swish>(ops, "_FusedSwish", unary, "x times its sigmoid.");
    addElementRow<element::leakyRelu>(ops, "_FusedLeakyRelu", binary, "LeakyRelu, with its slope as an input.");
}

void addGradientRows(OpRegistry& ops) {
    addElementRow<element::reluGrad>(ops, "ReluGrad", gradientFromInput, "The gradient of Relu.");
    addElementRow<element::relu6Grad>(ops, "Relu6Grad", gradientFromInput, "The gradient of Relu6.");
    addElementRow(ops, "LeakyReluGrad",
                  {gradientFromInput.inputs, gradientFromInput.outputs, inferMergedShape, leakyAttributes},
                  "The gradient of LeakyRelu.", runLeakyReluGrad);
    addElementRow<element::eluGrad>(ops, "EluGrad", gradientFromActivation, "The gradient of Elu.");
    addElementRow(ops, "SeluGrad", gradientFromActivation, "The gradient of Selu.", runSeluGrad,
                  element::seluGrad.floatLoop());
    addElementRow<element::softplusGrad>(ops, "SoftplusGrad", gradientFromInput, "The gradient of Softplus.");
    addElementRow<element::softsignGrad>(ops, "SoftsignGrad", gradientFromInput, "The gradient of Softsign.");
    addElementRow<element::sigmoidGrad>(ops, "SigmoidGrad", gradientFromOutput, "The gradient of Sigmoid.");
    addElementRow<element::tanhGrad>(ops, "TanhGrad", gradientFromOutput, "The gradient of Tanh.");
    addElementRow<element::sqrtGrad>(ops, "SqrtGrad", gradientFromOutput, "The gradient of Sqrt.");
    addElementRow<element::rsqrtGrad>(ops, "RsqrtGrad", gradientFromOutput, "The gradient of Rsqrt.");
    addElementRow<element::reciprocalGrad>(ops, "ReciprocalGrad", gradientFromOutput, "The gradient of Reciprocal.");
    addElementRow<element::reciprocalGrad>(ops, "InvGrad", gradientFromOutput, "The gradient of Inv.");
}

}  // namespace

void registerActivationOps(OpRegistry& ops) {
    addActivationRows(ops);
    addGradientRows(ops);
    addElementRow(ops, "BiasAdd", {"value: T, bias: T", "output: T", inferBiasAdd, biasAttributes},
                  "Adds one value to each channel.", runBiasAdd);
    addElementRow<element::add>(ops, "BiasAddV1", {"value: T, bias: T", "output: T", inferBiasAdd},
                                "Adds a vector along the last axis.");
    ops.add({.name = "BiasAddGrad",
             .inputs = "out_backprop: T",
             .outputs = "output: T",
             .attributes = biasAttributes,
             .summary = "The gradient of BiasAdd by its bias: the sum of each channel.",
             .infer = inferBiasAddGrad,
             .cost = costPerInputElement,
             .kernel = runBiasAddGrad});
}

}  // namespace tensorscope
