#include "core/kernels/softmax.h"

#include "core/kernels/reduce.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/formulas.h"

namespace tensorscope {
namespace {

using namespace formulas;

void inferCrossEntropy(InferContext& c) {
    const Shape both = broadcast(c.shape(0), c.shape(1)).withRank(2);
    c.setShape(0, {both[0]});
    c.setShape(1, both);
}

Tensor logSoftmaxOf(const Tensor& logits) {
    Tensor result(logits.dtype(), logits.shape());
    kernels::logSoftmax(result, logits);
    return result;
}

void runCrossEntropy(KernelContext& c) {
    const Tensor& labels = c.input(1);
    Tensor logs = logSoftmaxOf(kernels::broadcastTo(c.input(0), c.outputShape(1)));
    c.setOutput(0, kernels::reduce(kernels::Reduction::Sum, logs * labels, Indices{1}) * -1);
    c.setOutput(1, kernels::apply(kernels::element::exp, std::move(logs)) - labels);
}

/// Input 0 has a row of scores, and input 1 a label, for each example.
Shape expectLabelledScores(const InferContext& c) {
    const Shape scores = expectRank(c, 0, 2);
    return {expectShape(c, 1, {scores[0]})[0], scores[1]};
}

void inferSparseCrossEntropy(InferContext& c) {
    const Shape logits = expectLabelledScores(c);
    require(logits[1] != 0, "logits of shape {} have no classes", logits);
    c.setShape(0, {logits[0]});
    c.setShape(1, logits);
}

void runSparseCrossEntropy(KernelContext& c) {
    const Index classes = c.input(0).dim(1);
    Indices positions = checkedRows(c.input(1), classes, "label");
    for (Index row = 0; row < std::ssize(positions); ++row) {
        positions[row] += row * classes;
    }
    Tensor logs = logSoftmaxOf(c.input(0));
    c.setOutput(0, kernels::takeRows(logs, {.rows = logs.count()}, positions, c.outputShape(0)) * -1);
    Tensor gradient = kernels::apply(kernels::element::exp, std::move(logs));
    kernels::combineRows(gradient, positions, 1, kernels::scalarOf(gradient.dtype(), 1), kernels::Combine::Subtract);
    c.setOutput(1, std::move(gradient));
}

void runL2Loss(KernelContext& c) {
    c.setOutput(0, kernels::sumOfSquares(c.input(0).reshaped({c.input(0).count()}), Indices{0}) * 0.5);
}

void inferInTopK(InferContext& c) {
    expectScalarsFrom(c, 2);
    c.setShape(0, {expectLabelledScores(c)[0]});
}

/// Ties count in the label's favour. A score that is not finite makes the answer no.
bool isInTop(std::span<const float> scores, Index label, Index k) {
    return label >= 0 && label < std::ssize(scores) &&
           std::ranges::all_of(
               scores, [](float score) { return std::isfinite(score); }) &&
           std::ranges::count_if(scores, [&](float score) { return score > scores[label]; }) < k;
}

void runInTopK(KernelContext& c) {
    const Index k = c.inputCount() > 2 ? c.input(2).toIndex() : c.node().integer("k");
    const Index classes = c.input(0).dim(1);
    const Indices labels = c.input(1).toIndices();
    const std::span answers = c.makeOutput(0).mutableValues<bool>();
    for (Index row = 0; row < std::ssize(labels); ++row) {
        answers[row] = isInTop(c.input(0).values<float>().subspan(row * classes, classes), labels[row], k);
    }
}

template <void (*Kernel)(Tensor&, const Tensor&)>
void runSoftmax(KernelContext& c) {
    const Tensor logits = c.takeInput(0);
    Tensor result = logits.isSoleOwner() ? logits : Tensor(logits.dtype(), logits.shape());
    Kernel(result, logits);
    c.setOutput(0, std::move(result));
}

template <void (*Kernel)(Tensor&, const Tensor&)>
OpDef softmaxRow(std::string_view name, std::string_view outputs, std::string_view summary) {
    return {.name = name,
            .inputs = "logits: T",
            .outputs = outputs,
            .attributes = "T: type",
            .summary = summary,
            .infer = [](InferContext& c) { c.setShape(0, c.shape(0).withRankAtLeast(1)); },
            .cost = costPerOutputElementTimes<5>,
            .kernel = runSoftmax<Kernel>,
            .widens = true};
}

OpDef inTopKRow(std::string_view name, std::string_view inputs, std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "precision: bool",
            .attributes = attributes,
            .summary = "Whether each label is among the k best predictions.",
            .infer = inferInTopK,
            .cost = costPerInputElement,
            .kernel = runInTopK};
}

}  // namespace

void registerSoftmaxOps(OpRegistry& ops) {
    ops.add(
        softmaxRow<kernels::softmax>("Softmax", "softmax: T", "Turns scores into probabilities along the last axis."));
    ops.add(softmaxRow<kernels::logSoftmax>("LogSoftmax", "logsoftmax: T", "The logarithm of the softmax."));
    ops.add({.name = "SoftmaxCrossEntropyWithLogits",
             .inputs = "features: T, labels: T",
             .outputs = "loss: T, backprop: T",
             .attributes = "T: type",
             .summary = "The cross-entropy of each row's softmax against given probabilities, and its gradient.",
             .infer = inferCrossEntropy,
             .cost = costPerInputElement,
             .kernel = runCrossEntropy,
             .widens = true});
    ops.add({.name = "SparseSoftmaxCrossEntropyWithLogits",
             .inputs = "features: T, labels: Tlabels",
             .outputs = "loss: T, backprop: T",
             .attributes = "T: type, Tlabels: type = int64",
             .summary = "The cross-entropy of each row's softmax against one right class, and its gradient.",
             .infer = inferSparseCrossEntropy,
             .cost = costPerInputElement,
             .kernel = runSparseCrossEntropy,
             .widens = true});
    ops.add({.name = "L2Loss",
             .inputs = "t: T",
             .outputs = "output: T",
             .attributes = "T: type",
             .summary = "Half the sum of the squares.",
             .infer = inferScalars,
             .cost = costPerInputElement,
             .kernel = runL2Loss,
             .widens = true});
    ops.add(inTopKRow("InTopK", "predictions: float32, targets: T", "k: int, T: type = int32"));
    ops.add(inTopKRow("InTopKV2", "predictions: float32, targets: T, k: T", "T: type = int32"));
}

}  // namespace tensorscope
