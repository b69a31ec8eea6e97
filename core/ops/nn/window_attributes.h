#pragma once

#include "core/graph/node.h"
#include "core/kernels/window.h"

#include <span>

namespace tensorscope {

/// Where a node's `data_format` puts the channels. Kernels work channels-last.
class ChannelOrder {
public:
    /// Channels are last when the op has no such attribute.
    explicit ChannelOrder(const Node& node);

    bool isChannelsFirst() const { return channelsFirst_; }
    Shape toChannelsLast(const Shape& shape) const;
    Shape fromChannelsLast(const Shape& shape) const;
    Tensor toChannelsLast(const Tensor& tensor) const;
    Tensor fromChannelsLast(const Tensor& tensor) const;

private:
    bool channelsFirst_ = false;
};

/// The checked `strides`, `dilations` or `rates`, `padding` and `explicit_paddings` of a convolution or pooling.
class WindowAttributes : public ChannelOrder {
public:
    /// `spatialRank` is 2 or 3. Pass `strides` where an input gives them instead of the attribute.
    WindowAttributes(const Node& node, int spatialRank, std::span<const Index> strides = {});

    /// The spatial entries of a list such as `ksize`. They must be positive, and the other two must be 1.
    Indices spatialPart(std::span<const Index> list, std::string_view name) const;
    /// Both shapes are in the node's channel order; anything may be unknown. `sizes` are the window's.
    Shape outputShape(const Shape& input, std::span<const Index> sizes, Index outputChannels) const;
    /// `input` is complete, and in the node's channel order.
    kernels::Window window(const Shape& input, std::span<const Index> sizes) const;

private:
    kernels::WindowAxis axis(int spatialAxis, Index input, Index size) const;

    int spatialRank_;
    bool padsToSameSize_;
    Indices strides_;
    Indices dilations_;
    /// Before and after, for each spatial axis.
    Indices paddings_;
};

}  // namespace tensorscope
