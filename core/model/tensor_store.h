#pragma once

#include "core/tensor/tensor_source.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tensorscope {

struct StoredTensor {
    enum class Role {
        Parameter,
        /// A slot or a setting of an optimizer.
        OptimizerState,
        /// The object graph, a save counter, an iterator.
        Bookkeeping,
    };

    /// The key in the file.
    std::string name;
    /// A partitioned tensor is whole here.
    TensorSourcePointer source;
    /// For an object-based checkpoint, the readable path in the object tree, with `/` between parts; else empty.
    std::string objectPath = {};
    Role role = Role::Parameter;
};

/// The tensors of a checkpoint or a tensor file, in the file's order.
class TensorStore {
public:
    /// `path` is a checkpoint's prefix, or the file.
    TensorStore(std::string path, std::vector<StoredTensor> tensors);
    TensorStore(const TensorStore&) = delete;
    TensorStore& operator=(const TensorStore&) = delete;

    const std::string& path() const { return path_; }
    std::span<const StoredTensor> tensors() const { return tensors_; }
    /// Null if there is none.
    const StoredTensor* find(std::string_view name) const;

private:
    std::string path_;
    std::vector<StoredTensor> tensors_;
    std::unordered_map<std::string_view, const StoredTensor*> byName_;
};

using TensorStorePointer = std::shared_ptr<const TensorStore>;

}  // namespace tensorscope
