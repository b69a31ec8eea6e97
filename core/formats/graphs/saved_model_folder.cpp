#include "core/formats/graphs/saved_model_folder.h"

#include "core/base/paths.h"

#include <algorithm>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> messageFileIn(const fs::path& folder) {
    for (const std::string_view name : {binarySavedModelName, textSavedModelName}) {
        if (isFile(folder / name)) {
            return (folder / name).lexically_normal();
        }
    }
    return std::nullopt;
}

bool isPartName(const fs::path& name) {
    return name == "variables" || std::ranges::count(savedModelCompanions, name.native()) > 0;
}

}  // namespace

bool hasSavedModelName(const fs::path& file) {
    return file.filename() == binarySavedModelName || file.filename() == textSavedModelName;
}

std::optional<fs::path> findSavedModelFile(const fs::path& path) {
    if (const auto file = messageFileIn(path)) {
        return file;
    }
    if (!isFile(path) && !isFolder(path) && !isFile(path.native() + ".index")) {
        return std::nullopt;
    }
    std::error_code error;
    fs::path part = fs::absolute(path, error).lexically_normal();
    if (!part.has_filename()) {
        part = part.parent_path();
    }
    // Another checkpoint that was put into `variables` is not the model's.
    if (part.parent_path().filename() == "variables" && part.stem() != "variables") {
        return std::nullopt;
    }
    if (!isPartName(part.filename()) || part.parent_path().filename() == "variables") {
        part = part.parent_path();
    }
    return isPartName(part.filename()) ? messageFileIn(part.parent_path()) : std::nullopt;
}

std::string checkpointPrefixFor(const fs::path& graphFile) {
    return hasSavedModelName(graphFile) ? graphFile.parent_path() / "variables" / "variables"
                                        : fs::path(graphFile).replace_extension();
}

std::string assetPath(const std::string& folder, const std::string& fileName) {
    return folder + "/assets/" + fileName;
}

}  // namespace tensorscope
