#include "core/kernels/convolution.h"
#include "core/graph/op_registry.h"
#include "core/ops/nn/window_attributes.h"
#include "core/ops/product/fused.h"
#include "core/ops/product/shared_weights.h"

namespace tensorscope {
namespace {

/// A convolution node's geometry. A depthwise filter is treated as one with a group for each input channel.
class Geometry : public WindowAttributes {
public:
    explicit Geometry(const Node& node)
        : WindowAttributes(node, spatialRankOf(node)),
          spatialRank_(spatialRankOf(node)),
          isDepthwise_(node.op->name.find("Depthwise") != std::string_view::npos) {}

    int rank() const { return spatialRank_ + 2; }

    Shape grouped(const Shape& filter) const {
        const Shape own = filter.withRank(rank());
        return isDepthwise_ ? own.slice(0, -2) + Shape{1, multiplySizes(own[-2], own[-1])} : own;
    }

    Shape result(const Shape& input, const Shape& filter) const {
        const Index channels = toChannelsLast(input.withRank(rank()))[-1];
        if (channels != unknownSize && filter[-2] != unknownSize) {
            const Index groups = channels / std::max<Index>(filter[-2], 1);
            require(isDepthwise_ ? channels == filter[-2] && channels > 0
                                 : groups > 0 && groups * filter[-2] == channels &&
                                       (filter[-1] == unknownSize || filter[-1] % groups == 0),
                    "the channels of an input of shape {} do not fit a filter of shape {}", input, filter);
        }
        const Index outputs = isDepthwise_ ? multiplySizes(std::max(channels, filter[-2]), filter[-1]) : filter[-1];
        return outputShape(input, filter.withRank(rank()).sizes().first(spatialRank_), outputs);
    }

    kernels::Window windowOf(const Shape& input, const Shape& filter) const {
        return window(input, filter.sizes().first(spatialRank_));
    }

    /// Checks that `gradient` has the shape of the convolution's result, and gives all that is known of it.
    Shape gradientShape(const Shape& input, const Shape& filter, const Shape& gradient) const {
        const Shape expected = result(input, filter);
        require(compatible(expected, gradient),
                "an input of shape {} and a filter of shape {} give {}, but the gradient has the shape {}", input,
                filter, expected, gradient);
        return merge(expected, gradient);
    }

private:
    static int spatialRankOf(const Node& node) { return node.op->name.find("3D") != std::string_view::npos ? 3 : 2; }

    int spatialRank_;
    bool isDepthwise_;
};

/// Axes before the batch are further batch axes.
Shape withOneBatchAxis(const Shape& input, int rank) {
    return input.rank() > rank ? Shape{input.count(0, input.rank() - rank + 1)} + input.from(1 - rank) : input;
}

void inferConvolution(InferContext& c) {
    const Geometry geometry(c.node());
    const Shape& input = c.shape(0);
    const Shape result = geometry.result(withOneBatchAxis(input, geometry.rank()), c.shape(1));
    fused::setResultShape(c, input.hasRank() ? input.slice(0, 1 - geometry.rank()) + result.from(1) : result);
}

double productsOf(const Shape& result, const Shape& filter, const Node& node) {
    const Shape kernel = Geometry(node).grouped(filter);
    return 2.0 * static_cast<double>(result.count()) * static_cast<double>(kernel.slice(0, -1).count());
}

void runConvolution(KernelContext& c) {
    struct Prepared {
        Geometry geometry;
        Shape input;
        kernels::Epilogue epilogue;
        std::shared_ptr<const kernels::Convolution> convolution = nullptr;
    };
    Prepared& prepared = c.prepared([&] {
        const Geometry geometry(c.node());
        return Prepared{geometry, withOneBatchAxis(c.input(0).shape(), geometry.rank()), fused::epilogueOf(c.node())};
    });
    const Geometry& geometry = prepared.geometry;
    const Tensor input = geometry.toChannelsLast(c.input(0).reshaped(prepared.input));
    const Tensor& filter = c.input(1);
    if (!prepared.convolution || !c.isConstant(1)) {
        prepared.convolution = sharedWeightsAs<kernels::Convolution>(c, [&] {
            return kernels::prepareConvolution(geometry.windowOf(prepared.input, filter.shape()), input.dim(-1),
                                               filter.reshaped(geometry.grouped(filter.shape())),
                                               fused::affineOf(c.node()), c.isConstant(1));
        });
    }
    const bool isTransposed = geometry.isChannelsFirst();
    Tensor output(input.dtype(), isTransposed ? geometry.toChannelsLast(geometry.result(prepared.input, filter.shape()))
                                              : c.outputShape(0));
    prepared.convolution->run(input, output, fused::withAddend(prepared.epilogue, c));
    c.setOutput(0, isTransposed ? geometry.fromChannelsLast(output).reshaped(c.outputShape(0)) : std::move(output));
}

/// Some versions take a tensor of the wanted shape, others its sizes.
Shape wantedShape(const InferContext& c, int input) {
    return c.node().op->inputArguments[input].name.ends_with("_sizes") ? c.valueAsShape(input) : c.shape(input);
}

void inferInputGradient(InferContext& c) {
    const Geometry geometry(c.node());
    const Shape gradient = geometry.toChannelsLast(c.shape(2).withRank(geometry.rank()));
    Shape input = wantedShape(c, 0);
    if (input.rank() == 2) {
        input = geometry.fromChannelsLast(Shape{gradient[0], input[0], input[1], c.shape(1)[-2]});
    }
    input = input.withRank(geometry.rank());
    input.set(0, geometry.gradientShape(input, c.shape(1), c.shape(2))[0]);
    c.setShape(0, input);
}

void runInputGradient(KernelContext& c) {
    const Geometry geometry(c.node());
    const Tensor& filter = c.input(1);
    Tensor result(filter.dtype(), geometry.toChannelsLast(c.outputShape(0)));
    auto& convolution = c.prepared([] { return kernels::TransposedConvolution(); });
    if (!convolution || !c.isConstant(1)) {
        convolution =
            kernels::prepareTransposedConvolution(geometry.windowOf(c.outputShape(0), filter.shape()), result.dim(-1),
                                                  filter.reshaped(geometry.grouped(filter.shape())), c.isConstant(1));
    }
    convolution(geometry.toChannelsLast(c.input(2)), result);
    c.setOutput(0, geometry.fromChannelsLast(result));
}

void inferFilterGradient(InferContext& c) {
    const Geometry geometry(c.node());
    const Shape filter = wantedShape(c, 1).withRank(geometry.rank());
    geometry.gradientShape(c.shape(0), filter, c.shape(2));
    c.setShape(0, filter);
}

void runFilterGradient(KernelContext& c) {
    const Geometry geometry(c.node());
    Tensor result(c.input(0).dtype(), geometry.grouped(c.outputShape(0)));
    kernels::convolutionFilterGradient(geometry.windowOf(c.input(0).shape(), result.shape()),
                                       geometry.toChannelsLast(c.input(0)), geometry.toChannelsLast(c.input(2)),
                                       result);
    c.setOutput(0, result.reshaped(c.outputShape(0)));
}

OpDef forward(std::string_view name, std::string_view attributes, std::string_view summary) {
    return {.name = name,
            .inputs = "input: T, filter: T",
            .outputs = "output: T",
            .attributes = attributes,
            .summary = summary,
            .infer = inferConvolution,
            .cost = [](const InferContext& c) { return productsOf(c.outputShape(0), c.shape(1), c.node()); },
            .kernel = runConvolution,
            .widens = true};
}

OpDef fusedForm(std::string_view name, std::string_view attributes) {
    return {.name = name,
            .inputs = fused::inputs,
            .outputs = fused::outputs,
            .attributes = attributes,
            .summary = "A convolution with a constant filter, and the ops that follow it.",
            .infer = inferConvolution,
            .kernel = runConvolution};
}

OpDef inputGradient(std::string_view name, std::string_view inputs, std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "output: T",
            .attributes = attributes,
            .summary = "A transposed convolution: the gradient of a convolution's input.",
            .infer = inferInputGradient,
            .cost = [](const InferContext& c) { return productsOf(c.shape(2), c.shape(1), c.node()); },
            .kernel = runInputGradient,
            .widens = true};
}

OpDef filterGradient(std::string_view name, std::string_view inputs, std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "output: T",
            .attributes = attributes,
            .summary = "The gradient of a convolution's filter.",
            .infer = inferFilterGradient,
            .cost = [](const InferContext& c) { return productsOf(c.shape(2), c.outputShape(0), c.node()); },
            .kernel = runFilterGradient,
            .widens = true};
}

}  // namespace

void registerConvolutionOps(OpRegistry& ops) {
    constexpr std::string_view plane =
        "T: type, strides: list(int), use_cudnn_on_gpu: bool = true, padding: string, explicit_paddings: list(int) = "
        "[], data_format: string = 'NHWC', dilations: list(int) = [1, 1, 1, 1]";
    constexpr std::string_view depthwise =
        "T: type, strides: list(int), padding: string, explicit_paddings: list(int) = [], data_format: string = "
        "'NHWC', dilations: list(int) = [1, 1, 1, 1]";
    constexpr std::string_view volume =
        "T: type, strides: list(int), padding: string, data_format: string = 'NDHWC', dilations: list(int) = [1, 1, 1, "
        "1, 1]";
    constexpr std::string_view oldVolume =
        "T: type, strides: list(int), padding: string, dilations: list(int) = [1, 1, 1, 1, 1]";
    constexpr std::string_view byTensors = "input: T, filter: T, out_backprop: T";
    constexpr std::string_view byInputSizes = "input_sizes: int32, filter: T, out_backprop: T";
    constexpr std::string_view byFilterSizes = "input: T, filter_sizes: int32, out_backprop: T";

    ops.add(forward("Conv2D", plane, "Convolves images with a filter, whose channels may be in groups."));
    ops.add(forward("DepthwiseConv2dNative", depthwise, "Convolves each channel of images with its own filters."));
    ops.add(forward("Conv3D", volume, "Convolves volumes with a filter."));
    ops.add(fusedForm("_FusedConv2D", plane));
    ops.add(fusedForm("_FusedDepthwiseConv2dNative", depthwise));
    ops.add(fusedForm("_FusedConv3D", volume));

    ops.add(inputGradient("Conv2DBackpropInput", byInputSizes, plane));
    ops.add(inputGradient("Conv2DBackpropInputV2", byTensors, plane));
    ops.add(inputGradient("DepthwiseConv2dNativeBackpropInput", byInputSizes, depthwise));
    ops.add(inputGradient("Conv3DBackpropInput", byTensors, oldVolume));
    ops.add(inputGradient("Conv3DBackpropInputV2", "input_sizes: Tshape, filter: T, out_backprop: T",
                          "T: type, strides: list(int), padding: string, data_format: string = 'NDHWC', dilations: "
                          "list(int) = [1, 1, 1, 1, 1], Tshape: type = int32"));

    ops.add(filterGradient("Conv2DBackpropFilter", byFilterSizes, plane));
    ops.add(filterGradient("Conv2DBackpropFilterV2", byTensors, plane));
    ops.add(filterGradient("DepthwiseConv2dNativeBackpropFilter", byFilterSizes, depthwise));
    ops.add(filterGradient("Conv3DBackpropFilter", byTensors, oldVolume));
    ops.add(filterGradient("Conv3DBackpropFilterV2", byFilterSizes, volume));
}

}  // namespace tensorscope
