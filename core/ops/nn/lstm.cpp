#include "core/base/parallel.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"
#include "core/ops/nn/recurrent.h"

namespace tensorscope {
namespace {

using namespace formulas;
using kernels::apply;
using kernels::matmul;
namespace element = kernels::element;

Tensor columnSums(const Tensor& matrix) {
    return kernels::reduce(kernels::Reduction::Sum, matrix, Indices{0});
}

/// What one step of an LSTM computes, in the order of the ops' outputs.
struct LstmStep {
    static constexpr int size = 7;

    Tensors all() const { return {input, cell, forget, output, candidate, squashedCell, hidden}; }

    Tensor input, cell, forget, output, candidate, squashedCell, hidden;
};

struct LstmGradients {
    /// Before their activations, side by side.
    Tensor gates;
    Tensor previousCell;
    std::array<Tensor, 3> peepholes;
};

class Lstm {
public:
    /// The weights are input `first`; the input, forget and output peepholes and the bias follow.
    Lstm(const KernelContext& c, int first)
        : node_(c.node()),
          peepholes_{c.input(first + 1), c.input(first + 2), c.input(first + 3)},
          hasPeepholes_(node_.flag("use_peephole")),
          isVersion2_(node_.opName.ends_with("V2")) {}

    /// `gates` is the affine function of the input and the previous hidden state.
    LstmStep forward(const Tensor& gates, const Tensor& previousCell) const {
        const Index units = previousCell.dim(1);
        const auto gate = [&](int position) { return columnsOf(gates, position * units, units); };
        const auto opened = [&](Tensor sum, const Tensor& cell, int peephole) {
            return apply(element::sigmoid,
                         hasPeepholes_ ? std::move(sum) + cell * peepholes_[peephole] : std::move(sum));
        };
        LstmStep step;
        step.input = opened(gate(0), previousCell, 0);
        step.forget = opened(isVersion2_ ? gate(1) : gate(2) + node_.real("forget_bias"), previousCell, 1);
        step.candidate = apply(element::tanh, gate(isVersion2_ ? 2 : 1));
        step.cell = step.input * step.candidate + step.forget * previousCell;
        if (const float limit = node_.real("cell_clip"); limit > 0) {
            step.cell = apply(element::maximum, apply(element::minimum, step.cell, Tensor::scalar(limit)),
                              Tensor::scalar(-limit));
        }
        step.output = opened(gate(3), step.cell, 2);
        step.squashedCell = apply(element::tanh, step.cell);
        step.hidden = step.output * step.squashedCell;
        return step;
    }

    LstmGradients backward(const LstmStep& step, const Tensor& previousCell, const Tensor& cellGradient,
                           const Tensor& hiddenGradient) const {
        const Tensor output = apply(element::sigmoidGrad, step.output, hiddenGradient * step.squashedCell);
        Tensor cell = apply(element::tanhGrad, step.squashedCell, hiddenGradient * step.output) + cellGradient;
        if (hasPeepholes_) {
            cell = cell + output * peepholes_[2];
        }
        const Tensor input = apply(element::sigmoidGrad, step.input, cell * step.candidate);
        const Tensor forget = apply(element::sigmoidGrad, step.forget, cell * previousCell);
        const Tensor candidate = apply(element::tanhGrad, step.candidate, cell * step.input);
        const Tensor none = Tensor::zeros(cell.dtype(), peepholes_[0].shape());
        LstmGradients gradients{
            sideBySide(std::array{input, isVersion2_ ? forget : candidate, isVersion2_ ? candidate : forget, output}),
            cell * step.forget,
            {none, none, none}};
        if (hasPeepholes_) {
            gradients.previousCell = gradients.previousCell + input * peepholes_[0] + forget * peepholes_[1];
            gradients.peepholes = {columnSums(input * previousCell), columnSums(forget * previousCell),
                                   columnSums(output * step.cell)};
        }
        return gradients;
    }

private:
    const Node& node_;
    std::array<Tensor, 3> peepholes_;
    bool hasPeepholes_;
    /// It has the forget gate before the candidate, and no forget bias.
    bool isVersion2_;
};

/// Checks x, which is input `first`, the two states and the five weights after it, and any steps' values after
/// those. Gives the shape of a step's value, which has the leading axes of x.
Shape expectLstmInputs(const InferContext& c, int first, int rank) {
    if (first > 0) {
        expectRank(c, 0, 0);  // seq_len_max
    }
    const Shape x = expectRank(c, first, rank);
    const Shape state = expectShape(c, first + 2, expectShape(c, first + 1, {x[-2], unknownSize}));
    const Index gates = multiplySizes(4, state[1]);
    expectShape(c, first + 3, {addSizes(x[-1], state[1]), gates});
    for (int peephole = first + 4; peephole < first + 7; ++peephole) {
        expectShape(c, peephole, {state[1]});
    }
    expectShape(c, first + 7, {gates});
    const Shape values = x.slice(0, -2) + state;
    for (int input = first + 8; input < c.inputCount(); ++input) {
        expectShape(c, input, values);
    }
    return values;
}

void runLstmCell(KernelContext& c) {
    const Weights& weights = packedWeights(c, {3}, [&] { return Weights(c.input(3)); });
    const Tensor gates = weights.appliedTo(sideBySide(c.input(0), c.input(2))) + c.input(7);
    c.setOutputs(Lstm(c, 3).forward(gates, c.input(1)).all());
}

void inferLstmCellGrad(InferContext& c) {
    const Shape state = expectLstmInputs(c, 0, 2);
    c.setShape(0, state);
    c.setShape(1, {state[0], multiplySizes(4, state[1])});
    for (int peephole = 2; peephole < c.outputCount(); ++peephole) {
        c.setShape(peephole, {state[1]});
    }
}

void runLstmCellGrad(KernelContext& c) {
    const LstmStep step{c.input(8), c.input(9), c.input(10), c.input(11), c.input(12), c.input(13), {}};
    const auto [gates, previousCell, peepholes] = Lstm(c, 3).backward(step, c.input(1), c.input(14), c.input(15));
    c.setOutputs({previousCell, gates, peepholes[0], peepholes[1], peepholes[2]});
}

Index stepCountOf(const KernelContext& c) {
    const Index steps = c.input(0).toIndex();
    require(steps >= 0 && steps <= c.input(1).dim(0), "its seq_len_max is {}, but x has {} steps", steps,
            c.input(1).dim(0));
    return steps;
}

void setStep(Tensor& sequence, Index time, const Tensor& value) {
    copyElements(sequence, time * value.count(), value, 0, value.count());
}

Tensors zeroOutputs(const KernelContext& c) {
    Tensors outputs;
    for (int i = 0; i < c.outputCount(); ++i) {
        outputs.push_back(Tensor::zeros(DType::Float32, c.outputShape(i)));
    }
    return outputs;
}

void runBlockLstm(KernelContext& c) {
    const Index steps = stepCountOf(c);
    const Tensor& x = c.input(1);
    const auto& [inputWeights, hiddenWeights] = packedWeights(c, {4}, [&] {
        return std::pair(Weights(c.input(4), 0, x.dim(2)), Weights(c.input(4), x.dim(2), c.input(4).dim(0)));
    });
    const Tensor fromInputs = inputWeights.appliedTo(x.part(0, {steps, x.dim(1), x.dim(2)})) + c.input(8);
    const Lstm lstm(c, 4);
    Tensors outputs = zeroOutputs(c);
    LstmStep step;
    step.cell = c.input(2);
    step.hidden = c.input(3);
    for (Index time = 0; time < steps; ++time) {
        checkCancelled();
        step = lstm.forward(hiddenWeights.appliedTo(step.hidden) + itemOf(fromInputs, time), step.cell);
        const auto values = step.all();
        for (int i = 0; i < LstmStep::size; ++i) {
            setStep(outputs[i], time, values[i]);
        }
    }
    c.setOutputs(outputs);
}

void inferBlockLstmGrad(InferContext& c) {
    expectLstmInputs(c, 1, 3);
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setShape(i, c.shape(i + 1));
    }
}

void runBlockLstmGrad(KernelContext& c) {
    const Lstm lstm(c, 4);
    const Index inputs = c.input(1).dim(2);
    Tensors sums = zeroOutputs(c);
    Tensor& cellGradient = sums[1];
    Tensor& hiddenGradient = sums[2];
    for (Index time = stepCountOf(c) - 1; time >= 0 && cellGradient.count() > 0; --time) {
        checkCancelled();
        const auto at = [&](int input) { return itemOf(c.input(input), time); };
        const Tensor previousCell = time > 0 ? itemOf(c.input(10), time - 1) : c.input(2);
        const Tensor previousHidden = time > 0 ? itemOf(c.input(15), time - 1) : c.input(3);
        const LstmGradients gradients = lstm.backward({at(9), at(10), at(11), at(12), at(13), at(14), {}}, previousCell,
                                                      cellGradient + at(16), hiddenGradient + at(17));
        const Tensor both = matmul(gradients.gates, c.input(4), {.right = true});
        setStep(sums[0], time, columnsOf(both, 0, inputs));
        cellGradient = gradients.previousCell;
        hiddenGradient = columnsOf(both, inputs, both.dim(1) - inputs);
        sums[3] = matmul(sideBySide(at(1), previousHidden), gradients.gates, {.left = true}) + sums[3];
        for (int peephole = 0; peephole < 3; ++peephole) {
            sums[4 + peephole] = sums[4 + peephole] + gradients.peepholes[peephole];
        }
        sums[7] = sums[7] + columnSums(gradients.gates);
    }
    c.setOutputs(sums);
}

constexpr std::string_view stepValues = "i: T, cs: T, f: T, o: T, ci: T, co: T, h: T";
constexpr std::string_view firstAttributes =
    "forget_bias: float = 1, cell_clip: float = 3, use_peephole: bool = false, T: type";

OpDef blockRow(std::string_view name, std::string_view attributes) {
    return {.name = name,
            .inputs = "seq_len_max: int64, x: T, cs_prev: T, h_prev: T, w: T, wci: T, wcf: T, wco: T, b: T",
            .outputs = stepValues,
            .attributes = attributes,
            .summary = "Runs an LSTM over a sequence.",
            .infer = [](InferContext& c) { setAllShapes(c, expectLstmInputs(c, 1, 3)); },
            .cost = costOfProducts<1, 4>,
            .kernel = runBlockLstm,
            .widens = true};
}

}  // namespace

void registerLstmOps(OpRegistry& ops) {
    ops.add({.name = "LSTMBlockCell",
             .inputs = "x: T, cs_prev: T, h_prev: T, w: T, wci: T, wcf: T, wco: T, b: T",
             .outputs = stepValues,
             .attributes = firstAttributes,
             .summary = "One step of an LSTM.",
             .infer = [](InferContext& c) { setAllShapes(c, expectLstmInputs(c, 0, 2)); },
             .cost = costOfProducts<0, 3>,
             .kernel = runLstmCell,
             .widens = true});
    ops.add({.name = "LSTMBlockCellGrad",
             .inputs = "x: T, cs_prev: T, h_prev: T, w: T, wci: T, wcf: T, wco: T, b: T, i: T, cs: T, f: T, o: T, "
                       "ci: T, co: T, cs_grad: T, h_grad: T",
             .outputs = "cs_prev_grad: T, dicfo: T, wci_grad: T, wcf_grad: T, wco_grad: T",
             .attributes = "use_peephole: bool, T: type",
             .summary = "The gradient of one step of an LSTM.",
             .infer = inferLstmCellGrad,
             .cost = costPerOutputElementTimes<20>,
             .kernel = runLstmCellGrad,
             .widens = true});
    ops.add(blockRow("BlockLSTM", firstAttributes));
    ops.add(blockRow("BlockLSTMV2", "cell_clip: float = 0, use_peephole: bool = false, T: type"));
    ops.addEach({"BlockLSTMGrad", "BlockLSTMGradV2"},
                {.inputs = "seq_len_max: int64, x: T, cs_prev: T, h_prev: T, w: T, wci: T, wcf: T, wco: T, b: T, "
                           "i: T, cs: T, f: T, o: T, ci: T, co: T, h: T, cs_grad: T, h_grad: T",
                 .outputs = "x_grad: T, cs_prev_grad: T, h_prev_grad: T, w_grad: T, wci_grad: T, wcf_grad: T, "
                            "wco_grad: T, b_grad: T",
                 .attributes = "use_peephole: bool, T: type",
                 .summary = "The gradient of an LSTM over a sequence.",
                 .infer = inferBlockLstmGrad,
                 .cost = costOfProducts<1, 4, 4>,
                 .kernel = runBlockLstmGrad,
                 .widens = true});
}

}  // namespace tensorscope
