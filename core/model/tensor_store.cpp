#include "core/model/tensor_store.h"

#include "core/base/error.h"

namespace tensorscope {

TensorStore::TensorStore(std::string path, std::vector<StoredTensor> tensors)
    : path_(std::move(path)), tensors_(std::move(tensors)) {
    byName_.reserve(tensors_.size());
    for (const StoredTensor& tensor : tensors_) {
        require(byName_.emplace(tensor.name, &tensor).second, "{}: two tensors have the same name, '{}'", path_,
                tensor.name);
    }
}

const StoredTensor* TensorStore::find(std::string_view name) const {
    const auto found = byName_.find(name);
    return found == byName_.end() ? nullptr : found->second;
}

}  // namespace tensorscope
