#include "core/formats/checkpoint/checkpoint.h"

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/progress.h"
#include "core/formats/checkpoint/bundle.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/checkpoint/v1_checkpoint.h"
#include "core/graph/wire.h"

#include <filesystem>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// Both versions are tables with a header under the empty key, whose first field is a message only in V1.
bool isV1(const SortedTable& table) {
    const std::string header = withSubject(table.file().path() + ": is damaged, or no checkpoint: its header",
                                           [&] { return table.valueOf(""); });
    return wireField(header, 1).type == WireType::Bytes;
}

}  // namespace

Model readCheckpoint(const CheckpointLocation& location, Progress& progress) {
    const std::string& prefix = location.prefix;
    progress.begin("Reading the checkpoint's index");
    const bool hasIndex = isFile(indexFileName(prefix));
    const std::vector<std::string> tables = hasIndex ? std::vector{indexFileName(prefix)} : v1FilesOf(prefix);
    require(!tables.empty(), "{}: there is no checkpoint with this prefix", prefix);

    Model model;
    std::vector<StoredTensor> tensors;
    const auto onlyTable = tables.size() == 1 ? std::make_unique<SortedTable>(tables.front()) : nullptr;
    if (onlyTable && !isV1(*onlyTable)) {
        model.description = "Checkpoint (V2)";
        // An index may have been given another extension.
        tensors = readBundle(*onlyTable, hasIndex ? prefix : fs::path(prefix).replace_extension().native(), progress);
    } else {
        model.description = "Checkpoint (V1)";
        tensors = readV1Checkpoint(tables, progress);
    }
    describeTensors(tensors);

    model.path = prefix;
    model.format = Format::Checkpoint;
    model.folder = fs::absolute(prefix).parent_path();
    model.stored = std::make_shared<TensorStore>(prefix, std::move(tensors));
    model.checkpointChoices = location.choices;
    if (!location.notice.empty()) {
        model.notices.push_back(location.notice);
    }
    return model;
}

}  // namespace tensorscope
