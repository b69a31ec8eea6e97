#include "core/kernels/pooling.h"
#include "core/kernels/cast.h"
#include "core/kernels/reduce.h"
#include "core/kernels/rows.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"
#include "core/ops/nn/pixel_lists.h"
#include "core/ops/nn/window_attributes.h"

#include <fmt/ranges.h>

#include <numeric>

namespace tensorscope {
namespace {

/// The `ksize` and `strides` of a node. The V2 ops take them as their last two inputs.
struct WindowLists {
    Indices sizes;
    Indices strides;
};

std::optional<WindowLists> listsOf(const Node& node, int inputCount, Callback<std::optional<Indices>(int)> valueOf) {
    if (!node.opName.ends_with("V2")) {
        const auto sizes = node.integers("ksize");
        const auto strides = node.integers("strides");
        return WindowLists{{sizes.begin(), sizes.end()}, {strides.begin(), strides.end()}};
    }
    const auto sizes = valueOf(inputCount - 2);
    const auto strides = valueOf(inputCount - 1);
    return sizes && strides ? std::optional(WindowLists{*sizes, *strides}) : std::nullopt;
}

std::optional<WindowLists> listsOf(const InferContext& c) {
    return listsOf(c.node(), c.inputCount(), [&](int input) {
        expectShape(c, input, {4});
        return c.indices(input);
    });
}

WindowLists listsOf(const KernelContext& c) {
    return *listsOf(c.node(), c.inputCount(), [&](int input) { return c.input(input).toIndices(); });
}

int spatialRankOf(const Node& node) {
    return node.opName.find("3D") == std::string::npos ? 2 : 3;
}

class Pooling : public WindowAttributes {
public:
    Pooling(const Node& node, const WindowLists& lists)
        : WindowAttributes(node, spatialRankOf(node), lists.strides), sizes_(spatialPart(lists.sizes, "ksize")) {}

    Shape pooled(const Shape& input) const { return outputShape(input, sizes_, toChannelsLast(input)[-1]); }
    kernels::Window over(const Shape& input) const { return window(input, sizes_); }

private:
    Indices sizes_;
};

Shape expectBatch(const InferContext& c, int input) {
    return expectRank(c, input, spatialRankOf(c.node()) + 2);
}

Shape pooledShape(const InferContext& c, const Shape& input) {
    const auto lists = listsOf(c);
    return lists ? Pooling(c.node(), *lists).pooled(input) : Shape{input[0]} + Shape::ofRank(3);
}

void inferPool(InferContext& c) {
    setAllShapes(c, pooledShape(c, expectBatch(c, 0)));
}

/// A 2-D maximum may be over groups of channels instead of over pixels. Gives their size, or 1.
Index channelGroupOf(const Node& node, const WindowLists& lists) {
    if (spatialRankOf(node) != 2 || lists.sizes.size() != 4 || lists.sizes[3] <= 1 ||
        ChannelOrder(node).isChannelsFirst()) {
        return 1;
    }
    require(lists.sizes == Indices{1, 1, 1, lists.sizes[3]} && lists.strides == lists.sizes,
            "ksize {} with strides {} pools neither pixels alone nor separate groups of channels", lists.sizes,
            lists.strides);
    return lists.sizes[3];
}

void inferMaxPool(InferContext& c) {
    const auto lists = listsOf(c);
    const Index group = lists ? channelGroupOf(c.node(), *lists) : 1;
    if (group == 1) {
        inferPool(c);
        return;
    }
    Shape shape = expectBatch(c, 0);
    if (shape[3] != unknownSize) {
        require(shape[3] % group == 0, "{} channels do not make groups of {}", shape[3], group);
        shape.set(3, shape[3] / group);
    }
    c.setShape(0, shape);
}

double costOfPool(const InferContext& c) {
    const auto lists = listsOf(c);
    return lists ? std::accumulate(lists->sizes.begin(), lists->sizes.end(), costPerOutputElement(c),
                                   std::multiplies<double>())
                 : 0;
}

using PoolKernel = void (*)(Tensor& target, const Tensor& source, const kernels::Window& window);

/// Runs a channels-last kernel from `source` to output 0, with windows over a tensor of the `unpooled` shape.
void runOver(KernelContext& c, PoolKernel kernel, const Tensor& source, const Shape& unpooled) {
    const auto& window = c.prepared([&] { return Pooling(c.node(), listsOf(c)).over(unpooled); });
    const ChannelOrder order(c.node());
    Tensor target(source.dtype(), order.toChannelsLast(c.outputShape(0)));
    kernel(target, order.toChannelsLast(source), window);
    c.setOutput(0, order.fromChannelsLast(target));
}

void runMaxPool(KernelContext& c) {
    const Tensor& input = c.input(0);
    const Index group = channelGroupOf(c.node(), listsOf(c));
    if (group == 1) {
        runOver(c, kernels::maxPool, input, input.shape());
    } else {
        c.setOutput(
            0, kernels::reduce(kernels::Reduction::Max, input.reshaped(c.outputShape(0) + Shape{group}), Indices{-1}));
    }
}

void runAveragePool(KernelContext& c) {
    runOver(c, kernels::averagePool, c.input(0), c.input(0).shape());
}

void inferAveragePoolGrad(InferContext& c) {
    const int rank = expectBatch(c, 1).rank();
    expectShape(c, 0, {rank});
    c.setShape(0, c.valueAsShape(0).withRank(rank));
    expectShape(c, 1, pooledShape(c, c.outputShape(0)));
}

void runAveragePoolGrad(KernelContext& c) {
    runOver(c, kernels::spreadAverages, c.input(1), c.outputShape(0));
}

/// The maxima of input 0, and where they are. All of it is channels-last.
struct Maxima {
    explicit Maxima(const KernelContext& c) : pooling(c.node(), listsOf(c)), input(pooling.toChannelsLast(c.input(0))) {
        const Shape& shape = c.input(0).shape();
        values = Tensor(input.dtype(), pooling.toChannelsLast(pooling.pooled(shape)));
        positions = kernels::locateMaxima(values, input, pooling.over(shape));
    }

    Pooling pooling;
    Tensor input;
    Tensor values;
    Indices positions;
};

/// How many values come before each image's own, in an `argmax` that leaves the batch out.
Index omittedPerImage(const KernelContext& c) {
    return c.node().flag("include_batch_in_index") ? 0 : c.input(0).shape().count(1, 4);
}

void runMaxPoolWithArgmax(KernelContext& c) {
    Maxima maxima(c);
    if (const Index omitted = omittedPerImage(c); omitted > 0) {
        for (Index& position : maxima.positions) {
            position %= omitted;
        }
    }
    c.setOutput(0, maxima.values);
    c.setOutput(1, Tensor::ofIndices(c.outputType(1), maxima.values.shape(), maxima.positions));
}

void inferMaxPoolGrad(InferContext& c) {
    c.setShape(0, expectBatch(c, 0));
    const Shape pooled = pooledShape(c, c.outputShape(0));
    expectShape(c, 2, expectShape(c, 1, pooled));
}

void runMaxPoolGrad(KernelContext& c) {
    const Pooling pooling(c.node(), listsOf(c));
    const Tensor input = pooling.toChannelsLast(c.input(0));
    Tensor sums(input.dtype(), input.shape());
    kernels::spreadToMaxima(sums, input, pooling.toChannelsLast(c.input(2)), pooling.over(c.input(0).shape()));
    c.setOutput(0, pooling.fromChannelsLast(sums));
}

/// In volumes, every value that is close to its window's maximum gets the whole gradient.
void runVolumeMaxPoolGrad(KernelContext& c) {
    using namespace formulas;
    constexpr double closeness = 1e-5;
    const Pooling pooling(c.node(), listsOf(c));
    const Tensor input = pooling.toChannelsLast(c.input(0));
    const kernels::Window window = pooling.over(c.input(0).shape());
    const Indices pixels = patchPixels(window);
    const auto perWindow = [&](int given) {
        return pooling.toChannelsLast(c.input(given)).reshaped({window.batch, window.outputPixels(), 1, input.dim(-1)});
    };
    Tensor distances =
        takePixels(input, pixels, {window.batch, window.outputPixels(), window.taps(), input.dim(-1)}) - perWindow(1);
    const Tensor isClose =
        kernels::apply(kernels::element::less, kernels::apply(kernels::element::abs, std::move(distances)),
                       kernels::scalarOf(input.dtype(), closeness));
    const Tensor shares = kernels::cast(isClose, c.input(2).dtype()) * perWindow(2);
    c.setOutput(0, pooling.fromChannelsLast(sumIntoPixels(shares, pixels, input.shape())));
}

void runMaxPoolGradWithArgmax(KernelContext& c) {
    const Index omitted = omittedPerImage(c);
    const Index limit = omitted > 0 ? omitted : c.input(0).count();
    const Index perImage = c.input(2).shape().count(1, 4);
    Indices positions = c.input(2).toIndices();
    for (Index i = 0; i < std::ssize(positions); ++i) {
        require(positions[i] >= 0 && positions[i] < limit, "the argmax {} is outside [0, {})", positions[i], limit);
        positions[i] += i / perImage * omitted;
    }
    c.setOutput(0, sumsAt(positions, c.input(1), c.outputShape(0)));
}

void inferMaxPoolGradGrad(InferContext& c) {
    c.setShape(0, expectShape(c, 1, pooledShape(c, expectShape(c, 2, expectBatch(c, 0)))));
}

void runMaxPoolGradGrad(KernelContext& c) {
    const Maxima maxima(c);
    const Tensor gradient = maxima.pooling.toChannelsLast(c.input(2));
    const Tensor taken =
        kernels::takeRows(gradient, {.rows = gradient.count()}, maxima.positions, maxima.values.shape());
    c.setOutput(0, maxima.pooling.fromChannelsLast(taken));
}

/// What the versions of one op share.
struct PoolOp {
    std::string_view summary;
    void (*infer)(InferContext&);
    double (*cost)(const InferContext&);
    void (*kernel)(KernelContext&);

    OpDef row(std::string_view name, std::string_view inputs, std::string_view attributes,
              std::string_view outputs = "output: T") const {
        return {.name = name,
                .inputs = inputs,
                .outputs = outputs,
                .attributes = attributes,
                .summary = summary,
                .infer = infer,
                .cost = cost,
                .kernel = kernel,
                .widens = true};
    }
};

}  // namespace

void registerPoolingOps(OpRegistry& ops) {
    constexpr std::string_view images =
        "ksize: list(int), strides: list(int), padding: string, data_format: string = 'NHWC', T: type";
    constexpr std::string_view volumes =
        "ksize: list(int), strides: list(int), padding: string, data_format: string = 'NDHWC', T: type";
    constexpr std::string_view padded =
        "T: type = float32, ksize: list(int), strides: list(int), padding: string, explicit_paddings: list(int) = [], "
        "data_format: string = 'NHWC'";
    constexpr std::string_view fed = "T: type = float32, padding: string, data_format: string = 'NHWC'";
    constexpr std::string_view located =
        "ksize: list(int), strides: list(int), Targmax: type = int64, padding: string, "
        "include_batch_in_index: bool = false, T: type";
    constexpr std::string_view originals = "orig_input: T, orig_output: T, grad: T";
    constexpr std::string_view originalsAndWindow =
        "orig_input: T, orig_output: T, grad: T, ksize: int32, strides: int32";

    const PoolOp average{"The average of each window.", inferPool, costOfPool, runAveragePool};
    ops.add(average.row("AvgPool", "value: T", images));
    ops.add(average.row("AvgPool3D", "input: T", volumes));

    const PoolOp maximum{"The largest value of each window.", inferMaxPool, costOfPool, runMaxPool};
    ops.add(maximum.row("MaxPool", "input: T", padded));
    ops.add(maximum.row("MaxPoolV2", "input: T, ksize: int32, strides: int32", fed));
    ops.add(maximum.row("MaxPool3D", "input: T", volumes));

    const PoolOp argmax{"The largest value of each window, and its position.", inferPool, costOfPool,
                        runMaxPoolWithArgmax};
    ops.add(argmax.row("MaxPoolWithArgmax", "input: T", located, "output: T, argmax: Targmax"));

    const PoolOp averageGrad{"The gradient of average pooling.", inferAveragePoolGrad, costPerOutputElement,
                             runAveragePoolGrad};
    ops.add(averageGrad.row("AvgPoolGrad", "orig_input_shape: int32, grad: T", images));
    ops.add(averageGrad.row("AvgPool3DGrad", "orig_input_shape: int32, grad: T", volumes));

    const PoolOp maximumGrad{"The gradient of max pooling.", inferMaxPoolGrad, costPerInputElement, runMaxPoolGrad};
    ops.add(maximumGrad.row("MaxPoolGrad", originals, padded));
    ops.add(maximumGrad.row("MaxPoolGradV2", originalsAndWindow, fed));
    const PoolOp volumeGrad{maximumGrad.summary, inferMaxPoolGrad, costPerInputElement, runVolumeMaxPoolGrad};
    ops.add(volumeGrad.row("MaxPool3DGrad", "orig_input: TInput, orig_output: TInput, grad: T",
                           "ksize: list(int), strides: list(int), padding: string, data_format: string = 'NDHWC', "
                           "T: type = float32, TInput: type = float32"));

    const PoolOp argmaxGrad{"The gradient of max pooling, from the positions of the maxima.", inferMaxPoolGrad,
                            costPerInputElement, runMaxPoolGradWithArgmax};
    ops.add(argmaxGrad.row("MaxPoolGradWithArgmax", "input: T, grad: T, argmax: Targmax", located));

    const PoolOp secondGrad{"The second-order gradient of max pooling.", inferMaxPoolGradGrad, costPerInputElement,
                            runMaxPoolGradGrad};
    ops.add(secondGrad.row("MaxPoolGradGrad", originals, images));
    ops.add(secondGrad.row("MaxPoolGradGradV2", originalsAndWindow, fed));
    ops.add(secondGrad.row("MaxPool3DGradGrad", originals, volumes));
}

}  // namespace tensorscope
