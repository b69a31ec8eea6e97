#include "core/edit/renaming.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/name_pattern.h"
#include "core/edit/tensor_edits.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/editing/graph_editor.h"
#include "core/formats/editing/object_graphs.h"
#include "core/graph/state.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

/// Each name in a model, and whether a node or a variable has it.
using Names = std::unordered_map<std::string, bool, NameHash, std::equal_to<>>;

Names namesIn(const Model& model) {
    Names names;
    for (const MetaGraph& metaGraph : model.metaGraphs) {
        for (const Node& node : metaGraph.graph->nodes()) {
            names.try_emplace(node.name, true);
            if (isVariable(node)) {
                names.try_emplace(resourceKey(node), true);
            }
        }
    }
    for (const StoredTensor& tensor : model.stored ? model.stored->tensors() : std::span<const StoredTensor>()) {
        if (tensor.name != objectGraphKey) {
            names.try_emplace(tensor.name, false);
        }
    }
    return names;
}

void requireFree(const Names& names, const Renaming& renaming) {
    NameSet given;
    for (const auto& [from, to] : renaming) {
        require(!to.empty(), "'{}' would be left without a name", from);
        require((!names.contains(to) || renaming.contains(to)) && to != objectGraphKey && given.insert(to).second,
                "'{}' cannot become '{}', as that name is taken", from, to);
        const bool isInGraph = names.at(from);
        require(!isInGraph || validNodeName(to) == to,
                "'{}' is no name for a node, which begins with a letter or digit and goes on with those and _./->", to);
    }
}

}  // namespace

Renaming planRenaming(const Model& model, std::string_view from, std::string_view to) {
    const Names names = namesIn(model);
    if (!names.contains(from) && from.ends_with(":0")) {
        from.remove_suffix(2);
        to.remove_suffix(to.ends_with(":0") ? 2 : 0);
    }
    Renaming renaming;
    if (names.contains(from)) {
        renaming.emplace(from, to);
    } else {
        const NamePattern pattern(from);
        const NamePattern replacement(to);
        for (const auto& [name, isInGraph] : names) {
            if (auto result = pattern.replaced(name, replacement)) {
                renaming.emplace(name, std::move(*result));
            }
        }
    }
    if (renaming.empty()) {
        std::vector<std::string> candidates;
        std::ranges::transform(names, std::back_inserter(candidates), &Names::value_type::first);
        std::ranges::sort(candidates);
        const std::string hint = didYouMean(from, candidates);
        fail("no stored tensor, variable or node is named '{}'{}{}", from, hint.empty() ? "" : ".", hint);
    }
    std::erase_if(renaming, [](const auto& entry) { return entry.first == entry.second; });
    requireFree(names, renaming);
    return renaming;
}

Snapshot rename(const Snapshot& model, const Renaming& renaming) {
    for (const auto& [from, to] : hasObjectGraph(*model) ? renaming : Renaming()) {
        const std::string_view ending =
            std::string_view(from).substr(std::min(from.find("/.ATTRIBUTES/"), from.size()));
        require(to.ends_with(ending), "TensorFlow 2 could not load '{}', as that key must end in '{}'", to, ending);
    }
    const Snapshot withKeys =
        model->stored ? withStored(model, withKeysChanged(model->stored->tensors(), renaming, {})) : model;
    if (model->metaGraphs.empty()) {
        return withKeys;
    }
    GraphEditor editor(model);
    editor.rename(renaming);
    return editor.finish(withKeys->stored);
}

std::string validNodeName(std::string_view name) {
    const auto mayBegin = [](unsigned char c) { return (c < 0x80 && std::isalnum(c) != 0) || c == '.'; };
    std::string valid(name);
    std::ranges::replace_if(
        valid, [&](char c) { return !mayBegin(c) && std::string_view("_/->").find(c) == std::string_view::npos; }, '_');
    return !valid.empty() && mayBegin(valid.front()) ? valid : "n" + valid;
}

}  // namespace tensorscope
