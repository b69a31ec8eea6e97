#include "core/kernels/warp.h"

#include "core/base/parallel.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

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

/// A blend may leave an integer type's range, or be NaN.
template <class T>
T fromFloat(double value) {
    if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        if (!(value > static_cast<double>(Limits::min()) && value < static_cast<double>(Limits::max()))) {
            return value > 0 ? Limits::max() : Limits::min();
        }
    }
    return static_cast<T>(value);
}

template <class T>
class Sampler {
public:
    Sampler(const Tensor& image, const Warp& warp)
        : warp_(warp),
          pixels_(image.data<T>()),
          height_(image.dim(0)),
          width_(image.dim(1)),
          outside_(image.dim(2), fromFloat<T>(warp.fillValue)) {}

    /// Writes the pixel at that position of the target.
    void read(T* target, float y, float x) const {
        const std::span matrix = warp_.matrix;
        const float depth = dot(matrix[6], x, matrix[7], y) + 1;
        const float sourceX =
            folded((dot(matrix[0], x, matrix[1], y) + matrix[2]) / depth, static_cast<float>(width_), warp_.fillMode);
        const float sourceY =
            folded((dot(matrix[3], x, matrix[4], y) + matrix[5]) / depth, static_cast<float>(height_), warp_.fillMode);
        if (depth == 0) {
            std::ranges::copy(outside_, target);
        } else if (warp_.isBilinear) {
            blend(target, sourceY, sourceX);
        } else {
            std::copy_n(pixelAt(std::round(sourceY), std::round(sourceX)), outside_.size(), target);
        }
    }

private:
    void blend(T* target, float y, float x) const {
        const float top = std::floor(y);
        const float left = std::floor(x);
        const std::array corners = {pixelAt(top, left), pixelAt(top, left + 1), pixelAt(top + 1, left),
                                    pixelAt(top + 1, left + 1)};
        for (std::size_t i = 0; i < outside_.size(); ++i) {
            const auto alongRow = [&](int first) {
                return dot(left + 1 - x, static_cast<float>(corners[first][i]), x - left,
                           static_cast<float>(corners[first + 1][i]));
            };
            target[i] = fromFloat<T>(dot(top + 1 - y, alongRow(0), y - top, alongRow(2)));
        }
    }

    const T* pixelAt(double y, double x) const {
        if (y >= 0 && y < static_cast<double>(height_) && x >= 0 && x < static_cast<double>(width_)) {
            return pixels_ + (static_cast<Index>(y) * width_ + static_cast<Index>(x)) * std::ssize(outside_);
        }
        return outside_.data();
    }

    Warp warp_;
    const T* pixels_;
    Index height_;
    Index width_;
    std::vector<T> outside_;
};

}  // namespace

void warpImage(Tensor& target, const Tensor& image, const Warp& warp) {
    const Index width = target.dim(1);
    const Index channels = target.dim(2);
    dispatch(floatTypes + indexTypes, image.dtype(), [&]<class T>() {
        const Sampler<T> sampler(image, warp);
        parallelFor(target.dim(0), width * (40 + 10 * channels), [&](Index begin, Index end) {
            T* pixel = target.mutableData<T>() + begin * width * channels;
            for (Index y = begin; y < end; ++y) {
                for (Index x = 0; x < width; ++x, pixel += channels) {
                    sampler.read(pixel, static_cast<float>(y), static_cast<float>(x));
                }
            }
        });
    });
}

}  // namespace tensorscope::kernels
