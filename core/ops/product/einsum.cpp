#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/kernels/strided.h"
#include "core/ops/product/einsum_equation.h"

namespace tensorscope {
namespace {

struct Labelled {
    Tensor tensor;
    std::string labels;
};

bool has(std::string_view labels, char label) {
    return labels.find(label) != std::string_view::npos;
}

/// Each label that passes the test, once, in order.
std::string labelsWhere(std::string_view labels, Callback<bool(char)> test) {
    std::string chosen;
    for (const char label : labels) {
        if (test(label) && !has(chosen, label)) {
            chosen += label;
        }
    }
    return chosen;
}

/// The operand with its axes in that order. A repeated label gives its diagonal, and a size of 1 is broadcast.
Tensor arranged(const Labelled& operand, const std::string& order, const EinsumEquation& equation) {
    const Shape shape = equation.shapeOf(order);
    if (order == operand.labels && shape == operand.tensor.shape()) {
        return operand.tensor;
    }
    const Indices strides = operand.tensor.shape().strides();
    kernels::Layout from{0, Indices(order.size())};
    for (int axis = 0; axis < operand.tensor.rank(); ++axis) {
        from.strides[order.find(operand.labels[axis])] += operand.tensor.dim(axis) == 1 ? 0 : strides[axis];
    }
    Tensor result(operand.tensor.dtype(), shape);
    kernels::copyStrided(result, {0, shape.strides()}, operand.tensor, from, shape.sizes());
    return result;
}

/// Sums over the labels that are not `wanted`.
Labelled summed(const Labelled& operand, std::string_view wanted, const EinsumEquation& equation) {
    const std::string kept = labelsWhere(operand.labels, [&](char label) { return has(wanted, label); });
    const std::string dropped = labelsWhere(operand.labels, [&](char label) { return !has(wanted, label); });
    if (dropped.empty()) {
        return operand;
    }
    const Tensor rows = arranged(operand, kept + dropped, equation)
                            .reshaped(equation.shapeOf(kept) + Shape{equation.shapeOf(dropped).count()});
    return {kernels::reduce(kernels::Reduction::Sum, rows, Indices{-1}), kept};
}

Labelled contracted(const Labelled& x, const Labelled& y, const EinsumEquation& equation) {
    const std::string& output = equation.output;
    const std::string batch =
        labelsWhere(output, [&](char label) { return has(x.labels, label) && has(y.labels, label); });
    const std::string rows = labelsWhere(output, [&](char label) { return !has(y.labels, label); });
    const std::string columns = labelsWhere(output, [&](char label) { return !has(x.labels, label); });
    if (output != batch + rows + columns && output == batch + columns + rows) {
        return contracted(y, x, equation);
    }
    const std::string depth = labelsWhere(x.labels, [&](char label) { return !has(output, label); });
    const auto matrices = [&](const Labelled& operand, const std::string& down, const std::string& across) {
        return arranged(operand, batch + down + across, equation)
            .reshaped(
                {equation.shapeOf(batch).count(), equation.shapeOf(down).count(), equation.shapeOf(across).count()});
    };
    // Keeping the last axis last makes the copy, if there is one, run along memory.
    const bool isTransposed = !y.labels.empty() && has(depth, y.labels.back());
    const Tensor product = kernels::matmul(matrices(x, rows, depth),
                                           isTransposed ? matrices(y, columns, depth) : matrices(y, depth, columns),
                                           {.right = isTransposed});
    return {product.reshaped(equation.shapeOf(batch + rows + columns)), batch + rows + columns};
}

std::optional<EinsumEquation> equationOf(const InferContext& c) {
    std::vector<Shape> shapes;
    shapes.reserve(c.inputCount());
    for (int i = 0; i < c.inputCount(); ++i) {
        shapes.push_back(c.shape(i));
    }
    return EinsumEquation::parse(c.node().text("equation"), shapes);
}

void inferEinsum(InferContext& c) {
    if (const auto equation = equationOf(c)) {
        c.setShape(0, equation->shapeOf(equation->output));
    }
}

double costEinsum(const InferContext& c) {
    const EinsumEquation equation = equationOf(c).value();
    double cost = c.inputCount();
    for (const Index size : equation.sizes) {
        cost *= size == unknownSize ? 1 : static_cast<double>(size);
    }
    return cost;
}

void runEinsum(KernelContext& c) {
    const int last = c.inputCount() - 1;
    const EinsumEquation& equation = c.prepared([&] {
        const std::array shapes{c.input(0).shape(), c.input(last).shape()};
        return EinsumEquation::parse(c.node().text("equation"), std::span(shapes).first(last + 1)).value();
    });
    const auto operand = [&](int i) {
        return summed({c.input(i), equation.inputs[i]}, equation.output + (last == 0 ? "" : equation.inputs[1 - i]),
                      equation);
    };
    c.setOutput(
        0, arranged(last == 0 ? operand(0) : contracted(operand(0), operand(1), equation), equation.output, equation));
}

}  // namespace

void registerEinsumOps(OpRegistry& ops) {
    ops.add({.name = "Einsum",
             .inputs = "inputs: N*T",
             .outputs = "output: T",
             .attributes = "equation: string, N: int, T: type",
             .summary = "Sums of products over labelled axes, in Einstein's notation.",
             .infer = inferEinsum,
             .cost = costEinsum,
             .kernel = runEinsum,
             .widens = true});
}

}  // namespace tensorscope
