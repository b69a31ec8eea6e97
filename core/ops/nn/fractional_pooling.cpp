// Pooling by a ratio that is no whole number: random cuts divide each axis into stretches of two lengths.
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/random.h"
#include "core/kernels/scan.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/nn/pixel_lists.h"
#include "core/ops/random/streams.h"

namespace tensorscope {
namespace {

using kernels::Reduction;

void inferPool(InferContext& c) {
    Shape shape = expectRank(c, 0, 4);
    const std::span<const float> ratios = c.node().reals("pooling_ratio");
    require(ratios.size() == 4 && ratios[0] == 1 && ratios[3] == 1,
            "its pooling_ratio must have 4 entries, with 1 for the batch and the channels");
    for (const int axis : {1, 2}) {
        const auto size = static_cast<float>(shape[axis]);
        require(ratios[axis] >= 1 && (size < 0 || ratios[axis] <= size), "axis {} of shape {} cannot be pooled by {}",
                axis, shape, ratios[axis]);
        shape.set(axis, size < 0 ? unknownSize : std::min(static_cast<Index>(size / ratios[axis]), shape[axis]));
        c.setShape(axis, {addSizes(shape[axis], 1)});
    }
    c.setShape(0, shape);
}

/// Evenly spaced from a random start, which is limited so that the first and last stretches are of usual length.
Indices evenCuts(const kernels::Philox& stream, Index size, Index count) {
    const double ratio = static_cast<double>(size) / static_cast<double>(count);
    const Index shortest = size / count;
    const double latest = std::min(static_cast<double>(shortest + 2) / ratio - 1,
                                   static_cast<double>(size + 1 - shortest) / ratio - static_cast<double>(count - 1));
    const double start = kernels::WordStream(stream).uniform() * latest;
    Indices cuts = filledIndices(count + 1);
    for (Index i = 1; i < count; ++i) {
        cuts[i] = static_cast<Index>(std::ceil(ratio * (static_cast<double>(i) + start))) - 1;
    }
    cuts.back() = size;
    return cuts;
}

Indices shuffledCuts(const kernels::Philox& stream, Index size, Index count) {
    Indices cuts = {0};
    for (const Index place : kernels::randomPermutation(stream, count)) {
        cuts.push_back(cuts.back() + size / count + (place < size % count ? 1 : 0));
    }
    return cuts;
}

/// The regions between two lists of cuts. All have as many taps as the largest, of which some may be spare.
class Regions {
public:
    Regions(const Node& node, const Shape& images, const Indices& rows, const Indices& columns)
        : overlap_(node.flag("overlapping") ? 1 : 0),
          images_(images),
          rows_(stretchesOf(rows, images[1])),
          columns_(stretchesOf(columns, images[2])),
          height_(longestOf(rows_)),
          width_(longestOf(columns_)) {}

    /// [batch, rows, columns, taps, channels].
    Shape patchShape() const {
        return {images_[0], std::ssize(rows_), std::ssize(columns_), height_ * width_, images_[3]};
    }

    /// For a maximum, a spare tap repeats the region's first pixel; for a sum it is no pixel.
    Indices pixels(Reduction reduction) const {
        Indices pixels = filledIndices(patchShape().count(1, 4));
        auto next = pixels.begin();
        for (const kernels::IndexRange& down : rows_) {
            for (const kernels::IndexRange& across : columns_) {
                const auto end = next + height_ * width_;
                for (Index y = down.begin; y < down.end; ++y, next += across.end - across.begin) {
                    std::iota(next, next + across.end - across.begin, y * images_[2] + across.begin);
                }
                std::fill(next, end,
                          reduction == Reduction::Max ? down.begin * images_[2] + across.begin : kernels::noRow);
                next = end;
            }
        }
        return pixels;
    }

    /// The number of pixels in each, as [rows, columns, 1].
    Tensor sizes(DType dtype) const {
        Indices sizes;
        for (const kernels::IndexRange& down : rows_) {
            for (const kernels::IndexRange& across : columns_) {
                sizes.push_back((down.end - down.begin) * (across.end - across.begin));
            }
        }
        return kernels::cast(Tensor::of({std::ssize(rows_), std::ssize(columns_), 1}, sizes), dtype);
    }

private:
    using Stretches = std::vector<kernels::IndexRange>;

    Stretches stretchesOf(const Indices& cuts, Index size) const {
        Stretches stretches;
        for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
            require(cuts[i] >= 0 && cuts[i] < cuts[i + 1] && cuts[i + 1] <= size,
                    "a pooling sequence must rise from 0 to at most {}, but has {} before {}", size, cuts[i],
                    cuts[i + 1]);
            stretches.push_back({cuts[i], std::min(cuts[i + 1] + overlap_, size)});
        }
        return stretches;
    }

    static Index longestOf(const Stretches& stretches) {
        Index longest = 1;
        for (const auto& [begin, end] : stretches) {
            longest = std::max(longest, end - begin);
        }
        return longest;
    }

    Index overlap_;
    Shape images_;
    Stretches rows_;
    Stretches columns_;
    Index height_;
    Index width_;
};

constexpr Index tapAxis = 3;

template <Reduction reduction>
void runPool(KernelContext& c) {
    const Tensor& images = c.input(0);
    const Shape& shape = c.outputShape(0);
    const bool isEven = c.node().flag("pseudo_random");
    const kernels::Philox stream = takeStream(c, c.node().flag("deterministic") ? 0 : shape[1] + shape[2]);
    const auto cuts = isEven ? evenCuts : shuffledCuts;
    const Indices rows = cuts(stream, images.dim(1), shape[1]);
    const Indices columns = cuts(stream.skipped(isEven ? 1 : divideRoundingUp(shape[1], 4)), images.dim(2), shape[2]);
    const Regions regions(c.node(), images.shape(), rows, columns);
    Tensor pooled = kernels::reduce(reduction, takePixels(images, regions.pixels(reduction), regions.patchShape()),
                                    Indices{tapAxis});
    if (reduction == Reduction::Sum) {
        pooled = kernels::apply(kernels::element::divide, std::move(pooled), regions.sizes(images.dtype()));
    }
    c.setOutputs({pooled, Tensor::vector(rows), Tensor::vector(columns)});
}

/// The last three inputs are the gradient and the two lists of cuts.
void setGradientShape(InferContext& c, const Shape& images) {
    const int first = c.inputCount() - 3;
    const Shape gradient = expectShape(c, first, {images[0], unknownSize, unknownSize, images[3]});
    for (const int axis : {1, 2}) {
        expectShape(c, first + axis, {addSizes(gradient[axis], 1)});
    }
    c.setShape(0, images);
}

Regions givenRegions(const KernelContext& c) {
    return {c.node(), c.outputShape(0), c.input(c.inputCount() - 2).toIndices(),
            c.input(c.inputCount() - 1).toIndices()};
}

Tensor withTapAxis(const Tensor& pooled) {
    Shape shape = pooled.shape();
    shape.insert(tapAxis, 1);
    return pooled.reshaped(shape);
}

void runMaxPoolGrad(KernelContext& c) {
    const Regions regions = givenRegions(c);
    const Shape shape = regions.patchShape();
    const Indices pixels = regions.pixels(Reduction::Max);
    const Tensor winners = kernels::positionsOf(Reduction::Max, takePixels(c.input(0), pixels, shape), tapAxis);
    const Tensor taps = Tensor::of({shape[tapAxis], 1}, countingIndices(shape[tapAxis]));
    const Tensor shares = kernels::select(kernels::apply(kernels::element::equal, withTapAxis(winners), taps),
                                          withTapAxis(c.input(2)), Tensor::zeros(c.input(2).dtype(), {}));
    c.setOutput(0, sumIntoPixels(shares, pixels, c.outputShape(0)));
}

void runAveragePoolGrad(KernelContext& c) {
    const Regions regions = givenRegions(c);
    const Tensor shares = kernels::apply(kernels::element::divide, kernels::cast(c.input(1), DType::Float64),
                                         regions.sizes(DType::Float64));
    const Tensor sums = sumIntoPixels(kernels::broadcastTo(withTapAxis(shares), regions.patchShape()),
                                      regions.pixels(Reduction::Sum), c.outputShape(0));
    c.setOutput(0, kernels::cast(sums, c.outputType(0)));
}

template <Reduction reduction>
OpDef poolRow(std::string_view name, std::string_view summary) {
    return {.name = name,
            .inputs = "value: T",
            .outputs = "output: T, row_pooling_sequence: int64, col_pooling_sequence: int64",
            .attributes =
                "pooling_ratio: list(float), pseudo_random: bool = false, overlapping: bool = false, "
                "deterministic: bool = false, seed: int = 0, seed2: int = 0, T: type",
            .summary = summary,
            .infer = inferPool,
            .cost = costPerInputElement,
            .kernel = runPool<reduction>,
            .effect = Effect::Stateful};
}

}  // namespace

void registerFractionalPoolingOps(OpRegistry& ops) {
    ops.add(poolRow<Reduction::Max>("FractionalMaxPool", "The largest value of each region between random cuts."));
    ops.add(poolRow<Reduction::Sum>("FractionalAvgPool", "The average of each region between random cuts."));
    ops.add(
        {.name = "FractionalMaxPoolGrad",
         .inputs =
             "orig_input: T, orig_output: T, out_backprop: T, row_pooling_sequence: int64, col_pooling_sequence: int64",
         .outputs = "output: T",
         .attributes = "overlapping: bool = false, T: type",
         .summary = "The gradient of FractionalMaxPool.",
         .infer = [](InferContext& c) { setGradientShape(c, expectRank(c, 0, 4)); },
         .cost = costPerOutputElement,
         .kernel = runMaxPoolGrad});
    ops.add({.name = "FractionalAvgPoolGrad",
             .inputs = "orig_input_tensor_shape: int64, out_backprop: T, row_pooling_sequence: int64, "
                       "col_pooling_sequence: int64",
             .outputs = "output: T",
             .attributes = "overlapping: bool = false, T: type",
             .summary = "The gradient of FractionalAvgPool.",
             .infer = [](InferContext& c) { setGradientShape(c, c.valueAsShape(0).withRank(4)); },
             .cost = costPerOutputElement,
             .kernel = runAveragePoolGrad});
}

}  // namespace tensorscope
