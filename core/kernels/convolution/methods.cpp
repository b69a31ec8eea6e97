#include "core/kernels/convolution/methods.h"

namespace tensorscope::kernels {

std::unique_ptr<Convolution> prepareConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                const ChannelAffine& affine, bool isReused) {
    if (suitsDepthwise(inputChannels, filter)) {
        return depthwiseConvolution(window, inputChannels, filter, affine);
    }
    if (suitsWinograd(window, inputChannels, filter, isReused)) {
        return winogradConvolution(window, filter, affine);
    }
    return directConvolution(window, inputChannels, filter, affine);
}

}  // namespace tensorscope::kernels
