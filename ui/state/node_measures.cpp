#include "ui/state/node_measures.h"

#include <algorithm>

namespace tensorscope::ui {

void NodeMeasures::offer(NodeMeasure measure) {
    const auto old = std::ranges::find(measures_, measure.title, &NodeMeasure::title);
    (old != measures_.end() ? *old : measures_.emplace_back()) = std::move(measure);
    emit changed();
}

void NodeMeasures::withdraw(const QString& title) {
    if (std::erase_if(measures_, [&](const NodeMeasure& measure) { return measure.title == title; }) > 0) {
        emit changed();
    }
}

}  // namespace tensorscope::ui
