#include "ui/views/overview_view.h"

#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/parts.h"

#include <QAction>
#include <QHeaderView>

#include <fmt/ranges.h>

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr int mostVisibleRows = 14;

QWidget* makeFigures(const std::vector<Overview::Figure>& figures) {
    QHBoxLayout* row = makeRow({}, 10);
    for (const Overview::Figure& figure : figures) {
        QLabel* value = makeLabel(figure.value, "figure");
        value->setAccessibleName(figure.label);
        QFrame* tile = makeFrame("inset", makeColumn({value, makeLabel(figure.label, "muted")}, 1, {14, 10, 14, 10}));
        tile->setToolTip(plainToolTip(figure.detail));
        row->addWidget(tile, 1);
    }
    return makeFrame("", row);
}

}  // namespace

OverviewView::OverviewView(Document& document, QAction* attachCheckpoint, PathHandler open)
    : document_(document), attachCheckpoint_(attachCheckpoint), open_(std::move(open)), summing_(document.workers()) {
    setAccessibleName("Overview");
    setWidgetResizable(true);
    setWidget(new QWidget);
    // Until the new overview is there, the old rows would select what is gone.
    connect(&document, &Document::contentsChanged, this, [this] { widget()->setEnabled(false); });
    connect(&document, &Document::sceneChanged, this, &OverviewView::refresh);
}

void OverviewView::showEvent(QShowEvent* /*event*/) {
    if (isStale_) {
        refresh();
    }
}

void OverviewView::refresh() {
    isStale_ = !isVisible();
    if (isStale_) {
        return summing_.abandon();
    }
    summing_.start(
        [scene = document_.scene()](Progress&) { return overviewOf(scene); },
        [this](const Result<Overview>& overview) {
            show(overview ? *overview : Overview{{}, {{Tone::Danger, sentence(overview.error().message)}}, {}});
        });
}

void OverviewView::show(const Overview& overview) {
    QVBoxLayout* column = makeColumn({makeHeader()}, 12, {20, 16, 20, 20});
    QFrame* content = makeFrame("surface", column);
    if (!overview.figures.empty()) {
        column->addWidget(makeFigures(overview.figures));
    }
    for (const Overview::Remark& remark : overview.remarks) {
        auto* banner = new Banner;
        column->addWidget(banner);
        banner->say(remark.tone, remark.text);
    }
    QHBoxLayout* pair = nullptr;
    for (const Overview::Section& section : overview.sections) {
        if (pair == nullptr || !section.isNarrow) {
            column->addLayout(pair = makeRow({}, 14));
        }
        pair->addWidget(makeSection(section), 1, Qt::AlignTop);
        pair = section.isNarrow ? pair : nullptr;
    }
    column->addStretch(1);

    replaceContent(*this, content);
}

QWidget* OverviewView::makeHeader() {
    const Model& model = *document_.contents().model;
    auto* title = new ElidedLabel("title");
    auto* subtitle = new ElidedLabel("muted");
    title->setText(modelTitle(model.path));
    subtitle->setText(shown(model.description) + "  ·  " + shown(model.path));
    QHBoxLayout* row = makeRow({});
    row->addLayout(makeColumn({title, subtitle}, 2), 1);
    addChoices(*row);
    return makeFrame("", row);
}

void OverviewView::addChoices(QHBoxLayout& row) {
    const Snapshot model = document_.contents().model;
    if (model->metaGraphs.size() > 1) {
        QComboBox* tags = makeComboBox("Tag set");
        for (const MetaGraph& metaGraph : model->metaGraphs) {
            tags->addItem("Tags: " + shown(fmt::format("{}", fmt::join(metaGraph.tags, ", "))).left(40));
        }
        tags->setCurrentIndex(document_.contents().metaGraphIndex());
        connect(tags, &QComboBox::activated, &document_, &Document::chooseMetaGraph);
        row.addWidget(tags);
    }
    if (const std::vector<std::string>& prefixes = model->checkpointChoices; prefixes.size() > 1) {
        QComboBox* steps = makeComboBox("Checkpoint");
        steps->setPlaceholderText("Choose a checkpoint");
        for (const std::string& prefix : prefixes) {
            steps->addItem(fileNameOf(prefix));
        }
        steps->setCurrentIndex(model->stored ? steps->findText(fileNameOf(model->stored->path())) : -1);
        connect(steps, &QComboBox::activated, this,
                [this, model](int index) { document_.attachCheckpoint(model->checkpointChoices[index]); });
        row.addWidget(steps);
    }
    if (!model->graphBeside.empty()) {
        QToolButton* button = makeButton(new QAction(themedIcon("graph"), "Open Its Graph"));
        button->defaultAction()->setParent(button);
        button->setToolTip(plainToolTip(shown(model->graphBeside)));
        connect(button, &QToolButton::triggered, this, [this, model] { open_(model->graphBeside); });
        row.addWidget(button);
    }
    if (const NetworkPointer& network = document_.contents().network;
        network && !network->variables().empty() && !model->stored) {
        row.addWidget(makeButton(attachCheckpoint_));
    }
}

QWidget* OverviewView::makeSection(const Overview::Section& section) {
    auto* table = new DataTable(document_.workers(), section.title);
    table->makeSortable();
    table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table->rows().setTable(section.table);
    table->onSelected([this](const Item& item) { document_.select(item); });
    connect(&document_, &Document::selectionChanged, table, [this, table] { table->mark(document_.selected()); });
    table->mark(document_.selected());
    const int rows = std::min(section.table->rowCount(), mostVisibleRows);
    const int rowHeight = table->verticalHeader()->defaultSectionSize();
    table->horizontalHeader()->setFixedHeight(rowHeight + 1);
    table->setFixedHeight((rows + 1) * rowHeight + 3);
    return makeFrame("", makeColumn({makeLabel(section.title, "heading"), table}, 6, {0, 6, 0, 0}));
}

}  // namespace tensorscope::ui
