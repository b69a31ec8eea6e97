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

/// The stride with which the labels, taken as one axis, go through a tensor with those axes. They must be neighbours.
Index strideOf(const std::string& labels, const std::string& axes, const EinsumEquation& equation) {
    return labels.empty() ? 1 : equation.shapeOf(axes.substr(axes.find(labels) + labels.size())).count();
}

Labelled contracted(Labelled x, Labelled y, const EinsumEquation& equation) {
    const std::string& output = equation.output;
    if (!output.empty() && !has(y.labels, output.back())) {
        std::swap(x, y);
    }
    const std::string batch =
        labelsWhere(output, [&](char label) { return has(x.labels, label) && has(y.labels, label); });
    const std::string rows = labelsWhere(output, [&](char label) { return !has(y.labels, label); });
    const std::string columns = labelsWhere(output, [&](char label) { return !has(x.labels, label); });
    const std::string depth = labelsWhere(x.labels, [&](char label) { return !has(output, label); });

    // An operand is read where it lies, unless it has no such matrices.
    const auto holdsMatrices = [&](const std::string& axes, const std::string& down, const std::string& across) {
        return axes.size() == batch.size() + down.size() + across.size() && axes.find(down) != std::string::npos &&
               axes.find(across) != std::string::npos;
    };
    const auto arrange = [&](Labelled& operand, bool isUsable, const std::string& order) {
        if (!isUsable || operand.tensor.shape() != equation.shapeOf(operand.labels)) {
            operand = {arranged(operand, order, equation), order};
        }
    };
    const auto endsInMatrix = [&](const std::string& axes) {
        return !axes.empty() && (!has(batch, axes.back()) || (depth + columns).empty());
    };
    arrange(x, holdsMatrices(x.labels, rows, depth) && x.labels.ends_with(depth), batch + rows + depth);
    arrange(y, holdsMatrices(y.labels, depth, columns) && endsInMatrix(y.labels), batch + depth + columns);
    const bool fitsOutput = holdsMatrices(output, rows, columns) && output.ends_with(columns);
    const std::string order = fitsOutput ? output : batch + rows + columns;

    const auto axisOf = [&](const std::string& labels) {
        const auto strideIn = [&](const std::string& axes) {
            return axes.find(labels) == std::string::npos ? 0 : strideOf(labels, axes, equation);
        };
        return kernels::ProductLayout::Axis{equation.shapeOf(labels).count(), strideIn(x.labels), strideIn(y.labels),
                                            strideIn(order)};
    };
    kernels::ProductLayout layout{{}, axisOf(rows), axisOf(depth), axisOf(columns)};
    for (const char label : batch) {
        layout.batch.push_back(axisOf({label}));
    }
    Tensor product(x.tensor.dtype(), equation.shapeOf(order));
    kernels::multiplyMatrices(x.tensor, y.tensor, layout, product);
    return {product, order};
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
