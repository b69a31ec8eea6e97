#include "ui/shell/launch.h"

#include "core/base/error.h"
#include "core/base/heap.h"
#include "ui/shell/desktop_appearance.h"
#include "ui/shell/main_window.h"
#include "ui/shell/screenshot.h"

#include <QApplication>

#include <cstdlib>

namespace tensorscope::ui {
namespace {

/// Qt aborts when it finds no display, after pages of advice about plugins.
void explainMissingDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& /*message*/) {
    if (type == QtFatalMsg) {
        fmt::print(stderr,
                   "error: there is no display to open the window on; "
                   "'tensorscope --help' lists the commands that need none\n");
        std::_Exit(2);
    }
}

std::unique_ptr<QApplication> startQt() {
    static int argumentCount = 1;
    static char name[] = "tensorscope";
    static char* arguments[] = {name, nullptr};
    spareThisThread();
    qInstallMessageHandler(explainMissingDisplay);
    auto application = std::make_unique<QApplication>(argumentCount, arguments);
    qInstallMessageHandler(nullptr);
    QApplication::setApplicationVersion(TENSORSCOPE_VERSION);
    return application;
}

}  // namespace

void runWindow(const std::vector<std::string>& paths) {
    avoidHeapPauses();
    const auto application = startQt();
    Preferences preferences;
    applyTheme(preferences.appearance());
    DesktopAppearance desktop;
    desktop.listen();
    MainWindow window(preferences);
    for (const std::string& path : paths) {
        window.open(path);
    }
    window.show();
    QApplication::exec();
}

void takeScreenshot(const Screenshot& request) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // The model opens while Qt starts and the window is made.
    std::future<Scene> opening = std::async(std::launch::async, [&] {
        Progress progress;
        return Scene::open(request.model, progress);
    });
    const auto application = startQt();
    writeScreenshot(request, opening);
}

}  // namespace tensorscope::ui
