#include "core/formats/checkpoint/v1_checkpoint.h"

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/formats/checkpoint/partitioned_tensor.h"
#include "core/formats/checkpoint/sorted_table.h"
#include "core/formats/stored_sources.h"
#include "core/graph/tensor_proto.h"

#include <filesystem>

namespace tensorscope {
namespace {

using tensorflow::SavedTensorSlices;
using TablePointer = std::shared_ptr<const SortedTable>;

/// Elsewhere a short list repeats its last value; here it means that values were lost.
Index longestListIn(const tensorflow::TensorProto& values) {
    return std::max({values.float_val_size(), values.double_val_size(), values.int_val_size(), values.int64_val_size(),
                     values.string_val_size(), values.bool_val_size(), values.half_val_size(), values.uint32_val_size(),
                     values.uint64_val_size(), values.scomplex_val_size() / 2, values.dcomplex_val_size() / 2});
}

TensorSourcePointer sliceSource(const TablePointer& table, const std::string& name,
                                const tensorflow::TensorSliceProto& slice, DType dtype, const Shape& shape) {
    return decodedSource(dtype, shape, [=, key = sliceKey(name, slice)] {
        try {
            SavedTensorSlices entry;
            require(entry.ParseFromString(table->valueOf(key)), "its entry is malformed");
            const tensorflow::TensorProto& stored = entry.data().data();
            require(!stored.tensor_content().empty() || longestListIn(stored) == shape.count(),
                    "it has {} values, but its shape is {}", longestListIn(stored), shape);
            table->file().requireUnchanged();
            return tensorFromProto(stored, dtype, shape);
        } catch (const Error& error) {
            table->file().requireUnchanged();
            throw Error(damageText(table->file().path(), name, error.what()));
        }
    });
}

/// What the shards say of one tensor.
struct Gathered {
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
    std::vector<PartitionedTensor::Part> parts;
    std::string file;
    std::string damage;

    void add(const TablePointer& table, const SavedTensorSlices::TensorMeta& meta) try {
        file = table->file().path();
        dtype = dtypeFromProto(meta.type());
        const Shape claimed = shapeFromProto(meta.shape());
        storedSize(dtype, claimed);
        shape = merge(shape, claimed);
        for (const auto& slice : meta.slice()) {
            parts.push_back({slice, sliceSource(table, meta.name(), slice, dtype, shapeOfSlice(slice, shape))});
        }
    } catch (const Error& error) {
        damage = error.what();
    }

    TensorSourcePointer finish(const std::string& name) try {
        require(damage.empty(), "{}", damage);
        if (parts.size() == 1 && parts.front().source->shape() == shape) {
            return parts.front().source;
        }
        return std::make_shared<PartitionedTensor>(dtype, shape, std::move(parts));
    } catch (const Error& error) {
        return damagedSource(dtype, shape, damageText(file, name, error.what()));
    }
};

void gatherShard(const std::string& path, std::map<std::string, Gathered>& tensors) {
    const auto table = std::make_shared<const SortedTable>(path);
    SavedTensorSlices header;
    const std::string message = withSubject(path + ": is damaged", [&] { return table->valueOf(""); });
    require(header.ParseFromString(message) && header.has_meta(), "{}: is damaged: it does not list its tensors", path);
    for (const auto& meta : header.meta().tensor()) {
        tensors[meta.name()].add(table, meta);
    }
}

}  // namespace

std::vector<StoredTensor> readV1Checkpoint(std::span<const std::string> shards, Progress& progress) {
    std::map<std::string, Gathered> gathered;
    std::vector<StoredTensor> lost;
    for (const std::string& shard : shards) {
        try {
            gatherShard(shard, gathered);
        } catch (const Error& error) {
            if (lost.size() + 1 == shards.size()) {
                throw;
            }
            lost.push_back({fmt::format("(lost shard {})", std::filesystem::path(shard).filename().native()),
                            damagedSource(DType::Invalid, Shape::unknown(), error.what())});
        }
        progress.advance();
    }
    std::vector<StoredTensor> tensors = std::move(lost);
    for (auto& [name, tensor] : gathered) {
        tensors.push_back({name, tensor.finish(name)});
    }
    return tensors;
}

}  // namespace tensorscope
