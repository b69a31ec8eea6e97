#pragma once

#include "ui/state/node_measures.h"
#include "ui/widgets/graph_look.h"

#include <QComboBox>

namespace tensorscope::ui {

/// Lists what a graph can be coloured by: the ops' families, their costs, and what runs have measured.
class GraphColouring : public QObject {
public:
    /// It belongs to its box. `changed` is called when shadingOf() may give another answer.
    GraphColouring(const NodeMeasures& measures, const std::function<void()>& changed);

    QComboBox* box() const { return static_cast<QComboBox*>(parent()); }
    Shading shadingOf(const GraphParts& parts) const;

private:
    void list();

    const NodeMeasures& measures_;
};

}  // namespace tensorscope::ui
