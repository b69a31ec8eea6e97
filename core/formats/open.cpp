#include "core/formats/open.h"

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/foreign.h"
#include "core/formats/graphs/graph_files.h"
#include "core/formats/graphs/saved_model_folder.h"
#include "core/formats/tensors/tensor_files.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

/// More entries of a folder than this are not searched for a model or a near name.
constexpr std::size_t mostSearchedEntries = 1000;

struct Candidate {
    const FormatReader* reader = nullptr;
    Match match = Match::No;
};

/// Of equal matches, the first.
Candidate bestReader(const InputFile& file, std::span<const FormatReader* const> readers, Candidate best = {}) {
    for (const FormatReader* reader : readers) {
        if (best.match == Match::Certain) {
            break;
        }
        if (const Match match = reader->sniff(file); match > best.match) {
            best = {reader, match};
        }
    }
    return best;
}

Model readFile(const std::string& path, Progress& progress) {
    const auto file = std::make_shared<const InputFile>(path);
    require(file->size() > 0, "{}: is empty", path);
    const Candidate best = bestReader(*file, graphFileReaders(), bestReader(*file, tensorFileReaders()));
    if (best.match != Match::Certain) {
        if (const auto foreign = describeForeignFile(*file)) {
            fail("{}: is {}", path, *foreign);
        }
    }
    if (best.reader == nullptr) {
        fail("{}: is {}", path, describeUnknownFile(*file));
    }
    return best.reader->read(file, progress);
}

std::vector<std::string> namesIn(const fs::path& folder) {
    std::vector<std::string> names;
    for (const std::string& path : pathsIn(folder)) {
        names.push_back(fs::path(path).filename());
    }
    names.resize(std::min(names.size(), mostSearchedEntries));
    return names;
}

bool holdsGraph(const fs::path& path) try {
    return isFolder(path) ? findSavedModelFile(path).has_value()
                          : bestReader(InputFile(path), graphFileReaders()).match == Match::Certain;
} catch (const Error&) {
    return false;
}

/// For a folder that is neither a SavedModel nor a checkpoint, such as an export with one version or a log folder.
fs::path onlyModelIn(const fs::path& folder) {
    std::vector<std::string> names = namesIn(folder);
    std::erase_if(names, [&](const std::string& name) { return !holdsGraph(folder / name); });
    require(!names.empty(), "{}: is a folder with no SavedModel, checkpoint or graph in it", folder.native());
    constexpr std::size_t mostListed = 5;
    const auto listed = std::span(names).first(std::min(names.size(), mostListed));
    require(names.size() == 1, "{}: is a folder of {} models, so name one, such as {}", folder.native(), names.size(),
            printable(fmt::to_string(fmt::join(listed, ", "))));
    return folder / names.front();
}

std::string graphBeside(const std::string& prefix) {
    for (const fs::path& graph : {fs::path(prefix + ".meta"), fs::path(prefix).replace_filename("graph.pbtxt")}) {
        if (isFile(graph)) {
            return graph;
        }
    }
    return {};
}

Model readPath(const fs::path& path, Progress& progress) {
    if (const auto file = findSavedModelFile(path)) {
        return readFile(*file, progress);
    }
    if (const auto location = findCheckpoint(path)) {
        Model model = readCheckpoint(*location, progress);
        model.graphBeside = graphBeside(location->prefix);
        return model;
    }
    if (isFolder(path)) {
        return readPath(onlyModelIn(path), progress);
    }
    if (std::error_code error; !fs::exists(path, error) && !error) {
        const std::string suggestion = didYouMean(path.filename().native(), namesIn(folderOf(path)));
        fail("{}: no such file, folder or checkpoint{}{}", path.native(), suggestion.empty() ? "" : ".", suggestion);
    }
    return readFile(path, progress);
}

}  // namespace

Snapshot openModel(const std::string& path, Progress& progress) {
    require(!path.empty(), "no file is named");
    try {
        return std::make_shared<const Model>(readPath(path, progress));
    } catch (const std::bad_alloc&) {
        fail("{}: there is not enough memory to open it", path);
    }
}

Snapshot withCheckpoint(const Snapshot& model, const std::string& path, Progress& progress) {
    require(!model->metaGraphs.empty(), "{}: has no graph to restore a checkpoint into", model->path);
    const Snapshot source = openModel(path, progress);
    require(source->stored != nullptr, "{}: is a {} without a checkpoint", source->path, source->description);
    auto result = std::make_shared<Model>(*model);
    result->stored = source->stored;
    result->checkpointChoices = source->checkpointChoices;
    result->notices.insert(result->notices.end(), source->notices.begin(), source->notices.end());
    return result;
}

}  // namespace tensorscope
