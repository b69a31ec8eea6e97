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
      workers_(workers),
      form_(new QFormLayout),
      summary_(makeParagraph("Working it out…", "muted")),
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
    // Enter never cancels, wherever the focus was.
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    confirm_->setDefault(true);
}

EditDialog::~EditDialog() {
    dropProposal();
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
    if (fields_.empty()) {
        field->setFocus();
        field->selectAll();
    } else {
        setTabOrder(fields_.back(), field);
    }
    fields_.push_back(field);
    return *field;
}

void EditDialog::ask(Propose propose, std::function<void(const Proposal&)> accepted) {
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
    if (proposed_.model) {
        QDialog::accept();
        accepted_(std::exchange(proposed_, {}));
    }
}

void EditDialog::dropProposal() {
    workers_.discard(std::make_shared<Proposal>(std::exchange(proposed_, {})));
}

void EditDialog::refresh() {
    Texts texts;
    for (const QLineEdit* field : fields_) {
        texts.push_back(field->text().trimmed().toStdString());
    }
    dropProposal();
    acceptsWhenReady_ = false;
    confirm_->setEnabled(true);
    proposing_.start([propose = propose_, texts](Progress& progress) { return propose(texts, progress); },
                     [this](const Result<Proposal>& proposal) { present(proposal); });
}

void EditDialog::present(const Result<Proposal>& proposal) {
    constexpr qsizetype mostLines = 1000;
    proposed_ = proposal.value_or(Proposal{});
    confirm_->setEnabled(proposed_.model != nullptr);
    summary_->setText(proposal ? proposal->summary : sentence(proposal.error().message));
    setLook(*summary_, proposal ? "muted" : "error");
    // What has been shown keeps its room, so that the buttons stay where they are.
    const qsizetype more = proposed_.lines.size() - mostLines;
    lines_->setPlainText(proposed_.lines.mid(0, mostLines).join('\n') +
                         (more > 0 ? "\n… and " + countText(more) + " more" : ""));
    lines_->setVisible(!lines_->isHidden() || !proposed_.lines.isEmpty());
    histogram_->setHistogram(proposed_.histogram.value_or(Histogram{}));
    histogram_->setVisible(!histogram_->isHidden() || proposed_.histogram);
    layout()->activate();
    resize(width(), std::max(height(), heightForWidth(width())));
    if (acceptsWhenReady_ && isVisible()) {
        accept();
    }
}

}  // namespace tensorscope::ui
