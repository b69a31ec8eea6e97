// Ops that trade blocks of space for channels or for batch entries. Each is a transpose between two reshapes.
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/padding.h"

namespace tensorscope {
namespace {

Index divideExactly(Index size, Index divisor) {
    if (size == unknownSize || divisor == unknownSize) {
        return unknownSize;
    }
    require(size % divisor == 0, "a size of {} does not divide into blocks of {}", size, divisor);
    return size / divisor;
}

Index blockSize(const Node& node) {
    const Index size = node.integer("block_size");
    require(size >= 2, "the block size must be 2 or more, not {}", size);
    return size;
}

struct ImageAxes {
    int height;
    int width;
    int channels;
};

ImageAxes imageAxes(const Node& node) {
    return choiceOf(node, "data_format", {"NHWC", "NCHW"}) == 0 ? ImageAxes{1, 2, 3} : ImageAxes{2, 3, 1};
}

using SizeRule = Index (*)(Index size, Index factor);

template <SizeRule space, SizeRule depth>
void inferDepthTrade(InferContext& c) {
    const Index block = blockSize(c.node());
    const auto [height, width, channels] = imageAxes(c.node());
    Shape shape = expectRank(c, 0, 4);
    shape.set(height, space(shape[height], block));
    shape.set(width, space(shape[width], block));
    shape.set(channels, depth(shape[channels], multiplySizes(block, block)));
    c.setShape(0, shape);
}

void transposeAs(KernelContext& c, const Shape& view, const Indices& permutation) {
    c.setOutput(0, kernels::transpose(c.input(0).reshaped(view), permutation).reshaped(c.outputShape(0)));
}

void runSpaceToDepth(KernelContext& c) {
    const Index block = blockSize(c.node());
    const Shape& in = c.input(0).shape();
    const Shape& out = c.outputShape(0);
    if (imageAxes(c.node()).channels == 3) {
        transposeAs(c, {in[0], out[1], block, out[2], block, in[3]}, {0, 1, 3, 2, 4, 5});
    } else {
        transposeAs(c, {in[0], in[1], out[2], block, out[3], block}, {0, 3, 5, 1, 2, 4});
    }
}

void runDepthToSpace(KernelContext& c) {
    const Index block = blockSize(c.node());
    const Shape& in = c.input(0).shape();
    const Shape& out = c.outputShape(0);
    if (imageAxes(c.node()).channels == 3) {
        transposeAs(c, {in[0], in[1], in[2], block, block, out[3]}, {0, 1, 3, 2, 4, 5});
    } else {
        transposeAs(c, {in[0], block, block, out[1], in[2], in[3]}, {0, 3, 4, 1, 5, 2});
    }
}

// The older batch ops have a square block as an attribute, and so one input fewer.

Shape blockOf(const InferContext& c) {
    if (c.inputCount() == 2) {
        return {blockSize(c.node()), blockSize(c.node())};
    }
    const Shape block = c.valueAsShape(1);
    require(block.count() != 0, "a block cannot have the shape {}", block);
    return block;
}

Shape blockOf(const KernelContext& c) {
    return c.inputCount() == 2 ? Shape{blockSize(c.node()), blockSize(c.node())} : Shape(c.input(1).toIndices());
}

/// The margins of the axes that the block covers, with none for the batch and the remaining axes.
Margins forAllAxes(Margins spatial, int rank) {
    spatial.insert(spatial.begin(), Margin{});
    spatial.resize(rank);
    return spatial;
}

template <bool toBatch>
void inferBatchTrade(InferContext& c) {
    const Shape block = blockOf(c);
    Shape shape = c.inputCount() == 2 ? expectRank(c, 0, 4) : c.shape(0).withRankAtLeast(block.rank() + 1);
    if (!block.hasRank() || !shape.hasRank()) {
        c.setShape(0, Shape::ofRank(shape.rank()));
        return;
    }
    const Margins margins = forAllAxes(marginsOf(c, c.inputCount() - 1, block.rank()), shape.rank());
    shape = toBatch ? paddedShape(shape, margins) : shape;
    shape.set(0, (toBatch ? multiplySizes : divideExactly)(shape[0], block.count()));
    for (int axis = 1; axis <= block.rank(); ++axis) {
        shape.set(axis, (toBatch ? divideExactly : multiplySizes)(shape[axis], block[axis - 1]));
    }
    c.setShape(0, toBatch ? shape : croppedShape(shape, margins));
}

/// Where each element of the spatial form lies in the batched form, with each spatial axis split in two: which
/// block, and where in it.
struct BlockView {
    BlockView(const Shape& batched, const Shape& block) {
        const Indices strides = batched.strides();
        const Indices blockStrides = block.strides();
        const Index batch = batched[0] / block.count();
        spatial = batched;
        spatial.set(0, batch);
        add(batch, strides[0]);
        for (int axis = 1; axis <= block.rank(); ++axis) {
            spatial.set(axis, batched[axis] * block[axis - 1]);
            add(batched[axis], strides[axis]);
            add(block[axis - 1], blockStrides[axis - 1] * batch * strides[0]);
        }
        add(strides[block.rank()], 1);
        inSpace.strides = Shape(sizes).strides();
    }

    void add(Index size, Index stride) {
        sizes.push_back(size);
        inBatch.strides.push_back(stride);
    }

    Shape spatial;
    Indices sizes;
    kernels::Layout inSpace;
    kernels::Layout inBatch;
};

Margins marginsFor(const KernelContext& c) {
    return forAllAxes(marginsOf(c.input(c.inputCount() - 1)), c.input(0).rank());
}

void runSpaceToBatch(KernelContext& c) {
    const Tensor padded = pad(c.input(0), marginsFor(c), Tensor::zeros(c.input(0).dtype(), {}));
    const BlockView view(c.outputShape(0), blockOf(c));
    kernels::copyStrided(c.makeOutput(0), view.inBatch, padded, view.inSpace, view.sizes);
}

void runBatchToSpace(KernelContext& c) {
    const BlockView view(c.input(0).shape(), blockOf(c));
    Tensor whole(c.input(0).dtype(), view.spatial);
    kernels::copyStrided(whole, view.inSpace, c.input(0), view.inBatch, view.sizes);
    c.setOutput(0, crop(whole, marginsFor(c)));
}

}  // namespace

void registerBlockOps(OpRegistry& ops) {
    const std::string_view depthAttributes = "T: type, block_size: int, data_format: string = 'NHWC'";
    ops.add({.name = "SpaceToDepth",
             .inputs = "input: T",
             .outputs = "output: T",
             .attributes = depthAttributes,
             .summary = "Moves each square block of pixels into the channels.",
             .infer = inferDepthTrade<divideExactly, multiplySizes>,
             .kernel = runSpaceToDepth});
    ops.add({.name = "DepthToSpace",
             .inputs = "input: T",
             .outputs = "output: T",
             .attributes = depthAttributes,
             .summary = "Spreads each pixel's channels over a square block of pixels.",
             .infer = inferDepthTrade<multiplySizes, divideExactly>,
             .kernel = runDepthToSpace});
    ops.add({.name = "SpaceToBatch",
             .inputs = "input: T, paddings: Tpaddings",
             .outputs = "output: T",
             .attributes = "T: type, Tpaddings: type = int32, block_size: int",
             .summary = "Pads images, and makes a batch entry of each position within a square block.",
             .infer = inferBatchTrade<true>,
             .kernel = runSpaceToBatch});
    ops.add({.name = "SpaceToBatchND",
             .inputs = "input: T, block_shape: Tblock_shape, paddings: Tpaddings",
             .outputs = "output: T",
             .attributes = "T: type, Tblock_shape: type = int32, Tpaddings: type = int32",
             .summary = "Pads the spatial axes, and makes a batch entry of each position within a block.",
             .infer = inferBatchTrade<true>,
             .kernel = runSpaceToBatch});
    ops.add({.name = "BatchToSpace",
             .inputs = "input: T, crops: Tidx",
             .outputs = "output: T",
             .attributes = "T: type, block_size: int, Tidx: type = int32",
             .summary = "Interleaves batch entries into square blocks of pixels, and crops the images.",
             .infer = inferBatchTrade<false>,
             .kernel = runBatchToSpace});
    ops.add({.name = "BatchToSpaceND",
             .inputs = "input: T, block_shape: Tblock_shape, crops: Tcrops",
             .outputs = "output: T",
             .attributes = "T: type, Tblock_shape: type = int32, Tcrops: type = int32",
             .summary = "Interleaves batch entries into blocks of space, and crops the spatial axes.",
             .infer = inferBatchTrade<false>,
             .kernel = runBatchToSpace});
}

}  // namespace tensorscope
