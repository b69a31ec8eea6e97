#pragma once

#include "ui/shell/file_commands.h"
#include "ui/shell/preferences.h"

#include <QMainWindow>
#include <QStackedWidget>
#include <QTabBar>

namespace tensorscope::ui {

class WelcomePage;

class MainWindow : public QMainWindow {
public:
    explicit MainWindow(Preferences& preferences);
    ~MainWindow() override;

    /// In the background. A file that does not open leaves a message, and changes nothing else.
    void open(const std::string& path) { files_.open(path); }
    ModelPage& addPage(Scene scene);
    /// Null while the welcome page shows.
    ModelPage* currentPage() const;
    /// Handles events until no background work is left.
    void finishWork();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    using PageTest = std::function<bool(ModelPage&)>;

    /// An action on the current page, which is enabled while `isPossible` says so.
    QAction* addPageAction(QMenu& menu, const QString& text, const QKeySequence& keys,
                           const std::function<void(ModelPage&)>& act, PageTest isPossible = {});
    void addFileMenu(QToolBar& toolBar);
    void addEditMenu(QToolBar& toolBar);
    void addViewMenu(QToolBar& toolBar);
    void addHelpMenu();
    QWidget* makeTabStrip();
    void listRecentPaths();
    ModelPage& pageAt(int index) const;
    /// Asks first if it has unsaved edits.
    void closePage(int index, const std::function<void()>& closed = {});
    void showEditState();
    void showPage(int index);
    void enableActions();

    Preferences& preferences_;
    Workers workers_;
    Banner* banner_;
    FileCommands files_;
    QTabBar* tabs_;
    QMenu* recentMenu_ = nullptr;
    QMenu* runMenu_ = nullptr;
    QAction* undo_ = nullptr;
    QAction* redo_ = nullptr;
    WelcomePage* welcome_ = nullptr;
    WindowServices services_{};
    std::vector<std::pair<QAction*, PageTest>> pageActions_;
    /// The welcome page and the models' pages.
    QStackedWidget* pages_;
};

}  // namespace tensorscope::ui
