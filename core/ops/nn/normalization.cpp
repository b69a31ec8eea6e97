#include "core/kernels/normalization.h"

#include "core/kernels/reduce.h"
#include "core/ops/arguments.h"
#include "core/ops/formulas.h"
#include "core/ops/nn/window_attributes.h"

namespace tensorscope {
namespace {

using namespace formulas;
using kernels::apply;
using kernels::Reduction;
namespace element = kernels::element;

int channelAxisOf(const Node& node, int rank) {
    return ChannelOrder(node).isChannelsFirst() ? 1 : rank - 1;
}

/// Checks input 0, and the inputs [first, end) that have one value for each channel. Sets output 0 to the
/// shape of input 0, and gives the number of channels.
Index inferChannels(InferContext& c, int first, int end) {
    Shape x = c.shape(0);
    if (!x.hasRank()) {
        const bool isVolume = c.node().findAttribute("data_format") && c.node().text("data_format").size() == 5;
        x = Shape::ofRank(isVolume ? 5 : 4);
    }
    require(x.rank() == 4 || x.rank() == 5, "it normalizes images or volumes, not a tensor of shape {}", x);
    const int axis = channelAxisOf(c.node(), x.rank());
    for (int input = first; input < end; ++input) {
        x.set(axis, expectShape(c, input, {x[axis]})[0]);
    }
    c.setShape(0, x);
    return x[axis];
}

/// Moves between a tensor and its values for each channel.
class Channels {
public:
    Channels(const Node& node, const Tensor& x) : axis_(channelAxisOf(node, x.rank())), shape_(x.shape()) {
        for (int axis = 0; axis < x.rank(); ++axis) {
            if (axis != axis_) {
                otherAxes_.push_back(axis);
                shape_.set(axis, 1);
            }
        }
    }

    int axis() const { return axis_; }
    Tensor reduce(Reduction reduction, const Tensor& x) const { return kernels::reduce(reduction, x, otherAxes_); }
    Tensor spread(const Tensor& values) const { return values.reshaped(shape_); }

private:
    int axis_;
    Shape shape_;
    Indices otherAxes_;
};

Tensor inverseDeviation(const Tensor& variance, float epsilon) {
    return apply(element::rsqrt, variance + epsilon);
}

bool readsMovingStatistics(const Node& node) {
    return !node.flag("is_training") || node.real("exponential_avg_factor") != 1;
}

void inferBatchNorm(InferContext& c) {
    const Index channels = inferChannels(c, 1, readsMovingStatistics(c.node()) ? 5 : 3);
    for (int i = 1; i < c.outputCount(); ++i) {
        c.setShape(i, i < 5 ? Shape{channels} : Shape{});
    }
}

/// The moving statistic of that input after a step of training.
Tensor updatedStatistic(const KernelContext& c, int input, const Tensor& ofBatch) {
    const double share = c.node().real("exponential_avg_factor");
    return share == 1 ? ofBatch : c.input(input) * (1 - share) + ofBatch * share;
}

/// Sets output 0, and gives the moments by which it normalized.
kernels::Moments normalize(KernelContext& c, Index samples) {
    const Tensor& x = c.input(0);
    const Channels channels(c.node(), x);
    const float epsilon = c.node().real("epsilon");
    kernels::Moments moments{c.input(3), c.input(4)};
    if (c.node().flag("is_training")) {
        // Keras spells a layer norm like this.
        if (samples > 1 && samples <= kernels::longestNormalizedRow && x.shape().count(0, channels.axis()) == 1) {
            return kernels::normalizeRows(c.makeOutput(0), x, c.input(1), c.input(2), epsilon);
        }
        moments.mean = channels.reduce(Reduction::Mean, x);
        moments.variance =
            channels.reduce(Reduction::Mean, apply(element::squaredDifference, x, channels.spread(moments.mean)));
    }
    const Tensor factor = inverseDeviation(moments.variance, epsilon) * c.input(1);
    kernels::scaleChannels(c.makeOutput(0), x, channels.axis(), {moments.mean, factor, c.input(2)});
    return moments;
}

void runBatchNorm(KernelContext& c) {
    const Index samples = c.input(0).count() / std::max<Index>(c.input(1).count(), 1);
    const auto [mean, variance] = normalize(c, samples);
    if (c.node().flag("is_training")) {
        const double unbiasing = samples > 1 ? static_cast<double>(samples) / static_cast<double>(samples - 1) : 1;
        c.setOutput(1, updatedStatistic(c, 3, mean));
        c.setOutput(2, updatedStatistic(c, 4, variance * unbiasing));
    } else {
        c.setOutput(1, mean);
        c.setOutput(2, variance);
    }
    c.setOutput(3, mean);
    c.setOutput(4, variance);
    if (c.outputCount() > 5) {
        c.setOutput(5, Tensor::scalar(0.0F));
    }
}

void inferBatchNormGrad(InferContext& c) {
    const Index channels = inferChannels(c, 2, 5);
    c.setShape(0, expectShape(c, 1, c.outputShape(0)));
    for (int i = 1; i < c.outputCount(); ++i) {
        c.setShape(i, {i < 3 ? channels : 0});
    }
}

void runBatchNormGrad(KernelContext& c) {
    const Tensor& gradient = c.input(0);
    const Channels channels(c.node(), gradient);
    const Tensor inverse = inverseDeviation(c.input(4), c.node().real("epsilon"));
    const Tensor& x = c.input(1);
    const auto [offsetGradient, weightedDeviations] = kernels::sumChannels(gradient, x, channels.axis(), c.input(3));
    const Tensor scaleGradient = weightedDeviations * inverse;
    const Tensor factor = c.input(2) * inverse;
    if (c.node().flag("is_training") && gradient.count() > 0) {  // the mean and the variance depend on x too
        const Tensor share = factor * (-static_cast<double>(inverse.count()) / static_cast<double>(gradient.count()));
        kernels::scaleChannels(c.makeOutput(0), x, channels.axis(),
                               {c.input(3), scaleGradient * inverse * share, offsetGradient * share, factor}, gradient);
    } else {
        c.setOutput(0, gradient * channels.spread(factor));
    }
    c.setOutput(1, scaleGradient);
    c.setOutput(2, offsetGradient);
    c.makeOutput(3);
    c.makeOutput(4);
}

void runGlobalNormalization(KernelContext& c) {
    Tensor factor = inverseDeviation(c.input(2), c.node().real("variance_epsilon"));
    if (c.node().flag("scale_after_normalization")) {
        factor = factor * c.input(4);
    }
    kernels::scaleChannels(c.makeOutput(0), c.input(0), c.input(0).rank() - 1, {c.input(1), factor, c.input(3)});
}

void inferLocalResponse(InferContext& c) {
    require(c.node().integer("depth_radius") >= 0, "its depth_radius is negative");
    Shape shape = Shape::ofRank(4);
    for (int input = 0; input < c.inputCount(); ++input) {
        shape = expectShape(c, input, shape);
    }
    c.setShape(0, shape);
}

void runLocalResponse(KernelContext& c) {
    const Node& node = c.node();
    c.setOutput(0, kernels::dampLocally(c.input(0), {node.integer("depth_radius"), node.real("alpha"),
                                                     node.real("bias"), node.real("beta")}));
}

void runLocalResponseGrad(KernelContext& c) {
    const Node& node = c.node();
    const Index radius = node.integer("depth_radius");
    const Tensor& gradient = c.input(0);
    const Tensor energy =
        kernels::neighbourSums(c.input(1) * c.input(1), radius) * node.real("alpha") + node.real("bias");
    const Tensor influence = kernels::neighbourSums(apply(element::divide, gradient * c.input(2), energy), radius);
    c.setOutput(0, apply(element::exp, apply(element::log, energy) * -node.real("beta")) * gradient -
                       influence * c.input(1) * (2 * node.real("alpha") * node.real("beta")));
}

OpDef batchNormRow(std::string_view name, std::string_view inputs, std::string_view outputs,
                   std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = outputs,
            .attributes = attributes,
            .summary = "Normalizes each channel by stored statistics or, in training, by the batch's own.",
            .infer = inferBatchNorm,
            .cost = costPerOutputElementTimes<2>,
            .kernel = runBatchNorm,
            .widens = true};
}

OpDef batchNormGradRow(std::string_view name, std::string_view inputs, std::string_view outputs,
                       std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = outputs,
            .attributes = attributes,
            .summary = "The gradient of batch normalization.",
            .infer = inferBatchNormGrad,
            .cost = costPerOutputElementTimes<8>,
            .kernel = runBatchNormGrad,
            .widens = true};
}

OpDef localResponseRow(std::string_view name, std::string_view inputs, std::string_view summary,
                       void (*kernel)(KernelContext&)) {
    return {
        .name = name,
        .inputs = inputs,
        .outputs = "output: T",
        .attributes = "depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5, T: type = float32",
        .summary = summary,
        .infer = inferLocalResponse,
        .cost = costPerOutputElementTimes<10>,
        .kernel = kernel,
        .widens = true};
}

}  // namespace

void registerNormalizationOps(OpRegistry& ops) {
    constexpr std::string_view mixedInputs = "x: T, scale: U, offset: U, mean: U, variance: U";
    constexpr std::string_view mixedAttributes =
        "T: type, U: type, epsilon: float = 0.0001, exponential_avg_factor: float = 1, data_format: string = 'NHWC', "
        "is_training: bool = true";
    ops.add(batchNormRow("FusedBatchNorm", "x: T, scale: T, offset: T, mean: T, variance: T",
                         "y: T, batch_mean: T, batch_variance: T, reserve_space_1: T, reserve_space_2: T",
                         "T: type, epsilon: float = 0.0001, exponential_avg_factor: float = 1, "
                         "data_format: string = 'NHWC', is_training: bool = true"));
    ops.add(batchNormRow("FusedBatchNormV2", mixedInputs,
                         "y: T, batch_mean: U, batch_variance: U, reserve_space_1: U, reserve_space_2: U",
                         mixedAttributes));
    ops.add(batchNormRow(
        "FusedBatchNormV3", mixedInputs,
        "y: T, batch_mean: U, batch_variance: U, reserve_space_1: U, reserve_space_2: U, reserve_space_3: U",
        mixedAttributes));

    constexpr std::string_view mixedGradAttributes =
        "T: type, U: type, epsilon: float = 0.0001, data_format: string = 'NHWC', is_training: bool = true";
    ops.add(
        batchNormGradRow("FusedBatchNormGrad", "y_backprop: T, x: T, scale: T, reserve_space_1: T, reserve_space_2: T",
                         "x_backprop: T, scale_backprop: T, offset_backprop: T, reserve_space_3: T, reserve_space_4: T",
                         "T: type, epsilon: float = 0.0001, data_format: string = 'NHWC', is_training: bool = true"));
    ops.add(batchNormGradRow(
        "FusedBatchNormGradV2", "y_backprop: T, x: T, scale: float32, reserve_space_1: U, reserve_space_2: U",
        "x_backprop: T, scale_backprop: U, offset_backprop: U, reserve_space_3: U, reserve_space_4: U",
        mixedGradAttributes));
    ops.add(batchNormGradRow(
        "FusedBatchNormGradV3",
        "y_backprop: T, x: T, scale: float32, reserve_space_1: U, reserve_space_2: U, reserve_space_3: U",
        "x_backprop: T, scale_backprop: U, offset_backprop: U, reserve_space_4: U, reserve_space_5: U",
        mixedGradAttributes));

    ops.add({.name = "BatchNormWithGlobalNormalization",
             .inputs = "t: T, m: T, v: T, beta: T, gamma: T",
             .outputs = "result: T",
             .attributes = "T: type, variance_epsilon: float, scale_after_normalization: bool",
             .summary = "Normalizes each channel by stored statistics.",
             .infer = [](InferContext& c) { inferChannels(c, 1, 5); },
             .cost = costPerOutputElementTimes<2>,
             .kernel = runGlobalNormalization,
             .widens = true});
    ops.add(localResponseRow("LRN", "input: T", "Damps each value by the energy of the channels near it.",
                             runLocalResponse));
    ops.add(localResponseRow("LRNGrad", "input_grads: T, input_image: T, output_image: T", "The gradient of LRN.",
                             runLocalResponseGrad));
}

}  // namespace tensorscope
