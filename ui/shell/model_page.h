#pragma once

#include "ui/state/editor.h"
#include "ui/state/node_measures.h"
#include "ui/state/probe.h"
#include "ui/widgets/file_dialogs.h"

#include <QSplitter>
#include <QTabWidget>

namespace tensorscope::ui {

class GraphView;
class OutlineView;
class ValueGrid;

/// What a page borrows from its window.
struct WindowServices {
    QAction* attachCheckpoint;
    QAction* exportTensor;
    PathHandler open;
};

/// One model's tab: the outline, the views in the centre, the properties, and the panels below.
class ModelPage : public QWidget {
public:
    enum class View { Overview, Graph, Ops, Variables, Tensor, Compare, Debug, Profile };

    ModelPage(Workers& workers, Scene scene, const WindowServices& services);

    Document& document() { return document_; }
    Editor& editor() { return editor_; }
    Runner& runner() { return runner_; }
    Probe& probe() { return probe_; }
    ValueGrid& valueGrid() { return *valueGrid_; }
    NodeMeasures& measures() { return measures_; }
    /// Null for a model without a graph.
    const GraphView* graph() const { return graph_; }

    bool hasView(View view) const { return views_->isTabVisible(static_cast<int>(view)); }
    /// It does nothing if the model has no use for that view.
    void showView(View view);
    void focusSearch();
    /// Empty for a model without a graph.
    const QList<QAction*>& runActions() const { return runActions_; }

private:
    void followPick(const Item& item);

    Document document_;
    Editor editor_{document_};
    NodeMeasures measures_;
    Runner runner_;
    Probe probe_;
    QTabWidget* views_;
    QTabWidget* panels_;
    OutlineView* outline_;
    ValueGrid* valueGrid_;
    GraphView* graph_ = nullptr;
    QList<QAction*> runActions_;
    /// It holds all the views, and is a member so that they go before the state that they use.
    QSplitter panes_;
};

}  // namespace tensorscope::ui
