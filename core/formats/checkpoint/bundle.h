#pragma once

#include "core/formats/checkpoint/sorted_table.h"
#include "core/formats/stored_sources.h"
#include "core/model/tensor_store.h"
#include "proto/checkpoint.pb.h"

namespace tensorscope {

/// A tensor of a V2 checkpoint, which remembers its messages so that saving it again loses nothing.
class BundleTensor final : public ForwardingSource {
public:
    using HeaderPointer = std::shared_ptr<const tensorflow::BundleHeaderProto>;

    BundleTensor(HeaderPointer header, std::string_view entry, TensorSourcePointer values)
        : ForwardingSource(std::move(values)), header_(std::move(header)), entry_(entry) {}

    const tensorflow::BundleHeaderProto& header() const { return *header_; }
    /// A binary BundleEntryProto.
    const std::string& entry() const { return entry_; }

private:
    HeaderPointer header_;
    std::string entry_;
};

/// The tensors of a V2 checkpoint, in the order of their keys. Its data files begin with `prefix`.
std::vector<StoredTensor> readBundle(const SortedTable& index, const std::string& prefix, Progress& progress);

}  // namespace tensorscope
