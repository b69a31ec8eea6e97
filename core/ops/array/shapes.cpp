// Ops that read a shape or change it, and touch no element.
#include "core/base/checked_math.h"
#include "core/ops/arguments.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

void inferShape(InferContext& c) {
    for (int i = 0; i < c.outputCount(); ++i) {
        setShapeVector(c, i, c.shape(i));
    }
}

void runShape(KernelContext& c) {
    for (int i = 0; i < c.outputCount(); ++i) {
        c.setOutput(i, indexVector(c.outputType(i), c.input(i).shape().sizes()));
    }
}

void inferRank(InferContext& c) {
    c.setIndices(0, {}, Indices{c.shape(0).hasRank() ? c.shape(0).rank() : unknownElement});
}

void runRank(KernelContext& c) {
    c.setOutput(0, Tensor::scalar<std::int32_t>(c.input(0).rank()));
}

Index productOfPositiveSizes(const Shape& shape) {
    Index product = 1;
    for (const Index size : shape) {
        product = checkedMultiply(product, std::max<Index>(size, 1));
    }
    return product;
}

/// The one size that `target` lacks. Beside a size of 0 any would do, so there a -1 stands for what the axes that
/// are not empty leave over.
Index missingSize(const Shape& input, const Shape& target, bool isWildcard) {
    Index count = input.count();
    if (target.count() == 0) {
        count = isWildcard && input.isComplete() ? productOfPositiveSizes(input) : unknownSize;
    }
    return count == unknownSize ? unknownSize : count / productOfPositiveSizes(target);
}

void inferReshape(InferContext& c) {
    require(c.shape(1).rank() <= 1, "the new shape must be a vector, but has the shape {}", c.shape(1));
    const std::optional<Indices> sizes = c.partialIndices(1);
    if (!sizes) {
        return;
    }
    const Index wildcards = std::ranges::count(*sizes, -1);
    require(wildcards <= 1, "only one size may be -1 in {}", *sizes);
    Shape asked;
    for (const Index size : *sizes) {
        asked.append(size == -1 ? unknownSize : asSize(size, "a size"));
    }
    const Shape& input = c.shape(0);
    Shape output = asked;
    if (std::ranges::count(asked, unknownSize) == 1) {
        output.set(std::ranges::find(asked, unknownSize) - asked.begin(), missingSize(input, asked, wildcards == 1));
    }
    require(!input.isComplete() || !output.isComplete() || input.count() == output.count(),
            "a tensor of shape {} cannot take the shape {}", input, asked);
    c.setShape(0, output);
}

void runReshape(KernelContext& c) {
    c.setOutput(0, c.takeInput(0).reshaped(c.outputShape(0)));
}

void inferExpandDims(InferContext& c) {
    Shape shape = c.shape(0);
    if (const std::optional<Index> axis = c.index(1)) {
        shape.insert(*axis, 1);
        c.setShape(0, shape);
    } else if (shape.hasRank()) {
        c.setShape(0, shape.rank() == 0 ? Shape{1} : Shape::ofRank(shape.rank() + 1));
    }
}

void inferSqueeze(InferContext& c) {
    const Shape& input = c.shape(0);
    const std::span<const Index> axes = c.node().integers("squeeze_dims");
    if (!input.hasRank() || (axes.empty() && !input.isComplete())) {
        return;
    }
    std::array<bool, maxRank> isListed{};
    for (const Index axis : axes) {
        require(input[axis] == 1 || input[axis] == unknownSize, "axis {} of shape {} must have size 1", axis, input);
        isListed[input.axis(axis)] = true;
    }
    Shape output;
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (axes.empty() ? input[axis] != 1 : !isListed[axis]) {
            output.append(input[axis]);
        }
    }
    c.setShape(0, output);
}

void inferBitcast(InferContext& c) {
    const DType from = c.dtype(0);
    const DType to = c.node().type("type");
    if (from == DType::Invalid) {
        return;
    }
    require(isPlain(from) && isPlain(to) && to != DType::Bool, "{} values cannot be read as {}", from, to);
    Shape shape = c.shape(0);
    if (sizeOf(from) > sizeOf(to)) {
        shape.append(sizeOf(from) / sizeOf(to));
    } else if (sizeOf(from) < sizeOf(to)) {
        const Index parts = sizeOf(to) / sizeOf(from);
        require(shape.rank() != 0 && (shape[-1] == parts || shape[-1] == unknownSize),
                "to read {} as {}, the last size of shape {} must be {}", from, to, shape, parts);
        shape.erase(-1);
    }
    c.setShape(0, shape);
}

void runBitcast(KernelContext& c) {
    c.setOutput(0, c.input(0).reinterpreted(c.outputType(0), c.outputShape(0)));
}

void inferBroadcastArgs(InferContext& c) {
    setShapeVector(c, 0, broadcast(c.valueAsShape(0), c.valueAsShape(1)));
}

void runBroadcastArgs(KernelContext& c) {
    const Shape shape = broadcast(Shape(c.input(0).toIndices()), Shape(c.input(1).toIndices()));
    c.setOutput(0, indexVector(c.outputType(0), shape.sizes()));
}

/// The axes of the result along which `operand` is repeated when it meets `other`.
Indices repeatedAxes(const Shape& operand, const Shape& other) {
    const int rank = broadcast(operand, other).rank();
    const int added = rank - operand.rank();
    Indices axes;
    for (int axis = 0; axis < rank && operand != other; ++axis) {
        if (axis < added || operand[axis - added] == 1) {
            axes.push_back(axis);
        }
    }
    return axes;
}

void inferBroadcastGradientArgs(InferContext& c) {
    for (int i = 0; i < 2; ++i) {
        vectorLength(c, i);
        c.setShape(i, {unknownSize});
    }
}

void runBroadcastGradientArgs(KernelContext& c) {
    const std::array shapes{Shape(c.input(0).toIndices()), Shape(c.input(1).toIndices())};
    for (int i = 0; i < 2; ++i) {
        require(shapes[i].isComplete(), "a size cannot be -1");
        c.setOutput(i, indexVector(c.outputType(i), repeatedAxes(shapes[i], shapes[1 - i])));
    }
}

}  // namespace

void registerShapeOps(OpRegistry& ops) {
    ops.add({.name = "Shape",
             .inputs = "input: T",
             .outputs = "output: out_type",
             .attributes = "T: type, out_type: type = int32",
             .summary = "The size of each axis.",
             .infer = inferShape,
             .kernel = runShape});
    ops.add({.name = "ShapeN",
             .inputs = "input: N*T",
             .outputs = "output: N*out_type",
             .attributes = "N: int, T: type, out_type: type = int32",
             .summary = "The shape of each input.",
             .infer = inferShape,
             .kernel = runShape});
    ops.add({.name = "Rank",
             .inputs = "input: T",
             .outputs = "output: int32",
             .attributes = "T: type",
             .summary = "The number of axes.",
             .infer = inferRank,
             .kernel = runRank});
    ops.add({.name = "Reshape",
             .inputs = "tensor: T, shape: Tshape",
             .outputs = "output: T",
             .attributes = "T: type, Tshape: type = int32",
             .summary = "The same elements in another shape, where one size may be -1.",
             .infer = inferReshape,
             .kernel = runReshape,
             .moves = "tensor"});
    ops.add({.name = "ExpandDims",
             .inputs = "input: T, dim: Tdim",
             .outputs = "output: T",
             .attributes = "T: type, Tdim: type = int32",
             .summary = "Inserts an axis of size 1.",
             .infer = inferExpandDims,
             .kernel = runReshape,
             .moves = "input"});
    ops.add({.name = "Squeeze",
             .inputs = "input: T",
             .outputs = "output: T",
             .attributes = "T: type, squeeze_dims: list(int) = []",
             .summary = "Removes the listed axes of size 1, or all of them.",
             .infer = inferSqueeze,
             .kernel = runReshape,
             .moves = "input"});
    ops.add({.name = "Bitcast",
             .inputs = "input: T",
             .outputs = "output: type",
             .attributes = "T: type, type: type",
             .summary = "The same bytes, read as another dtype.",
             .infer = inferBitcast,
             .kernel = runBitcast});
    ops.add({.name = "BroadcastArgs",
             .inputs = "s0: T, s1: T",
             .outputs = "r0: T",
             .attributes = "T: type = int32",
             .summary = "The shape to which two shapes broadcast.",
             .infer = inferBroadcastArgs,
             .kernel = runBroadcastArgs});
    ops.add({.name = "BroadcastGradientArgs",
             .inputs = "s0: T, s1: T",
             .outputs = "r0: T, r1: T",
             .attributes = "T: type = int32",
             .summary = "The axes over which to sum the gradient of each of two broadcast operands.",
             .infer = inferBroadcastGradientArgs,
             .kernel = runBroadcastGradientArgs});
}

}  // namespace tensorscope
