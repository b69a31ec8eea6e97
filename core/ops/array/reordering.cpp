// Ops that repeat a tensor's elements or put them in another order.
#include "core/kernels/rows.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

#include <utility>

namespace tensorscope {
namespace {

using AxisFlags = std::array<bool, maxRank>;

/// Marks an axis that may be listed only once.
void claimAxis(AxisFlags& isListed, const Shape& shape, Index axis) {
    require(!std::exchange(isListed[shape.axis(axis)], true), "axis {} is listed twice", axis);
}

void inferTranspose(InferContext& c) {
    const Shape input = withRankIfKnown(c.shape(0), vectorLength(c, 1));
    if (input.rank() <= 1 && !c.value(1)) {
        c.setShape(0, input);
        return;
    }
    Shape output;
    AxisFlags isListed{};
    for (const Index axis : elementsOf(c, 1, input.rank())) {
        if (axis != unknownElement) {
            claimAxis(isListed, input, axis);
        }
        output.append(axis == unknownElement ? unknownSize : input[axis]);
    }
    c.setShape(0, output);
}

Tensor transposed(const KernelContext& c) {
    Indices permutation = c.input(1).toIndices();
    for (Index& axis : permutation) {
        axis = c.input(0).shape().axis(axis);
    }
    return kernels::transpose(c.input(0), permutation);
}

void runConjugateTranspose(KernelContext& c) {
    c.setOutput(0, conjugated(transposed(c)));
}

void inferInvertPermutation(InferContext& c) {
    c.setShape(0, {vectorLength(c, 0)});
}

void runInvertPermutation(KernelContext& c) {
    const Indices permutation = checkedRows(c.input(0), c.input(0).count());
    Indices inverse(permutation.size(), -1);
    for (Index i = 0; i < std::ssize(permutation); ++i) {
        require(std::exchange(inverse[permutation[i]], i) == -1, "{} occurs twice in the permutation", permutation[i]);
    }
    c.setOutput(0, indexVector(c.outputType(0), inverse));
}

void inferTile(InferContext& c) {
    Shape shape = withRankIfKnown(c.shape(0), vectorLength(c, 1));
    if (shape.hasRank()) {
        const Indices multiples = elementsOf(c, 1, shape.rank());
        for (int axis = 0; axis < shape.rank(); ++axis) {
            shape.set(axis, multiplySizes(shape[axis], asSize(multiples[axis], "a multiple")));
        }
    }
    c.setShape(0, shape);
}

/// Each axis of the output is two: which copy, and where in it.
void runTile(KernelContext& c) {
    const Tensor& input = c.input(0);
    const Shape& shape = c.outputShape(0);
    if (shape == input.shape()) {
        c.setOutput(0, c.takeInput(0));
        return;
    }
    Tensor& output = c.makeOutput(0);
    const Indices inputStrides = input.shape().strides();
    const Indices outputStrides = shape.strides();
    kernels::Layout to;
    kernels::Layout from;
    Indices sizes;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const Index size = input.dim(axis);
        sizes.insert(sizes.end(), {shape[axis] / std::max<Index>(size, 1), size});
        to.strides.insert(to.strides.end(), {outputStrides[axis] * size, outputStrides[axis]});
        from.strides.insert(from.strides.end(), {0, inputStrides[axis]});
    }
    kernels::copyStrided(output, to, input, from, sizes);
}

void inferBroadcastTo(InferContext& c) {
    const Shape& input = c.shape(0);
    const Shape target = c.valueAsShape(1);
    Shape output = target;
    for (int axis = -1; axis >= -input.rank() && target.hasRank(); --axis) {
        const bool isRepeatable = input[axis] == 1 || input[axis] == unknownSize;
        require(input.rank() <= target.rank() && (isRepeatable || compatible({input[axis]}, {target[axis]})),
                "shape {} cannot be broadcast to {}", input, target);
        output.set(axis, isRepeatable ? target[axis] : input[axis]);
    }
    c.setShape(0, output);
}

void reverseAxes(KernelContext& c, std::span<const bool> isReversed) {
    const Tensor& input = c.input(0);
    const kernels::Layout forward{0, input.shape().strides()};
    kernels::Layout backward = forward;
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (isReversed[axis]) {
            backward.offset += (input.dim(axis) - 1) * forward.strides[axis];
            backward.strides[axis] = -forward.strides[axis];
        }
    }
    kernels::copyStrided(c.makeOutput(0), forward, input, backward, input.shape().sizes());
}

AxisFlags flagsOf(const Shape& shape, const Indices& axes) {
    AxisFlags isListed{};
    for (const Index axis : axes) {
        claimAxis(isListed, shape, axis);
    }
    return isListed;
}

void inferReverse(InferContext& c) {
    c.setShape(0, withRankIfKnown(c.shape(0), vectorLength(c, 1)));
}

void inferReverseV2(InferContext& c) {
    vectorLength(c, 1);
    if (const std::optional<Indices> axes = c.indices(1); axes && c.shape(0).rank() > 0) {
        flagsOf(c.shape(0), *axes);
    }
    inferSameShape(c);
}

void runReverseV2(KernelContext& c) {
    const Shape& shape = c.input(0).shape();
    reverseAxes(c, shape.rank() == 0 ? AxisFlags{} : flagsOf(shape, c.input(1).toIndices()));
}

void inferReverseSequence(InferContext& c) {
    const Index batchAxis = c.node().integer("batch_dim");
    const Index sequenceAxis = c.node().integer("seq_dim");
    Shape shape = c.shape(0);
    require(!shape.hasRank() || shape.axis(batchAxis) != shape.axis(sequenceAxis),
            "the batch and the sequence cannot share axis {}", batchAxis);
    const Index batch = vectorLength(c, 1);
    require(compatible({shape[batchAxis]}, {batch}), "there are {} lengths for axis {} of shape {}", batch, batchAxis,
            shape);
    shape.set(batchAxis, mergeSizes(shape[batchAxis], batch));
    c.setShape(0, shape);
}

void runReverseSequence(KernelContext& c) {
    const Tensor& input = c.input(0);
    const int batchAxis = input.shape().axis(c.node().integer("batch_dim"));
    const int sequenceAxis = input.shape().axis(c.node().integer("seq_dim"));
    const Indices lengths = c.input(1).toIndices();
    const Index steps = input.dim(sequenceAxis);
    for (const Index length : lengths) {
        require(length >= 0 && length <= steps, "a length of {} does not fit a sequence of {}", length, steps);
    }
    const Shape grid = input.shape().slice(0, std::max(batchAxis, sequenceAxis) + 1);
    const Indices strides = grid.strides();
    Indices rows = countingIndices(grid.count());
    for (Index& row : rows) {
        const Index length = lengths[row / strides[batchAxis] % grid[batchAxis]];
        const Index step = row / strides[sequenceAxis] % steps;
        row += step < length ? (length - 1 - 2 * step) * strides[sequenceAxis] : 0;
    }
    const kernels::RowLayout layout = rowsAlong(input.shape(), 0, grid.rank());
    c.setOutput(0, kernels::takeRows(input, layout, rows, input.shape()));
}

void inferRoll(InferContext& c) {
    require(c.shape(1).rank() <= 1 && compatible(c.shape(1), c.shape(2)),
            "the shifts and the axes must be scalars or vectors of one length, not {} and {}", c.shape(1), c.shape(2));
    c.setShape(0, c.shape(0).withRankAtLeast(1));
}

/// Each axis from `axis` on that has a shift cuts the block in two parts, which trade places.
void copyRolled(Tensor& target, Index to, const Tensor& source, Index from, Indices sizes,
                std::span<const Index> shifts, int axis) {
    while (axis < source.rank() && shifts[axis] == 0) {
        ++axis;
    }
    const Indices strides = source.shape().strides();
    if (axis == source.rank()) {
        kernels::copyStrided(target, {to, strides}, source, {from, strides}, sizes);
        return;
    }
    sizes[axis] -= shifts[axis];
    copyRolled(target, to + shifts[axis] * strides[axis], source, from, sizes, shifts, axis + 1);
    from += std::exchange(sizes[axis], shifts[axis]) * strides[axis];
    copyRolled(target, to, source, from, sizes, shifts, axis + 1);
}

void runRoll(KernelContext& c) {
    const Tensor& tensor = c.input(0);
    const Indices shifts = c.input(1).toIndices();
    const Indices axes = c.input(2).toIndices();
    Indices totals(tensor.rank(), 0);
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const int axis = tensor.shape().axis(axes[i]);
        const Index size = std::max<Index>(tensor.dim(axis), 1);
        totals[axis] = (totals[axis] + shifts[i] % size + size) % size;
    }
    Tensor& result = c.makeOutput(0);
    if (result.count() > 0) {
        copyRolled(result, 0, tensor, 0, Indices(tensor.shape().begin(), tensor.shape().end()), totals, 0);
    }
}

}  // namespace

void registerReorderingOps(OpRegistry& ops) {
    ops.add({.name = "Transpose",
             .inputs = "x: T, perm: Tperm",
             .outputs = "y: T",
             .attributes = "T: type, Tperm: type = int32",
             .summary = "Puts the axes in another order.",
             .infer = inferTranspose,
             .kernel = [](KernelContext& c) { c.setOutput(0, transposed(c)); },
             .moves = "x"});
    ops.add({.name = "ConjugateTranspose",
             .inputs = "x: T, perm: Tperm",
             .outputs = "y: T",
             .attributes = "T: type, Tperm: type = int32",
             .summary = "Puts the axes in another order, and conjugates complex numbers.",
             .infer = inferTranspose,
             .kernel = runConjugateTranspose});
    ops.add({.name = "InvertPermutation",
             .inputs = "x: T",
             .outputs = "y: T",
             .attributes = "T: type = int32",
             .summary = "The permutation that undoes the given one.",
             .infer = inferInvertPermutation,
             .kernel = runInvertPermutation});
    ops.add({.name = "Tile",
             .inputs = "input: T, multiples: Tmultiples",
             .outputs = "output: T",
             .attributes = "T: type, Tmultiples: type = int32",
             .summary = "Repeats a whole tensor along each axis.",
             .infer = inferTile,
             .kernel = runTile,
             .moves = "input"});
    ops.add({.name = "BroadcastTo",
             .inputs = "input: T, shape: Tidx",
             .outputs = "output: T",
             .attributes = "T: type, Tidx: type = int32",
             .summary = "Repeats axes of size 1 until a tensor has the given shape.",
             .infer = inferBroadcastTo,
             .kernel = [](KernelContext& c) { c.setOutput(0, kernels::broadcastTo(c.input(0), c.outputShape(0))); },
             .moves = "input"});
    ops.add({.name = "Reverse",
             .inputs = "tensor: T, dims: bool",
             .outputs = "output: T",
             .attributes = "T: type",
             .summary = "Reverses the axes that a vector of flags marks.",
             .infer = inferReverse,
             .kernel = [](KernelContext& c) { reverseAxes(c, c.input(1).values<bool>()); },
             .moves = "tensor"});
    ops.add({.name = "ReverseV2",
             .inputs = "tensor: T, axis: Tidx",
             .outputs = "output: T",
             .attributes = "Tidx: type = int32, T: type",
             .summary = "Reverses the listed axes.",
             .infer = inferReverseV2,
             .kernel = runReverseV2,
             .moves = "tensor"});
    ops.add({.name = "ReverseSequence",
             .inputs = "input: T, seq_lengths: Tlen",
             .outputs = "output: T",
             .attributes = "seq_dim: int, batch_dim: int = 0, T: type, Tlen: type = int64",
             .summary = "Reverses each sequence of a batch up to its own length.",
             .infer = inferReverseSequence,
             .kernel = runReverseSequence});
    ops.add({.name = "Roll",
             .inputs = "input: T, shift: Tshift, axis: Taxis",
             .outputs = "output: T",
             .attributes = "T: type, Tshift: type, Taxis: type",
             .summary = "Shifts elements along axes; those that leave at one end enter at the other.",
             .infer = inferRoll,
             .kernel = runRoll,
             .moves = "input"});
}

}  // namespace tensorscope
