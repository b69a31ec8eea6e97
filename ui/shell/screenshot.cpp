#include "ui/shell/screenshot.h"

#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "ui/shell/main_window.h"
#include "ui/views/compare_view.h"
#include "ui/views/graph_view.h"
#include "ui/views/outline_view.h"
#include "ui/widgets/search_box.h"

#include <QBuffer>
#include <QFileInfo>
#include <QImageWriter>
#include <QTemporaryDir>

#include <png.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tensorscope::ui {
namespace {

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

/// Of those that the user can see.
template <class Widget>
std::vector<Widget*> widgetsIn(const QWidget& window) {
    std::vector<Widget*> found;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (auto* wanted = dynamic_cast<Widget*>(widget); wanted != nullptr && widget->isVisible()) {
            found.push_back(wanted);
        }
    }
    return found;
}

void click(const QWidget& window, const QString& text) {
    for (QAbstractButton* button : widgetsIn<QAbstractButton>(window)) {
        if (button->text() == text && button->isEnabled()) {
            return button->click();
        }
    }
    for (QTabBar* tabs : widgetsIn<QTabBar>(window)) {
        for (int index = 0; index < tabs->count(); ++index) {
            // A count may follow, as in "Problems (2)".
            if (tabs->tabText(index).section(" (", 0, 0) == text && tabs->isTabVisible(index)) {
                return tabs->setCurrentIndex(index);
            }
        }
    }
    fail("the window has no button or tab '{}' to click", text.toStdString());
}

void act(MainWindow& window, ModelPage& page, ModelPage::View view, const Screenshot& request) {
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
    if (!request.search.empty()) {
        withSubject("--search", [&] { return Query(request.search); });
        widgetsIn<SearchBox>(page.outline()).front()->search(QString::fromStdString(request.search));
    }
    if (!request.other.empty()) {
        require(view == ModelPage::View::Compare, "--compare needs the compare view");
        widgetsIn<CompareView>(page).front()->compareWith(request.other);
    }
    window.finishWork();
    for (const std::string& text : request.clicks) {
        click(window, QString::fromStdString(text));
        window.finishWork();
    }
}

/// Qt's writer tries every filter on every row, which takes longer than drawing the window.
std::string quickPng(const QImage& picture) {
    const QImage pixels = picture.convertToFormat(QImage::Format_RGB888);
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = pixels.width();
    png.height = pixels.height();
    png.format = PNG_FORMAT_RGB;
    png.flags = PNG_IMAGE_FLAG_FAST;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    const auto bytes = std::make_unique_for_overwrite<char[]>(size);
    const auto stride = static_cast<png_int_32>(pixels.bytesPerLine());
    require(png_image_write_to_memory(&png, bytes.get(), &size, 0, pixels.constBits(), stride, nullptr) != 0,
            "the picture could not be encoded");
    return {bytes.get(), size};
}

std::string encoded(const QImage& picture, const QByteArray& format) {
    if (format == "png") {
        return quickPng(picture);
    }
    constexpr int quality = 90;
    QBuffer bytes;
    require(picture.save(&bytes, format, quality), "the picture could not be encoded");
    return bytes.data().toStdString();
}

}  // namespace

void writeScreenshot(const Screenshot& request, std::future<Scene>& opening) {
    const QByteArray format = QFileInfo(QString::fromStdString(request.output)).suffix().toLower().toUtf8();
    const bool isDrawing = format == "svg";
    const ModelPage::View view = viewNamed(!request.view.empty()    ? request.view
                                           : isDrawing              ? "graph"
                                           : !request.other.empty() ? "compare"
                                                                    : "overview");
    require(!isDrawing || view == ModelPage::View::Graph, "{}: only the graph view can be written as SVG",
            request.output);
    require(isDrawing || format == "png" || QImageWriter::supportedImageFormats().contains(format),
            "{}: a screenshot is a picture, such as a .png file", request.output);

    QTemporaryDir scratch;
    Preferences preferences(scratch.filePath("unused.ini"));
    applyTheme(request.isDark ? Appearance::Dark : Appearance::Light);
    MainWindow window(preferences);
    window.setFixedSize(request.width, request.height);
    ModelPage& page = window.addPage(opening.get());
    require(page.hasView(view), "{} has nothing to show in the {} view", request.model,
            isDrawing ? "graph" : request.view);
    page.showView(view);
    window.show();
    act(window, page, view, request);

    writeAtomically(request.output, isDrawing ? page.graph()->svg() : encoded(window.grab().toImage(), format));
    scratch.remove();
    // Freeing a large model piece by piece would only keep the user waiting.
    std::quick_exit(EXIT_SUCCESS);
}

}  // namespace tensorscope::ui
