#include "ui/views/compare_view.h"

#include "core/base/error.h"
#include "core/model/session.h"
#include "ui/models/comparison.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/step_plot.h"
#include "ui/widgets/tensor_pair.h"

#include <QAction>

#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr auto invitation =
    "Choose another model, checkpoint or tensor file to see what differs. Any file of it will do.";

constexpr auto invitationToSteps =
    "Training Steps follows each variable through this folder's checkpoints. Compare With takes any other file.";

OpenedModel sideOf(const Scene& scene) {
    return {scene.contents->model, scene.contents->network};
}

/// What the Run panel would feed.
std::vector<StoredTensor> inputsOf(const Runner::Rehearsal& rehearsal, Progress& progress) {
    std::vector<StoredTensor> tensors;
    rehearsal(progress, [&](Session& /*session*/, const Job& job) {
        for (const auto& [endpoint, value] : job.inputs) {
            tensors.push_back({endpoint.name, sourceOf(value)});
        }
    });
    return tensors;
}

QLineEdit* makeToleranceBox(const QString& name) {
    auto* box = new QLineEdit;
    box->setAccessibleName(name);
    box->setToolTip(name + ": values agree within atol + rtol × the other's magnitude");
    box->setPlaceholderText("0");
    box->setFixedWidth(60);
    return box;
}

double numberIn(const QLineEdit& box) {
    bool isNumber = true;
    const double number = box.text().trimmed().isEmpty() ? 0 : box.text().replace(',', '.').toDouble(&isNumber);
    require(isNumber && number >= 0 && std::isfinite(number), "a tolerance is a number from 0 up, not '{}'",
            box.text().toStdString());
    return number;
}

}  // namespace

CompareView::CompareView(Document& document, Runner& runner)
    : document_(document),
      runner_(runner),
      otherName_(new ElidedLabel("heading")),
      relative_(makeToleranceBox("Relative tolerance")),
      absolute_(makeToleranceBox("Absolute tolerance")),
      verdict_(new Banner),
      table_(new DataTable(document.workers(), "Table of differences")),
      detail_(new QStackedWidget),
      pair_(new TensorPair(document.workers())),
      norms_(new StepPlot("Norm")),
      changes_(new StepPlot("Change from the step before")),
      comparing_(document.workers(), "Comparing") {
    verdict_->setAccessibleName("Verdict");
    table_->makeSortable();
    table_->onSelected([this](const Item& position) {
        table_->mark(position);
        showRow(position.index);
        if (const std::optional<Item>& subject = comparison_->subjects[position.index]) {
            document_.select(*subject);
        }
    });
    detail_->addWidget(pair_);
    detail_->addWidget(makeFrame("", makeRow({norms_, changes_})));
    QVBoxLayout* column = makeColumn({makeFrame("", makeColumn({makeBar(), verdict_}, 8, {8, 8, 8, 4}))});
    column->addWidget(makeSplitColumn(table_, detail_, {2000, 3000}), 1);
    setLayout(column);
    setMinimumWidth(1);

    connect(&document, &Document::contentsChanged, this, &CompareView::outdate);
    const auto enableRuns = [this] {
        const Analysis* analysis = document_.scene().analysis.get();
        questions_[static_cast<int>(Question::Computed)]->setEnabled(analysis != nullptr &&
                                                                     !analysis->entry.outputs.empty());
    };
    connect(&document, &Document::sceneChanged, this, enableRuns);
    enableRuns();
    for (const QLineEdit* box : {relative_, absolute_}) {
        connect(box, &QLineEdit::returnPressed, this, &CompareView::askAgain);
    }
    askAgain();
}

void CompareView::compareWith(const std::string& path) {
    otherPath_ = path;
    otherName_->setText(modelTitle(path));
    ask(Question::Stored);
}

QWidget* CompareView::makeBar() {
    auto* choose = new QAction(themedIcon("open"), "Compare With…", this);
    connect(choose, &QAction::triggered, this,
            [this] { askForFile(this, "Compare With", [this](const std::string& path) { compareWith(path); }); });
    const auto addQuestion = [&](Question question, const char* text, const char* iconName, const char* hint) {
        auto* action = questions_.emplace_back(new QAction(themedIcon(iconName), text, this));
        action->setToolTip(hint);
        connect(action, &QAction::triggered, this, [this, question] { ask(question); });
        return makeButton(action);
    };
    QWidget* stored = addQuestion(Question::Stored, "Stored", "variable", "Compare nodes and stored values");
    QWidget* computed = addQuestion(Question::Computed, "Run Both", "run",
                                    "Run both on the Run panel's inputs, and find where they part. "
                                    "A tensor file counts as reference values");
    QWidget* steps = addQuestion(Question::Steps, "Training Steps", "list",
                                 "Follow each variable through the checkpoints of a folder that was opened whole");
    options_ = makeFrame(
        "",
        makeRow({makeLabel("rtol", "muted"), relative_, makeLabel("atol", "muted"), absolute_, stored, computed}, 6));
    QHBoxLayout* row = makeRow({makeButton(choose), otherName_, options_, steps});
    row->setStretchFactor(otherName_, 1);
    // A button that this model has no use for would only crowd the bar.
    connect(questions_.back(), &QAction::enabledChanged, steps, &QWidget::setVisible);
    return makeFrame("", row);
}

void CompareView::showEvent(QShowEvent* /*event*/) {
    if (std::exchange(isOutdated_, false)) {
        askAgain();
    }
}

void CompareView::outdate() {
    isOutdated_ = !isVisible();
    if (isVisible()) {
        return askAgain();
    }
    comparing_.abandon();
    present(nullptr);
}

void CompareView::askAgain() {
    const bool hasSteps = !document_.contents().model->checkpointChoices.empty();
    questions_[static_cast<int>(Question::Steps)]->setEnabled(hasSteps);
    if (question_ && (question_ != Question::Steps || hasSteps)) {
        return ask(*question_);
    }
    comparing_.abandon();
    options_->setVisible(!otherPath_.empty());
    verdict_->hide();
    present(nullptr);
}

void CompareView::ask(Question question) {
    question_ = question;
    options_->setVisible(!otherPath_.empty());
    verdict_->hide();
    present(nullptr);
    table_->setEmptyText("Comparing…");
    const auto finish = [this](Result<Comparison>& result) {
        if (result) {
            verdict_->say(result->tone, result->verdict);
        } else if (!result.error().cancelled) {
            verdict_->say(Tone::Danger, sentence(result.error().message));
        }
        present(result ? std::make_shared<const Comparison>(std::move(*result)) : nullptr);
    };
    const auto work = attempt([&] { return workFor(question); });
    comparing_.start(
        [work](Progress& progress) { return work ? (*work)(progress) : throw Error(work.error().message); }, finish);
}

std::function<Comparison(Progress&)> CompareView::workFor(Question question) const {
    const Scene& scene = document_.scene();
    if (question == Question::Steps) {
        return [scene](Progress& progress) {
            return Comparison::ofSteps(scene, historyOf(scene.contents->model->checkpointChoices, progress));
        };
    }
    if (question == Question::Stored) {
        return [scene, path = otherPath_, tolerance = tolerance()](Progress& progress) {
            return Comparison::ofModels(
                scene, diffModels(sideOf(scene), openWithNetwork(path, "", {}, progress), tolerance, progress));
        };
    }
    return [scene, path = otherPath_, tolerance = tolerance(), rehearsal = runner_.rehearsal()](Progress& progress) {
        return Comparison::ofRuns(
            scene, diffRuns(sideOf(scene), openWithNetwork(path, "", {}, progress), inputsOf(rehearsal, progress),
                            scene.analysis->entry.key, tolerance, progress));
    };
}

Tolerance CompareView::tolerance() const {
    return {numberIn(*relative_), numberIn(*absolute_), true};
}

void CompareView::present(std::shared_ptr<const Comparison> comparison) {
    table_->rows().clear();
    document_.workers().discard(std::exchange(comparison_, std::move(comparison)));
    table_->setEmptyText(comparison_ ? "" : questions_.back()->isEnabled() ? invitationToSteps : invitation);
    detail_->hide();
    if (comparison_ && !comparison_->subjects.empty()) {
        table_->rows().setTable(comparison_->table);
        table_->mark(*comparison_->table->itemAt(comparison_->focus));
        showRow(comparison_->focus);
    }
}

void CompareView::showRow(int row) {
    if (comparison_->differences.empty()) {
        const History& history = comparison_->history;
        std::vector<StepPlot::Point> norms;
        std::vector<StepPlot::Point> changes;
        for (std::size_t step = 0; step < history.steps.size(); ++step) {
            const std::optional<History::Point>& point = history.tracks[row].points[step];
            const bool isBroken = point && point->nans + point->infinities > 0;
            norms.push_back({history.steps[step].number, point ? std::optional(point->norm) : std::nullopt, isBroken});
            changes.push_back({history.steps[step].number, point ? point->change : std::nullopt, isBroken});
        }
        norms_->setPoints(std::move(norms));
        changes_->setPoints(std::move(changes));
        detail_->setCurrentWidget(norms_->parentWidget());
        return detail_->show();
    }
    const Difference& difference = comparison_->differences[row];
    const auto hasValues = [](const TensorSourcePointer& source) {
        return source && attempt([&] { return source->shape().count(); }).value_or(0) > 0;
    };
    const bool isShown = hasValues(difference.sources.a) || hasValues(difference.sources.b);
    detail_->setCurrentWidget(pair_);
    detail_->setVisible(isShown);
    if (isShown) {
        pair_->setDifference(difference);
    }
}

}  // namespace tensorscope::ui
