#include "ui/shell/window_menus.h"

#include "ui/shell/about_box.h"
#include "ui/shell/edit_commands.h"
#include "ui/shell/welcome_page.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/views/outline_view.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QToolBar>

namespace tensorscope::ui {

WindowMenus::WindowMenus(QMainWindow& window, QToolBar& toolBar, ModelTabs& tabs, FileCommands& files,
                         Preferences& preferences)
    : window_(window),
      toolBar_(toolBar),
      tabs_(tabs),
      files_(files),
      preferences_(preferences),
      services_{.preferences = preferences, .open = [&files](const std::string& path) { files.open(path); }} {
    addFileMenu();
    toolBar.addSeparator();
    addEditMenu();
    toolBar.addSeparator();
    addViewMenu();
    toolBar.addSeparator();
    runMenu_ = window.menuBar()->addMenu("&Run");
    window.menuBar()->addMenu("&Help")->addAction("&About Tensorscope", this, [&window] { showAboutBox(window); });
    listRecentPaths();
}

QWidget* WindowMenus::welcomePage() const {
    return welcome_;
}

QAction* WindowMenus::addPageAction(QMenu& menu, const QString& text, const QKeySequence& keys,
                                    const std::function<void(ModelPage&)>& act, PageTest isPossible) {
    QAction* action = menu.addAction(text, keys, this, [this, act] { act(*tabs_.currentPage()); });
    pageActions_.emplace_back(action, std::move(isPossible));
    return action;
}

void WindowMenus::addFileMenu() {
    QMenu& menu = *window_.menuBar()->addMenu("&File");
    addOpeningActions(menu);
    menu.addSeparator();
    addWritingActions(menu);
    menu.addSeparator();
    tabs_.addActions({
        addPageAction(menu, "Reloa&d", QKeySequence("Ctrl+R"), &ModelPage::reload),
        addPageAction(
            menu, "Copy &Path", {},
            [](ModelPage& page) { QApplication::clipboard()->setText(QString::fromStdString(page.editor().path())); }),
        addPageAction(menu, "C&lose Model", QKeySequence("Ctrl+W"),
                      [this](ModelPage&) { emit tabs_.tabCloseRequested(tabs_.currentIndex()); }),
    });
    menu.addAction("&Quit", QKeySequence("Ctrl+Q"), &window_, &QWidget::close);
}

void WindowMenus::addOpeningActions(QMenu& menu) {
    QAction* openFile = menu.addAction(themedIcon("open"), "&Open File…", QKeySequence::Open, this,
                                       [this] { askForFile(&window_, "Open a Model", services_.open); });
    QAction* openFolder = menu.addAction(themedIcon("folder"), "Open &Folder…", QKeySequence("Ctrl+Shift+O"), this,
                                         [this] { askForFolder(&window_, "Open a Model's Folder", services_.open); });
    recentMenu_ = menu.addMenu("Open &Recent");
    QMenu* sampleMenu = menu.addMenu("Open Sa&mple");
    for (const Sample& sample : samples()) {
        sampleMenu->addAction(sample.title, this, [this, sample] { files_.open(sample.path.toStdString()); });
    }
    newVariableDef_ = menu.addAction("&New VariableDef…", this, [this] { files_.newVariableDef(); });
    services_.attachCheckpoint = addPageAction(
        menu, "Attach &Checkpoint…", {},
        [](ModelPage& page) {
            askForFile(&page, "Attach a Checkpoint",
                       [&page](const std::string& path) { page.document().attachCheckpoint(path); });
        },
        [](ModelPage& page) { return page.document().contents().network != nullptr; });
    welcome_ = new WelcomePage(openFile, openFolder, services_.open);
    toolBar_.addAction(openFile);
}

void WindowMenus::addWritingActions(QMenu& menu) {
    const auto addWriter = [&](const QString& text, const QKeySequence& keys, void (FileCommands::*write)(ModelPage&),
                               const PageTest& hasContent) {
        return addPageAction(
            menu, text, keys, [this, write](ModelPage& page) { (files_.*write)(page); },
            [this, hasContent](ModelPage& page) { return !files_.isWriting() && hasContent(page); });
    };
    QAction* save = addPageAction(
        menu, "&Save", QKeySequence::Save, [this](ModelPage& page) { files_.save(page); },
        [this](ModelPage& page) {
            return !files_.isWriting() && page.editor().isModified() && !page.editor().isBusy();
        });
    addWriter("Save &As…", QKeySequence("Ctrl+Shift+S"), &FileCommands::saveAs, [](ModelPage&) { return true; });
    services_.exportTensor = addWriter("&Export Tensor…", QKeySequence("Ctrl+E"), &FileCommands::exportTensor,
                                       [](ModelPage& page) { return page.probe().reading().source != nullptr; });
    addWriter("Export All &Weights…", QKeySequence("Ctrl+Shift+E"), &FileCommands::exportWeights,
              [](ModelPage& page) { return !page.document().contents().weights.empty(); });
    addWriter("Export O&utputs…", {}, &FileCommands::exportOutputs,
              [](ModelPage& page) { return !page.runner().state()->outputs.empty(); });
    for (const bool freezes : {true, false}) {
        addPageAction(
            menu, freezes ? "Free&ze…" : "Ex&tract…", {},
            [this, freezes](ModelPage& page) { files_.extractGraph(page, freezes); },
            [this](ModelPage& page) { return !files_.isWriting() && page.document().contents().network; });
    }
    save->setIcon(themedIcon("save"));
    services_.exportTensor->setIcon(themedIcon("export"));
    toolBar_.addActions({save, services_.exportTensor});
}

void WindowMenus::addEditMenu() {
    QMenu& menu = *window_.menuBar()->addMenu("&Edit");
    const auto addTravel = [&](const char* icon, QKeySequence::StandardKey keys, Editor::Direction direction) {
        QAction* action = addPageAction(
            menu, {}, keys, [direction](ModelPage& page) { page.editor().travel(direction); },
            [direction](ModelPage& page) { return !page.editor().next(direction).isEmpty(); });
        action->setShortcuts(keys);
        action->setIcon(themedIcon(icon));
        toolBar_.addAction(action);
        return action;
    };
    undo_ = addTravel("undo", QKeySequence::Undo, Editor::Direction::Undo);
    redo_ = addTravel("redo", QKeySequence::Redo, Editor::Direction::Redo);
    for (const std::vector<EditCommand>& group : {valueCommands(), structureCommands()}) {
        menu.addSeparator();
        for (const EditCommand& command : group) {
            QAction* action = addPageAction(menu, command.text, command.keys, command.act, command.isPossible);
            for (const Item::Kind kind : command.kinds) {
                (kind == Item::Kind::Weight ? services_.weightEdits : services_.opEdits) << action;
            }
        }
    }
}

void WindowMenus::addViewMenu() {
    QMenu& menu = *window_.menuBar()->addMenu("&View");
    for (const int step : {-1, 1}) {
        QAction* action = addPageAction(
            menu, step < 0 ? "&Back" : "&Forward", step < 0 ? QKeySequence::Back : QKeySequence::Forward,
            [step](ModelPage& page) { page.document().navigate(step); },
            [step](ModelPage& page) { return page.document().canNavigate(step); });
        action->setIcon(themedIcon(step < 0 ? "back" : "forward"));
        toolBar_.addAction(action);
    }
    addPageAction(menu, "&Search", QKeySequence::Find, &ModelPage::focusSearch)->setIcon(themedIcon("search"));
    for (const int step : {1, -1}) {
        addPageAction(menu, step > 0 ? "Next &Match" : "Previous Ma&tch", QKeySequence(step > 0 ? "F3" : "Shift+F3"),
                      [step](ModelPage& page) { page.outline().stepToMatch(step); });
    }

    menu.addSeparator();
    int number = 0;
    for (const char* title :
         {"&Overview", "&Graph", "O&ps", "&Variables", "Va&lues", "&Compare", "&Debug", "P&rofile"}) {
        const auto view = static_cast<ModelPage::View>(number++);
        addPageAction(
            menu, title, QKeySequence(QString("Ctrl+%1").arg(number)), [view](ModelPage& page) { page.showView(view); },
            [view](ModelPage& page) { return page.hasView(view); });
    }

    menu.addSeparator();
    number = 0;
    for (const char* title : {"R&un Panel", "&Watch", "Probl&ems"}) {
        const auto panel = static_cast<ModelPage::Panel>(number++);
        addPageAction(
            menu, title, QKeySequence(QString("Alt+%1").arg(number)),
            [panel](ModelPage& page) { page.showPanel(panel); },
            [panel](ModelPage& page) { return page.hasPanel(panel); });
    }

    menu.addSeparator();
    for (const int step : {1, -1}) {
        addPageAction(
            menu, step > 0 ? "&Next Model" : "Prev&ious Model", QKeySequence(step > 0 ? "Ctrl+PgDown" : "Ctrl+PgUp"),
            [this, step](ModelPage&) { tabs_.step(step); }, [this](ModelPage&) { return tabs_.count() > 1; });
    }

    menu.addSeparator();
    addLayoutActions(*menu.addMenu("La&yout"));
    addAppearanceMenu(*menu.addMenu("&Appearance"));
}

void WindowMenus::addLayoutActions(QMenu& menu) {
    const auto addPane = [&](Pane pane, const char* title, const char* keys) {
        QAction* action = addPageAction(menu, title, QKeySequence(keys), [this, pane](ModelPage& page) {
            page.panes().setShown(pane, !preferences_.isShown(pane));
        });
        action->setCheckable(true);
        connect(&menu, &QMenu::aboutToShow, action,
                [this, action, pane] { action->setChecked(preferences_.isShown(pane)); });
    };
    addPane(Pane::Outline, "&Outline", "Ctrl+B");
    addPane(Pane::Properties, "&Properties", "Ctrl+Shift+B");
    addPane(Pane::Panels, "P&anels", "Alt+0");
    addPageAction(menu, "&Reset Layout", {}, [this](ModelPage& page) {
        preferences_.resetPanes();
        page.panes().recall();
    });
    menu.addSeparator();
    QAction* onGraph =
        menu.addAction("Open Models on Their &Graph", this, [this](bool isOn) { preferences_.setOpensOnGraph(isOn); });
    onGraph->setCheckable(true);
    onGraph->setChecked(preferences_.opensOnGraph());
    menu.addAction("&Full Screen", QKeySequence("Ctrl+Shift+F"), this,
                   [this] { window_.setWindowState(window_.windowState() ^ Qt::WindowFullScreen); });
}

void WindowMenus::addAppearanceMenu(QMenu& menu) {
    auto* group = new QActionGroup(this);
    for (const char* title : {"&System", "&Light", "&Dark"}) {
        const auto appearance = static_cast<Appearance>(group->actions().size());
        QAction* action = menu.addAction(title, this, [this, appearance] {
            preferences_.setAppearance(appearance);
            applyTheme(appearance);
        });
        action->setCheckable(true);
        action->setChecked(appearance == preferences_.appearance());
        group->addAction(action);
    }
}

void WindowMenus::listRecentPaths() {
    const QStringList paths = preferences_.recentPaths();
    welcome_->setRecentPaths(paths);
    recentMenu_->clear();
    recentMenu_->setEnabled(!paths.isEmpty());
    for (const QString& path : paths) {
        recentMenu_->addAction(withoutMnemonics(shown(path.toStdString())), this,
                               [this, path] { files_.open(path.toStdString()); });
    }
    recentMenu_->addSeparator();
    const auto forget = [this] {
        preferences_.clearRecentPaths();
        listRecentPaths();
    };
    // Queued, since it deletes the action that calls it.
    connect(recentMenu_->addAction("&Clear This List"), &QAction::triggered, this, forget, Qt::QueuedConnection);
}

void WindowMenus::followPage() {
    const ModelPage* page = tabs_.currentPage();
    runMenu_->clear();
    runMenu_->addActions(page != nullptr ? page->runActions() : QList<QAction*>());
    runMenu_->menuAction()->setEnabled(!runMenu_->isEmpty());
}

void WindowMenus::refresh() {
    ModelPage* page = tabs_.currentPage();
    const auto next = [page](Editor::Direction direction) {
        return page != nullptr ? withoutMnemonics(page->editor().next(direction)) : QString();
    };
    undo_->setText(("&Undo " + next(Editor::Direction::Undo)).trimmed());
    redo_->setText(("&Redo " + next(Editor::Direction::Redo)).trimmed());
    newVariableDef_->setEnabled(!files_.isWriting());
    for (const auto& [action, isPossible] : pageActions_) {
        action->setEnabled(page != nullptr && (!isPossible || isPossible(*page)));
    }
}

}  // namespace tensorscope::ui
