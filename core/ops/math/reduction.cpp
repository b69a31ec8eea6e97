#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/reduce.h"
#include "core/kernels/scan.h"

namespace tensorscope {
namespace {

namespace element = kernels::element;
using kernels::Reduction;
using Kernel = void (*)(KernelContext&);

void inferReduction(InferContext& c) {
    const Shape& shape = c.shape(0);
    const bool keepDims = c.node().flag("keep_dims");
    if (!shape.hasRank()) {
        return;
    }
    if (const std::optional<Indices> axes = c.indices(1)) {
        require(kernels::reducedShape(shape, *axes, false).rank() + std::ssize(*axes) == shape.rank(),
                "it names an axis of shape {} twice", shape);
        c.setShape(0, kernels::reducedShape(shape, *axes, keepDims));
    } else if (keepDims) {
        c.setShape(0, either(shape, Shape(Indices(shape.rank(), 1))));
    } else if (const Index count = c.shape(1).count(); count != unknownSize) {
        c.setShape(0, Shape::ofRank(shape.rank() - count));
    }
}

template <Reduction reduction>
void runReduction(KernelContext& c) {
    const Indices& axes = c.prepared([&] { return c.input(1).toIndices(); });
    c.setOutput(0, kernels::reduce(reduction, c.input(0), axes, c.outputShape(0).rank() == c.input(0).rank()));
}

void runEuclideanNorm(KernelContext& c) {
    const DType dtype = c.input(0).dtype();
    const Tensor magnitudes = isComplex(dtype)
                                  ? kernels::apply(element::abs, c.input(0))
                                  : kernels::cast(c.input(0), isFloating(dtype) ? widened(dtype) : DType::Float64);
    const Tensor sums = kernels::sumOfSquares(magnitudes, c.input(1).toIndices(), c.node().flag("keep_dims"));
    c.setOutput(0, kernels::cast(kernels::apply(element::sqrt, sums), dtype));
}

void inferExtremePosition(InferContext& c) {
    Shape shape = c.shape(0).withRankAtLeast(1);
    if (const std::optional<Index> axis = c.index(1)) {
        require(shape[*axis] != 0, "axis {} of shape {} is empty", *axis, shape);
        shape.erase(*axis);
        c.setShape(0, shape);
    } else {
        c.setShape(0, Shape::ofRank(shape.rank() - 1));
    }
}

template <Reduction extreme>
void runExtremePosition(KernelContext& c) {
    c.setOutput(0, kernels::cast(kernels::positionsOf(extreme, c.input(0), c.input(1).toIndex()), c.outputType(0)));
}

void inferScan(InferContext& c) {
    c.shape(1).withRank(0);
    const Shape shape = c.shape(0).withRankAtLeast(1);
    if (const std::optional<Index> axis = c.index(1); axis && shape.hasRank()) {
        shape.axis(*axis);
    }
    c.setShape(0, shape);
}

void runScan(KernelContext& c, const kernels::ElementOp& op, Reduction identity) {
    const DType dtype = c.input(0).dtype();
    const kernels::Scan scan{.axis = c.input(1).toIndex(),
                             .isExclusive = c.node().flag("exclusive"),
                             .isReversed = c.node().flag("reverse")};
    c.setOutput(0, kernels::accumulate(op, kernels::identityOf(identity, dtype), c.input(0), scan));
}

OpDef reductionRow(std::string_view name, std::string_view summary, Kernel kernel) {
    return {.name = name,
            .inputs = "input: T, reduction_indices: Tidx",
            .outputs = "output: T",
            .attributes = "keep_dims: bool = false, T: type, Tidx: type = int32",
            .summary = summary,
            .infer = inferReduction,
            .cost = costPerInputElement,
            .kernel = kernel};
}

OpDef boolReductionRow(std::string_view name, std::string_view summary, Kernel kernel) {
    OpDef row = reductionRow(name, summary, kernel);
    row.inputs = "input: bool, reduction_indices: Tidx";
    row.outputs = "output: bool";
    row.attributes = "keep_dims: bool = false, Tidx: type = int32";
    return row;
}

OpDef positionRow(std::string_view name, std::string_view summary, Kernel kernel) {
    return {.name = name,
            .inputs = "input: T, dimension: Tidx",
            .outputs = "output: output_type",
            .attributes = "T: type, Tidx: type = int32, output_type: type = int64",
            .summary = summary,
            .infer = inferExtremePosition,
            .cost = costPerInputElement,
            .kernel = kernel};
}

OpDef scanRow(std::string_view name, std::string_view summary, Kernel kernel) {
    return {.name = name,
            .inputs = "x: T, axis: Tidx",
            .outputs = "out: T",
            .attributes = "exclusive: bool = false, reverse: bool = false, T: type, Tidx: type = int32",
            .summary = summary,
            .infer = inferScan,
            .cost = costPerInputElement,
            .kernel = kernel,
            .widens = true};
}

}  // namespace

void registerReductionOps(OpRegistry& ops) {
    ops.add(reductionRow("Sum", "The sum along some axes.", runReduction<Reduction::Sum>));
    ops.add(reductionRow("Mean", "The mean along some axes.", runReduction<Reduction::Mean>));
    ops.add(reductionRow("Prod", "The product along some axes.", runReduction<Reduction::Product>));
    ops.add(reductionRow("Max", "The largest value along some axes.", runReduction<Reduction::Max>));
    ops.add(reductionRow("Min", "The smallest value along some axes.", runReduction<Reduction::Min>));
    ops.add(reductionRow("EuclideanNorm", "The root of the sum of squares along some axes.", runEuclideanNorm));
    ops.add(boolReductionRow("All", "Whether all values along some axes are true.", runReduction<Reduction::Min>));
    ops.add(boolReductionRow("Any", "Whether any value along some axes is true.", runReduction<Reduction::Max>));
    ops.add(
        positionRow("ArgMax", "Where the first largest value lies along an axis.", runExtremePosition<Reduction::Max>));
    ops.add(positionRow("ArgMin", "Where the first smallest value lies along an axis.",
                        runExtremePosition<Reduction::Min>));
    ops.add(scanRow("Cumsum", "The running sum along an axis.",
                    [](KernelContext& c) { runScan(c, element::add, Reduction::Sum); }));
    ops.add(scanRow("Cumprod", "The running product along an axis.",
                    [](KernelContext& c) { runScan(c, element::multiply, Reduction::Product); }));
    ops.add(scanRow("CumulativeLogsumexp", "The logarithm of the running sum of exponentials along an axis.",
                    [](KernelContext& c) { runScan(c, element::logAddExp, Reduction::Max); }));
}

}  // namespace tensorscope
