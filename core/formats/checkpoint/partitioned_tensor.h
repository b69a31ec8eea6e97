#pragma once

#include "core/formats/stored_sources.h"
#include "proto/checkpoint.pb.h"

#include <string>
#include <vector>

namespace tensorscope {

/// The key under which both versions store a slice of a tensor.
std::string sliceKey(std::string_view name, const tensorflow::TensorSliceProto& slice);
inline bool isSliceKey(std::string_view key) {
    return key.starts_with('\0');
}

/// Throws if the slice does not lie inside a tensor of shape `whole`.
Shape shapeOfSlice(const tensorflow::TensorSliceProto& slice, const Shape& whole);

/// A tensor that is stored in slices, shown whole.
class PartitionedTensor final : public TensorSource {
public:
    struct Part {
        tensorflow::TensorSliceProto slice;
        TensorSourcePointer source;
    };

    /// Throws unless the parts have that dtype and cover the shape exactly once.
    PartitionedTensor(DType dtype, const Shape& shape, std::vector<Part> parts);

    const std::vector<Part>& parts() const { return parts_; }

    Tensor read() const override;
    Tensor readRange(Index offset, Index count) const override;
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override;
    std::string knownDamage() const override;

private:
    struct Run {
        Index offset;
        const TensorSource* source;
    };

    std::vector<Part> parts_;
    /// If only the first axis is cut, the parts in the order of their values, which can then stream. Else empty.
    std::vector<Run> runs_;
    RangeCache cache_;
};

}  // namespace tensorscope
