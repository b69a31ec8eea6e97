#include "core/kernels/matmul.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"
#include "core/ops/nn/recurrent.h"

namespace tensorscope {
namespace {

using namespace formulas;
using kernels::apply;
using kernels::matmul;
namespace element = kernels::element;

void inferGru(InferContext& c) {
    const Shape x = expectRank(c, 0, 2);
    const Shape state = expectShape(c, 1, {x[0], unknownSize});
    const Index rows = addSizes(x[1], state[1]);
    expectShape(c, 2, {rows, multiplySizes(2, state[1])});
    expectShape(c, 3, {rows, state[1]});
    expectShape(c, 4, {multiplySizes(2, state[1])});
    expectShape(c, 5, {state[1]});
    for (int input = 6; input < c.inputCount(); ++input) {
        expectShape(c, input, state);
    }
    setAllShapes(c, state);
}

void runGru(KernelContext& c) {
    const Tensor& x = c.input(0);
    const Tensor& previous = c.input(1);
    const Index units = previous.dim(1);
    const auto& [gateWeights, candidateWeights] =
        packedWeights(c, {2, 3}, [&] { return std::pair(Weights(c.input(2)), Weights(c.input(3))); });
    const Tensor gates = apply(element::sigmoid, gateWeights.appliedTo(sideBySide(x, previous)) + c.input(4));
    const Tensor reset = columnsOf(gates, 0, units);
    const Tensor update = columnsOf(gates, units, units);
    const Tensor candidate =
        apply(element::tanh, candidateWeights.appliedTo(sideBySide(x, previous * reset)) + c.input(5));
    c.setOutputs({reset, update, candidate, (previous - candidate) * update + candidate});
}

void inferGruGrad(InferContext& c) {
    inferGru(c);
    const Shape state = c.outputShape(1);
    c.setShape(0, {state[0], c.shape(0)[1]});
    c.setShape(3, {state[0], multiplySizes(2, state[1])});
}

void runGruGrad(KernelContext& c) {
    const Index inputs = c.input(0).dim(1);
    const Tensor& previous = c.input(1);
    const Tensor& reset = c.input(6);
    const Tensor& update = c.input(7);
    const Tensor& candidate = c.input(8);
    const Tensor& incoming = c.input(9);
    const Index units = previous.dim(1);

    const Tensor kept = incoming * update;
    const Tensor candidateGradient = apply(element::tanhGrad, candidate, incoming - kept);
    const Tensor viaCandidate = matmul(candidateGradient, c.input(3), {.right = true});
    const Tensor viaReset = columnsOf(viaCandidate, inputs, units);
    const Tensor gatesGradient = sideBySide(apply(element::sigmoidGrad, reset, viaReset * previous),
                                            apply(element::sigmoidGrad, update, incoming * (previous - candidate)));
    const Tensor viaGates = matmul(gatesGradient, c.input(2), {.right = true});
    c.setOutputs({columnsOf(viaGates, 0, inputs) + columnsOf(viaCandidate, 0, inputs),
                  columnsOf(viaGates, inputs, units) + viaReset * reset + kept, candidateGradient, gatesGradient});
}

}  // namespace

void registerGruOps(OpRegistry& ops) {
    ops.add({.name = "GRUBlockCell",
             .inputs = "x: T, h_prev: T, w_ru: T, w_c: T, b_ru: T, b_c: T",
             .outputs = "r: T, u: T, c: T, h: T",
             .attributes = "T: type",
             .summary = "One step of a GRU.",
             .infer = inferGru,
             .cost = costOfProducts<0, 2, 3>,
             .kernel = runGru});
    ops.add({.name = "GRUBlockCellGrad",
             .inputs = "x: T, h_prev: T, w_ru: T, w_c: T, b_ru: T, b_c: T, r: T, u: T, c: T, d_h: T",
             .outputs = "d_x: T, d_h_prev: T, d_c_bar: T, d_r_bar_u_bar: T",
             .attributes = "T: type",
             .summary = "The gradient of one step of a GRU.",
             .infer = inferGruGrad,
             .cost = costOfProducts<0, 2, 3>,
             .kernel = runGruGrad});
}

}  // namespace tensorscope
