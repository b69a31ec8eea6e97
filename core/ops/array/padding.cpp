#include "core/ops/array/padding.h"

#include "core/kernels/strided.h"
#include "core/ops/arguments.h"

#include <numeric>

namespace tensorscope {
namespace {

Margins pairUp(const Indices& elements) {
    Margins margins;
    for (std::size_t i = 0; i + 1 < elements.size(); i += 2) {
        margins.push_back({asSize(elements[i], "a margin"), asSize(elements[i + 1], "a margin")});
    }
    return margins;
}

Indices startsOf(const Margins& margins) {
    Indices starts;
    for (const Margin& margin : margins) {
        starts.push_back(margin.before);
    }
    return starts;
}

/// One margin of one axis in the padded tensor. It spans the later axes with their margins, and the earlier without.
struct Border {
    int axis;
    bool isBefore;
    kernels::Layout layout;
    Shape sizes;
};

/// Places `tensor` in the middle, then has the borders filled, from the last axis to the first.
Tensor surround(const Tensor& tensor, const Margins& margins, Callback<void(Tensor&, const Border&)> fillBorder) {
    const Shape shape = paddedShape(tensor.shape(), margins);
    if (shape == tensor.shape()) {
        return tensor;
    }
    Tensor padded(tensor.dtype(), shape);
    const Indices strides = shape.strides();
    const Indices starts = startsOf(margins);
    Index offset = std::inner_product(starts.begin(), starts.end(), strides.begin(), Index{0});
    if (tensor.count() > 0) {
        kernels::paste(padded, starts, tensor);
    }
    Shape sizes = tensor.shape();
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        const auto [before, after] = margins[axis];
        offset -= before * strides[axis];
        for (const bool isBefore : {true, false}) {
            sizes.set(axis, isBefore ? before : after);
            const Index start = isBefore ? 0 : shape[axis] - after;
            if (sizes.count() > 0) {
                fillBorder(padded, {axis, isBefore, {offset + start * strides[axis], strides}, sizes});
            }
        }
        sizes.set(axis, shape[axis]);
    }
    return padded;
}

/// How many elements at the edge a mirror leaves out.
Index skippedByMirror(const Node& node) {
    return choiceOf(node, "mode", {"SYMMETRIC", "REFLECT"});
}

Tensor mirrorPad(const Tensor& tensor, const Margins& margins, Index skipped) {
    return surround(tensor, margins, [&](Tensor& padded, const Border& border) {
        kernels::Layout mirrored = border.layout;
        Index& stride = mirrored.strides[border.axis];
        mirrored.offset += stride * (border.isBefore ? 2 * border.sizes[border.axis] - 1 + skipped : -1 - skipped);
        stride = -stride;
        kernels::copyStrided(padded, border.layout, padded, mirrored, border.sizes.sizes());
    });
}

/// Input 0, with the rank that the margins of input 1 give it.
Shape shapeToPad(const InferContext& c) {
    return withRankIfKnown(c.shape(0), expectRank(c, 1, 2)[0]);
}

void inferPad(InferContext& c) {
    expectScalarsFrom(c, 2);
    if (const Shape shape = shapeToPad(c); shape.hasRank()) {
        c.setShape(0, paddedShape(shape, marginsOf(c, 1, shape.rank())));
    }
}

void runPad(KernelContext& c) {
    const Tensor value = c.inputCount() > 2 ? c.input(2) : Tensor::zeros(c.input(0).dtype(), {});
    c.setOutput(0, pad(c.input(0), marginsOf(c.input(1)), value));
}

void checkMirror(const InferContext& c, const Shape& inner) {
    const Index skipped = skippedByMirror(c.node());
    if (!inner.hasRank()) {
        return;
    }
    const Margins margins = marginsOf(c, 1, inner.rank());
    for (int axis = 0; axis < inner.rank(); ++axis) {
        const Index widest = std::max(margins[axis].before, margins[axis].after);
        require(inner[axis] == unknownSize || widest <= std::max<Index>(inner[axis] - skipped, 0),
                "axis {} of shape {} is too short to mirror {} elements", axis, inner, widest);
    }
}

void inferMirrorPad(InferContext& c) {
    inferPad(c);
    checkMirror(c, c.shape(0));
}

void runMirrorPad(KernelContext& c) {
    c.setOutput(0, mirrorPad(c.input(0), marginsOf(c.input(1)), skippedByMirror(c.node())));
}

void inferMirrorPadGrad(InferContext& c) {
    if (const Shape shape = shapeToPad(c); shape.hasRank()) {
        c.setShape(0, croppedShape(shape, marginsOf(c, 1, shape.rank())));
    }
    checkMirror(c, c.outputShape(0));
}

/// Padding the elements' positions shows where each gradient belongs.
void runMirrorPadGrad(KernelContext& c) {
    const Shape& shape = c.outputShape(0);
    const Tensor positions = Tensor::of(shape, countingIndices(shape.count()));
    const Tensor origins = mirrorPad(positions, marginsOf(c.input(1)), skippedByMirror(c.node()));
    require(origins.shape() == c.input(0).shape(), "the margins do not fit the shape {}", c.input(0).shape());
    c.setOutput(0, sumsAt(origins.values<Index>(), c.input(0), shape));
}

}  // namespace

Margins marginsOf(const InferContext& c, int input, Index axes) {
    expectShape(c, input, {axes, 2});
    return pairUp(elementsOf(c, input, axes * 2));
}

Margins marginsOf(const Tensor& pairs) {
    return pairUp(pairs.toIndices());
}

Shape paddedShape(const Shape& shape, const Margins& margins) {
    Shape padded = shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        padded.set(axis, addSizes(shape[axis], margins[axis].total()));
    }
    return padded;
}

Shape croppedShape(const Shape& shape, const Margins& margins) {
    Shape cropped = Shape::ofRank(shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const Index cut = margins[axis].total();
        if (shape[axis] != unknownSize && cut != unknownSize) {
            require(cut <= shape[axis], "{} elements cannot be cut from axis {} of shape {}", cut, axis, shape);
            cropped.set(axis, shape[axis] - cut);
        }
    }
    return cropped;
}

Tensor pad(const Tensor& tensor, const Margins& margins, const Tensor& value) {
    const kernels::Layout repeated{0, Indices(margins.size(), 0)};
    return surround(tensor, margins, [&](Tensor& padded, const Border& border) {
        kernels::copyStrided(padded, border.layout, value, repeated, border.sizes.sizes());
    });
}

Tensor crop(const Tensor& tensor, const Margins& margins) {
    return kernels::slice(tensor, startsOf(margins), croppedShape(tensor.shape(), margins));
}

void registerPaddingOps(OpRegistry& ops) {
    ops.add({.name = "Pad",
             .inputs = "input: T, paddings: Tpaddings",
             .outputs = "output: T",
             .attributes = "T: type, Tpaddings: type = int32",
             .summary = "Surrounds a tensor with zeros.",
             .infer = inferPad,
             .kernel = runPad,
             .moves = "input"});
    ops.add({.name = "PadV2",
             .inputs = "input: T, paddings: Tpaddings, constant_values: T",
             .outputs = "output: T",
             .attributes = "T: type, Tpaddings: type = int32",
             .summary = "Surrounds a tensor with a given value.",
             .infer = inferPad,
             .kernel = runPad,
             .moves = "input"});
    ops.add({.name = "MirrorPad",
             .inputs = "input: T, paddings: Tpaddings",
             .outputs = "output: T",
             .attributes = "T: type, Tpaddings: type = int32, mode: string",
             .summary = "Surrounds a tensor with its mirror images.",
             .infer = inferMirrorPad,
             .kernel = runMirrorPad});
    ops.add({.name = "MirrorPadGrad",
             .inputs = "input: T, paddings: Tpaddings",
             .outputs = "output: T",
             .attributes = "T: type, Tpaddings: type = int32, mode: string",
             .summary = "The gradient of MirrorPad: folds the margins back in.",
             .infer = inferMirrorPadGrad,
             .cost = costPerInputElement,
             .kernel = runMirrorPadGrad});
}

}  // namespace tensorscope
