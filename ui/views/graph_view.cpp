#include "ui/views/graph_view.h"

#include "core/base/atomic_files.h"
#include "core/base/error.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/views/graph_chooser.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/graph_export.h"
#include "ui/widgets/parts.h"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QMenu>
#include <QUrl>

#include <algorithm>

namespace tensorscope::ui {
namespace {

void openAround(const GraphParts& parts, PartId part, std::vector<bool>& isOpen) {
    for (PartId id = part; id > 0; id = parts[id].parent) {
        isOpen[parts[id].parent] = true;
    }
}

QToolButton* makeIconButton(QAction* action, const char* icon) {
    action->setIcon(themedIcon(icon));
    QToolButton* button = makeButton(action, "");
    button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    button->setAccessibleName(action->text());
    return button;
}

void addDocumentation(QMenu& menu, const Node& node) {
    if (node.op != nullptr && !node.opName.starts_with('_')) {
        menu.addAction("Read About " + shown(node.opName) + " Online", &menu, [name = shown(node.opName)] {
            QDesktopServices::openUrl(QUrl("https://www.tensorflow.org/api_docs/python/tf/raw_ops/" + name));
        });
    }
}

}  // namespace

GraphView::GraphView(Document& document, const NodeMeasures& measures, std::function<void()> showValues)
    : document_(document),
      workers_(document.workers()),
      showValues_(std::move(showValues)),
      canvas_(new GraphCanvas),
      colouring_(new GraphColouring(measures, [this] { colour(); })),
      arranging_(document.workers(), "Laying out the graph"),
      exporting_(document.workers(), "Exporting the graph") {
    addCommands();
    setFocusProxy(canvas_);
    canvas_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(canvas_, &QWidget::customContextMenuRequested, this, &GraphView::showMenu);
    connect(canvas_, &GraphCanvas::picked, this, &GraphView::pick);
    connect(canvas_, &GraphCanvas::activated, this, &GraphView::activate);
    // It also follows every change of scene.
    connect(&document, &Document::selectionChanged, this, &GraphView::followSelection);
}

GraphView::~GraphView() {
    workers_.discard(canvas_->takePicture());
}

QAction* GraphView::addCommand(const QString& text, const QList<QKeySequence>& keys,
                               const std::function<void()>& perform) {
    auto* action = new QAction(text, this);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setToolTip(keys.empty() ? text : text + " (" + keys.front().toString(QKeySequence::NativeText) + ')');
    canvas_->addAction(action);
    connect(action, &QAction::triggered, this, [this, perform] {
        if (currentPicture() != nullptr) {
            perform();
        }
    });
    return action;
}

void GraphView::addCommands() {
    const auto separate = [this] { addCommand({}, {}, [] {})->setSeparator(true); };
    const auto retrace = [this] { mark(canvas_->look().marked); };
    addCommand("Copy Name", {QKeySequence::Copy}, [this] {
        if (const PartId part = canvas_->look().marked; part != noPart) {
            QApplication::clipboard()->setText(canvas_->picture()->parts->nameOf(part));
        }
    });
    upstream_ = addCommand("Trace Upstream", {Qt::Key_U}, retrace);
    downstream_ = addCommand("Trace Downstream", {Qt::Key_D}, retrace);
    separate();
    addCommand("Close the Group Around", {Qt::Key_Backspace}, [this] { closeAround(); });
    QAction* openAll = addCommand("Open All Groups", {Qt::Key_O}, [this] { setAllOpen(true); });
    QAction* closeAll = addCommand("Close All Groups", {Qt::Key_C}, [this] { setAllOpen(false); });
    separate();
    constexpr double zoomStep = 1.25;
    QAction* zoomIn = addCommand("Zoom In", {Qt::Key_Plus, Qt::Key_Equal, QKeySequence::ZoomIn},
                                 [this] { canvas_->zoomBy(zoomStep); });
    QAction* zoomOut =
        addCommand("Zoom Out", {Qt::Key_Minus, QKeySequence::ZoomOut}, [this] { canvas_->zoomBy(1 / zoomStep); });
    QAction* fit = addCommand("Fit", {Qt::Key_F}, [this] { canvas_->fit(); });
    addCommand("Go to the Inputs", {Qt::Key_Home}, [this] { canvas_->goToStart(); });
    separate();
    QAction* save = addCommand("Export Picture…", {}, [this] { exportPicture(); });

    machinery_ = new QAction("Machinery", this);
    machinery_->setToolTip(
        "Show the ops that only work out shapes, check, save, restore, initialize, train or summarize");
    connect(machinery_, &QAction::triggered, this, &GraphView::rebuild);
    for (QAction* action : {upstream_, downstream_, machinery_}) {
        action->setCheckable(true);
    }
    QToolButton* machineryButton = makeButton(machinery_);
    machineryButton->setToolButtonStyle(Qt::ToolButtonTextOnly);

    QHBoxLayout* bar =
        makeRow({makeGraphChooser(document_), colouring_->box(), machineryButton, nullptr}, 6, {8, 8, 8, 8});
    bar->addLayout(makeRow({makeIconButton(upstream_, "upstream"), makeIconButton(downstream_, "downstream"),
                            makeIconButton(openAll, "open-all"), makeIconButton(closeAll, "close-all"),
                            makeIconButton(zoomOut, "zoom-out"), makeIconButton(zoomIn, "zoom-in"),
                            makeIconButton(fit, "fit"), makeIconButton(save, "export")},
                           1));
    setLayout(makeColumn({makeFrame("", bar), makeFrame("footer", makeRow({canvas_}))}));
}

void GraphView::showMenu(QPoint position) {
    const GraphPicture* picture = currentPicture();
    if (picture == nullptr) {
        return;
    }
    QMenu* menu = makeMenu(*this);
    if (const PartId part = canvas_->look().marked; part != noPart) {
        const bool isGroup = (*picture->parts)[part].isGroup();
        menu->addAction(!isGroup                ? "Show Values"
                        : picture->isOpen[part] ? "Close Group"
                                                : "Open Group",
                        this, [this] { activate(canvas_->look().marked); });
        if (!isGroup) {
            menu->addActions(offered_);
            addDocumentation(*menu, (*picture->parts->scene.shown->graph)[(*picture->parts)[part].node]);
        }
        menu->addSeparator();
    }
    menu->addActions(canvas_->actions());
    menu->popup(canvas_->mapToGlobal(position));
}

void GraphView::showEvent(QShowEvent* /*event*/) {
    followSelection();
}

const GraphPicture* GraphView::currentPicture() const {
    const GraphPicture* picture = canvas_->picture().get();
    return picture != nullptr && picture->parts->scene.shown == document_.scene().shown ? picture : nullptr;
}

void GraphView::followSelection() {
    // A layout that is under way comes back here when it is done.
    if (!isVisible() || (arranging_.isRunning() && arranged_.lock() == document_.scene().shown)) {
        return;
    }
    const Item item = document_.selected();
    const GraphPicture* picture = currentPicture();
    if (picture == nullptr) {
        rebuild();
        return;
    }
    if (std::exchange(followed_, item) == item) {
        return;
    }
    const PartId part = picture->parts->partOf(item);
    if (part == noPart && item.kind == Item::Kind::Op && !machinery_->isChecked()) {
        machinery_->trigger();
    } else if (part == noPart) {
        mark(noPart);
    } else if (picture->diagram.boxes[picture->diagram.boxOfPart[part]].part == part) {
        mark(part);
        canvas_->scrollTo(part);
    } else {
        std::vector<bool> isOpen = picture->isOpen;
        openAround(*picture->parts, part, isOpen);
        rearrange(std::move(isOpen), canvas_->centralPart(), part);
    }
}

void GraphView::rebuild() {
    const Scene& scene = document_.scene();
    const Item item = document_.selected();
    // New shapes or weights leave the same graph, whose groups stay as the user had them.
    const auto isLike = [](const GraphPicturePointer& old, const GraphParts& parts) {
        return old && old->parts->scene.shown->choice == parts.scene.shown->choice &&
               old->parts->hierarchy.partOfNode == parts.hierarchy.partOfNode &&
               old->isOpen.size() == parts.hierarchy.parts.size();
    };
    const bool isNew = currentPicture() == nullptr;
    const auto work = [=, old = canvas_->picture(), withMachinery = machinery_->isChecked()](Progress& progress) {
        auto parts = std::make_shared<const GraphParts>(scene, withMachinery);
        if (isNew && item.kind == Item::Kind::Op && parts->partOf(item) == noPart) {
            parts = std::make_shared<const GraphParts>(scene, true);
        }
        const bool isSame = isLike(old, *parts);
        std::vector<bool> isOpen = isSame ? old->isOpen : parts->hierarchy.openAtFirst();
        openAround(*parts, parts->partOf(item), isOpen);
        return std::make_shared<const GraphPicture>(std::move(parts), std::move(isOpen), progress);
    };
    canvas_->setExcuse({});
    arranged_ = scene.shown;
    arranging_.start(work, [this, isLike, item](Result<GraphPicturePointer>& picture) {
        followed_ = item;
        const bool isSame = picture && isLike(canvas_->picture(), *(*picture)->parts);
        present(picture, isSame ? canvas_->centralPart() : noPart, picture ? (*picture)->parts->partOf(item) : noPart);
    });
}

void GraphView::rearrange(std::vector<bool> isOpen, PartId anchor, PartId focus) {
    const auto work = [parts = canvas_->picture()->parts, isOpen = std::move(isOpen)](Progress& progress) {
        return std::make_shared<const GraphPicture>(parts, isOpen, progress);
    };
    arranging_.start(work,
                     [this, anchor, focus](Result<GraphPicturePointer>& picture) { present(picture, anchor, focus); });
}

void GraphView::present(Result<GraphPicturePointer>& picture, PartId anchor, PartId focus) {
    if (!picture) {
        canvas_->setExcuse("The graph was not laid out. Select an op to try again.");
        machinery_->setChecked(canvas_->picture() && canvas_->picture()->parts->showsMachinery);
        if (!picture.error().cancelled) {
            emit document_.failed(sentence(picture.error().message));
        }
        if (currentPicture() != nullptr) {
            return followSelection();
        }
        workers_.discard(canvas_->takePicture());
        canvas_->mark(noPart, {});
        return;
    }
    GraphPicturePointer old = canvas_->picture();
    machinery_->setChecked((*picture)->parts->showsMachinery);
    canvas_->setPicture(std::move(*picture), anchor);
    workers_.discard(std::move(old));
    colour();
    mark(focus);
    if (focus != noPart) {
        canvas_->scrollTo(focus);
    }
    // The selection may have moved on meanwhile.
    followSelection();
}

void GraphView::pick(PartId part, const std::optional<Item>& link) {
    const GraphPicture* picture = currentPicture();
    if (picture == nullptr) {
        return;
    }
    mark(part);
    // A closed layer stands for its main op, so that the other panes have something to say about it.
    const GraphParts& parts = *picture->parts;
    if (part != noPart && (link || !parts[part].isGroup() || (parts[part].isLayer() && !picture->isOpen[part]))) {
        followed_ = link.value_or(Item::ofOp(parts.scene.shown->choice, {parts[part].node, 0}));
        document_.select(*followed_);
    }
}

void GraphView::activate(PartId part) {
    const GraphPicture* picture = currentPicture();
    if (picture == nullptr || part == noPart) {
        return;
    }
    if ((*picture->parts)[part].isGroup()) {
        std::vector<bool> isOpen = picture->isOpen;
        isOpen[part].flip();
        rearrange(std::move(isOpen), part, part);
    } else {
        showValues_();
    }
}

void GraphView::closeAround() {
    const PartId part = canvas_->look().marked;
    if (const PartId group = part == noPart ? 0 : (*canvas_->picture()->parts)[part].parent; group > 0) {
        activate(group);
    }
}

void GraphView::setAllOpen(bool isOpen) {
    std::vector<bool> all(canvas_->picture()->isOpen.size(), isOpen);
    all[0] = true;
    const PartId marked = canvas_->look().marked;
    rearrange(std::move(all), marked != noPart ? marked : canvas_->centralPart(), marked);
}

void GraphView::mark(PartId part) {
    const GraphPicture& picture = *canvas_->picture();
    std::vector<bool> traced;
    if (part != noPart) {
        part = picture.diagram.boxes[picture.diagram.boxOfPart[part]].part;
        for (const QAction* action : {upstream_, downstream_}) {
            if (action->isChecked()) {
                const std::vector<bool> reached = picture.parts->hierarchy.trace(part, action == upstream_);
                traced.resize(reached.size());
                std::transform(reached.begin(), reached.end(), traced.begin(), traced.begin(), std::logical_or{});
            }
        }
    }
    canvas_->mark(part, std::move(traced));
}

void GraphView::colour() {
    if (canvas_->picture()) {
        canvas_->setShading(colouring_->shadingOf(*canvas_->picture()->parts));
    }
}

std::string GraphView::svg() const {
    require(canvas_->picture() != nullptr, "the graph could not be laid out");
    return svgOf(*canvas_->picture(), canvas_->look());
}

void GraphView::exportPicture() {
    GraphLook look = canvas_->look();
    look.marked = noPart;
    const auto write = [this, picture = canvas_->picture(), look](const std::string& path) {
        const auto work = [picture, look, path](Progress& progress) {
            const bool isPng = QString::fromStdString(path).endsWith(".png", Qt::CaseInsensitive);
            const std::string contents = isPng ? pngOf(*picture, look) : svgOf(*picture, look);
            progress.check();
            writeAtomically(path, std::string_view(contents));
        };
        exporting_.start(work, [this](const Result<void>& outcome) {
            if (!outcome && !outcome.error().cancelled) {
                emit document_.failed(sentence(outcome.error().message));
            }
        });
    };
    askWhereToSave(this, "Export Picture", modelTitle(document_.contents().model->path),
                   {{".svg", "SVG drawing"}, {".png", "PNG picture"}}, write);
}

}  // namespace tensorscope::ui
