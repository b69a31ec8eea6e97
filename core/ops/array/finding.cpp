// Ops that find elements: those that are set, distinct, or missing from another tensor.
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/order.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

namespace tensorscope {
namespace {

void inferWhere(InferContext& c) {
    c.setShape(0, {unknownSize, c.shape(0).rank()});
}

void runWhere(KernelContext& c) {
    Tensor flags = c.input(0);
    if (flags.dtype() != DType::Bool) {
        flags = kernels::apply(kernels::element::notEqual, flags, Tensor::zeros(flags.dtype(), {}));
    }
    c.setOutput(0, coordinatesOf(kernels::truePositions(flags), flags.shape()));
}

void inferUnravelIndex(InferContext& c) {
    require(c.shape(0).rank() <= 1, "the indices must be a scalar or a vector, but their shape is {}", c.shape(0));
    c.setShape(0, Shape{vectorLength(c, 1)} + c.shape(0));
}

void runUnravelIndex(KernelContext& c) {
    const Shape grid(c.input(1).toIndices());
    require(grid.isComplete(), "a size cannot be -1");
    const Tensor coordinates = coordinatesOf(checkedRows(c.input(0), grid.count()), grid);
    const Tensor columns = kernels::transpose(coordinates, Indices{1, 0});
    c.setOutput(0, kernels::cast(columns, c.outputType(0)).reshaped(c.outputShape(0)));
}

/// The axis that the second versions may be given. Without one, the input must be a vector.
std::optional<Index> listedAxis(const Tensor& axes) {
    require(axes.count() <= 1, "at most one axis may be given, not {}", axes.count());
    return axes.count() == 1 ? std::optional(axes.toIndex()) : std::nullopt;
}

void inferUnique(InferContext& c) {
    setAllShapes(c, {unknownSize});
    Shape shape = c.shape(0);
    std::optional<Index> axis;
    if (c.inputCount() > 1 && c.shape(1).count() != 0) {
        const Tensor* axes = c.value(1);
        if (axes == nullptr) {
            c.setShape(0, Shape::ofRank(shape.rank()));
            return;
        }
        axis = listedAxis(*axes);
    }
    shape = axis ? shape : Shape{vectorLength(c, 0)};
    c.setShape(1, {shape[axis.value_or(0)]});
    shape.set(axis.value_or(0), unknownSize);
    c.setShape(0, shape);
}

void runUnique(KernelContext& c) {
    const Tensor& input = c.input(0);
    const int axis = input.shape().axis(c.inputCount() > 1 ? listedAxis(c.input(1)).value_or(0) : 0);
    Indices permutation = countingIndices(input.rank());
    std::swap(permutation[0], permutation[axis]);
    const kernels::Groups groups = kernels::groupEqualRows(kernels::transpose(input, permutation));
    c.setOutput(0, pickRows(input, groups.firstRows, axis));
    c.setOutput(1, indexVector(c.outputType(1), groups.ofRow));
    if (c.outputCount() > 2) {
        Indices counts(groups.count(), 0);
        for (const Index group : groups.ofRow) {
            ++counts[group];
        }
        c.setOutput(2, indexVector(c.outputType(2), counts));
    }
}

void inferListDiff(InferContext& c) {
    vectorLength(c, 0);
    vectorLength(c, 1);
    setAllShapes(c, {unknownSize});
}

void runListDiff(KernelContext& c) {
    const Indices matches = findRows(c.input(0), c.input(1));
    const Indices kept = positionsWhere(std::ssize(matches), [&](Index i) { return matches[i] == kernels::noRow; });
    c.setOutput(0, pickRows(c.input(0), kept));
    c.setOutput(1, indexVector(c.outputType(1), kept));
}

OpDef uniqueRow(std::string_view name, std::string_view summary) {
    const bool hasAxis = name.ends_with("V2");
    return {
        .name = name,
        .inputs = hasAxis ? "x: T, axis: Taxis" : "x: T",
        .outputs = name.starts_with("UniqueWithCounts") ? "y: T, idx: out_idx, count: out_idx" : "y: T, idx: out_idx",
        .attributes =
            hasAxis ? "T: type, Taxis: type = int64, out_idx: type = int32" : "T: type, out_idx: type = int32",
        .summary = summary,
        .infer = inferUnique,
        .kernel = runUnique};
}

}  // namespace

void registerFindingOps(OpRegistry& ops) {
    ops.add({.name = "Where",
             .inputs = "input: T",
             .outputs = "index: int64",
             .attributes = "T: type = bool",
             .summary = "The coordinates of the elements that are true, or not zero.",
             .infer = inferWhere,
             .kernel = runWhere});
    ops.add({.name = "UnravelIndex",
             .inputs = "indices: Tidx, dims: Tidx",
             .outputs = "output: Tidx",
             .attributes = "Tidx: type = int32",
             .summary = "Turns flat positions into coordinates, a row for each axis.",
             .infer = inferUnravelIndex,
             .kernel = runUnravelIndex});
    ops.add(uniqueRow("Unique", "The distinct values of a vector, and which of them each element is."));
    ops.add(uniqueRow("UniqueV2", "The distinct slices along an axis, and which of them each slice is."));
    ops.add(uniqueRow("UniqueWithCounts", "As Unique, with how often each value occurs."));
    ops.add(uniqueRow("UniqueWithCountsV2", "As UniqueV2, with how often each slice occurs."));
    ops.add({.name = "ListDiff",
             .inputs = "x: T, y: T",
             .outputs = "out: T, idx: out_idx",
             .attributes = "T: type, out_idx: type = int32",
             .summary = "The elements of one vector that another lacks, and their positions.",
             .infer = inferListDiff,
             .kernel = runListDiff});
}

}  // namespace tensorscope
