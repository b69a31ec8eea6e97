#include "ui/widgets/edit_dialog.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPlainTextEdit>
#include <QPushButton>

namespace tensorscope::ui {

EditDialog::EditDialog(QWidget* parent, Workers& workers, const QString& title, const QString& verb)
    : QDialog(parent),
      form_(new QFormLayout),
      summary_(makeParagraph()),
      lines_(new QPlainTextEdit),
      histogram_(new HistogramPlot),
      proposing_(workers) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    setAccessibleName(title);
    setMinimumWidth(560);
    summary_->setAccessibleName("Preview");
    summary_->setAlignment(Qt::AlignTop);
    summary_->setMinimumHeight(fontMetrics().lineSpacing() * 3);
    lines_->setAccessibleName("Changes");
    lines_->setReadOnly(true);
    lines_->setLineWrapMode(QPlainTextEdit::NoWrap);
    lines_->setFixedHeight(fontMetrics().lineSpacing() * 9);
    lines_->hide();
    histogram_->hide();

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    confirm_ = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    form_->setHorizontalSpacing(12);
    form_->setVerticalSpacing(6);
    QVBoxLayout* column = makeColumn({summary_, histogram_, lines_, buttons}, 10, {16, 16, 16, 14});
    column->insertLayout(0, form_);
    setLayout(column);
    confirm_->setDefault(true);
}

QLineEdit& EditDialog::addField(const QString& label, const QString& text, const QString& hint,
                                const QStringList& choices) {
    QComboBox* box = choices.isEmpty() ? nullptr : makeComboBox({});
    if (box != nullptr) {
        box->addItems(choices);
        box->setEditable(true);
        box->setInsertPolicy(QComboBox::NoInsert);
        box->setCompleter(nullptr);
    }
    QLineEdit* field = box != nullptr ? box->lineEdit() : new QLineEdit;
    field->setAccessibleName(label);
    field->setPlaceholderText(hint);
    field->setText(text);
    form_->addRow(makeLabel(label, "muted"), box != nullptr ? static_cast<QWidget*>(box) : field);
    fields_.push_back(field);
    return *field;
}

void EditDialog::ask(Propose propose, std::function<void(const Snapshot&)> accepted) {
    propose_ = std::move(propose);
    accepted_ = std::move(accepted);
    for (const QLineEdit* field : fields_) {
        connect(field, &QLineEdit::textChanged, this, &EditDialog::refresh);
    }
    refresh();
    open();
}

void EditDialog::accept() {
    acceptsWhenReady_ = proposing_.isRunning();
    if (proposed_) {
        QDialog::accept();
        accepted_(std::exchange(proposed_, nullptr));
    }
}

void EditDialog::refresh() {
    Texts texts;
    for (const QLineEdit* field : fields_) {
        texts.push_back(field->text().trimmed().toStdString());
    }
    proposed_ = nullptr;
    acceptsWhenReady_ = false;
    confirm_->setEnabled(true);
    proposing_.start([propose = propose_, texts](Progress& progress) { return propose(texts, progress); },
                     [this](const Result<Proposal>& proposal) { present(proposal); });
}

void EditDialog::present(const Result<Proposal>& proposal) {
    constexpr qsizetype mostLines = 1000;
    const Proposal shownProposal = proposal.value_or(Proposal{});
    proposed_ = shownProposal.model;
    confirm_->setEnabled(proposed_ != nullptr);
    summary_->setText(proposal ? proposal->summary : sentence(proposal.error().message));
    setLook(*summary_, proposal ? "muted" : "error");
    // What has been shown keeps its room, so that the buttons stay where they are.
    lines_->setPlainText(shownProposal.lines.mid(0, mostLines).join('\n'));
    lines_->setVisible(!lines_->isHidden() || !shownProposal.lines.isEmpty());
    histogram_->setHistogram(shownProposal.histogram.value_or(Histogram{}));
    histogram_->setVisible(!histogram_->isHidden() || shownProposal.histogram);
    if (acceptsWhenReady_ && isVisible()) {
        accept();
    }
}

}  // namespace tensorscope::ui
