// Ops that join tensors along an axis, or cut one apart.
#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

/// Below this, a plain copy is done before a strided one has been planned.
constexpr Index fewElements = 4096;

Index countFrom(const Shape& shape, int axis) {
    return shape.count(axis, shape.rank());
}

/// Seen as matrices whose columns begin at `axis`, the inputs [first, end) stand side by side in the output.
void joinInputs(KernelContext& c, int first, int end, Index signedAxis) {
    const Shape& shape = c.outputShape(0);
    if (end - first == 1) {
        c.setOutput(0, c.takeInput(first).reshaped(shape));
        return;
    }
    const int axis = shape.axis(signedAxis);
    const Index rows = shape.count(0, axis);
    const Index width = countFrom(shape, axis);
    Tensor& output = c.makeOutput(0);
    const auto joinBand = [&](Index row, Index count) {
        Index column = 0;
        for (int i = first; i < end; ++i) {
            const Tensor& part = c.input(i);
            const Index length = countFrom(part.shape(), axis);
            if (count == 1 && length < fewElements) {
                copyElements(output, row * width + column, part, row * length, length);
            } else {
                kernels::copyStrided(output, {row * width + column, {width, 1}}, part, {row * length, {length, 1}},
                                     std::array{count, length});
            }
            column += length;
        }
    };
    // All the inputs write to one band of rows while it is in cache.
    const Index bandRows = divideRoundingUp(fewElements * 4 * (end - first), width);
    parallelFor(divideRoundingUp(rows, bandRows), bandRows * width, [&](Index firstBand, Index endBand) {
        for (Index row = firstBand * bandRows; row < std::min(rows, endBand * bandRows); row += bandRows) {
            joinBand(row, std::min(bandRows, rows - row));
        }
    });
}

/// The reverse of joinInputs.
void cutIntoOutputs(KernelContext& c, const Tensor& whole, Index signedAxis) {
    const int axis = whole.shape().axis(signedAxis);
    const Index rows = whole.shape().count(0, axis);
    const Index width = countFrom(whole.shape(), axis);
    Index column = 0;
    for (int i = 0; i < c.outputCount(); ++i) {
        const Index length = countFrom(c.outputShape(i), axis);
        if (rows == 1 || length == width) {
            c.setOutput(i, whole.part(rows == 1 ? column : 0, c.outputShape(i)));
        } else {
            kernels::copyStrided(c.makeOutput(i), {0, {length, 1}}, whole, {column, {width, 1}},
                                 std::array{rows, length});
        }
        column += length;
    }
}

void inferPack(InferContext& c) {
    inferMergedShape(c);
    c.output(0).shape.insert(c.node().integer("axis"), c.inputCount());
}

void inferUnpack(InferContext& c) {
    const Index axis = c.node().integer("axis");
    Shape shape = c.shape(0);
    require(shape[axis] == unknownSize || shape[axis] == c.outputCount(), "axis {} of shape {} must have size {}", axis,
            shape, c.outputCount());
    shape.erase(axis);
    setAllShapes(c, shape);
}

Shape concatenatedShape(const InferContext& c, int first, int end, std::optional<Index> axis) {
    require(first < end, "there is nothing to join");
    Shape joined = Shape::unknown();
    Index total = 0;
    for (int i = first; i < end; ++i) {
        Shape part = axis ? c.shape(i) : Shape::ofRank(c.shape(i).rank());
        total = addSizes(total, part[axis.value_or(0)]);
        part.set(axis.value_or(0), unknownSize);
        require(compatible(joined, part), "a tensor of shape {} cannot be joined to ones of shape {}", c.shape(i),
                joined);
        joined = merge(joined, part);
    }
    joined.set(axis.value_or(0), total);
    return joined;
}

void inferConcat(InferContext& c) {
    c.setShape(0, concatenatedShape(c, 1, c.inputCount(), c.index(0)));
}

void inferConcatV2(InferContext& c) {
    const int last = c.inputCount() - 1;
    c.setShape(0, concatenatedShape(c, 0, last, c.index(last)));
}

void runConcatV2(KernelContext& c) {
    const int last = c.inputCount() - 1;
    joinInputs(c, 0, last, c.input(last).toIndex());
}

void inferParallelConcat(InferContext& c) {
    c.setShape(0, merge(concatenatedShape(c, 0, c.inputCount(), 0), c.node().shape("shape")));
}

void inferConcatOffset(InferContext& c) {
    Index rank = unknownSize;
    for (int i = 1; i < c.inputCount(); ++i) {
        rank = mergeSizes(rank, vectorLength(c, i));
    }
    setAllShapes(c, {rank});
}

void runConcatOffset(KernelContext& c) {
    Shape common(c.input(1).toIndices());
    const int axis = common.axis(c.input(0).toIndex());
    common.set(axis, unknownSize);
    Indices offset(common.rank(), 0);
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setOutput(i, indexVector(c.outputType(i), offset));
        const Shape part = merge(common, Shape(c.input(i + 1).toIndices()));
        offset[axis] = checkedAdd(offset[axis], part[axis]);
    }
}

void inferSplit(InferContext& c) {
    require(c.outputCount() > 0, "there must be at least one part");
    Shape shape = c.shape(1);
    const std::optional<Index> axis = c.index(0);
    if (!axis) {
        shape = Shape::ofRank(shape.rank());
    } else if (const Index size = shape[*axis]; size != unknownSize) {
        require(size % c.outputCount() == 0, "axis {} of shape {} cannot be cut into {} equal parts", *axis, shape,
                c.outputCount());
        shape.set(*axis, size / c.outputCount());
    }
    setAllShapes(c, shape);
}

/// The sizes of the parts of an axis of size `whole`, where one may be given as -1.
Indices partSizes(const Indices& given, Index whole) {
    require(std::ranges::count(given, -1) <= 1, "only one size may be -1 in {}", given);
    Indices sizes;
    Index sum = 0;
    for (const Index size : given) {
        sizes.push_back(size == -1 ? unknownSize : asSize(size, "the size of a part"));
        sum = checkedAdd(sum, std::max<Index>(sizes.back(), 0));
    }
    if (whole != unknownSize) {
        const Index missing = std::ranges::count(sizes, unknownSize);
        require(missing > 0 ? sum <= whole : sum == whole, "parts of sizes {} do not make up an axis of size {}", given,
                whole);
        std::ranges::replace(sizes, unknownSize, missing == 1 ? whole - sum : unknownSize);
    }
    return sizes;
}

void inferSplitV(InferContext& c) {
    Shape shape = c.shape(0);
    const std::optional<Index> axis = c.index(2);
    if (!axis) {
        setAllShapes(c, c.outputCount() == 1 ? shape : Shape::ofRank(shape.rank()));
        return;
    }
    const Indices sizes = partSizes(elementsOf(c, 1, c.outputCount()), shape[*axis]);
    for (int i = 0; i < c.outputCount(); ++i) {
        shape.set(*axis, sizes[i]);
        c.setShape(i, shape);
    }
}

}  // namespace

void registerJoiningOps(OpRegistry& ops) {
    ops.add({.name = "Pack",
             .inputs = "values: N*T",
             .outputs = "output: T",
             .attributes = "N: int, T: type, axis: int = 0",
             .summary = "Stacks tensors of one shape along a new axis.",
             .infer = inferPack,
             .kernel = [](KernelContext& c) { joinInputs(c, 0, c.inputCount(), c.node().integer("axis")); },
             .moves = "values"});
    ops.add({.name = "Unpack",
             .inputs = "value: T",
             .outputs = "output: num*T",
             .attributes = "num: int, T: type, axis: int = 0",
             .summary = "Takes a tensor apart into its slices along an axis.",
             .infer = inferUnpack,
             .kernel = [](KernelContext& c) { cutIntoOutputs(c, c.input(0), c.node().integer("axis")); },
             .moves = "value"});
    ops.add({.name = "Concat",
             .inputs = "concat_dim: int32, values: N*T",
             .outputs = "output: T",
             .attributes = "N: int, T: type",
             .summary = "Joins tensors along the axis that comes first among its inputs.",
             .infer = inferConcat,
             .kernel = [](KernelContext& c) { joinInputs(c, 1, c.inputCount(), c.input(0).toIndex()); },
             .moves = "values"});
    ops.add({.name = "ConcatV2",
             .inputs = "values: N*T, axis: Tidx",
             .outputs = "output: T",
             .attributes = "N: int, T: type, Tidx: type = int32",
             .summary = "Joins tensors along an axis.",
             .infer = inferConcatV2,
             .kernel = runConcatV2,
             .moves = "values"});
    ops.add({.name = "ParallelConcat",
             .inputs = "values: N*T",
             .outputs = "output: T",
             .attributes = "N: int, T: type, shape: shape",
             .summary = "Joins tensors along their first axis.",
             .infer = inferParallelConcat,
             .kernel = [](KernelContext& c) { joinInputs(c, 0, c.inputCount(), 0); },
             .moves = "values"});
    ops.add({.name = "ConcatOffset",
             .inputs = "concat_dim: int32, shape: N*shape_type",
             .outputs = "offset: N*shape_type",
             .attributes = "N: int, shape_type: type = int32",
             .summary = "Where each of the tensors of these shapes starts once they are joined.",
             .infer = inferConcatOffset,
             .kernel = runConcatOffset});
    ops.add({.name = "Split",
             .inputs = "split_dim: int32, value: T",
             .outputs = "output: num_split*T",
             .attributes = "num_split: int, T: type",
             .summary = "Cuts a tensor into equal parts along an axis.",
             .infer = inferSplit,
             .kernel = [](KernelContext& c) { cutIntoOutputs(c, c.input(1), c.input(0).toIndex()); },
             .moves = "value"});
    ops.add({.name = "SplitV",
             .inputs = "value: T, size_splits: Tlen, split_dim: int32",
             .outputs = "output: num_split*T",
             .attributes = "num_split: int, T: type, Tlen: type = int64",
             .summary = "Cuts a tensor into parts of the given sizes along an axis.",
             .infer = inferSplitV,
             .kernel = [](KernelContext& c) { cutIntoOutputs(c, c.input(0), c.input(2).toIndex()); },
             .moves = "value"});
}

}  // namespace tensorscope
