#include "core/base/parallel.h"
#include "core/kernels/convolution/methods.h"
#include "core/kernels/packed_product.h"

namespace tensorscope::kernels {
namespace {

/// The positions that an axis's windows read, from the start of the padding.
Index paddedSize(const WindowAxis& axis) {
    return std::max(axis.padBefore + axis.input, axis.padBefore + axis.source(axis.output - 1, axis.size - 1) + 1);
}

/// Reads each window where it lies, in a padded copy of the input if need be.
class DirectConvolution final : public Convolution {
public:
    DirectConvolution(const Window& window, Index inputChannels, const Tensor& filter, const ChannelAffine& affine)
        : window_(window),
          input_{window.batch, window.depth.input, window.height.input, window.width.input, inputChannels},
          padded_{window.batch, paddedSize(window.depth), paddedSize(window.height), paddedSize(window.width),
                  inputChannels},
          groupInputs_(filter.dim(-2)),
          groups_(groupInputs_ == 0 ? 1 : inputChannels / groupInputs_),
          groupOutputs_(filter.dim(-1) / std::ssize(groups_)) {
        const Index outputs = filter.dim(-1);
        padded_.count();  // refuses a padding so large that the strides overflow
        const Indices from = padded_.strides();
        const Indices to = Shape{1, window.depth.output, window.height.output, window.width.output, outputs}.strides();
        rows_.axes = {{{window.batch, from[0], to[0]},
                       {window.depth.output, from[1] * window.depth.stride, to[1]},
                       {window.height.output, from[2] * window.height.stride, to[2]},
                       {window.width.output, from[3] * window.width.stride, to[3]}}};
        const bool lineIsOneRun = groups_.size() == 1 && window.width.dilation == 1;
        rows_.runs.clear();
        for (Index z = 0; z < window.depth.size; ++z) {
            for (Index y = 0; y < window.height.size; ++y) {
                for (Index x = 0; x < (lineIsOneRun ? 1 : window.width.size); ++x) {
                    rows_.runs.push_back(z * window.depth.dilation * from[1] + y * window.height.dilation * from[2] +
                                         x * window.width.dilation * from[3]);
                }
            }
        }
        parallelFor(std::ssize(groups_), filter.count() / std::ssize(groups_), [&](Index begin, Index end) {
            for (Index group = begin; group < end; ++group) {
                const Index first = group * groupOutputs_;
                groups_[group] = {filter,
                                  {first, window.taps() * groupInputs_, groupOutputs_, outputs},
                                  affine,
                                  first,
                                  std::ssize(rows_.runs)};
            }
        });
    }

    void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const override {
        const Tensor source = padded_ == input_ ? input : padded(input.reshaped(input_));
        if (groups_.size() == 1) {
            groups_[0].multiply(source, rows_, output, epilogue);
            return;
        }
        const Index groupCost = output.count() / std::ssize(groups_) * window_.taps() * groupInputs_;
        parallelFor(std::ssize(groups_), groupCost, [&](Index begin, Index end) {
            ProductRows rows = rows_;
            for (Index group = begin; group < end; ++group) {
                rows.inputOffset = group * groupInputs_;
                rows.outputOffset = group * groupOutputs_;
                groups_[group].multiply(source, rows, output, epilogue);
            }
        });
    }

private:
    Tensor padded(const Tensor& input) const {
        Tensor result(input.dtype(), padded_);
        const Index pixelBytes = padded_[4] * sizeOf(input.dtype());
        const Index lineBytes = padded_[3] * pixelBytes;
        const Index before = window_.width.padBefore * pixelBytes;
        const Index inside = window_.width.input * pixelBytes;
        parallelFor(padded_.count(0, 3), lineBytes / 8, [&](Index begin, Index end) {
            for (Index line = begin; line < end; ++line) {
                const Index y = line % padded_[2] - window_.height.padBefore;
                const Index z = line / padded_[2] % padded_[1] - window_.depth.padBefore;
                const Index image = line / padded_[2] / padded_[1];
                std::byte* target = result.mutableBytes() + line * lineBytes;
                std::byte* const lineEnd = target + lineBytes;
                if (window_.height.contains(y) && window_.depth.contains(z)) {
                    const std::byte* source = input.bytes() + ((image * input_[1] + z) * input_[2] + y) * inside;
                    target = std::copy_n(source, inside, std::fill_n(target, before, std::byte{}));
                }
                std::fill(target, lineEnd, std::byte{});
            }
        });
        return result;
    }

    Window window_;
    Shape input_;
    Shape padded_;
    Index groupInputs_;
    std::vector<PackedMatrix> groups_;
    Index groupOutputs_;
    ProductRows rows_;
};

}  // namespace

std::unique_ptr<Convolution> directConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                               const ChannelAffine& affine) {
    return std::make_unique<DirectConvolution>(window, inputChannels, filter, affine);
}

}  // namespace tensorscope::kernels
