// An input is a checkpoint taken apart, so that it can be put together again with the right checksums.
#include "core/base/progress.h"
#include "core/formats/bytes.h"
#include "core/formats/checkpoint/sorted_table.h"
#include "core/formats/crc32c.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "proto/checkpoint.pb.h"
#include "tests/fuzz/harness/files.h"
#include "tests/fuzz/harness/targets.h"
#include "tests/support/checks.h"

#include <google/protobuf/io/coded_stream.h>

namespace tensorscope::fuzz {
namespace {

/// Each part begins with this, and then one of the letters below.
constexpr std::string_view partMark = "\n@@";
constexpr char keyPart = 'k';
constexpr char valuePart = 'v';
constexpr char dataPart = 'd';
constexpr char statePart = 's';
constexpr char wholeTablePart = 't';

struct Parts {
    std::map<std::string, std::string> entries;
    /// A V1 checkpoint has none.
    std::vector<std::string_view> dataFiles;
    std::string_view state;
    std::string_view wholeTable;
};

Parts partsOf(std::string_view input) {
    Parts parts;
    std::string key;
    for (std::size_t mark = input.find(partMark); mark != std::string_view::npos;) {
        const std::size_t start = mark + partMark.size();
        mark = input.find(partMark, start);
        const std::string_view part = input.substr(start, mark - start);
        if (part.starts_with(keyPart)) {
            key = part.substr(1);
        } else if (part.starts_with(valuePart)) {
            parts.entries[key] = part.substr(1);
        } else if (part.starts_with(dataPart)) {
            parts.dataFiles.push_back(part.substr(1));
        } else if (part.starts_with(statePart)) {
            parts.state = part.substr(1);
        } else if (part.starts_with(wholeTablePart)) {
            parts.wholeTable = part.substr(1);
        }
    }
    return parts;
}

std::uint32_t checksumOf(const tensorflow::BundleEntryProto& entry, std::string_view bytes) {
    Crc32c sum;
    if (entry.dtype() == tensorflow::DT_STRING) {
        std::uint64_t count = 1;
        for (const auto& axis : entry.shape().dim()) {
            count *= axis.size();
        }
        google::protobuf::io::CodedInputStream lengths(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                       static_cast<int>(bytes.size()));
        for (std::uint32_t length = 0; count > 0 && lengths.ReadVarint32(&length); --count) {
            sum.add(bytesOfInteger(length));
        }
        bytes.remove_prefix(lengths.CurrentPosition());
    }
    return sum.add(bytes).masked();
}

void repairChecksums(Parts& parts) {
    for (auto& [key, value] : parts.entries) {
        tensorflow::BundleEntryProto entry;
        if (key.empty() || !entry.ParseFromString(value) || entry.shard_id() < 0 ||
            entry.shard_id() >= std::ssize(parts.dataFiles)) {
            continue;
        }
        const std::string_view data = parts.dataFiles[entry.shard_id()];
        entry.set_crc32c(
            checksumOf(entry, data.substr(std::min<std::size_t>(entry.offset(), data.size()), entry.size())));
        value = entry.SerializeAsString();
    }
}

std::string part(char kind, std::string_view contents) {
    return fmt::format("{}{}{}", partMark, kind, contents);
}

std::string takenApart(const std::string& table, const std::vector<std::string>& dataFiles = {}) {
    std::string input;
    SortedTable(dataPath(table)).forEach([&](std::string_view key, std::string_view value) {
        input += part(keyPart, key) + part(valuePart, value);
    });
    for (const std::string& file : dataFiles) {
        input += part(dataPart, fixture(file));
    }
    return input;
}

std::vector<std::string> seeds() {
    const auto inOneShard = [](const std::string& prefix) {
        return takenApart(prefix + ".index", {prefix + ".data-00000-of-00001"});
    };
    return {
        inOneShard("checkpoints/dtypes"),
        inOneShard("checkpoints/objects"),
        inOneShard("models/partitioned"),
        inOneShard("models/mutable_table/variables/variables"),
        inOneShard("graphs/training/model.ckpt") + part(statePart, fixture("graphs/training/checkpoint")),
        takenApart("checkpoints/sliced.index",
                   {"checkpoints/sliced.data-00000-of-00002", "checkpoints/sliced.data-00001-of-00002"}),
        takenApart("checkpoints/v1_dtypes"),
        takenApart("checkpoints/v1_sliced-00000-of-00002") + takenApart("checkpoints/v1_sliced-00001-of-00002"),
        part(wholeTablePart, fixture("checkpoints/v1_dtypes")),
    };
}

void use(std::string_view input, Progress& progress) {
    Parts parts = partsOf(input);
    repairChecksums(parts);
    const ScratchFolder& folder = emptyFolder();
    folder.write(parts.dataFiles.empty() ? "model.ckpt" : "model.ckpt.index",
                 parts.wholeTable.empty() ? SortedTable::encode(parts.entries) : std::string(parts.wholeTable));
    for (std::size_t shard = 0; shard < parts.dataFiles.size(); ++shard) {
        folder.write(fmt::format("model.ckpt.data-{:05}-of-{:05}", shard, parts.dataFiles.size()),
                     parts.dataFiles[shard]);
    }
    if (!parts.state.empty()) {
        folder.write("checkpoint", parts.state);
    }
    const Snapshot model = openModel(folder.path(), progress);
    if (model->stored) {
        for (const StoredTensor& tensor : model->stored->tensors()) {
            readEveryWay(*tensor.source, progress);
        }
        saveModel(*model, folder.path("copy.ckpt"), progress);
    }
}

}  // namespace

Target checkpointsTarget() {
    return {"checkpoints", seeds, use};
}

}  // namespace tensorscope::fuzz
