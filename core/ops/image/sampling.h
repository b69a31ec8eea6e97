#pragma once

#include "core/graph/infer_context.h"
#include "core/kernels/resample.h"

// Which pixels each kind of resizing reads, along one axis. Positions are rounded to float32 at the same steps
// as TensorFlow rounds them, because a last bit decides which pixel is the nearest.
namespace tensorscope {

/// The shape of an input that is a batch of images with at least one pixel each.
Shape expectImages(const InferContext& c, int input);
/// The height and width that a vector input gives, as far as they are known. Both must be positive.
Shape expectImageSize(const InferContext& c, int input);

/// What coincides in the source and the target.
enum class Alignment { FirstPixels, CornerPixels, Edges };

struct ResizedAxis {
    Index sourceSize;
    Index targetSize;
    Alignment alignment;
};

Indices nearestPixels(const ResizedAxis& axis);
std::vector<kernels::Between> bilinearPositions(const ResizedAxis& axis);

kernels::Taps nearestTaps(const ResizedAxis& axis);
kernels::Taps bilinearTaps(const ResizedAxis& axis);
kernels::Taps bicubicTaps(const ResizedAxis& axis);
kernels::Taps areaTaps(const ResizedAxis& axis);

/// A symmetric weight, by distance in pixels.
struct SamplingFilter {
    std::string_view name;
    float radius;
    float (*weight)(float distance);
};

const SamplingFilter& samplingFilterNamed(std::string_view name);

struct ScaledAxis {
    Index sourceSize;
    Index targetSize;
    float scale;
    float translation;
};

/// With `antialias`, the filter widens as the image shrinks.
kernels::Taps filterTaps(const ScaledAxis& axis, const SamplingFilter& filter, bool antialias);

}  // namespace tensorscope
