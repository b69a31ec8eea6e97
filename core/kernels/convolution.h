#pragma once

#include "core/kernels/epilogue.h"
#include "core/kernels/window.h"

#include <functional>
#include <memory>

namespace tensorscope::kernels {

/// A filter made ready for inputs of one shape. Tensors are channels-last, with any number of spatial axes.
class Convolution {
public:
    virtual ~Convolution() = default;
    virtual void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const = 0;
};

/// The filter's last two axes are the input channels of one group, and all the output channels.
/// `isReused` favours methods that take longer to prepare.
std::unique_ptr<Convolution> prepareConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                const ChannelAffine& affine, bool isReused);

/// The gradient of a convolution's input, given that of its output. `result` has the input's shape.
using TransposedConvolution = std::function<void(const Tensor& gradient, Tensor& result)>;
TransposedConvolution prepareTransposedConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                   bool isReused);

/// The gradient of a convolution's filter. `result` has the filter's shape.
void convolutionFilterGradient(const Window& window, const Tensor& input, const Tensor& gradient, Tensor& result);

}  // namespace tensorscope::kernels
