#include "core/base/atomic_files.h"
#include "core/base/checked_math.h"
#include "core/base/progress.h"
#include "core/formats/checkpoint/bundle.h"
#include "core/formats/checkpoint/bundle_values.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/checkpoint/partitioned_tensor.h"
#include "core/graph/tensor_proto.h"

namespace tensorscope {
namespace {

/// Writes all values into one data file, and gathers the index.
class BundleWriter {
public:
    BundleWriter() { header_.mutable_version()->set_producer(1); }

    void add(OutputFile& data, const StoredTensor& tensor, Progress& progress) {
        require(!tensor.name.empty() && !isSliceKey(tensor.name), "{}: a checkpoint cannot name a tensor '{}'",
                data.path(), tensor.name);
        addEntry(data, tensor.name, tensor.name, *tensor.source, progress);
    }

    std::string finishIndex() {
        header_.set_num_shards(1);
        header_.set_endianness(tensorflow::BundleHeaderProto::LITTLE);
        entries_[""] = header_.SerializeAsString();
        return SortedTable::encode(entries_);
    }

private:
    void addEntry(OutputFile& data, const std::string& name, const std::string& key, const TensorSource& source,
                  Progress& progress) {
        tensorflow::BundleEntryProto entry;
        const auto* original = dynamic_cast<const BundleTensor*>(&source);
        if (original != nullptr) {
            header_ = original->header();
            entry.ParseFromString(original->entry());
            entry.clear_shard_id();
            entry.clear_slices();
        } else {
            entry.set_dtype(static_cast<tensorflow::DataType>(source.dtype()));
            writeShape(source.shape(), *entry.mutable_shape());
        }

        const TensorSource& values = original != nullptr ? original->values() : source;
        if (const auto* partitioned = dynamic_cast<const PartitionedTensor*>(&values)) {
            for (const auto& [slice, part] : partitioned->parts()) {
                *entry.add_slices() = slice;
                addEntry(data, name, sliceKey(name, slice), *part, progress);
            }
        } else {
            require(isWritableToBundle(values), "tensor '{}': its {} values cannot be stored in a checkpoint", name,
                    values.dtype());
            entry.set_offset(data.position());
            entry.set_crc32c(writeBundleValues(data, values, progress));
            entry.set_size(data.position() - entry.offset());
        }
        require(entries_.emplace(key, entry.SerializeAsString()).second, "{}: two tensors are named '{}'", data.path(),
                name);
    }

    tensorflow::BundleHeaderProto header_;
    std::map<std::string, std::string> entries_;
};

}  // namespace

void writeCheckpoint(AtomicFiles& files, const std::string& prefix, std::span<const StoredTensor> tensors,
                     Progress& progress) {
    Index total = 0;
    for (const StoredTensor& tensor : tensors) {
        requireIntact(*tensor.source);
        total = checkedAdd(total, tensor.source->shape().count());
    }
    progress.begin("Writing the checkpoint", total);

    BundleWriter writer;
    files.write(dataFileName(prefix, 0, 1), [&](OutputFile& data) {
        data.requireRoomFor(total);
        for (const StoredTensor& tensor : tensors) {
            writer.add(data, tensor, progress);
        }
    });
    files.write(indexFileName(prefix), writer.finishIndex());
    for (const std::vector<std::string>& replaced : {dataFilesOf(prefix), v1FilesOf(prefix)}) {
        std::ranges::for_each(replaced, [&](const std::string& path) { files.remove(path); });
    }
}

}  // namespace tensorscope
