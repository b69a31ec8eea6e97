#include "app/dumped_tensors.h"

#include "core/base/error.h"
#include "core/model/tensor_rows.h"

#include <unordered_set>

namespace tensorscope {

std::vector<StoredTensor> dumpedTensors(const OpenedModel& opened, std::span<const std::string> names) {
    const std::vector<TensorRow> rows = tensorRows(*opened.model, opened.network.get());
    std::vector<StoredTensor> tensors;
    std::unordered_set<std::string_view> taken;
    for (const std::string& name : names) {
        const TensorRow& row = findRow(rows, name);
        require(row.source != nullptr,
                "the variable '{}' has no stored value; give a --checkpoint, or use 'run --init --fetch'", name);
        if (taken.insert(name).second) {
            tensors.push_back({name, row.source});
        }
    }
    for (const TensorRow& row : rows) {
        if (names.empty() && row.source) {
            tensors.push_back(row.stored != nullptr ? *row.stored : StoredTensor{row.name, row.source});
        }
    }
    require(!tensors.empty(), "{} holds no stored tensors: its format is {}", opened.model->path,
            opened.model->description);
    return tensors;
}

}  // namespace tensorscope
