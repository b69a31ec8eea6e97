#include "core/formats/checkpoint/partitioned_tensor.h"

#include "core/base/error.h"
#include "core/formats/bytes.h"
#include "core/kernels/strided.h"

namespace tensorscope {
namespace {

using tensorflow::TensorSliceProto;

constexpr Index wholeAxis = -1;

Index lengthOf(const TensorSliceProto::Extent& extent) {
    return extent.has_length() ? extent.length() : wholeAxis;
}

Indices startOf(const TensorSliceProto& slice) {
    Indices start;
    for (const auto& extent : slice.extent()) {
        start.push_back(extent.start());
    }
    return start;
}

/// Big-endian in the fewest bytes, after as many one-bits as there are bytes, so that keys sort as numbers do.
std::string orderedNumber(Index number) {
    const auto magnitude = static_cast<std::uint64_t>(number < 0 ? ~number : number);
    const std::size_t size = std::bit_width(magnitude) / 7 + 1;
    std::string bytes = std::string(2, '\0') + bytesOfInteger(magnitude, std::endian::big);
    bytes.erase(0, bytes.size() - size);
    for (std::size_t bit = 0; bit < size; ++bit) {
        bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | 0x80 >> bit % 8);
    }
    if (number < 0) {
        std::ranges::transform(bytes, bytes.begin(), std::bit_not<char>());
    }
    return bytes;
}

/// A block's volume on axes that a hash has stretched at random. Blocks that cover a tensor exactly once add up to
/// its volume however the axes are stretched, and others practically never do. That spares comparing all pairs.
std::uint64_t stretchedVolume(const Indices& start, const Shape& shape) {
    std::uint64_t volume = 1;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const auto stretched = [&](Index position) {
            return std::hash<std::string>()(bytesOfInteger(axis) + bytesOfInteger(position));
        };
        volume *= stretched(start[axis] + shape[axis]) - stretched(start[axis]);
    }
    return volume;
}

}  // namespace

std::string sliceKey(std::string_view name, const TensorSliceProto& slice) {
    std::string key(1, '\0');
    for (const char letter : name) {
        key += letter;
        if (letter == '\0' || letter == '\xff') {
            key += static_cast<char>(~letter);
        }
    }
    key += {'\0', '\1'};
    key += slice.extent().empty() ? std::string{'\0'} : std::string{'\1', static_cast<char>(slice.extent_size())};
    for (const auto& extent : slice.extent()) {
        key += orderedNumber(extent.start()) + orderedNumber(lengthOf(extent));
    }
    return key;
}

Shape shapeOfSlice(const TensorSliceProto& slice, const Shape& whole) {
    require(whole.isComplete() && slice.extent_size() == whole.rank(),
            "a slice with {} axes does not suit its shape {}", slice.extent_size(), whole);
    Shape shape;
    for (const auto& extent : slice.extent()) {
        const Index size = whole[shape.rank()];
        const Index length = lengthOf(extent) == wholeAxis ? size : extent.length();
        require(extent.start() >= 0 && length >= 0 && length <= size - extent.start(),
                "a slice of {} from {} on axis {} lies outside its shape {}", length, extent.start(), shape.rank(),
                whole);
        shape.append(length);
    }
    return shape;
}

PartitionedTensor::PartitionedTensor(DType dtype, const Shape& shape, std::vector<Part> parts)
    : TensorSource(dtype, shape), parts_(std::move(parts)) {
    require(shape.isComplete(), "the shape {} is incomplete", shape);
    std::uint64_t volume = 0;
    for (const auto& [slice, source] : parts_) {
        const Shape block = shapeOfSlice(slice, shape);
        require(source->dtype() == dtype && source->shape() == block, "a slice is {} {}, but should be {} {}",
                source->dtype(), source->shape(), dtype, block);
        volume += stretchedVolume(startOf(slice), block);
    }
    require(volume == stretchedVolume(Indices(shape.rank()), shape), "its {} slices leave gaps in {} or overlap",
            parts_.size(), shape);

    const auto hasWholeRows = [&](const Part& part) { return part.source->shape().from(1) == shape.from(1); };
    if (shape.rank() > 0 && shape.count() > 0 && std::ranges::all_of(parts_, hasWholeRows)) {
        for (const auto& [slice, source] : parts_) {
            runs_.push_back({slice.extent(0).start() * shape.from(1).count(), source.get()});
        }
        std::ranges::sort(runs_, {}, &Run::offset);
    }
}

Tensor PartitionedTensor::read() const {
    requireIntact(*this);
    Tensor whole(dtype(), shape());
    for (const auto& [slice, source] : parts_) {
        kernels::paste(whole, startOf(slice), source->read());
    }
    return whole;
}

Tensor PartitionedTensor::readRange(Index offset, Index count) const {
    if (runs_.empty() || offset < 0 || count < 0 || count > shape().count() - offset) {
        return cache_.readRange(*this, offset, count);
    }
    Tensor values(dtype(), {count});
    for (const Run& run : runs_) {
        const Index begin = std::max(offset, run.offset);
        const Index length = std::min(offset + count, run.offset + run.source->shape().count()) - begin;
        if (length > 0) {
            copyElements(values, begin - offset, run.source->readRange(begin - run.offset, length), 0, length);
        }
    }
    return values;
}

void PartitionedTensor::forEachPiece(Order order, Progress& progress, PieceVisitor visit) const {
    if (runs_.empty()) {
        return TensorSource::forEachPiece(order, progress, visit);
    }
    for (const Run& run : runs_) {
        run.source->forEachPiece(order, progress,
                                 [&](Index offset, const Tensor& piece) { visit(run.offset + offset, piece); });
    }
}

std::string PartitionedTensor::knownDamage() const {
    for (const Part& part : parts_) {
        if (std::string damage = part.source->knownDamage(); !damage.empty()) {
            return damage;
        }
    }
    return {};
}

}  // namespace tensorscope
