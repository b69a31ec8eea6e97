#include "ui/shell/main_window.h"

#include "ui/shell/edit_commands.h"
#include "ui/shell/window_menus.h"
#include "ui/style/icons.h"
#include "ui/widgets/deferred_view.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/task_progress.h"

#include <QApplication>
#include <QDropEvent>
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

bool takesTabFocus(const QWidget& widget) {
    return (widget.focusPolicy() & Qt::TabFocus) != 0 && widget.focusProxy() == nullptr && widget.isVisible() &&
           widget.isEnabled();
}

}  // namespace

MainWindow::MainWindow(Preferences& preferences)
    : preferences_(preferences),
      banner_(new Banner(Banner::Closing::ByUser)),
      files_(workers_, *this, *banner_,
             [this](Scene scene, const QString& path) {
                 addPage(std::move(scene));
                 preferences_.addRecentPath(path);
                 menus_->listRecentPaths();
             }),
      tabs_(new ModelTabs),
      pages_(new QStackedWidget) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    if (!restoreGeometry(preferences.geometry())) {
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));
    }
    banner_->setAccessibleName("Message");

    QToolBar* toolBar = addToolBar("Main");
    toolBar->setMovable(false);
    toolBar->setIconSize({18, 18});
    menus_ = std::make_unique<WindowMenus>(*this, *toolBar, *tabs_, files_, preferences);
    toolBar->addWidget(makeTabStrip());

    pages_->addWidget(new DeferredView(menus_->welcomePage()));
    QVBoxLayout* column = makeColumn({banner_});
    column->addWidget(pages_, 1);
    setCentralWidget(makeFrame("", column));
    setStyleSheet(themeStyleSheet());
    showCurrentPage();
}

MainWindow::~MainWindow() {
    // Left to QWidget's destructor, the pages would outlive the workers that they use.
    delete takeCentralWidget();
}

QWidget* MainWindow::makeTabStrip() {
    connect(tabs_, &QTabBar::currentChanged, this, &MainWindow::showCurrentPage);
    connect(tabs_, &QTabBar::tabCloseRequested, this, [this](int index) { closePage(index); });

    auto* cancel = new QAction(themedIcon("cancel"), "Cancel", this);
    connect(cancel, &QAction::triggered, this, [this] {
        if (Task* task = workers_.foreground()) {
            task->cancel();
        }
    });
    auto* progress = new TaskProgress([this] { return workers_.foreground(); }, makeButton(cancel, ""));
    connect(&workers_, &Workers::changed, progress, &TaskProgress::follow);
    connect(&workers_, &Workers::changed, menus_.get(), &WindowMenus::refresh, Qt::QueuedConnection);
    QFrame* strip = makeFrame("", makeRow({tabs_, nullptr, progress}));
    strip->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    return strip;
}

ModelPage& MainWindow::addPage(Scene scene) {
    auto* page = new ModelPage(workers_, std::move(scene), menus_->services());
    const auto complain = [this](const QString& message) { banner_->say(Tone::Danger, message); };
    connect(&page->document(), &Document::failed, this, complain);
    connect(&page->editor(), &Editor::refused, this, complain);
    connect(&page->document(), &Document::selectionChanged, menus_.get(), &WindowMenus::refresh);
    connect(&page->probe(), &Probe::changed, menus_.get(), &WindowMenus::refresh);
    connect(&page->editor(), &Editor::changed, this, &MainWindow::showTitles);
    enableCellEditing(*page);
    pages_->addWidget(page);
    tabs_->add(*page);
    showCurrentPage();
    return *page;
}

ModelPage* MainWindow::currentPage() const {
    return tabs_->currentPage();
}

void MainWindow::closePage(int index, const std::function<void()>& closed) {
    ModelPage* page = tabs_->pageAt(index);
    if (page->editor().isModified()) {
        tabs_->setCurrentIndex(index);
    }
    files_.confirmClosing(*page, [this, page, closed] {
        const std::unique_ptr<QWidget> owner(page);
        tabs_->remove(*page);
        if (closed) {
            QTimer::singleShot(0, this, closed);
        }
    });
}

void MainWindow::showCurrentPage() {
    pages_->setCurrentWidget(currentPage() != nullptr ? currentPage() : pages_->widget(0));
    pages_->currentWidget()->setFocus();
    menus_->followPage();
    showTitles();
}

void MainWindow::showTitles() {
    tabs_->retitle();
    // Qt would take [*] for the place of its own mark.
    setWindowTitle(currentPage() != nullptr ? titleOf(*currentPage()).replace("[*]", "[*][*]") + " – Tensorscope"
                                            : "Tensorscope");
    menus_->refresh();
}

void MainWindow::finishWork() {
    // Laying out what a result shows may start more work, so there must be a round of events that starts none.
    for (int quietRounds = 0; quietRounds < 2; quietRounds = workers_.isIdle() ? quietRounds + 1 : 0) {
        QApplication::processEvents(workers_.isIdle() ? QEventLoop::AllEvents : QEventLoop::WaitForMoreEvents);
        // A change of size travels outwards by one widget at a time.
        constexpr int deepestNesting = 12;
        for (int level = 0; level < deepestNesting && workers_.isIdle(); ++level) {
            QApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
        }
    }
}

/// Qt's own order is that in which widgets joined the window, which would put a view after the panels below it.
bool MainWindow::focusNextPrevChild(bool next) {
    QWidgetList stops;
    for (QWidget* widget = nextInFocusChain(); widget != this; widget = widget->nextInFocusChain()) {
        if (widget->window() == this && (takesTabFocus(*widget) || widget == focusWidget())) {
            stops << widget;
        }
    }
    if (stops.isEmpty()) {
        return false;
    }
    if (ModelPage* page = currentPage()) {
        std::ranges::stable_sort(stops, {}, [page](const QWidget* stop) { return page->panes().positionOf(stop); });
    }
    const qsizetype position = stops.indexOf(focusWidget()) + (next ? 1 : stops.size() - 1);
    setAttribute(Qt::WA_KeyboardFocusChange);
    stops[std::max<qsizetype>(position, 0) % stops.size()]->setFocus(next ? Qt::TabFocusReason
                                                                          : Qt::BacktabFocusReason);
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (files_.isWriting()) {
        event->ignore();
        return banner_->say(Tone::Warning, "A file is being written. Quit when that is done, or cancel it.");
    }
    for (int index = 0; index < tabs_->count(); ++index) {
        if (tabs_->pageAt(index)->editor().isModified()) {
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
