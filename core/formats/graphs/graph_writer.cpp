#include "core/formats/graphs/graph_writer.h"

#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/graphs/message_writer.h"
#include "core/formats/graphs/saved_model_folder.h"

#include <set>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// Paths within the model's folder.
using RelativePaths = std::set<fs::path>;

bool liesWithin(const fs::path& path, const fs::path& folder) {
    const fs::path relative = fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(folder));
    return !relative.empty() && *relative.begin() != "..";
}

RelativePaths assetFiles(const Model& model) {
    RelativePaths files;
    for (const MetaGraph& metaGraph : model.metaGraphs) {
        for (const Asset& asset : metaGraph.assets) {
            const fs::path file = fs::path(asset.path).lexically_normal();
            const fs::path relative = file.lexically_relative(fs::path(model.folder).lexically_normal());
            if (isFile(file)) {
                require(*relative.begin() == "assets", "its asset '{}' lies outside the assets folder",
                        printable(asset.fileName));
                files.insert(relative);
            }
        }
    }
    return files;
}

RelativePaths companionFiles(const fs::path& folder) {
    RelativePaths files;
    for (const std::string_view name : savedModelCompanions) {
        if (isFile(folder / name)) {
            files.insert(name);
        } else if (isFolder(folder / name)) {
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder / name)) {
                if (entry.is_regular_file()) {
                    files.insert(name / entry.path().lexically_relative(folder / name));
                }
            }
        }
    }
    return files;
}

void copyFiles(AtomicFiles& files, const RelativePaths& names, const fs::path& from, const fs::path& to) {
    for (const fs::path& name : names) {
        require(liesWithin(from / name, from), "'{}' is a link to a file outside the model's folder",
                printable(name.native()));
        files.addFolder(to / name.parent_path());
        files.copy(to / name, InputFile(from / name));
    }
}

/// What describes a model that was in the folder before would be wrong for this one.
void addCompanions(AtomicFiles& files, const Model& model, const FileMessage& message, const fs::path& folder) {
    const bool hasOwnFolder = model.format == Format::SavedModel && hasSavedModelName(message.path());
    if (std::error_code error; !fs::equivalent(model.folder, folder, error)) {
        copyFiles(files, hasOwnFolder ? companionFiles(model.folder) : assetFiles(model), model.folder, folder);
    } else if (hasOwnFolder) {
        return;
    }
    for (const std::string_view name : savedModelCompanions) {
        if (isFile(folder / name)) {
            files.remove(folder / name);
        }
    }
}

/// A lone file shares its folder, so an asset that is already there may be another model's.
void addAssets(AtomicFiles& files, const Model& model, const fs::path& folder) {
    RelativePaths missing;
    for (const fs::path& name : assetFiles(model)) {
        if (!isFile(folder / name)) {
            missing.insert(name);
        } else if (InputFile(folder / name).readAll() != InputFile(model.folder / name).readAll()) {
            fail("its asset would replace {}, which has other contents", printable((folder / name).native()));
        }
    }
    copyFiles(files, missing, model.folder, folder);
}

void addCheckpoint(AtomicFiles& files, const Model& model, const FileMessage& message, const fs::path& file,
                   Progress& progress) {
    const std::string prefix = checkpointPrefixFor(file);
    if (model.stored != nullptr) {
        if (hasSavedModelName(file)) {
            files.addFolder(folderOf(prefix));
        }
        writeCheckpoint(files, prefix, model.stored->tensors(), progress);
        return;
    }
    require(model.format == Format::Graph || !isCheckpointPrefix(checkpointPrefixFor(message.path())),
            "the model's checkpoint did not open, and would be lost");
    if (hasSavedModelName(file) && isFile(indexFileName(prefix))) {
        files.remove(indexFileName(prefix));
        for (const std::string& data : dataFilesOf(prefix)) {
            files.remove(data);
        }
    }
}

}  // namespace

void writeGraphFiles(const Model& model, const fs::path& file, Format format, Encoding encoding, Progress& progress) {
    const auto& message = dynamic_cast<const FileMessage&>(*model.original);
    const fs::path folder = folderOf(file);
    const std::string refusal = fmt::format("{}: cannot be written", file.native());
    progress.begin(fmt::format("Writing the {}", messageKind(format).name));
    const std::string contents = withSubject(refusal, [&] { return encodeMessage(message, format, encoding); });

    AtomicFiles files;
    if (hasSavedModelName(file)) {
        files.addFolder(folder);
        files.remove(folder / (encoding == Encoding::Text ? binarySavedModelName : textSavedModelName));
    }
    files.write(file, std::string_view(contents));
    if (!model.metaGraphs.empty()) {
        withSubject(refusal, [&] {
            hasSavedModelName(file) ? addCompanions(files, model, message, folder) : addAssets(files, model, folder);
            addCheckpoint(files, model, message, file, progress);
        });
    }
    progress.check();
    files.commit();
}

}  // namespace tensorscope
