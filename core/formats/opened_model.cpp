#include "core/formats/opened_model.h"

#include "core/formats/open.h"

namespace tensorscope {

OpenedModel openWithNetwork(const std::string& path, const std::string& checkpoint, std::span<const std::string> tags,
                            Progress& progress) {
    Snapshot model = openModel(path, progress);
    if (!checkpoint.empty()) {
        model = withCheckpoint(model, checkpoint, progress);
    }
    if (!tags.empty()) {
        return {model, std::make_shared<const Network>(model, tags)};
    }
    const MetaGraph* metaGraph = defaultMetaGraph(*model);
    return {model, metaGraph != nullptr ? std::make_shared<const Network>(model, *metaGraph) : nullptr};
}

}  // namespace tensorscope
