// Ops that go by the order of values.
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/order.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

namespace tensorscope {
namespace {

using kernels::Extreme;
using kernels::Side;

void setTopShapes(InferContext& c, Index axis, Index count) {
    Shape shape = c.shape(0).withRankAtLeast(1);
    require(shape[axis] == unknownSize || count <= shape[axis], "axis {} of shape {} has fewer than {} elements", axis,
            shape, count);
    shape.set(axis, count);
    setAllShapes(c, shape);
}

void inferTopK(InferContext& c) {
    setTopShapes(c, -1, c.inputCount() > 1 ? sizeInput(c, 1, "k") : asSize(c.node().integer("k"), "k"));
}

/// The `count` extreme values of each row, and their positions.
std::array<Tensor, 2> extremesOf(const Tensor& rows, Index count, Extreme extreme, DType indexType) {
    Shape shape = rows.shape();
    shape.set(-1, count);
    const Indices positions = kernels::extremePositions(rows, count, extreme);
    const Tensor indices = Tensor::ofIndices(indexType, shape, positions);
    const Index length = rows.dim(-1);
    const Index blocks = rows.shape().slice(0, -1).count();
    return {kernels::takeRows(rows, {blocks, length, 1}, positions, shape, blocks), indices};
}

void runTopK(KernelContext& c) {
    auto [values, indices] = extremesOf(c.input(0), c.outputShape(0)[-1], Extreme::Largest, c.outputType(1));
    c.setOutput(0, std::move(values));
    c.setOutput(1, std::move(indices));
}

void inferApproxTopK(InferContext& c) {
    require(c.node().flag("aggregate_to_topk"), "only aggregate_to_topk = true is supported");
    setTopShapes(c, c.node().integer("reduction_dimension"), asSize(c.node().integer("k"), "k"));
}

void runApproxTopK(KernelContext& c) {
    const Tensor& input = c.input(0);
    Indices swapped = countingIndices(input.rank());
    std::swap(swapped[input.shape().axis(c.node().integer("reduction_dimension"))], swapped.back());
    const Extreme extreme = c.node().flag("is_max_k") ? Extreme::Largest : Extreme::Smallest;
    const auto found = extremesOf(kernels::transpose(input, swapped), c.node().integer("k"), extreme, DType::Int32);
    c.setOutput(0, kernels::transpose(found[0], swapped));
    c.setOutput(1, kernels::transpose(found[1], swapped));
}

void inferNthElement(InferContext& c) {
    const Shape shape = c.shape(0).withRankAtLeast(1);
    const Index n = sizeInput(c, 1, "n");
    require(shape[-1] == unknownSize || n < shape[-1], "rows of shape {} have no element {}", shape, n);
    c.setShape(0, shape.slice(0, -1));
}

void runNthElement(KernelContext& c) {
    const Tensor& input = c.input(0);
    const Index length = input.dim(-1);
    const Index n = c.node().flag("reverse") ? length - 1 - c.input(1).toIndex() : c.input(1).toIndex();
    const Tensor keys = kernels::orderKeys(input);
    Indices chosen = filledIndices(c.outputShape(0).count());
    parallelFor(std::ssize(chosen), 16 * length, [&](Index begin, Index end) {
        Indices scratch;
        for (Index row = begin; row < end; ++row) {
            const std::span<const Index> own = keys.values<Index>().subspan(row * length, length);
            scratch.assign(own.begin(), own.end());
            std::nth_element(scratch.begin(), scratch.begin() + n, scratch.end());
            chosen[row] = row * length + (std::ranges::find(own, scratch[n]) - own.begin());
        }
    });
    c.setOutput(0, kernels::takeRows(input, {.rows = input.count()}, chosen, c.outputShape(0)));
}

void inferBound(InferContext& c) {
    const Shape values = expectRank(c, 1, 2);
    c.setShape(0, {mergeSizes(expectRank(c, 0, 2)[0], values[0]), values[1]});
}

void search(KernelContext& c, const Tensor& sorted, const Tensor& values, Side side) {
    c.setOutput(0, Tensor::ofIndices(c.outputType(0), c.outputShape(0), kernels::searchSorted(sorted, values, side)));
}

void inferBucketize(InferContext& c) {
    require(std::ranges::is_sorted(c.node().reals("boundaries")), "the boundaries must be sorted");
    inferSameShape(c);
}

void runBucketize(KernelContext& c) {
    const std::span<const float> listed = c.node().reals("boundaries");
    const Tensor boundaries = Tensor::of<float>({1, std::ssize(listed)}, {listed.begin(), listed.end()});
    const Tensor values = c.input(0).reshaped({1, c.input(0).count()});
    const DType dtype = values.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
    search(c, kernels::cast(boundaries, dtype), kernels::cast(values, dtype), Side::AfterEquals);
}

template <Side side>
OpDef boundRow(std::string_view name, std::string_view summary) {
    return {.name = name,
            .inputs = "sorted_inputs: T, values: T",
            .outputs = "output: out_type",
            .attributes = "T: type, out_type: type = int32",
            .summary = summary,
            .infer = inferBound,
            .kernel = [](KernelContext& c) { search(c, c.input(0), c.input(1), side); }};
}

}  // namespace

void registerSortingOps(OpRegistry& ops) {
    ops.add({.name = "TopK",
             .inputs = "input: T",
             .outputs = "values: T, indices: int32",
             .attributes = "k: int, sorted: bool = true, T: type",
             .summary = "A fixed number of each row's largest values, and their positions.",
             .infer = inferTopK,
             .cost = costPerInputElement,
             .kernel = runTopK});
    ops.add({.name = "TopKV2",
             .inputs = "input: T, k: Tk",
             .outputs = "values: T, indices: index_type",
             .attributes = "sorted: bool = true, T: type, Tk: type = int32, index_type: type = int32",
             .summary = "The k largest values of each row, and their positions.",
             .infer = inferTopK,
             .cost = costPerInputElement,
             .kernel = runTopK});
    ops.add({.name = "ApproxTopK",
             .inputs = "input: T",
             .outputs = "values: T, indices: int32",
             .attributes = "k: int, reduction_dimension: int = -1, recall_target: float = 0.95, is_max_k: bool = true, "
                           "reduction_input_size_override: int = -1, aggregate_to_topk: bool = true, T: type",
             .summary = "The k largest or smallest values along an axis, found exactly.",
             .infer = inferApproxTopK,
             .cost = costPerInputElement,
             .kernel = runApproxTopK});
    ops.add({.name = "NthElement",
             .inputs = "input: T, n: int32",
             .outputs = "values: T",
             .attributes = "reverse: bool = false, T: type",
             .summary = "The value that sorting each row would put at position n.",
             .infer = inferNthElement,
             .cost = costPerInputElement,
             .kernel = runNthElement});
    ops.add(boundRow<Side::BeforeEquals>("LowerBound", "The first place in a sorted row where each value could go."));
    ops.add(boundRow<Side::AfterEquals>("UpperBound", "The last place in a sorted row where each value could go."));
    ops.add({.name = "Bucketize",
             .inputs = "input: T",
             .outputs = "output: int32",
             .attributes = "T: type, boundaries: list(float)",
             .summary = "How many of the boundaries each value reaches.",
             .infer = inferBucketize,
             .kernel = runBucketize});
}

}  // namespace tensorscope
