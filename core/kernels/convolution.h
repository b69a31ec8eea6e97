#pragma once

#include "core/kernels/epilogue.h"
#include "core/kernels/window.h"

#include <memory>

namespace tensorscope::kernels {

/// A filter made ready for inputs of one shape. Tensors are channels-last, with any number of spatial axes.
class Convolution {
public:
    virtual ~Convolution() = default;
    virtual void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const = 0;
};

/// The filter's last two axes are the input channels of one group, and all the output channels.
/// `isReused` allows methods that take longer to prepare.
std::unique_ptr<Convolution> prepareConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                const ChannelAffine& affine, bool isReused);

/// The methods among which prepareConvolution chooses.
std::unique_ptr<Convolution> directConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                               const ChannelAffine& affine);
/// For groups too narrow to fill a vector, down to one channel each, and floating-point values.
std::unique_ptr<Convolution> depthwiseConvolution(const Window& window, const Tensor& filter,
                                                  const ChannelAffine& affine);
/// For 3 x 3 windows that move by 1, one group, float32, and at least 16 channels in and out.
std::unique_ptr<Convolution> winogradConvolution(const Window& window, const Tensor& filter,
                                                 const ChannelAffine& affine);

/// The gradients of a convolution, given that of its output. `result` has the input's or the filter's shape.
void convolutionInputGradient(const Window& window, const Tensor& filter, const Tensor& gradient, Tensor& result);
void convolutionFilterGradient(const Window& window, const Tensor& input, const Tensor& gradient, Tensor& result);

}  // namespace tensorscope::kernels
