#pragma once

#include "ui/state/scene.h"

#include <QString>

namespace tensorscope::ui {

/// Links what an analysis names to what the window can select. It belongs on a worker.
class SubjectFinder {
public:
    explicit SubjectFinder(const Scene& scene);

    /// The weight with that name, else the node, which is the network's unless a function is named.
    std::optional<Item> find(std::string_view tensor, NodeId node, std::string_view function = {}) const;
    /// The name as the other views show it.
    QString labelOf(std::string_view name, const std::optional<Item>& item) const;

private:
    const Scene& scene_;
    std::unordered_map<std::string_view, int> weights_;
    /// For each node of the network, the first signature that needs it, or -1.
    std::vector<int> signatures_;
};

}  // namespace tensorscope::ui
