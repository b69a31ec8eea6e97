#include "core/ops/nn/window_attributes.h"

#include "core/kernels/strided.h"
#include "core/ops/building.h"

#include <fmt/ranges.h>

#include <numeric>

namespace tensorscope {
namespace {

/// Keeps every product of a position with a stride or dilation far from overflow.
constexpr Index largestStep = Index{1} << 31;

/// A file may give a node any attribute, but a kernel is ready only for those of its op.
bool declares(const Node& node, std::string_view attribute) {
    return std::ranges::count(node.op->attributeDefs, attribute, &AttributeDef::name) > 0;
}

Shape movedAxis(Shape shape, Index from, Index to) {
    const Index size = shape[from];
    shape.erase(from);
    shape.insert(to, size);
    return shape;
}

Tensor movedAxis(const Tensor& tensor, Index from, Index to) {
    const Indices axes = countingIndices(tensor.rank());
    return kernels::transpose(tensor, movedAxis(Shape(axes), from, to).sizes());
}

}  // namespace

ChannelOrder::ChannelOrder(const Node& node) {
    if (declares(node, "data_format")) {
        const std::string& format = node.text("data_format");
        channelsFirst_ = format == "NCHW" || format == "NCDHW";
        require(channelsFirst_ || format == "NHWC" || format == "NDHWC", "the data_format '{}' is not supported",
                format);
    }
}

Shape ChannelOrder::toChannelsLast(const Shape& shape) const {
    return channelsFirst_ ? movedAxis(shape, 1, -1) : shape;
}

Shape ChannelOrder::fromChannelsLast(const Shape& shape) const {
    return channelsFirst_ ? movedAxis(shape, -1, 1) : shape;
}

Tensor ChannelOrder::toChannelsLast(const Tensor& tensor) const {
    return channelsFirst_ ? movedAxis(tensor, 1, -1) : tensor;
}

Tensor ChannelOrder::fromChannelsLast(const Tensor& tensor) const {
    return channelsFirst_ ? movedAxis(tensor, -1, 1) : tensor;
}

WindowAttributes::WindowAttributes(const Node& node, int spatialRank, std::span<const Index> strides)
    : ChannelOrder(node),
      spatialRank_(spatialRank),
      padsToSameSize_(node.text("padding") == "SAME"),
      strides_(spatialPart(strides.empty() ? node.integers("strides") : strides, "strides")),
      dilations_(spatialRank, 1),
      paddings_(Index{2} * spatialRank, 0) {
    for (const char* name : {"dilations", "rates"}) {
        if (declares(node, name)) {
            dilations_ = spatialPart(node.integers(name), name);
        }
    }
    const std::string& padding = node.text("padding");
    if (padding == "EXPLICIT") {
        const auto list = node.integers("explicit_paddings");
        require(std::ssize(list) == std::ssize(paddings_) + 4, "explicit_paddings {} needs two numbers for each axis",
                list);
        require(std::ranges::all_of(list, [](Index pad) { return pad >= 0 && pad <= largestStep; }),
                "explicit_paddings {} is out of range", list);
        std::copy_n(list.begin() + (isChannelsFirst() ? 4 : 2), paddings_.size(), paddings_.begin());
        require(std::reduce(list.begin(), list.end()) == std::reduce(paddings_.begin(), paddings_.end()),
                "explicit_paddings {} pads the batch or the channels", list);
    } else {
        require(padsToSameSize_ || padding == "VALID", "the padding '{}' is not supported", padding);
    }
}

Indices WindowAttributes::spatialPart(std::span<const Index> list, std::string_view name) const {
    require(std::ssize(list) == spatialRank_ + 2, "{} {} must have {} entries", name, list, spatialRank_ + 2);
    require(std::ranges::all_of(list, [](Index entry) { return entry > 0 && entry <= largestStep; }),
            "{} {} must be positive 32-bit numbers", name, list);
    require(list[0] == 1 && (isChannelsFirst() ? list[1] : list.back()) == 1,
            "{} {} must be 1 for the batch and the channels", name, list);
    const auto spatial = list.subspan(isChannelsFirst() ? 2 : 1, spatialRank_);
    return {spatial.begin(), spatial.end()};
}

kernels::WindowAxis WindowAttributes::axis(int spatialAxis, Index input, Index size) const {
    require(size > 0, "the window is empty");
    kernels::WindowAxis axis{
        .input = input, .size = size, .stride = strides_[spatialAxis], .dilation = dilations_[spatialAxis]};
    const Index extent = checkedMultiply(size - 1, axis.dilation) + 1;
    if (padsToSameSize_) {
        axis.output = divideRoundingUp(input, axis.stride);
        axis.padBefore = std::max<Index>(checkedAdd((axis.output - 1) * axis.stride, extent) - input, 0) / 2;
    } else {
        axis.padBefore = paddings_[Index{2} * spatialAxis];
        const Index padded = checkedAdd(input, axis.padBefore + paddings_[Index{2} * spatialAxis + 1]);
        axis.output = (padded - extent + axis.stride) / axis.stride;
        require(axis.output >= 0, "a window that spans {} does not fit in an axis of size {}", extent, padded);
    }
    return axis;
}

Shape WindowAttributes::outputShape(const Shape& input, std::span<const Index> sizes, Index outputChannels) const {
    Shape shape = toChannelsLast(input.withRank(spatialRank_ + 2));
    for (int i = 0; i < spatialRank_; ++i) {
        const bool isKnown = shape[i + 1] != unknownSize && (padsToSameSize_ || sizes[i] != unknownSize);
        shape.set(i + 1, isKnown ? axis(i, shape[i + 1], sizes[i] == unknownSize ? 1 : sizes[i]).output : unknownSize);
    }
    shape.set(-1, outputChannels);
    return fromChannelsLast(shape);
}

kernels::Window WindowAttributes::window(const Shape& input, std::span<const Index> sizes) const {
    const Shape shape = toChannelsLast(input.withRank(spatialRank_ + 2));
    const auto along = [&](int i) { return i < 0 ? kernels::WindowAxis{} : axis(i, shape[i + 1], sizes[i]); };
    return {shape[0], along(spatialRank_ - 3), along(spatialRank_ - 2), along(spatialRank_ - 1)};
}

}  // namespace tensorscope
