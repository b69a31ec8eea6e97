#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/kernels/cast.h"
#include "core/ops/image/sampling.h"
#include "core/ops/nn/arguments.h"

// These loops stay out of core/kernels, where the compiler may fuse operations and so round to other pixels.
namespace tensorscope {
namespace {

constexpr Index transformSize = 8;

enum class FillMode { Constant, Nearest, Reflect, Wrap };

FillMode fillModeOf(const Node& node) {
    return static_cast<FillMode>(choiceOf(node, "fill_mode", {"CONSTANT", "NEAREST", "REFLECT", "WRAP"}));
}

bool isBilinear(const Node& node) {
    return choiceOf(node, "interpolation", {"NEAREST", "BILINEAR"}) == 1;
}

void inferTransform(InferContext& c) {
    fillModeOf(c.node());
    isBilinear(c.node());
    const Shape images = expectRank(c, 0, 4);
    const Index transforms = expectShape(c, 1, {unknownSize, transformSize})[0];
    require(transforms == 1 || compatible({transforms}, {images[0]}), "it has {} transforms for {} images", transforms,
            images[0]);
    const Shape size = expectImageSize(c, 2);
    expectScalarsFrom(c, 3);
    c.setShape(0, {images[0], size[0], size[1], images[3]});
}

/// a * x + b * y, rounded as TensorFlow rounds it.
float dot(float a, float x, float b, float y) {
    return std::fma(a, x, b * y);
}

/// Brings a position back onto an axis of that length, unless the mode leaves it outside.
float folded(float position, float length, FillMode mode) {
    const float last = length - 1;
    if (mode == FillMode::Constant || (position >= 0 && position <= last)) {
        return position;
    }
    if (last <= 0) {
        return 0;
    }
    if (mode == FillMode::Wrap) {
        position -= length * (std::trunc(position / last) - (position < 0 ? 1 : 0));
    } else if (mode == FillMode::Reflect) {
        const float period = 2 * length;
        const float rest = position - period * std::trunc(position / period);
        position =
            position < 0 ? (rest < -length ? rest + period : -rest - 1) : (rest >= length ? period - rest - 1 : rest);
    }
    return std::clamp(position, 0.0F, last);
}

/// Reads one image at any position. Values pass through float64, which holds every pixel of a narrower type.
class Sampler {
public:
    Sampler(const Tensor& image, double outside)
        : pixels_(image.data<double>()), height_(image.dim(0)), width_(image.dim(1)), outside_(image.dim(2), outside) {}

    void readOutside(double* target) const { std::ranges::copy(outside_, target); }

    void readNearest(double* target, float y, float x) const {
        std::copy_n(pixelAt(std::round(y), std::round(x)), outside_.size(), target);
    }

    void readBilinear(double* target, float y, float x) const {
        const float top = std::floor(y);
        const float left = std::floor(x);
        const std::array corners = {pixelAt(top, left), pixelAt(top, left + 1), pixelAt(top + 1, left),
                                    pixelAt(top + 1, left + 1)};
        for (std::size_t i = 0; i < outside_.size(); ++i) {
            const auto alongRow = [&](int first) {
                return dot(left + 1 - x, static_cast<float>(corners[first][i]), x - left,
                           static_cast<float>(corners[first + 1][i]));
            };
            target[i] = dot(top + 1 - y, alongRow(0), y - top, alongRow(2));
        }
    }

private:
    const double* pixelAt(double y, double x) const {
        if (y >= 0 && y < static_cast<double>(height_) && x >= 0 && x < static_cast<double>(width_)) {
            return pixels_ + (static_cast<Index>(y) * width_ + static_cast<Index>(x)) * std::ssize(outside_);
        }
        return outside_.data();
    }

    const double* pixels_;
    Index height_;
    Index width_;
    std::vector<double> outside_;
};

void transformImage(Tensor& target, const Tensor& image, const float* matrix, double outside, const Node& node) {
    const Sampler sampler(image, outside);
    const FillMode mode = fillModeOf(node);
    const auto read = isBilinear(node) ? &Sampler::readBilinear : &Sampler::readNearest;
    const Index width = target.dim(1);
    const Index channels = target.dim(2);
    parallelFor(target.dim(0) * width, 40 + 10 * channels, [&](Index begin, Index end) {
        double* pixels = target.mutableData<double>();
        for (Index i = begin; i < end; ++i) {
            const Index row = i / width;
            const auto y = static_cast<float>(row);
            const auto x = static_cast<float>(i % width);
            const float depth = dot(matrix[6], x, matrix[7], y) + 1;
            if (depth == 0) {
                sampler.readOutside(pixels + i * channels);
                continue;
            }
            const float sourceX = (dot(matrix[0], x, matrix[1], y) + matrix[2]) / depth;
            const float sourceY = (dot(matrix[3], x, matrix[4], y) + matrix[5]) / depth;
            (sampler.*read)(pixels + i * channels, folded(sourceY, static_cast<float>(image.dim(0)), mode),
                            folded(sourceX, static_cast<float>(image.dim(1)), mode));
        }
    });
}

void runTransform(KernelContext& c) {
    const Tensor& images = c.input(0);
    const Tensor& transforms = c.input(1);
    const double outside = c.inputCount() > 3 ? kernels::cast(c.input(3), images.dtype()).toDouble() : 0;
    Tensor& output = c.makeOutput(0);
    Tensor transformed(DType::Float64, output.shape().from(1));
    for (Index i = 0; i < images.dim(0); ++i) {
        const float* matrix = transforms.data<float>() + (transforms.dim(0) == 1 ? 0 : i * transformSize);
        transformImage(transformed, kernels::cast(itemOf(images, i), DType::Float64), matrix, outside, c.node());
        copyElements(output, i * transformed.count(), kernels::cast(transformed, output.dtype()), 0,
                     transformed.count());
    }
}

OpDef transformRow(std::string_view name, std::string_view inputs) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "transformed_images: dtype",
            .attributes = "dtype: type, interpolation: string, fill_mode: string = 'CONSTANT'",
            .summary = "Warps images by projective transforms, such as rotations and shifts.",
            .infer = inferTransform,
            .cost = costPerOutputElementTimes<9>,
            .kernel = runTransform};
}

}  // namespace

void registerProjectiveOps(OpRegistry& ops) {
    ops.add(transformRow("ImageProjectiveTransformV2", "images: dtype, transforms: float32, output_shape: int32"));
    ops.add(transformRow("ImageProjectiveTransformV3",
                         "images: dtype, transforms: float32, output_shape: int32, fill_value: float32"));
}

}  // namespace tensorscope
