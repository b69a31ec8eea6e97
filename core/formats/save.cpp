#include "core/formats/save.h"

#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/graphs/graph_writer.h"
#include "core/formats/graphs/message_writer.h"
#include "core/formats/graphs/saved_model_folder.h"
#include "core/formats/tensors/tensor_files.h"

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

bool hasMessage(const Model& model) {
    return dynamic_cast<const FileMessage*>(model.original.get()) != nullptr;
}

/// The checkpoint's tensors, or a frozen graph's constants.
std::vector<StoredTensor> weightsOf(const Model& model) {
    if (model.stored != nullptr) {
        return {model.stored->tensors().begin(), model.stored->tensors().end()};
    }
    std::vector<StoredTensor> constants;
    if (model.metaGraphs.size() == 1 && model.metaGraphs.front().restoreOp.empty()) {
        for (const Node& node : model.metaGraphs.front().graph->nodes()) {
            if (node.opName == "Const") {
                constants.push_back({node.name, withSubject(node.subject(), [&] { return node.tensor("value"); })});
            }
        }
    }
    require(!constants.empty(), "{}: has no stored tensors to write", model.path);
    return constants;
}

/// As in "model.ckpt" and "model.ckpt-1000".
bool isCheckpointExtension(std::string_view extension) {
    constexpr std::string_view withStep = ".ckpt-";
    return extension == ".ckpt" || (extension.starts_with(withStep) &&
                                    extension.find_first_not_of("0123456789", withStep.size()) == std::string::npos);
}

void saveCheckpoint(const Model& model, const std::string& prefix, Progress& progress) {
    AtomicFiles files(prefix);
    writeCheckpoint(files, prefix, weightsOf(model), progress);
    files.commit();
}

void saveGraph(const Model& model, const fs::path& file, Format format, Encoding encoding, Progress& progress) {
    require(!model.metaGraphs.empty() && hasMessage(model), "{}: a {} needs a graph, and {} has none", file.native(),
            messageKind(format).name, model.path);
    writeGraphFiles(model, file, format, encoding, progress);
}

void saveMessage(const Model& model, const fs::path& file, Encoding encoding, Progress& progress) {
    if (hasSavedModelName(file)) {
        saveGraph(model, file, Format::SavedModel, encoding, progress);
    } else if (hasMessage(model)) {
        writeGraphFiles(model, file, model.format, encoding, progress);
    } else {
        const std::vector<StoredTensor> tensors = weightsOf(model);
        require(tensors.size() == 1, "{}: a TensorProto holds one tensor, and {} has {}", file.native(), model.path,
                tensors.size());
        const std::string contents =
            withSubject(file.native(), [&] { return encodeTensor(*tensors[0].source, encoding); });
        writeAtomically(file, std::string_view(contents));
    }
}

void saveFolder(const Model& model, const fs::path& folder, Encoding encoding, Progress& progress) {
    saveGraph(model, folder / (encoding == Encoding::Text ? textSavedModelName : binarySavedModelName),
              Format::SavedModel, encoding, progress);
}

/// A tensor file's notices say what opening it left out, such as a table's headings.
void requireNothingLeftOut(const Model& model, const std::string& path) {
    if (std::error_code error; model.format == Format::Tensors && !hasMessage(model) && !model.notices.empty() &&
                               fs::equivalent(model.path, path, error)) {
        fail("{}: holds more than its tensors, and the rest would be lost; choose another name", path);
    }
}

std::string extensionList(const Model& model) {
    std::string list;
    for (const SaveType& type : saveTypes(model)) {
        list += (list.empty() ? "" : ", ") + (type.extension.empty() ? "a folder" : type.extension);
    }
    return list;
}

}  // namespace

std::vector<SaveType> saveTypes(const Model& model) {
    const std::size_t tensorCount = model.stored != nullptr ? model.stored->tensors().size() : 0;
    std::vector<SaveType> types;
    if (!model.metaGraphs.empty()) {
        types.push_back({"", "SavedModel folder"});
    }
    if (model.metaGraphs.size() == 1) {
        types.insert(model.format == Format::MetaGraph ? types.begin() : types.end(), {".meta", "MetaGraphDef"});
    }
    if (model.stored != nullptr || model.format == Format::Graph) {
        types.push_back({".ckpt", "Checkpoint"});
        for (const TensorFileType& type : tensorFileTypes()) {
            if (type.holdsSeveral || tensorCount == 1) {
                types.push_back({std::string(type.extension), std::string(type.description)});
            }
        }
    }
    if (hasMessage(model) || tensorCount == 1) {
        const std::string name(messageKind(hasMessage(model) ? model.format : Format::Tensors).name);
        const bool isOwnKind =
            hasMessage(model) && model.format != Format::SavedModel && model.format != Format::MetaGraph;
        types.insert(isOwnKind ? types.begin() : types.end(), {{".pb", name}, {".pbtxt", name + " as text"}});
    }
    const auto own = std::ranges::find(types, fs::path(model.path).extension().native(), &SaveType::extension);
    if (own != types.end() && !own->extension.empty() && isFile(model.path)) {
        std::rotate(types.begin(), own, own + 1);
    }
    return types;
}

bool namesMetaGraph(const std::string& path) {
    const std::string extension = fs::path(path).extension();
    return isFolder(path) || extension.empty() || extension == ".meta" || hasSavedModelName(path);
}

bool holdsWhole(const Model& model, const std::string& path) {
    return model.metaGraphs.empty() ||
           !(isCheckpointExtension(fs::path(path).extension().native()) || hasTensorFileExtension(path));
}

void saveModel(const Model& model, const std::string& path, Progress& progress) {
    require(!path.empty(), "no file is named to write to");
    requireNothingLeftOut(model, path);
    const std::string extension = fs::path(path).extension();
    if (isFolder(path) || extension.empty()) {
        // A SavedModel that is saved onto itself keeps its encoding.
        std::error_code error;
        const bool staysText =
            fs::equivalent(model.path, path, error) && !isFile(fs::path(path) / binarySavedModelName);
        saveFolder(model, path, staysText ? Encoding::Text : Encoding::Binary, progress);
    } else if (extension == ".pb" || extension == ".pbtxt") {
        saveMessage(model, path, extension == ".pb" ? Encoding::Binary : Encoding::Text, progress);
    } else if (extension == ".meta") {
        saveGraph(model, path, Format::MetaGraph, Encoding::Binary, progress);
    } else if (isCheckpointExtension(extension)) {
        saveCheckpoint(model, path, progress);
    } else {
        require(hasTensorFileExtension(path), "{}: the extension '{}' names no format; this model can be saved as {}",
                path, printable(extension), extensionList(model));
        writeTensors(path, weightsOf(model), OnLoss::Refuse, progress);
    }
}

void saveAsOwnKind(const Model& model, const std::string& path, Progress& progress) {
    require(!path.empty(), "no file is named to write to");
    const auto* message = dynamic_cast<const FileMessage*>(model.original.get());
    const std::string extension = fs::path(path).extension();
    const bool namesKind = path != model.path && (extension == ".pb" || extension == ".pbtxt" || extension == ".meta" ||
                                                  isCheckpointExtension(extension) || hasTensorFileExtension(path));
    // A graph that was once saved as a SavedModel goes on being saved as one.
    const bool isSavedModel = model.format == Format::SavedModel ||
                              (!model.metaGraphs.empty() && isFile(fs::path(path) / binarySavedModelName));
    if (!isSavedModel && (path.ends_with('/') || isFolder(path))) {
        const fs::path inside = path / fs::path(model.path).filename();
        require(!isFolder(inside), "{}: is a folder, not a file", inside.native());
        saveAsOwnKind(model, inside, progress);
    } else if (namesKind && model.format == Format::MetaGraph && isCheckpointExtension(extension)) {
        saveModel(model, path + ".meta", progress);
    } else if (namesKind || model.format == Format::Tensors) {
        if (extension.empty()) {
            fail("{}: needs an extension that names its format: {}", path, extensionList(model));
        }
        require(holdsWhole(model, path), "{}: would hold only the weights of this {}; `convert` writes such a file",
                path, model.description);
        saveModel(model, path, progress);
    } else if (model.format == Format::Checkpoint) {
        saveCheckpoint(model, path, progress);
    } else if (isSavedModel && path != message->path()) {
        const bool isText = model.format == Format::SavedModel && message->encoding() == Encoding::Text;
        saveFolder(model, path, isText ? Encoding::Text : Encoding::Binary, progress);
    } else {
        require(message->encoding() || path != model.path, "{}: is a log, so save its graph under another name", path);
        writeGraphFiles(model, path, model.format, message->encoding().value_or(Encoding::Binary), progress);
    }
}

}  // namespace tensorscope
