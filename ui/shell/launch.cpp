#include "ui/shell/launch.h"

#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "core/base/heap.h"
#include "ui/shell/desktop_appearance.h"
#include "ui/shell/main_window.h"
#include "ui/views/graph_view.h"

#include <QApplication>
#include <QBuffer>
#include <QFileInfo>
#include <QImageWriter>
#include <QTemporaryDir>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>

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

ModelPage::View viewNamed(std::string_view name) {
    constexpr std::array names{"overview", "graph", "ops", "variables", "tensor", "compare", "debug", "profile"};
    const auto found = std::find(names.begin(), names.end(), name);
    require(found != names.end(), "there is no view '{}'; there are {}", name, fmt::to_string(fmt::join(names, ", ")));
    return static_cast<ModelPage::View>(found - names.begin());
}

/// A weight by any of its names, else a tensor or an op.
Item itemNamed(const Scene& scene, const std::string& name) {
    const Contents& contents = *scene.contents;
    const std::vector<TensorRow> rows = tensorRows(*contents.model, contents.network.get());
    const Result<std::string> key = attempt([&] { return findRow(rows, name).name; });
    if (const auto weight = key ? contents.weightNamed(*key) : std::nullopt) {
        return *weight;
    }
    if (!contents.network) {
        fail("{}", key.error().message);
    }
    std::vector<Endpoint> endpoints = scene.analysis->entry.outputs;
    endpoints.insert(endpoints.end(), scene.analysis->entry.inputs.begin(), scene.analysis->entry.inputs.end());
    const Result<Output> tensor = attempt([&] { return contents.network->findTensor(name, endpoints); });
    return scene.opItem(tensor ? *tensor : Output{contents.network->findNode(name, endpoints), 0});
}

/// What the tensor view shows when nothing is named: an output of the run, else the first weight.
Item likeliestTensor(ModelPage& page) {
    const std::vector<RunOutput>& outputs = page.runner().state()->outputs;
    if (!outputs.empty()) {
        return page.document().scene().opItem(outputs.front().endpoint.tensor);
    }
    return page.document().contents().weights.empty() ? Item{} : Item{Item::Kind::Weight, 0};
}

void run(MainWindow& window, ModelPage& page) {
    using Command = Runner::Command;
    const Model& model = *page.document().contents().model;
    require(page.runner().can(Command::Run), "{} has no graph with an output to run", model.path);
    for (const Command command :
         model.stored ? std::vector{Command::Run} : std::vector{Command::Initialize, Command::Run}) {
        page.runner().perform(command);
        window.finishWork();
    }
    if (const Result<QString>& outcome = page.runner().state()->outcome; !outcome) {
        fail("{}", outcome.error().message);
    }
}

}  // namespace

void runWindow(const std::vector<std::string>& paths) {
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
    const QByteArray format = QFileInfo(QString::fromStdString(request.output)).suffix().toLower().toUtf8();
    const bool isDrawing = format == "svg";
    const ModelPage::View view = viewNamed(!request.view.empty() ? request.view : isDrawing ? "graph" : "overview");
    require(!isDrawing || view == ModelPage::View::Graph, "{}: only the graph view can be written as SVG",
            request.output);
    require(isDrawing || QImageWriter::supportedImageFormats().contains(format),
            "{}: a screenshot is a picture, such as a .png file", request.output);

    const QTemporaryDir scratch;
    Preferences preferences(scratch.filePath("unused.ini"));
    applyTheme(request.isDark ? Appearance::Dark : Appearance::Light);
    MainWindow window(preferences);
    window.setFixedSize(request.width, request.height);
    ModelPage& page = window.addPage(opening.get());
    require(page.hasView(view), "{} has nothing to show in the {} view", request.model,
            isDrawing ? "graph" : request.view);
    page.showView(view);
    window.show();
    if (request.runs) {
        run(window, page);
        // The Debug and Profile views each have an action of their own name that fills them.
        for (QAction* action : page.runActions()) {
            if (!request.view.empty() && action->objectName().toStdString() == request.view) {
                action->trigger();
            }
        }
    }
    if (!request.selection.empty()) {
        page.document().select(itemNamed(page.document().scene(), request.selection));
    } else if (view == ModelPage::View::Tensor) {
        page.document().select(likeliestTensor(page));
    }
    window.finishWork();

    if (isDrawing) {
        writeAtomically(request.output, page.graph()->svg());
        return;
    }
    // For PNG, this is the quickest compression.
    constexpr int quality = 85;
    QBuffer picture;
    require(window.grab().save(&picture, format, quality), "{}: the picture could not be encoded", request.output);
    writeAtomically(request.output, picture.data().toStdString());
}

}  // namespace tensorscope::ui
