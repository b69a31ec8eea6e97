#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/base/text_encoding.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/reader.h"
#include "proto/checkpoint.pb.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <filesystem>
#include <set>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr Index largestStateFile = 16 << 20;

struct IgnoredErrors final : google::protobuf::io::ErrorCollector {
    void AddError(int /*line*/, int /*column*/, const std::string& /*message*/) override {}
};

/// The prefix that a state file names. Nothing if the file is no state file.
std::optional<std::string> recordedPrefix(const std::string& path) {
    if (!isFile(path)) {
        return std::nullopt;
    }
    constexpr Index headSize = 256;
    const InputFile file(path);
    const std::string head = headOf(file, headSize);
    if (file.size() > largestStateFile || head.find("model_checkpoint_path") == std::string::npos) {
        return std::nullopt;
    }
    const std::string text(withoutByteOrderMark(file.readAll()));
    IgnoredErrors ignored;
    google::protobuf::TextFormat::Parser parser;
    parser.RecordErrorsTo(&ignored);
    tensorflow::CheckpointState state;
    // An error further down does not matter.
    parser.ParseFromString(text, &state);
    const std::string& recorded = state.model_checkpoint_path();
    return recorded.empty() || recorded.find('\0') != std::string::npos ? std::nullopt : std::optional(recorded);
}

/// A path that leads out of the folder is not followed: it is stale once the folder is copied, and a downloaded
/// model must not open other files. Its last part is looked for in the folder.
std::optional<std::string> followRecord(const fs::path& folder, const std::string& recorded) {
    const fs::path asRecorded = (folder / recorded).lexically_normal();
    const fs::path beside = folder / recorded.substr(recorded.find_last_of("/\\") + 1);
    const bool staysInside = fs::absolute(asRecorded)
                                 .lexically_normal()
                                 .native()
                                 .starts_with(fs::absolute(folder / ".").lexically_normal().native());
    for (const fs::path& candidate : {staysInside ? asRecorded : beside, beside}) {
        if (const std::string prefix = prefixOfFile(candidate); isCheckpointPrefix(prefix)) {
            return prefix;
        }
    }
    return std::nullopt;
}

std::vector<std::string> prefixesIn(const std::string& folder) {
    std::set<std::pair<Index, std::string>> byStep;
    for (const std::string& path : pathsIn(folder)) {
        if (isDataFileName(path) ? isFile(indexFileName(prefixOfFile(path))) : isTableFile(path)) {
            byStep.emplace(stepOf(prefixOfFile(path)), prefixOfFile(path));
        }
    }
    std::vector<std::string> prefixes;
    for (const auto& [step, prefix] : byStep) {
        prefixes.push_back(prefix);
    }
    return prefixes;
}

std::optional<CheckpointLocation> findInFolder(const fs::path& folder, const std::string& stateFile,
                                               const std::optional<std::string>& recorded) {
    CheckpointLocation location{.prefix = {}, .choices = prefixesIn(folder)};
    if (const auto followed = recorded ? followRecord(folder, *recorded) : std::nullopt) {
        location.prefix = *followed;
    } else if (location.choices.empty()) {
        return std::nullopt;
    } else {
        location.prefix = location.choices.back();
        if (recorded) {
            location.notice = fmt::format("{}: names the checkpoint '{}', which is not in its folder, so {} was opened",
                                          stateFile, *recorded, location.prefix);
        }
    }
    if (location.choices.size() < 2) {
        location.choices.clear();
    }
    return location;
}

std::optional<CheckpointLocation> findByFile(const std::string& path) {
    const std::string prefix = prefixOfFile(path);
    if (isDataFileName(path)) {
        require(isFile(indexFileName(prefix)), "{}: is a checkpoint's data file, but its index, {}, is missing", path,
                indexFileName(prefix));
        return CheckpointLocation{prefix};
    }
    // An index or a shard that is cut short is known by the files beside it.
    const bool hasSiblings =
        path == indexFileName(prefix) ? !dataFilesOf(prefix).empty() : path != prefix && !v1FilesOf(prefix).empty();
    if (hasSiblings || isTableFile(path)) {
        return CheckpointLocation{prefix};
    }
    const auto recorded = recordedPrefix(path);
    if (!recorded) {
        return std::nullopt;
    }
    auto location = findInFolder(fs::path(path).parent_path(), path, recorded);
    require(location.has_value(),
            "{}: is a checkpoint state file, but the checkpoint that it names, '{}', is missing from its folder", path,
            *recorded);
    return location;
}

}  // namespace

bool isCheckpointPrefix(const std::string& prefix) {
    return isFile(indexFileName(prefix)) || !v1FilesOf(prefix).empty();
}

std::optional<CheckpointLocation> findCheckpoint(const std::string& path) {
    if (isFile(path)) {
        return findByFile(path);
    }
    if (isFolder(path)) {
        const std::string stateFile = fs::path(path) / "checkpoint";
        if (auto location = findInFolder(path, stateFile, recordedPrefix(stateFile))) {
            return location;
        }
    }
    for (const std::string& prefix : {path, path.find('?') != std::string::npos ? prefixOfFile(path) : path}) {
        if (isCheckpointPrefix(prefix)) {
            return CheckpointLocation{prefix};
        }
    }
    require(dataFilesOf(path).empty(), "{}: is a checkpoint whose index, {}, is missing", path, indexFileName(path));
    return std::nullopt;
}

}  // namespace tensorscope
