#include "ui/views/step_view.h"

#include "ui/models/run_tables.h"
#include "ui/style/wording.h"

namespace tensorscope::ui {

StepView::StepView(Document& document, const QList<QAction*>& steppers)
    : document_(document),
      name_(new ElidedLabel("heading")),
      run_(new QSpinBox),
      operands_(makeComboBox("Operand")),
      status_(new ElidedLabel),
      chooser_(new SliceChooser([this](const TensorSlice& slice) { showSlice(slice); })),
      grid_(new ValueGrid(document.workers(), [this](const QString& text) { status_->setText(text); })),
      loading_(document.workers(), "Running to the step") {
    name_->setAccessibleName("Step");
    status_->setAccessibleName("Value at the step");
    status_->setFont(numberFont());
    run_->setAccessibleName("Iteration");
    run_->setPrefix("Iteration ");
    run_->setToolTip("Counted from 0, through all the loops around the op");
    operands_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    operands_->setMinimumContentsLength(30);
    QHBoxLayout* bar = makeRow({name_, nullptr, run_, operands_}, 8, {8, 6, 8, 6});
    for (qsizetype i = 0; i < steppers.size(); ++i) {
        QToolButton* button = makeButton(steppers[i], "");
        button->setToolButtonStyle(Qt::ToolButtonIconOnly);
        bar->insertWidget(static_cast<int>(i), button);
    }
    setLayout(makeColumn(
        {makeFrame("footer", bar), chooser_, grid_, makeFrame("footer", makeRow({status_}, 0, {12, 5, 12, 5}))}));
    connect(run_, &QSpinBox::valueChanged, this, &StepView::load);
    connect(operands_, &QComboBox::activated, this, &StepView::showOperand);
}

void StepView::present(Runner::Rehearsal rehearsal, const Activation& activation, Index earlierRuns, Indices index) {
    rehearsal_ = std::move(rehearsal);
    activation_ = activation;
    index_ = std::move(index);
    const QSignalBlocker loadsBelow(run_);
    run_->setMaximum(static_cast<int>(std::min<Index>(activation.runs - 1, std::numeric_limits<int>::max())));
    run_->setValue(static_cast<int>(std::min<Index>(earlierRuns, run_->maximum())));
    run_->setVisible(activation.runs > 1);
    show();
    load();
}

void StepView::load() {
    const auto work = [rehearsal = rehearsal_, name = activation_.name, run = earlierRuns()](Progress& progress) {
        StepValues values;
        rehearsal(progress,
                  [&](Session& session, const Job& job) { values = valuesAt(session, job, name, run, progress); });
        values.inputs.insert(values.inputs.begin(), {name, values.output});
        std::vector<Shown> operands;
        for (const NamedTensor& operand : values.inputs) {
            const Statistics statistics = statisticsOf(operand.tensor);
            operands.push_back(
                {operand, statistics.min < statistics.max ? std::max(-statistics.min, statistics.max) : 0});
        }
        return operands;
    };
    loading_.start(work, [this](const Result<std::vector<Shown>>& operands) {
        name_->setText(runName(document_.scene(), activation_.name) + " (" + shown(activation_.opName) + ')');
        shown_ = operands.value_or(std::vector<Shown>());
        operands_->clear();
        for (const auto& [operand, magnitude] : shown_) {
            const QString role =
                operands_->count() == 0 ? "Output" : "Input " + runName(document_.scene(), operand.name);
            operands_->addItem(role + "  " + shown(operand.tensor.dtype(), operand.tensor.shape()));
        }
        if (operands) {
            showOperand();
        } else {
            source_ = nullptr;
            showSlice(TensorSlice());
            status_->setText(sentence(operands.error().message));
        }
    });
}

void StepView::showOperand() {
    const auto& [operand, magnitude] = shown_[operands_->currentIndex()];
    const Tensor& tensor = operand.tensor;
    TensorSlice slice(tensor.shape());
    const bool hasIndex = std::ranges::equal(index_, tensor.shape(), std::less{});
    if (hasIndex) {
        slice.fixed = index_;
    }
    source_ = tensor.count() > 0 ? sourceOf(tensor) : nullptr;
    status_->setText(source_ ? "" : "This tensor has no values.");
    showSlice(slice);
    grid_->setShadeScale(magnitude);
    if (hasIndex) {
        grid_->goTo(slice.cursor());
    }
}

void StepView::showSlice(const TensorSlice& slice) {
    chooser_->setSlice(slice, std::vector{slice.rowAxis, slice.columnAxis}, /*isGrid=*/true);
    grid_->setValues(source_, slice);
}

}  // namespace tensorscope::ui
