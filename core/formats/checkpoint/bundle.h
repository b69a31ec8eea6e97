#pragma once

#include "core/formats/checkpoint/sorted_table.h"
#include "core/model/tensor_store.h"
#include "proto/checkpoint.pb.h"

namespace tensorscope {

/// A tensor of a V2 checkpoint, which remembers its messages so that saving it again loses nothing.
class BundleTensor final : public TensorSource {
public:
    using HeaderPointer = std::shared_ptr<const tensorflow::BundleHeaderProto>;

    BundleTensor(HeaderPointer header, std::string_view entry, TensorSourcePointer values)
        : TensorSource(values->dtype(), values->shape()),
          header_(std::move(header)),
          entry_(entry),
          values_(std::move(values)) {}

    const tensorflow::BundleHeaderProto& header() const { return *header_; }
    /// A binary BundleEntryProto.
    const std::string& entry() const { return entry_; }
    const TensorSource& values() const { return *values_; }

    Tensor read() const override { return values_->read(); }
    Tensor readRange(Index offset, Index count) const override { return values_->readRange(offset, count); }
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override {
        values_->forEachPiece(order, progress, visit);
    }
    std::string knownDamage() const override { return values_->knownDamage(); }

private:
    HeaderPointer header_;
    std::string entry_;
    TensorSourcePointer values_;
};

/// The tensors of a V2 checkpoint, in the order of their keys. Its data files begin with `prefix`.
std::vector<StoredTensor> readBundle(const SortedTable& index, const std::string& prefix, Progress& progress);

}  // namespace tensorscope
