#include "ui/models/subject_finder.h"

#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {

SubjectFinder::SubjectFinder(const Scene& scene) : scene_(scene) {
    const Contents& contents = *scene.contents;
    for (int index = 0; index < std::ssize(contents.weights); ++index) {
        weights_.emplace(contents.weights[index].name, index);
    }
    if (const NetworkPointer& network = contents.network) {
        signatures_.resize(network->graph().size(), -1);
        for (auto entry = static_cast<int>(network->entryPoints().size()) - 1; entry >= 0; --entry) {
            for (const NodeId id : pathOf(*network, network->entryPoints()[entry])) {
                signatures_[id] = entry;
            }
        }
    }
}

std::optional<Item> SubjectFinder::find(std::string_view tensor, NodeId node, std::string_view function) const {
    if (const auto weight = weights_.find(tensor); weight != weights_.end()) {
        return Item{Item::Kind::Weight, weight->second};
    }
    if (node == noNode) {
        return std::nullopt;
    }
    if (!function.empty()) {
        const std::vector<std::string>& names = scene_.contents->network->library().names();
        const auto index = static_cast<int>(std::ranges::find(names, function) - names.begin());
        return Item::ofOp({GraphChoice::Kind::Function, index}, {node, 0});
    }
    const Item item = scene_.opItem({node, 0});
    const bool isInlined = node >= scene_.contents->network->metaGraph().graph->size();
    return isInlined && signatures_[node] >= 0
               ? Item::ofOp({GraphChoice::Kind::Signature, signatures_[node]}, {node, 0})
               : item;
}

QString SubjectFinder::labelOf(std::string_view name, const std::optional<Item>& item) const {
    const bool isWeight = item && item->kind == Item::Kind::Weight;
    return isWeight ? shown(scene_.contents->weights[item->index].label) : shown(withoutWrappers(name));
}

}  // namespace tensorscope::ui
