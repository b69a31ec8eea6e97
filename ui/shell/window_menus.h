#pragma once

#include "ui/shell/file_commands.h"
#include "ui/shell/model_tabs.h"

#include <QMainWindow>

namespace tensorscope::ui {

class WelcomePage;

/// A window's commands: its menus, the buttons of its tool bar, and the welcome page, which offers some of them.
class WindowMenus : public QObject {
public:
    WindowMenus(QMainWindow& window, QToolBar& toolBar, ModelTabs& tabs, FileCommands& files, Preferences& preferences);

    const WindowServices& services() const { return services_; }
    /// The window takes it over.
    QWidget* welcomePage() const;

    void listRecentPaths();
    /// Call it when another page is the current one.
    void followPage();
    /// Call it when anything changes that a command's text or state depends on.
    void refresh();

private:
    using PageTest = std::function<bool(ModelPage&)>;

    /// An action on the current page, which is enabled while `isPossible` says so.
    QAction* addPageAction(QMenu& menu, const QString& text, const QKeySequence& keys,
                           const std::function<void(ModelPage&)>& act, PageTest isPossible = {});
    void addFileMenu();
    void addOpeningActions(QMenu& menu);
    void addWritingActions(QMenu& menu);
    void addEditMenu();
    void addViewMenu();
    void addLayoutActions(QMenu& menu);
    void addAppearanceMenu(QMenu& menu);

    QMainWindow& window_;
    QToolBar& toolBar_;
    ModelTabs& tabs_;
    FileCommands& files_;
    Preferences& preferences_;
    WindowServices services_;
    QMenu* recentMenu_ = nullptr;
    QMenu* runMenu_ = nullptr;
    QAction* newVariableDef_ = nullptr;
    QAction* undo_ = nullptr;
    QAction* redo_ = nullptr;
    WelcomePage* welcome_ = nullptr;
    std::vector<std::pair<QAction*, PageTest>> pageActions_;
};

}  // namespace tensorscope::ui
