#pragma once

#include "ui/shell/file_commands.h"
#include "ui/shell/preferences.h"

#include <QMainWindow>
#include <QStackedWidget>
#include <QTabBar>

namespace tensorscope::ui {

class ModelTabs;
class WindowMenus;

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
    bool focusNextPrevChild(bool next) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeTabStrip();
    /// Asks first if it has unsaved edits.
    void closePage(int index, const std::function<void()>& closed = {});
    void showCurrentPage();
    void showTitles();

    Preferences& preferences_;
    Workers workers_;
    Banner* banner_;
    FileCommands files_;
    ModelTabs* tabs_;
    /// The welcome page, and then the models' pages.
    QStackedWidget* pages_;
    std::unique_ptr<WindowMenus> menus_;
};

}  // namespace tensorscope::ui
