#include "ui/shell/model_page.h"

#include "ui/style/icons.h"
#include "ui/views/compare_view.h"
#include "ui/views/debug_view.h"
#include "ui/views/graph_view.h"
#include "ui/views/ops_view.h"
#include "ui/views/outline_view.h"
#include "ui/views/overview_view.h"
#include "ui/views/problems_view.h"
#include "ui/views/profile_view.h"
#include "ui/views/properties_view.h"
#include "ui/views/run_view.h"
#include "ui/views/tensor_view.h"
#include "ui/views/variables_view.h"
#include "ui/views/watch_view.h"
#include "ui/widgets/deferred_view.h"
#include "ui/widgets/parts.h"

#include <QTabBar>

namespace tensorscope::ui {
namespace {

/// A null view keeps the tab's place, hidden.
void addTab(QTabWidget& tabs, QWidget* view, const QString& title) {
    const int index = tabs.addTab(view != nullptr ? new DeferredView(view) : new QWidget, title);
    tabs.setTabVisible(index, view != nullptr);
}

void bringToFront(QTabWidget& tabs, const QWidget* view) {
    for (int index = 0; index < tabs.count(); ++index) {
        if (const auto* tab = dynamic_cast<DeferredView*>(tabs.widget(index)); tab != nullptr && tab->view() == view) {
            tabs.setCurrentIndex(index);
        }
    }
}

bool hasValues(const Item& item) {
    return item.kind == Item::Kind::Op || item.kind == Item::Kind::Weight;
}

}  // namespace

ModelPage::ModelPage(Workers& workers, Scene scene, const WindowServices& services)
    : document_(workers, std::move(scene)),
      runner_(document_),
      probe_(document_, runner_),
      views_(new QTabWidget),
      panels_(new QTabWidget),
      outline_(new OutlineView(
          document_, [this](const Item& item) { followPick(item); }, [this] { showValues(); })),
      reloadOffer_(workers, editor_),
      panes_(services.preferences) {
    const Contents& contents = document_.contents();
    views_->tabBar()->setAccessibleName("Views");
    panels_->tabBar()->setAccessibleName("Panels");
    auto* run = contents.network ? new RunView(document_, runner_, [this] { showView(View::Tensor); }) : nullptr;
    addViews(services, run);
    const int panelHeight = addPanels(run);
    properties_ = new PropertiesView(document_, editor_, probe_);
    panes_.fill(outline_, views_, properties_, panels_, panelHeight);
    QVBoxLayout* column = makeColumn({&reloadOffer_});
    column->addWidget(&panes_, 1);
    setLayout(column);
    setFocusProxy(outline_);

    if (contents.network && services.preferences.opensOnGraph() && !document_.scene().shown->listed.empty()) {
        showView(View::Graph);
    } else if (!contents.network && contents.weights.size() == 1) {
        // A file that is one tensor has nothing else to show.
        document_.select({Item::Kind::Weight, 0});
        showView(View::Tensor);
    }
}

void ModelPage::addViews(const WindowServices& services, const RunView* run) {
    const Contents& contents = document_.contents();
    const RehearsalServices rehearsing{document_, runner_, measures_,
                                       [this](QWidget* view) { bringToFront(*views_, view); }};
    graph_ = run != nullptr ? new GraphView(document_, measures_, [this] { showValues(); }) : nullptr;
    auto* ops = run != nullptr ? new OpsView(document_) : nullptr;
    auto* variables = new VariablesView(document_, runner_);
    auto* values = new TensorView(document_.workers(), probe_, services.exportTensor);
    auto* debug = run != nullptr ? new DebugView(rehearsing, editor_) : nullptr;
    auto* profile = run != nullptr ? new ProfileView(rehearsing) : nullptr;
    valueGrid_ = &values->grid();

    addTab(*views_, new OverviewView(document_, services.attachCheckpoint, services.open), "Overview");
    addTab(*views_, graph_, "Graph");
    addTab(*views_, ops, "Ops");
    addTab(*views_, variables, weightsTitle(contents));
    addTab(*views_, values, "Values");
    addTab(*views_, new CompareView(document_, runner_), "Compare");
    addTab(*views_, debug, "Debug");
    addTab(*views_, profile, "Profile");
    for (const View view : {View::Variables, View::Tensor}) {
        views_->setTabVisible(static_cast<int>(view), contents.network || contents.model->stored);
    }
    connect(&document_, &Document::contentsChanged, this,
            [this] { views_->setTabText(static_cast<int>(View::Variables), weightsTitle(document_.contents())); });

    QList<QAction*> showing{makeViewAction("Show Values", "tensor", View::Tensor)};
    QList<QAction*> acting{services.exportTensor};
    if (run != nullptr) {
        runActions_ = run->actions() + debug->actions() + profile->actions();
        showing << makeViewAction("Show in Graph", "graph", View::Graph);
        acting = {run->actionFor(Runner::Command::RunToSelected), run->actionFor(Runner::Command::RunSelectedAsTarget),
                  debug->overrideAction(), services.exportTensor};
        ops->table().onActivated([this](const Item&) { showValues(); });
        ops->table().addActions(showing + acting + services.opEdits);
        graph_->offerActions(acting + services.opEdits);
    }
    variables->table().onActivated([this](const Item&) { showValues(); });
    variables->table().addActions(showing + QList{services.exportTensor} + services.weightEdits);
    outline_->offerActions(showing + acting);
}

int ModelPage::addPanels(RunView* run) {
    auto* problems = new ProblemsView(document_, [this](const Item& item) { followPick(item); });
    addTab(*panels_, run, "Run");
    addTab(*panels_, new WatchView(document_, runner_, probe_, [this] { showView(View::Tensor); }), "Watch");
    addTab(*panels_, problems, problems->windowTitle());
    panels_->setCurrentIndex(static_cast<int>(run != nullptr ? Panel::Run : Panel::Watch));
    connect(problems, &QWidget::windowTitleChanged, this,
            [this](const QString& title) { panels_->setTabText(static_cast<int>(Panel::Problems), title); });
    connect(&runner_, &Runner::stateChanged, this, [this] {
        if (!runner_.state()->outcome) {
            panes_.setShown(Pane::Panels, true);
            panels_->setCurrentIndex(static_cast<int>(Panel::Run));
        }
    });
    const int line = fontMetrics().height();
    return run != nullptr ? run->preferredHeight() + line + 20 : hasView(View::Tensor) ? 11 * line : 0;
}

QAction* ModelPage::makeViewAction(const QString& text, const char* icon, View view) {
    auto* action = new QAction(themedIcon(icon), text, this);
    const auto enable = [this, action] { action->setEnabled(hasValues(document_.selected())); };
    connect(action, &QAction::triggered, this, [this, view] { showView(view); });
    connect(&document_, &Document::selectionChanged, action, enable);
    enable();
    return action;
}

void ModelPage::showView(View view) {
    if (hasView(view)) {
        views_->setCurrentIndex(static_cast<int>(view));
    }
}

void ModelPage::showPanel(Panel panel) {
    panes_.setShown(Pane::Panels, true);
    panels_->setCurrentIndex(static_cast<int>(panel));
    panels_->currentWidget()->setFocus();
}

void ModelPage::focusSearch() {
    panes_.setShown(Pane::Outline, true);
    outline_->focusSearch();
}

void ModelPage::showVariableDef() {
    panes_.setShown(Pane::Properties, true);
    properties_->showVariableDef();
}

void ModelPage::showValues() {
    if (hasValues(document_.selected())) {
        showView(View::Tensor);
    }
}

/// What is picked in the outline should show in the centre too, unless the user is already watching values.
void ModelPage::followPick(const Item& item) {
    const auto current = static_cast<View>(views_->currentIndex());
    if (item.kind == Item::Kind::Graph && current != View::Graph) {
        showView(View::Ops);
    } else if (item.kind == Item::Kind::Op && current == View::Overview) {
        showView(runner_.state()->canLook ? View::Tensor : View::Ops);
    } else if (item.kind == Item::Kind::Weight && current != View::Variables && current != View::Graph) {
        showView(View::Tensor);
    }
}

}  // namespace tensorscope::ui
