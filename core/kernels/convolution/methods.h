#pragma once

#include "core/kernels/convolution.h"

/// The methods among which prepareConvolution chooses.
namespace tensorscope::kernels {

std::unique_ptr<Convolution> directConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                               const ChannelAffine& affine);

/// For groups too narrow to fill a vector, down to one channel each.
bool suitsDepthwise(Index inputChannels, const Tensor& filter);
std::unique_ptr<Convolution> depthwiseConvolution(const Window& window, Index inputChannels, const Tensor& filter,
                                                  const ChannelAffine& affine);

/// Winograd's method needs a half to a quarter of the multiplications, but more weights and two transforms.
bool suitsWinograd(const Window& window, Index inputChannels, const Tensor& filter, bool isReused);
std::unique_ptr<Convolution> winogradConvolution(const Window& window, const Tensor& filter,
                                                 const ChannelAffine& affine);

}  // namespace tensorscope::kernels
