#include "ui/views/run_view.h"

#include "ui/models/ops_table.h"
#include "ui/state/probe.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QHeaderView>
#include <QSplitter>

#include <algorithm>
#include <array>

namespace tensorscope::ui {
namespace {

using Command = Runner::Command;

/// Each row is several widgets, so thousands of them would stall the window.
constexpr std::size_t mostInputRows = 200;

struct CommandLook {
    const char* text;
    const char* icon;
    const char* shortcut;
    const char* hint;
};

/// In the order of Runner::Command.
constexpr std::array<CommandLook, 6> commandLooks{{
    {"Run", "run", "F5", "Compute the outputs"},
    {"Run to Selected Op", "run-to", "Ctrl+F5", "Compute only what the selected op needs"},
    {"Run as Target", "target", "Ctrl+T", "Run the selected op for its effect on the variables, as a train op has"},
    {"Initialize Variables", "initialize", "Ctrl+I", "Give the variables their first values"},
    {"Restore Variables", "variable", "Ctrl+Shift+I", "Give the variables their stored values again"},
    {"Cancel", "cancel", "Shift+F5", "Stop the run"},
}};

TablePointer outputsTable(const Scene& scene, const RunState& state) {
    const auto table = std::make_shared<PlainTable>(
        std::vector<Column>{{"Output", Column::Kind::Name}, {"Type"}, {"Values", Column::Kind::LongText}});
    for (const auto& [endpoint, value] : state.outputs) {
        const Cell name{.text = shown(withoutWrappers(endpoint.name)), .icon = "output"};
        table->add(value ? std::vector<Cell>{name,
                                             {shown(value.dtype(), value.shape()), Tone::Muted},
                                             {previewOf(*sourceOf(value))}}
                         : std::vector<Cell>{name, {}, {"in a branch that was not taken", Tone::Muted}},
                   scene.opItem(endpoint.tensor));
    }
    return table;
}

QWidget* makeTitled(const QString& title, QWidget* content) {
    return makeFrame(
        "card",
        makeColumn({makeFrame("", makeRow({makeLabel(title, "caption")}, 0, {9, 6, 9, 2})), content}, 0, {1, 1, 1, 3}));
}

}  // namespace

RunView::RunView(Document& document, Runner& runner, const std::function<void()>& opened)
    : document_(document),
      runner_(runner),
      signatures_(makeComboBox("Signature")),
      status_(new ElidedLabel("muted")),
      progress_(new TaskProgress([&runner] { return &runner.task(); })),
      error_(new Banner(Banner::Closing::ByUser)),
      inputs_(new QScrollArea),
      outputs_(new DataTable(document.workers(), "Outputs")) {
    status_->setAccessibleName("Run status");
    error_->setAccessibleName("Run error");
    signatures_->setMaximumWidth(240);
    inputs_->setWidgetResizable(true);
    inputs_->setFocusPolicy(Qt::NoFocus);
    outputs_->horizontalHeader()->hide();
    outputs_->setEmptyText("The outputs of a run show here.");
    outputs_->onFollowed([this, opened](const Item& item) {
        document_.select(item);
        opened();
    });
    auto* sides = new QSplitter;
    sides->setProperty("look", "gap");
    sides->setHandleWidth(8);
    sides->setChildrenCollapsible(false);
    sides->addWidget(makeTitled("Inputs", inputs_));
    sides->addWidget(makeTitled("Outputs", outputs_));
    sides->setSizes({1000, 1000});
    QVBoxLayout* column = makeColumn({makeFrame("", makeCommands()), error_}, 8, {10, 8, 10, 4});
    column->addWidget(sides, 1);
    setLayout(column);
    setMinimumWidth(1);

    connect(signatures_, &QComboBox::activated, this,
            [this](int index) { document_.select(Item::ofGraph({GraphChoice::Kind::Signature, index})); });
    connect(&document, &Document::contentsChanged, this, &RunView::showSignatures);
    connect(&document, &Document::selectionChanged, this, [this] {
        signatures_->setCurrentIndex(document_.scene().viewpoint.entry);
        outputs_->mark(document_.selected());
        enableCommands();
    });
    connect(&runner, &Runner::inputsChanged, this, &RunView::showInputs);
    connect(&runner, &Runner::stateChanged, this, &RunView::showState);
    connect(&runner, &Runner::started, this, [this] {
        status_->clear();
        enableCommands();
    });
    showSignatures();
    showState();
}

int RunView::preferredHeight() const {
    const EntryPoint& entry = document_.scene().analysis->entry;
    const bool hasForm = std::ranges::any_of(
        entry.inputs, [this](const Endpoint& input) { return runner_.choices().of(input).form != nullptr; });
    const auto rows =
        hasForm ? 5 : std::clamp<Index>(std::max(std::ssize(entry.inputs), std::ssize(entry.outputs)), 2, 4);
    return static_cast<int>(rows + 3) * (fontMetrics().height() + 15);
}

QHBoxLayout* RunView::makeCommands() {
    QHBoxLayout* row = makeRow({signatures_}, 6);
    for (const CommandLook& look : commandLooks) {
        const auto command = static_cast<Command>(actions().size());
        auto* action = new QAction(themedIcon(look.icon), look.text, this);
        action->setShortcut(QKeySequence(look.shortcut));
        action->setToolTip(QString("%1 (%2)").arg(look.hint, look.shortcut));
        connect(action, &QAction::triggered, this, [this, command] { perform(command); });
        addAction(action);
        QToolButton* button = makeButton(action, command == Command::Run ? "primary" : "button");
        row->addWidget(button);
        // Many models have no use for it.
        if (command == Command::Restore) {
            connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        }
    }
    row->addSpacing(6);
    row->addWidget(status_, 1);
    row->addWidget(progress_);
    return row;
}

void RunView::perform(Command command) {
    if (command == Command::Cancel || std::ranges::all_of(rows_, &InputRow::commitShape)) {
        runner_.perform(command);
    }
}

void RunView::showSignatures() {
    const Network& network = *document_.contents().network;
    signatures_->clear();
    for (int index = 0; index < std::ssize(network.entryPoints()); ++index) {
        signatures_->addItem(themedIcon("signature"), graphTitle(network, {GraphChoice::Kind::Signature, index}));
    }
    signatures_->setHidden(network.entryPoints()[0].key.empty());
    shownInputs_.reset();
    showInputs();
}

void RunView::showInputs() {
    const std::vector<Endpoint> inputs = runner_.inputs();
    std::vector<std::pair<std::string, Output>> keys;
    for (const Endpoint& input : inputs) {
        keys.emplace_back(input.name, input.tensor);
    }
    if (std::exchange(shownInputs_, keys) == keys) {
        return;
    }
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(4);
    grid->setHorizontalSpacing(10);
    QFrame* rows = makeFrame("", grid);
    QFrame* form = makeFrame("surface", makeColumn({rows}));
    grid->setContentsMargins(9, 4, 9, 4);
    rows_.clear();
    for (std::size_t index = 0; index < std::min(inputs.size(), mostInputRows); ++index) {
        rows_.push_back(
            new InputRow(document_, runner_, inputs[index], *grid, [this](const QString& why) { showError(why); }));
    }
    if (inputs.empty() || inputs.size() > mostInputRows) {
        const QString more = countText(std::ssize(inputs) - std::ssize(rows_), "more input") + " will be filled in.";
        grid->addWidget(makeLabel(inputs.empty() ? "This needs no input." : more, "muted"), grid->rowCount(), 0, 1, -1);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    replaceContent(*inputs_, form);
}

void RunView::showState() {
    const RunState& state = *runner_.state();
    const bool wasCancelled = !state.outcome && state.outcome.error().cancelled;
    status_->setText(wasCancelled ? "Cancelled" : state.outcome.value_or(QString()));
    showError(state.outcome || wasCancelled ? QString() : sentence(state.outcome.error().message));
    outputs_->rows().setTable(outputsTable(document_.scene(), state));
    enableCommands();
}

void RunView::showError(const QString& message) {
    if (message.isEmpty()) {
        error_->hide();
    } else {
        error_->say(Tone::Danger, message);
    }
}

void RunView::enableCommands() {
    for (int index = 0; index < actions().size(); ++index) {
        actions()[index]->setEnabled(runner_.can(static_cast<Command>(index)));
    }
    progress_->follow();
}

}  // namespace tensorscope::ui
