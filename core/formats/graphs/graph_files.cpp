#include "core/formats/graphs/graph_files.h"

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/progress.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/graphs/event_file.h"
#include "core/formats/graphs/graph_def.h"
#include "core/formats/graphs/meta_graph_def.h"
#include "core/formats/graphs/saved_model_folder.h"
#include "core/graph/tensor_proto.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

/// The graph is worth seeing even if its checkpoint does not open.
void attachCheckpoint(Model& model, const std::string& prefix, Progress& progress) {
    try {
        if (isCheckpointPrefix(prefix)) {
            const Model checkpoint = readCheckpoint({prefix}, progress);
            model.stored = checkpoint.stored;
            model.notices.insert(model.notices.end(), checkpoint.notices.begin(), checkpoint.notices.end());
        }
    } catch (const Error& error) {
        model.notices.push_back(fmt::format("its checkpoint does not open: {}", error.what()));
    }
}

TensorStorePointer readLoneTensor(const FileMessagePointer& file) {
    const TensorSourcePointer source = withSubject(
        file->path(), [&] { return sourceOfProto({file, &file->as<tensorflow::TensorProto>()}, file->path()); });
    const std::string name = std::filesystem::path(file->path()).stem();
    return std::make_shared<TensorStore>(file->path(), std::vector<StoredTensor>{{name, source}});
}

Model modelOf(const std::shared_ptr<FileMessage>& file, std::string_view container, Progress& progress) {
    Model model;
    model.path = file->path();
    model.format = file->kind().format;
    model.description = fmt::format("{} ({})", file->kind().name, container);
    model.folder = std::filesystem::absolute(file->path()).parent_path();
    if (const auto& unknown = file->unknownText()) {
        model.notices.push_back(fmt::format("it has fields that are not known, such as {}", unknown->firstField));
    }
    if (model.format == Format::SavedModel && hasSavedModelName(file->path())) {
        model.path = folderOf(file->path());
    }
    if (model.format == Format::SavedModel || model.format == Format::MetaGraph) {
        attachCheckpoint(model, checkpointPrefixFor(file->path()), progress);
    }
    readMessage(model, file);
    if (model.format == Format::Graph && std::ranges::any_of(model.metaGraphs[0].graph->nodes(), isVariable)) {
        attachCheckpoint(model, checkpointPrefixFor(file->path()), progress);
    }
    // A lone tensor holds its message, which must not hold it in turn.
    file->openedWith = model.metaGraphs.empty() ? nullptr : model.stored;
    return model;
}

class MessageReader final : public FormatReader {
public:
    Match sniff(const InputFile& file) const override { return guessMessage(file).match; }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& progress) const override {
        const MessageGuess guess = guessMessage(*file);
        return modelOf(std::make_shared<FileMessage>(*file, 0, file->size(), guess.format, guess.encoding, progress),
                       guess.encoding == Encoding::Binary ? "binary" : "text", progress);
    }
};

class EventFileReader final : public FormatReader {
public:
    Match sniff(const InputFile& file) const override { return isEventFile(file) ? Match::Certain : Match::No; }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& progress) const override {
        const LoggedGraph graph = findLoggedGraph(*file, progress);
        return modelOf(
            std::make_shared<FileMessage>(*file, graph.offset, graph.size, graph.format, Encoding::Binary, progress),
            "in a TensorBoard event file", progress);
    }
};

}  // namespace

void readMessage(Model& model, const FileMessagePointer& file) {
    model.original = file;
    model.metaGraphs.clear();
    if (model.format == Format::SavedModel) {
        for (const tensorflow::LazyMetaGraph& metaGraph : file->as<tensorflow::LazySavedModel>().meta_graphs()) {
            model.metaGraphs.push_back(readMetaGraphDef(file, metaGraph, model));
        }
        require(!model.metaGraphs.empty(), "{}: is a SavedModel without a graph", file->path());
    } else if (model.format == Format::MetaGraph) {
        model.metaGraphs.push_back(readMetaGraphDef(file, file->as<tensorflow::LazyMetaGraph>(), model));
    } else if (model.format == Format::Graph) {
        model.metaGraphs.push_back(
            readGraphDef(file, file->as<tensorflow::LazyGraph>(), tensorflow::OpList::default_instance()));
    } else if (model.format == Format::VariableDef) {
        model.variableDef = variableDefFromProto(file->as<tensorflow::VariableDef>());
    } else {
        model.stored = readLoneTensor(file);
    }
}

std::span<const FormatReader* const> graphFileReaders() {
    static const EventFileReader events;
    static const MessageReader messages;
    static const std::array<const FormatReader*, 2> readers = {&events, &messages};
    return readers;
}

}  // namespace tensorscope
