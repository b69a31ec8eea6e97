#include "ui/views/debug_view.h"

#include "core/analysis/case_recording.h"
#include "ui/models/run_tables.h"
#include "ui/state/editor.h"
#include "ui/style/wording.h"
#include "ui/views/step_view.h"
#include "ui/widgets/file_dialogs.h"

#include <QTimer>

namespace tensorscope::ui {
namespace {

constexpr auto nothingReaches = "No NaN or infinity reaches an output.";

/// Or else a NaN that comes to nothing.
std::optional<NonFiniteFault> findFault(Session& session, Job job, const EntryPoint& entry, Progress& progress) {
    NonFiniteTracer tracer(session.network(), job);
    std::optional<NonFiniteFault> fault = tracer.faultIn([&] {
        std::vector<NamedTensor> results;
        for (const Tensor& result : session.rehearse(job, progress)) {
            results.push_back({entry.outputs[results.size()].name, result});
        }
        return results;
    });
    return fault ? fault : tracer.lostNan();
}

QString faultText(const Scene& scene, NonFiniteFault fault) {
    for (std::string* name : {&fault.culprit.name, &fault.source, &fault.reached}) {
        *name = runName(scene, *name).toStdString();
    }
    QStringList operands;
    for (const Culprit::Operand& input : fault.culprit.inputs) {
        if (!input.value.empty()) {
            operands << runName(scene, input.name) + " is " + shown(input.value);
        }
    }
    return sentence(describe(fault)) + '.' +
           (operands.isEmpty() ? "" : "\nAt that index, " + operands.join(" and ") + '.');
}

}  // namespace

struct DebugView::Findings {
    /// With the inputs as they were, which the user may have changed since.
    Runner::Rehearsal rehearsal;
    std::optional<NonFiniteFault> fault = {};
    std::vector<Activation> activations = {};
    TablePointer table = {};
    std::vector<NodeMeasure> measures = {};
};

DebugView::DebugView(const RehearsalServices& services, const Editor& editor)
    : RehearsalView(services, "activations"), editor_(editor) {
    QAction* findNan =
        addCommand("Find NaN", "search", QKeySequence("F6"),
                   "Find the first op whose NaN or infinity reaches an output", [this] { examine(true); });
    QAction* list = addCommand("List Activations", "list", QKeySequence("F7"),
                               "Run op by op, and gather statistics of every tensor", [this] { examine(false); });
    findNan->setObjectName("debug");
    stepView_ = new StepView(
        document(),
        {addCommand("Step Back", "up", QKeySequence("Shift+F11"), "Go to the op that ran before", [this] { step(-1); }),
         addCommand("Step", "down", QKeySequence("F11"), "Go to the op that runs next", [this] { step(1); })});
    addOverrideAction();
    QAction* save = addCommand("Save Case…", "save", {}, "Record this run for 'tensorscope test'", [this] {
        askForFolder(this, "Choose a Folder for the Case", [this](const std::string& folder) { saveCase(folder); });
    });
    addToBar(makeFrame("", makeRow({makeButton(findNan), makeButton(list), makeButton(save)}, 6)));

    static_cast<QBoxLayout*>(layout())->addWidget(makeSplitColumn(&table(), stepView_, {1000, 1000}), 1);
    table().addAction(override_);
    connect(table().selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& row) {
        showStep(row.siblingAtColumn(0).data().toInt() - 1, stepView_->earlierRuns(), {});
    });
    forget();
}

DebugView::~DebugView() {
    document().workers().discard(std::move(findings_));
}

void DebugView::examine(bool seeksNan) {
    const auto work = [scene = document().scene(), rehearsal = runner().rehearsal(), seeksNan](
                          Session& session, const Job& job, Progress& progress) {
        const auto findings = std::make_shared<Findings>(Findings{rehearsal});
        findings->fault = seeksNan ? findFault(session, job, scene.analysis->entry, progress) : std::nullopt;
        try {
            findings->activations = activationsOf(session, job, progress);
        } catch (const Error&) {
            // A CheckNumerics ends the run at the very fault that was found.
            if (!findings->fault) {
                throw;
            }
        }
        const NonFiniteFault fault = findings->fault.value_or(NonFiniteFault{});
        findings->table = activationsTable(scene, findings->activations, fault.path);
        findings->measures = activationMeasures(session.network().graph(), findings->activations, fault);
        return findings;
    };
    rehearse(work, [this, seeksNan](const std::shared_ptr<Findings>& findings) { present(findings, seeksNan); });
}

void DebugView::present(std::shared_ptr<const Findings> findings, bool seeksNan) {
    forget();
    table().sortByColumn(-1, Qt::AscendingOrder);
    setRows(findings->table, "The run computed nothing to list.");
    offer(findings->measures);
    findings_ = std::move(findings);
    if (const std::optional<NonFiniteFault>& fault = findings_->fault) {
        const QString text = faultText(document().scene(), *fault);
        fault->reached.empty() ? banner().say(Tone::Warning, nothingReaches + ('\n' + text))
                               : banner().say(Tone::Danger, text);
        const auto found = std::ranges::find(findings_->activations, fault->culprit.name, &Activation::name);
        goTo(static_cast<int>(found - findings_->activations.begin()), fault->culprit.earlierRuns,
             fault->culprit.index);
    } else {
        seeksNan ? banner().say(Tone::Good, nothingReaches) : banner().hide();
        goTo(0, 0, {});
    }
}

void DebugView::goTo(int activation, Index earlierRuns, const Indices& index) {
    // Filtered rows come later, and in other places.
    if (&table().rows().table() == findings_->table.get()) {
        table().setCurrentIndex(table().rows().index(activation, 0));
        QTimer::singleShot(0, this, [this] { table().scrollTo(table().currentIndex(), QTableView::PositionAtCenter); });
    }
    showStep(activation, earlierRuns, index);
}

void DebugView::step(int by) {
    if (!findings_) {
        return examine(false);
    }
    if (const QModelIndex next = table().rows().index(table().currentIndex().row() + by, 0); next.isValid()) {
        table().setCurrentIndex(next);
    }
}

void DebugView::showStep(int activation, Index earlierRuns, const Indices& index) {
    if (!findings_ || activation < 0 || activation >= std::ssize(findings_->activations)) {
        return;
    }
    const Activation& step = findings_->activations[activation];
    stepView_->present(findings_->rehearsal, step, earlierRuns, index);
    const bool isInner = !document().contents().network->graph().findTensor(step.name);
    innerStep_ = isInner ? std::optional(Endpoint{step.name, {}, step.dtype, step.shape}) : std::nullopt;
    updateOverrideAction();
}

void DebugView::addOverrideAction() {
    override_ = new QAction("Override Selected Tensor", this);
    override_->setCheckable(true);
    override_->setShortcut(QKeySequence("F9"));
    connect(override_, &QAction::triggered, this,
            [this] { innerStep_ ? runner().toggleInnerOverride(*innerStep_) : runner().toggleOverride(); });
    connect(&document(), &Document::selectionChanged, this, [this] {
        innerStep_.reset();
        updateOverrideAction();
    });
    connect(&runner(), &Runner::started, this, &DebugView::updateOverrideAction);
    connect(&runner(), &Runner::stateChanged, this, &DebugView::updateOverrideAction);
    addAction(override_);
}

void DebugView::updateOverrideAction() {
    override_->setEnabled(innerStep_ ? runner().can(Runner::Command::Run) : runner().canOverride());
    override_->setChecked(innerStep_ ? runner().isOverridden(innerStep_->name)
                                     : runner().canOverride() && runner().isOverridden(document().selected().tensor()));
}

void DebugView::saveCase(const std::string& folder) {
    const Scene& scene = document().scene();
    const TensorStorePointer stored = scene.contents->model->stored;
    if (editor_.isModified()) {
        return banner().say(Tone::Danger, "A case runs the model as it is on disk. Save or undo your edits first.");
    }
    if (stored && !runner().state()->changed.empty()) {
        return banner().say(Tone::Danger, "A case starts from the stored weights. Restore the variables first.");
    }
    const auto work = [scene, stored, folder](Session& /*session*/, const Job& job, Progress& progress) {
        const NetworkPointer& network = scene.contents->network;
        CaseRecipe recipe{
            job, {}, scene.analysis->entry.key, stored ? stored->path() : "", !stored && !network->variables().empty()};
        for (const Endpoint& output : scene.analysis->entry.outputs) {
            recipe.fetchNames.push_back(output.name);
        }
        return recordCase(folder, network, recipe, progress);
    };
    rehearse(work, [this, folder](const std::vector<std::string>& notices) {
        QStringList lines{"Saved the case. To check it: tensorscope test " + shown(folder)};
        std::ranges::transform(notices, std::back_inserter(lines), sentence);
        banner().say(notices.empty() ? Tone::Good : Tone::Warning, lines.join('\n'));
    });
}

void DebugView::forget() {
    document().workers().discard(std::exchange(findings_, nullptr));
    innerStep_.reset();
    updateOverrideAction();
    stepView_->hide();
    setRows(std::make_shared<PlainTable>(std::vector<Column>{}),
            "Find NaN and List Activations run the model op by op, with the inputs below.");
}

}  // namespace tensorscope::ui
