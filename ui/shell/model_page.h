#pragma once

#include "ui/shell/pane_layout.h"
#include "ui/shell/reload_offer.h"
#include "ui/state/editor.h"
#include "ui/state/node_measures.h"
#include "ui/state/probe.h"
#include "ui/widgets/file_dialogs.h"

#include <QTabWidget>

namespace tensorscope::ui {

class GraphView;
class OutlineView;
class PropertiesView;
class RunView;
class ValueGrid;

/// What a page borrows from its window.
struct WindowServices {
    Preferences& preferences;
    PathHandler open;
    QAction* attachCheckpoint = nullptr;
    QAction* exportTensor = nullptr;
    /// For the context menus of rows.
    QList<QAction*> weightEdits = {};
    QList<QAction*> opEdits = {};
};

/// One model's tab: the outline, the views in the centre, the properties, and the panels below.
class ModelPage : public QWidget {
public:
    enum class View { Overview, Graph, Ops, Variables, Tensor, Compare, Debug, Profile };
    enum class Panel { Run, Watch, Problems };

    ModelPage(Workers& workers, Scene scene, const WindowServices& services);

    Document& document() { return document_; }
    Editor& editor() { return editor_; }
    Runner& runner() { return runner_; }
    Probe& probe() { return probe_; }
    ValueGrid& valueGrid() { return *valueGrid_; }
    NodeMeasures& measures() { return measures_; }
    OutlineView& outline() { return *outline_; }
    PaneLayout& panes() { return panes_; }
    /// Null for a model without a graph.
    const GraphView* graph() const { return graph_; }

    bool hasView(View view) const { return views_->isTabVisible(static_cast<int>(view)); }
    /// It does nothing if the model has no use for that view.
    void showView(View view);
    bool hasPanel(Panel panel) const { return hasView(View::Tensor) && panels_->isTabVisible(static_cast<int>(panel)); }
    void showPanel(Panel panel);
    void focusSearch();
    void showVariableDef();
    /// Reads the files anew, but asks first if that would lose edits.
    void reload() { reloadOffer_.reloadOrAsk(); }
    /// Empty for a model without a graph.
    const QList<QAction*>& runActions() const { return runActions_; }

private:
    void addViews(const WindowServices& services, const RunView* run);
    /// Gives the height that they ask for.
    int addPanels(RunView* run);
    /// For context menus: it shows the selected op or weight in that view.
    QAction* makeViewAction(const QString& text, const char* icon, View view);
    void showValues();
    void followPick(const Item& item);

    Document document_;
    Editor editor_{document_};
    NodeMeasures measures_;
    Runner runner_;
    Probe probe_;
    QTabWidget* views_;
    QTabWidget* panels_;
    OutlineView* outline_;
    PropertiesView* properties_ = nullptr;
    ValueGrid* valueGrid_ = nullptr;
    GraphView* graph_ = nullptr;
    QList<QAction*> runActions_;
    /// These hold all the views, and are members so that they go before the state that they use.
    ReloadOffer reloadOffer_;
    PaneLayout panes_;
};

}  // namespace tensorscope::ui
