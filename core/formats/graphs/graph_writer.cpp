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

#include <map>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// Paths within the model's folder, each with the file that the model holds open there, or null.
using OwnFiles = std::map<fs::path, std::shared_ptr<const InputFile>>;

OwnFiles assetFiles(const Model& model) {
    OwnFiles files;
    for (const MetaGraph& metaGraph : model.metaGraphs) {
        for (const Asset& asset : metaGraph.assets) {
            const fs::path file = fs::path(asset.path).lexically_normal();
            const fs::path relative = file.lexically_relative(fs::path(model.folder).lexically_normal());
            if (asset.file || isFile(file)) {
                require(*relative.begin() == "assets", "its asset '{}' lies outside the assets folder",
                        printable(asset.fileName));
                files.emplace(relative, asset.file);
            }
        }
    }
    return files;
}

OwnFiles companionFiles(const fs::path& folder) {
    OwnFiles files;
    for (const std::string_view name : savedModelCompanions) {
        if (isFile(folder / name)) {
            files.emplace(name, nullptr);
        } else if (isFolder(folder / name)) {
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder / name)) {
                if (entry.is_regular_file()) {
                    files.emplace(name / entry.path().lexically_relative(folder / name), nullptr);
                }
            }
        }
    }
    return files;
}

std::shared_ptr<const InputFile> opened(const Model& model, const OwnFiles::value_type& file) {
    const auto& [name, held] = file;
    require(held || liesWithin(model.folder / name, model.folder),
            "'{}' is a link to a file outside the model's folder", printable(name.native()));
    return held ? held : std::make_shared<const InputFile>(model.folder / name);
}

bool isSameFile(const fs::path& a, const fs::path& b) {
    std::error_code error;
    return fs::weakly_canonical(fs::absolute(a, error), error) == fs::weakly_canonical(fs::absolute(b, error), error);
}

/// All that the model has besides its message and its checkpoint, and that still holds for it.
OwnFiles filesToKeep(const Model& model, const FileMessage& message) {
    OwnFiles own = assetFiles(model);
    if (model.format == Format::SavedModel && hasSavedModelName(message.path())) {
        own.merge(companionFiles(model.folder));
    }
    if (message.openedWith != model.stored) {
        own.erase(fingerprintName);
    }
    return own;
}

/// What describes a model that was in the folder before would be wrong for this one.
void addCompanions(AtomicFiles& files, const Model& model, const OwnFiles& own, const fs::path& folder) {
    if (std::error_code error; !fs::equivalent(model.folder, folder, error)) {
        for (const auto& file : own) {
            files.copy(folder / file.first, *opened(model, file));
        }
    }
    // If the model's own folder is gone, those in this one may be their only copies.
    for (const std::string_view name : savedModelCompanions) {
        if (!own.contains(name) && (isFolder(model.folder) || name == fingerprintName)) {
            files.remove(folder / name);
        }
    }
}

/// A lone file shares its folder, so an asset that is already there may be another model's.
void addAssets(AtomicFiles& files, const Model& model, const OwnFiles& own, const fs::path& folder) {
    for (const auto& file : own) {
        const fs::path& name = file.first;
        if (*name.begin() != "assets") {
            require(name == fingerprintName,
                    "only a folder can hold the SavedModel's {}; name a folder, or for text FOLDER/{}",
                    printable(name.begin()->native()), textSavedModelName);
        } else if (!isFile(folder / name)) {
            files.copy(folder / name, *opened(model, file));
        } else if (InputFile(folder / name).readAll() != opened(model, file)->readAll()) {
            fail("its asset would replace {}, which has other contents", printable((folder / name).native()));
        }
    }
}

/// Whether writing the model's checkpoint at `prefix` changes one that the file of its message needs.
bool spoilsOriginal(const Model& model, const FileMessage& message, const std::string& prefix) {
    if (isSameFile(prefix, checkpointPrefixFor(message.path())) && isCheckpointPrefix(prefix)) {
        return message.openedWith != model.stored;
    }
    const bool isGraphEdited = !message.openedWith;
    return isGraphEdited && isSameFile(prefix, model.stored->path());
}

void addCheckpoint(AtomicFiles& files, const Model& model, const FileMessage& message, const fs::path& file,
                   Progress& progress) {
    const std::string prefix = checkpointPrefixFor(file);
    if (model.stored == nullptr) {
        require(model.format == Format::Graph || model.notices.empty() ||
                    !isCheckpointPrefix(checkpointPrefixFor(message.path())),
                "the model's checkpoint did not open, and would be lost");
        if (hasSavedModelName(file) && isFile(indexFileName(prefix))) {
            files.remove(indexFileName(prefix));
            std::ranges::for_each(dataFilesOf(prefix), [&](const std::string& data) { files.remove(data); });
        }
        return;
    }
    // As model.pb beside model.meta: the original graph stays, and needs its checkpoint as it is.
    require(hasSavedModelName(file) || isSameFile(file, message.path()) || !spoilsOriginal(model, message, prefix),
            "its checkpoint would replace {}, which {} needs; choose another name", prefix, message.path());
    writeCheckpoint(files, prefix, model.stored->tensors(), progress);
}

}  // namespace

void writeGraphFiles(const Model& model, const fs::path& file, Format format, Encoding encoding, Progress& progress) {
    const auto& message = dynamic_cast<const FileMessage&>(*model.original);
    const fs::path folder = folderOf(file);
    const bool isFolderModel = hasSavedModelName(file);
    const std::string refusal = fmt::format("{}: cannot be written", file.native());
    progress.begin(fmt::format("Writing the {}", messageKind(format).name));
    const std::string contents = withSubject(refusal, [&] { return encodeMessage(message, format, encoding); });

    AtomicFiles files(fs::path(file).replace_extension(),
                      isFolderModel ? AtomicFiles::MissingFolder::Make : AtomicFiles::MissingFolder::Refuse);
    if (isFolderModel) {
        files.remove(folder / (encoding == Encoding::Text ? binarySavedModelName : textSavedModelName));
    }
    files.write(file, std::string_view(contents));
    if (!model.metaGraphs.empty()) {
        withSubject(refusal, [&] {
            (isFolderModel ? addCompanions : addAssets)(files, model, filesToKeep(model, message), folder);
            addCheckpoint(files, model, message, file, progress);
        });
    }
    progress.check();
    files.commit();
}

}  // namespace tensorscope
