#include "ui/shell/model_page.h"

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
#include "ui/widgets/parts.h"

#include <QTabBar>

namespace tensorscope::ui {

ModelPage::ModelPage(Workers& workers, Scene scene, const WindowServices& services)
    : document_(workers, std::move(scene)),
      runner_(document_),
      probe_(document_, runner_),
      views_(new QTabWidget),
      panels_(new QTabWidget),
      panes_(Qt::Vertical) {
    const Contents& contents = document_.contents();
    const auto showValues = [this] {
        if (const Item::Kind kind = document_.selected().kind; kind == Item::Kind::Op || kind == Item::Kind::Weight) {
            showView(View::Tensor);
        }
    };
    outline_ = new OutlineView(document_, [this](const Item& item) { followPick(item); }, showValues);
    graph_ = contents.network ? new GraphView(document_, measures_, showValues) : nullptr;
    auto* ops = contents.network ? new OpsView(document_) : nullptr;
    auto* variables = new VariablesView(document_, runner_);
    variables->table().onActivated([showValues](const Item&) { showValues(); });
    variables->table().addAction(services.exportTensor);

    views_->addTab(new OverviewView(document_, services.attachCheckpoint, services.open), "Overview");
    views_->addTab(graph_ != nullptr ? graph_ : new QWidget, "Graph");
    views_->addTab(ops != nullptr ? ops : new QWidget, "Ops");
    views_->addTab(variables, weightsTitle(contents));
    auto* values = new TensorView(workers, probe_, services.exportTensor);
    valueGrid_ = &values->grid();
    views_->addTab(values, "Values");
    views_->addTab(new CompareView(document_, runner_), "Compare");
    views_->setTabVisible(static_cast<int>(View::Graph), graph_ != nullptr);
    views_->setTabVisible(static_cast<int>(View::Ops), ops != nullptr);
    for (const View view : {View::Variables, View::Tensor}) {
        views_->setTabVisible(static_cast<int>(view), contents.network || contents.model->stored);
    }
    connect(&document_, &Document::contentsChanged, this,
            [this] { views_->setTabText(static_cast<int>(View::Variables), weightsTitle(document_.contents())); });

    auto* columns = new QSplitter;
    columns->addWidget(makeFrame("surface", makeRow({outline_})));
    columns->addWidget(makeFrame("surface", makeRow({views_})));
    columns->addWidget(makeFrame("surface", makeRow({new PropertiesView(document_, probe_)})));
    columns->setCollapsible(1, false);
    columns->setStretchFactor(1, 1);
    columns->setSizes({280, 400, 330});
    columns->setHandleWidth(1);
    panes_.setHandleWidth(1);
    panes_.addWidget(columns);
    panes_.addWidget(panels_);
    panes_.setSizes({400, 1});
    panes_.setCollapsible(0, false);
    panes_.setStretchFactor(0, 1);
    setLayout(makeRow({&panes_}));
    setFocusProxy(outline_);

    QList<QAction*> menu{services.exportTensor};
    if (ops != nullptr) {
        auto* run = new RunView(document_, runner_, [this] { showView(View::Tensor); });
        panels_->addTab(run, "Run");
        panes_.setSizes({400, run->preferredHeight() + panels_->tabBar()->sizeHint().height()});
        connect(&runner_, &Runner::stateChanged, run, [this, run] {
            if (!runner_.state()->outcome) {
                panels_->setCurrentWidget(run);
            }
        });
        const RehearsalServices rehearsing{document_, runner_, measures_,
                                           [this](QWidget* view) { views_->setCurrentWidget(view); }};
        auto* debug = new DebugView(rehearsing, editor_);
        auto* profile = new ProfileView(rehearsing);
        views_->insertTab(static_cast<int>(View::Debug), debug, "Debug");
        views_->insertTab(static_cast<int>(View::Profile), profile, "Profile");
        runActions_ = run->actions() + debug->actions() + profile->actions();
        menu = {run->actionFor(Runner::Command::RunToSelected), run->actionFor(Runner::Command::RunSelectedAsTarget),
                debug->overrideAction(), services.exportTensor};
        ops->table().onActivated([showValues](const Item&) { showValues(); });
        ops->table().addActions(menu);
        graph_->offerActions(menu);
    }
    outline_->offerActions(menu);
    panels_->addTab(new WatchView(document_, runner_, probe_, [this] { showView(View::Tensor); }), "Watch");
    auto* problems = new ProblemsView(document_, [this](const Item& item) { followPick(item); });
    connect(problems, &QWidget::windowTitleChanged, this,
            [this, problems](const QString& title) { panels_->setTabText(panels_->indexOf(problems), title); });
    panels_->addTab(problems, problems->windowTitle());
    panels_->setVisible(hasView(View::Tensor));

    // A file that is one tensor has nothing else to show.
    if (!contents.network && contents.weights.size() == 1) {
        document_.select({Item::Kind::Weight, 0});
        showView(View::Tensor);
    }
}

void ModelPage::showView(View view) {
    if (hasView(view)) {
        views_->setCurrentIndex(static_cast<int>(view));
    }
}

void ModelPage::focusSearch() {
    outline_->focusSearch();
}

/// What is picked in the outline should show in the centre too, unless the user is already watching values.
void ModelPage::followPick(const Item& item) {
    const auto current = static_cast<View>(views_->currentIndex());
    if (item.kind == Item::Kind::Graph && current != View::Graph) {
        showView(View::Ops);
    } else if (item.kind == Item::Kind::Op && current == View::Overview) {
        showView(runner_.state()->canLook ? View::Tensor : View::Ops);
    } else if (item.kind == Item::Kind::Weight && current != View::Variables) {
        showView(View::Tensor);
    }
}

}  // namespace tensorscope::ui
