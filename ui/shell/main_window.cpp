#include "ui/shell/main_window.h"

#include "ui/shell/edit_commands.h"
#include "ui/shell/welcome_page.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/task_progress.h"

#include <QActionGroup>
#include <QApplication>
#include <QDropEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QToolBar>

#include <algorithm>

namespace tensorscope::ui {
namespace {

QList<QUrl> localFiles(const QMimeData& data) {
    QList<QUrl> urls = data.urls();
    urls.removeIf([](const QUrl& url) { return !url.isLocalFile(); });
    return urls;
}

}  // namespace

MainWindow::MainWindow(Preferences& preferences)
    : preferences_(preferences),
      banner_(new Banner(Banner::Closing::ByUser)),
      files_(workers_, *this, *banner_,
             [this](Scene scene, const QString& path) {
                 addPage(std::move(scene));
                 preferences_.addRecentPath(path);
                 listRecentPaths();
             }),
      tabs_(new QTabBar),
      pages_(new QStackedWidget) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    if (!restoreGeometry(preferences.geometry())) {
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    }
    banner_->setAccessibleName("Message");
    services_.open = [this](const std::string& path) { open(path); };

    QToolBar* toolBar = addToolBar("Main");
    toolBar->setMovable(false);
    toolBar->setIconSize({18, 18});
    addFileMenu(*toolBar);
    toolBar->addSeparator();
    addEditMenu(*toolBar);
    toolBar->addSeparator();
    addViewMenu(*toolBar);
    runMenu_ = menuBar()->addMenu("&Run");
    addHelpMenu();
    toolBar->addSeparator();
    toolBar->addWidget(makeTabStrip());

    pages_->addWidget(welcome_);
    QVBoxLayout* column = makeColumn({banner_});
    column->addWidget(pages_, 1);
    setCentralWidget(makeFrame("", column));
    listRecentPaths();
    showPage(-1);
}

MainWindow::~MainWindow() {
    // Left to QWidget's destructor, the pages would outlive the workers that they use.
    delete takeCentralWidget();
}

QWidget* MainWindow::makeTabStrip() {
    tabs_->setProperty("look", "documents");
    tabs_->setAccessibleName("Open models");
    tabs_->setTabsClosable(true);
    tabs_->setMovable(true);
    tabs_->setExpanding(false);
    tabs_->setDrawBase(false);
    tabs_->setFocusPolicy(Qt::NoFocus);
    tabs_->setFixedHeight(fontMetrics().height() + 14);
    tabs_->setElideMode(Qt::ElideMiddle);
    connect(tabs_, &QTabBar::currentChanged, this, &MainWindow::showPage);
    connect(tabs_, &QTabBar::tabCloseRequested, this, [this](int index) { closePage(index); });

    auto* cancel = new QAction(themedIcon("cancel"), "Cancel", this);
    connect(cancel, &QAction::triggered, this, [this] {
        if (Task* task = workers_.foreground()) {
            task->cancel();
        }
    });
    auto* progress = new TaskProgress([this] { return workers_.foreground(); }, makeButton(cancel, ""));
    connect(&workers_, &Workers::changed, progress, &TaskProgress::follow);
    connect(&workers_, &Workers::changed, this, &MainWindow::enableActions, Qt::QueuedConnection);
    QFrame* strip = makeFrame("", makeRow({tabs_, nullptr, progress}));
    strip->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    return strip;
}

QAction* MainWindow::addPageAction(QMenu& menu, const QString& text, const QKeySequence& keys,
                                   const std::function<void(ModelPage&)>& act, PageTest isPossible) {
    QAction* action = menu.addAction(text, keys, this, [this, act] { act(*currentPage()); });
    pageActions_.emplace_back(action, std::move(isPossible));
    return action;
}

void MainWindow::addFileMenu(QToolBar& toolBar) {
    QMenu& menu = *menuBar()->addMenu("&File");
    QAction* openFile = menu.addAction(themedIcon("open"), "&Open File…", QKeySequence::Open, this,
                                       [this] { askForFile(this, "Open a Model", services_.open); });
    QAction* openFolder = menu.addAction(themedIcon("folder"), "Open &Folder…", QKeySequence("Ctrl+Shift+O"), this,
                                         [this] { askForFolder(this, "Open a Model's Folder", services_.open); });
    recentMenu_ = menu.addMenu("Open &Recent");
    QMenu* sampleMenu = menu.addMenu("Open Sa&mple");
    for (const Sample& sample : samples()) {
        sampleMenu->addAction(sample.title, this, [this, sample] { open(sample.path.toStdString()); });
    }
    menu.addAction("&New VariableDef…", this, [this] { files_.newVariableDef(); });
    welcome_ = new WelcomePage(openFile, openFolder, services_.open);
    services_.attachCheckpoint = addPageAction(
        menu, "Attach &Checkpoint…", {},
        [](ModelPage& page) {
            askForFile(&page, "Attach a Checkpoint",
                       [&page](const std::string& path) { page.document().attachCheckpoint(path); });
        },
        [](ModelPage& page) { return page.document().contents().network != nullptr; });

    menu.addSeparator();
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

    menu.addSeparator();
    addPageAction(menu, "C&lose Model", QKeySequence("Ctrl+W"),
                  [this](ModelPage&) { closePage(tabs_->currentIndex()); });
    menu.addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
    toolBar.addActions({openFile, save, services_.exportTensor});
}

void MainWindow::addEditMenu(QToolBar& toolBar) {
    QMenu& menu = *menuBar()->addMenu("&Edit");
    const auto addTravel = [&](const char* icon, QKeySequence::StandardKey keys, Editor::Direction direction) {
        QAction* action = addPageAction(
            menu, {}, keys, [direction](ModelPage& page) { page.editor().travel(direction); },
            [direction](ModelPage& page) { return !page.editor().next(direction).isEmpty(); });
        action->setShortcuts(keys);
        action->setIcon(themedIcon(icon));
        toolBar.addAction(action);
        return action;
    };
    undo_ = addTravel("undo", QKeySequence::Undo, Editor::Direction::Undo);
    redo_ = addTravel("redo", QKeySequence::Redo, Editor::Direction::Redo);
    for (const std::vector<EditCommand>& group : {valueCommands(), structureCommands(), variableDefCommands()}) {
        menu.addSeparator();
        for (const EditCommand& command : group) {
            addPageAction(menu, command.text, command.keys, command.act, command.isPossible);
        }
    }
}

void MainWindow::addViewMenu(QToolBar& toolBar) {
    QMenu& menu = *menuBar()->addMenu("&View");
    for (const int step : {-1, 1}) {
        QAction* action = addPageAction(
            menu, step < 0 ? "&Back" : "&Forward", step < 0 ? QKeySequence::Back : QKeySequence::Forward,
            [step](ModelPage& page) { page.document().navigate(step); },
            [step](ModelPage& page) { return page.document().canNavigate(step); });
        action->setIcon(themedIcon(step < 0 ? "back" : "forward"));
        toolBar.addAction(action);
    }
    addPageAction(menu, "&Search", QKeySequence::Find, &ModelPage::focusSearch)->setIcon(themedIcon("search"));

    menu.addSeparator();
    int number = 0;
    for (const char* title :
         {"&Overview", "&Graph", "O&ps", "&Variables", "Va&lues", "&Compare", "&Debug", "P&rofile"}) {
        const auto view = static_cast<ModelPage::View>(number++);
        addPageAction(
            menu, title, QKeySequence(QString("Ctrl+%1").arg(number)), [view](ModelPage& page) { page.showView(view); },
            [view](ModelPage& page) { return page.hasView(view); });
    }
    addPageAction(
        menu, "&Next Model", QKeySequence("Ctrl+PgDown"),
        [this](ModelPage&) { tabs_->setCurrentIndex((tabs_->currentIndex() + 1) % tabs_->count()); },
        [this](ModelPage&) { return tabs_->count() > 1; });

    menu.addSeparator();
    QMenu* appearances = menu.addMenu("&Appearance");
    auto* group = new QActionGroup(this);
    for (const char* title : {"&System", "&Light", "&Dark"}) {
        const auto appearance = static_cast<Appearance>(group->actions().size());
        QAction* action = appearances->addAction(title, this, [this, appearance] {
            preferences_.setAppearance(appearance);
            applyTheme(appearance);
        });
        action->setCheckable(true);
        action->setChecked(appearance == preferences_.appearance());
        group->addAction(action);
    }
}

void MainWindow::addHelpMenu() {
    menuBar()->addMenu("&Help")->addAction("&About Tensorscope", this, [this] {
        QMessageBox::about(this, "About Tensorscope",
                           "Tensorscope " + QApplication::applicationVersion() +
                               "\n\nOpens TensorFlow models, runs them without TensorFlow, and shows every tensor.");
    });
}

void MainWindow::listRecentPaths() {
    const QStringList paths = preferences_.recentPaths();
    welcome_->setRecentPaths(paths);
    recentMenu_->clear();
    recentMenu_->setEnabled(!paths.isEmpty());
    for (const QString& path : paths) {
        recentMenu_->addAction(withoutMnemonics(shown(path.toStdString())), this,
                               [this, path] { open(path.toStdString()); });
    }
    recentMenu_->addSeparator();
    const auto forget = [this] {
        preferences_.clearRecentPaths();
        listRecentPaths();
    };
    // Queued, since it deletes the action that calls it.
    connect(recentMenu_->addAction("&Clear This List"), &QAction::triggered, this, forget, Qt::QueuedConnection);
}

ModelPage& MainWindow::addPage(Scene scene) {
    auto* page = new ModelPage(workers_, std::move(scene), services_);
    connect(&page->document(), &Document::failed, this,
            [this](const QString& message) { banner_->say(Tone::Danger, message); });
    connect(&page->document(), &Document::selectionChanged, this, &MainWindow::enableActions);
    connect(&page->probe(), &Probe::changed, this, &MainWindow::enableActions);
    connect(&page->editor(), &Editor::refused, this,
            [this](const QString& message) { banner_->say(Tone::Danger, message); });
    connect(&page->editor(), &Editor::changed, this, &MainWindow::showEditState);
    enableCellEditing(*page);
    pages_->addWidget(page);

    const QSignalBlocker untilComplete(tabs_);
    const int index = tabs_->addTab({});
    tabs_->setTabData(index, QVariant::fromValue<QWidget*>(page));
    tabs_->setCurrentIndex(index);
    showPage(index);
    return *page;
}

ModelPage* MainWindow::currentPage() const {
    return dynamic_cast<ModelPage*>(pages_->currentWidget());
}

ModelPage& MainWindow::pageAt(int index) const {
    return dynamic_cast<ModelPage&>(*tabs_->tabData(index).value<QWidget*>());
}

void MainWindow::closePage(int index, const std::function<void()>& closed) {
    ModelPage* page = &pageAt(index);
    if (page->editor().isModified()) {
        tabs_->setCurrentIndex(index);
    }
    files_.confirmClosing(*page, [this, page, closed] {
        // Tabs may have moved while it was saved.
        int position = 0;
        while (&pageAt(position) != page) {
            ++position;
        }
        const std::unique_ptr<QWidget> owner(page);
        tabs_->removeTab(position);
        if (closed) {
            QTimer::singleShot(0, this, closed);
        }
    });
}

void MainWindow::showEditState() {
    QString title = "Tensorscope";
    for (int index = 0; index < tabs_->count(); ++index) {
        const Editor& editor = pageAt(index).editor();
        QString name = modelTitle(editor.path()) + (editor.isModified() ? " •" : "");
        tabs_->setTabText(index, withoutMnemonics(name));
        tabs_->setTabToolTip(index, plainToolTip(shown(editor.path())));
        if (&pageAt(index) == currentPage()) {
            // Qt would take [*] for the place of its own mark.
            title = name.replace("[*]", "[*][*]") + " – " + title;
        }
    }
    setWindowTitle(title);
    const auto next = [page = currentPage()](Editor::Direction direction) {
        return page != nullptr ? page->editor().next(direction) : QString();
    };
    undo_->setText(("&Undo " + next(Editor::Direction::Undo)).trimmed());
    redo_->setText(("&Redo " + next(Editor::Direction::Redo)).trimmed());
    enableActions();
}

void MainWindow::showPage(int index) {
    pages_->setCurrentWidget(index < 0 ? welcome_ : tabs_->tabData(index).value<QWidget*>());
    ModelPage* page = currentPage();
    pages_->currentWidget()->setFocus();
    runMenu_->clear();
    runMenu_->addActions(page != nullptr ? page->runActions() : QList<QAction*>());
    runMenu_->menuAction()->setEnabled(!runMenu_->isEmpty());
    showEditState();
}

void MainWindow::enableActions() {
    ModelPage* page = currentPage();
    for (const auto& [action, isPossible] : pageActions_) {
        action->setEnabled(page != nullptr && (!isPossible || isPossible(*page)));
    }
}

void MainWindow::finishWork() {
    // Laying out what a result shows may start more work, so there must be a round of events that starts none.
    for (int quietRounds = 0; quietRounds < 2; quietRounds = workers_.isIdle() ? quietRounds + 1 : 0) {
        QApplication::processEvents(workers_.isIdle() ? QEventLoop::AllEvents : QEventLoop::WaitForMoreEvents);
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    for (int index = 0; index < tabs_->count(); ++index) {
        if (pageAt(index).editor().isModified()) {
            event->ignore();
            return closePage(index, [this] { close(); });
        }
    }
    preferences_.setGeometry(saveGeometry());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!localFiles(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : localFiles(*event->mimeData())) {
        open(url.toLocalFile().toStdString());
    }
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

}  // namespace tensorscope::ui
