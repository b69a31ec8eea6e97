#include "core/formats/checkpoint/bundle.h"

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/formats/checkpoint/bundle_values.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/checkpoint/partitioned_tensor.h"
#include "core/formats/foreign.h"
#include "core/graph/tensor_proto.h"

namespace tensorscope {
namespace {

using tensorflow::BundleEntryProto;
using tensorflow::BundleHeaderProto;

constexpr int knownVersion = 1;

BundleTensor::HeaderPointer readHeader(const SortedTable& index) {
    auto header = std::make_shared<BundleHeaderProto>();
    const std::string& path = index.file().path();
    require(header->ParseFromString(index.valueOf("")) && header->num_shards() > 0,
            "{}: is a sorted table, but has no checkpoint's header", path);
    require(header->version().min_consumer() <= knownVersion,
            "{}: needs a reader of checkpoint version {}, and only {} is known", path, header->version().min_consumer(),
            knownVersion);
    return header;
}

std::shared_ptr<const InputFile> openDataFile(const std::string& path) {
    auto file = std::make_shared<const InputFile>(path);
    if (const auto pointer = describePointerFile(*file)) {
        fail("{}: is {}", path, *pointer);
    }
    return file;
}

class BundleReader {
public:
    BundleReader(const SortedTable& index, std::string prefix)
        : index_(index), prefix_(std::move(prefix)), header_(readHeader(index)) {}

    std::vector<StoredTensor> read(Progress& progress) {
        std::vector<StoredTensor> tensors;
        // The keys of slices sort before all names.
        const std::string damage = index_.forEach([&](std::string_view key, std::string_view value) {
            if (isSliceKey(key)) {
                sliceEntries_.emplace(key, value);
            } else if (!key.empty()) {
                const std::string name(key);
                tensors.push_back({name, sourceOf(name, value, /*isSlice=*/false)});
            }
            progress.advance();
        });
        if (!damage.empty()) {
            tensors.push_back({"(lost part of the index)",
                               damagedSource(DType::Invalid, Shape::unknown(),
                                             fmt::format("{}: is damaged, and some tensors are missing from it: {}",
                                                         index_.file().path(), damage))});
        }
        return tensors;
    }

private:
    TensorSourcePointer sourceOf(const std::string& name, std::string_view message, bool isSlice) {
        DType dtype = DType::Invalid;
        Shape shape = Shape::unknown();
        try {
            BundleEntryProto entry;
            require(entry.ParseFromArray(message.data(), static_cast<int>(message.size())), "its entry is malformed");
            dtype = dtypeFromProto(entry.dtype());
            const Shape claimed = shapeFromProto(entry.shape());
            storedSize(dtype, claimed);
            shape = claimed;
            return std::make_shared<BundleTensor>(header_, message,
                                                  entry.slices().empty() || isSlice
                                                      ? valuesOf(name, entry, dtype, shape)
                                                      : partsOf(name, entry, dtype, shape));
        } catch (const Error& error) {
            return damagedSource(dtype, shape, damageText(index_.file().path(), name, error.what()));
        }
    }

    TensorSourcePointer valuesOf(const std::string& name, const BundleEntryProto& entry, DType dtype,
                                 const Shape& shape) {
        const Result<std::shared_ptr<const InputFile>>& file = shard(entry.shard_id());
        if (!file) {
            return damagedSource(dtype, shape, fmt::format("tensor '{}' is missing: {}", name, file.error().message));
        }
        const std::endian order =
            header_->endianness() == BundleHeaderProto::BIG ? std::endian::big : std::endian::little;
        return bundleValues(dtype, shape, {*file, name, entry.offset(), entry.size()}, order, entry.crc32c());
    }

    TensorSourcePointer partsOf(const std::string& name, const BundleEntryProto& entry, DType dtype,
                                const Shape& shape) {
        std::vector<PartitionedTensor::Part> parts;
        for (const auto& slice : entry.slices()) {
            const auto found = sliceEntries_.find(sliceKey(name, slice));
            require(found != sliceEntries_.end(), "one of its slices is missing from the index");
            parts.push_back({slice, sourceOf(name, found->second, /*isSlice=*/true)});
        }
        return std::make_shared<PartitionedTensor>(dtype, shape, std::move(parts));
    }

    const Result<std::shared_ptr<const InputFile>>& shard(int number) {
        const int count = header_->num_shards();
        require(number >= 0 && number < count, "it is said to be in data file {} of {}", number, count);
        const auto [known, isNew] = shards_.try_emplace(number);
        if (isNew) {
            known->second = attempt([&] { return openDataFile(dataFileName(prefix_, number, count)); });
        }
        return known->second;
    }

    const SortedTable& index_;
    std::string prefix_;
    BundleTensor::HeaderPointer header_;
    std::unordered_map<std::string, std::string> sliceEntries_;
    std::map<int, Result<std::shared_ptr<const InputFile>>> shards_;
};

}  // namespace

std::vector<StoredTensor> readBundle(const SortedTable& index, const std::string& prefix, Progress& progress) {
    return BundleReader(index, prefix).read(progress);
}

}  // namespace tensorscope
