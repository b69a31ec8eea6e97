#include "ui/state/edit_targets.h"

#include <algorithm>

namespace tensorscope::ui {

const Node* nodeOf(const Document& document, const Item& item) {
    if (item.kind != Item::Kind::Op || document.scene().shown->isFunction()) {
        return nullptr;
    }
    const Graph& graph = *document.contents().network->metaGraph().graph;
    return item.index < graph.size() ? &graph[item.index] : nullptr;
}

const Weight* selectedWeight(const Document& document) {
    const Contents& contents = document.contents();
    const Item& item = document.selected();
    if (item.kind == Item::Kind::Weight) {
        return &contents.weights[item.index];
    }
    const auto found = contents.weightOfNode.find(nodeOf(document, item) != nullptr ? item.index : noNode);
    return found == contents.weightOfNode.end() ? nullptr : &contents.weights[found->second];
}

const Variable* selectedVariable(const Document& document) {
    if (const Weight* weight = selectedWeight(document)) {
        return weight->variable;
    }
    const Item& item = document.selected();
    if (nodeOf(document, item) == nullptr) {
        return nullptr;
    }
    const std::vector<Variable>& variables = document.contents().network->variables();
    const auto found = std::ranges::lower_bound(variables, item.index, {}, &Variable::node);
    return found != variables.end() && found->node == item.index ? &*found : nullptr;
}

const VariableDef* selectedVariableDef(const Document& document) {
    if (const std::optional<VariableDef>& lone = document.contents().model->variableDef) {
        return &*lone;
    }
    const Variable* variable = selectedVariable(document);
    return variable != nullptr ? variable->def : nullptr;
}

bool offersVariableDef(const Document& document) {
    const Variable* variable = selectedVariable(document);
    return selectedVariableDef(document) != nullptr || (variable != nullptr && variable->initializer != noNode &&
                                                        document.contents().model->format != Format::Graph);
}

}  // namespace tensorscope::ui
