#include "ui/views/watch_view.h"

#include "core/expression/syntax.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QAction>

namespace tensorscope::ui {
namespace {

constexpr int completionsWidth = 420;

std::vector<Cell> cellsOf(const Reading& reading) {
    const Cell name{shown(reading.name)};
    if (!reading.source) {
        return {name, {}, {reading.message.simplified(), reading.isError ? Tone::Danger : Tone::Muted}};
    }
    const Statistics& statistics = reading.measurements->statistics;
    const Index notFinite = statistics.nans + statistics.infinities;
    std::vector<Cell> cells{name,
                            {shown(reading.source->dtype(), reading.source->shape()), Tone::Muted},
                            {reading.measurements->preview, notFinite > 0 ? Tone::Warning : Tone::Normal,
                             notFinite > 0 ? countText(notFinite) + " not finite" : QString()}};
    if (reading.source->shape().count() > 1 && statistics.finite > 0) {
        for (const double figure : {statistics.min, statistics.max, statistics.mean}) {
            cells.push_back({numberText(figure)});
        }
    }
    return cells;
}

}  // namespace

WatchView::WatchView(Document& document, Runner& runner, Probe& probe, const std::function<void()>& opened)
    : document_(document),
      watches_(document, runner, probe),
      line_(new QLineEdit),
      mistake_(makeParagraph({}, "error")),
      table_(new DataTable(document.workers(), "Watched expressions")),
      completer_(&completions_),
      suggesting_(document.workers()) {
    line_->setAccessibleName("Expression");
    line_->setPlaceholderText("Type an expression, such as std(@dense/kernel), and press Enter. @ lists the tensors.");
    mistake_->setAccessibleName("Mistake in the expression");
    mistake_->hide();
    completer_.setWidget(line_);
    completer_.popup()->setTextElideMode(Qt::ElideMiddle);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setEmptyText("Expressions stay here, and follow each run and edit. Click one to see all its values.");
    table_->onFollowed([this, opened](const Item& row) {
        if (row.index < watches_.count()) {
            watches_.open(row.index);
            opened();
        }
    });
    QAction* change = makeRowAction("Change", "up", Qt::Key_F2, [this](int row) {
        line_->setText(QString::fromStdString(watches_.reading(row).name));
        line_->setFocus();
        watches_.remove(row);
    });
    QAction* remove = makeRowAction("Remove", "close", Qt::Key_Delete, [this](int row) { watches_.remove(row); });
    QVBoxLayout* column = makeColumn(
        {makeFrame("", makeRow({line_, makeButton(change), makeButton(remove)}, 6)), mistake_}, 8, {10, 8, 10, 4});
    column->addWidget(makeFrame("card", makeRow({table_}, 0, {1, 3, 1, 3})), 1);
    setLayout(column);
    setFocusProxy(line_);

    connect(line_, &QLineEdit::returnPressed, this, &WatchView::addTyped);
    connect(line_, &QLineEdit::textEdited, this, &WatchView::suggest);
    connect(&completer_, qOverload<const QString&>(&QCompleter::activated), this, &WatchView::complete);
    connect(&watches_, &Watches::changed, this, &WatchView::showRows);
    showRows();
}

QAction* WatchView::makeRowAction(const QString& text, const char* icon, const QKeySequence& shortcut,
                                  const std::function<void(int)>& act) {
    auto* action = new QAction(themedIcon(icon), text, this);
    action->setShortcut(shortcut);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setToolTip(QString("%1 the selected expression (%2)").arg(text, shortcut.toString()));
    action->setEnabled(false);
    table_->addAction(action);
    const auto enable = [this, action] { action->setEnabled(table_->selectionModel()->hasSelection()); };
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, action, enable);
    connect(table_->model(), &QAbstractItemModel::modelReset, action, enable);
    connect(action, &QAction::triggered, this, [this, act] {
        const QModelIndexList rows = table_->selectionModel()->selectedRows();
        table_->clearSelection();
        if (!rows.isEmpty() && rows.front().row() < watches_.count()) {
            act(rows.front().row());
        }
    });
    return action;
}

void WatchView::addTyped() {
    const QAbstractItemView* popup = completer_.popup();
    if ((popup->isVisible() && popup->currentIndex().isValid()) || line_->text().trimmed().isEmpty()) {
        return;
    }
    suggesting_.abandon();
    try {
        expression::parse(line_->text().toStdString());
    } catch (const expression::ColumnError& error) {
        mistake_->setText(sentence(error.what()));
        mistake_->show();
        return line_->setCursorPosition(error.column() - 1);
    }
    watches_.add(line_->text().trimmed().toStdString());
    line_->clear();
    connect(table_->model(), &QAbstractItemModel::modelReset, table_, &QTableView::scrollToBottom,
            Qt::SingleShotConnection);
}

int WatchView::wordStart() const {
    const QString before = line_->text().left(line_->cursorPosition());
    qsizetype start = before.size();
    while (start > 0 && !expression::endsReference(before[start - 1].toLatin1())) {
        --start;
    }
    if (const qsizetype at = before.indexOf('@', start); at >= 0) {
        return static_cast<int>(at);
    }
    start = before.size();
    while (start > 0 && (before[start - 1].isLetterOrNumber() || before[start - 1] == '_')) {
        --start;
    }
    return static_cast<int>(start);
}

void WatchView::suggest() {
    mistake_->hide();
    const int start = wordStart();
    const QString word = line_->text().mid(start, line_->cursorPosition() - start);
    if (word.isEmpty()) {
        suggesting_.abandon();
        return completer_.popup()->hide();
    }
    suggesting_.start([scene = document_.scene(), word](Progress&) { return completionsOf(scene, word); },
                      [this, start](const Result<QStringList>& words) {
                          completions_.setStringList(words.value_or(QStringList()));
                          const int left = line_->fontMetrics().horizontalAdvance(line_->text(), start);
                          completer_.complete({std::min(left, line_->width()), 0, completionsWidth, line_->height()});
                      });
}

void WatchView::complete(const QString& word) {
    const int start = wordStart();
    line_->setSelection(start, line_->cursorPosition() - start);
    line_->insert(word);
    // Inserting counts as typing, which would offer the same word again.
    suggesting_.abandon();
}

void WatchView::showRows() {
    using Kind = Column::Kind;
    const auto table = std::make_shared<PlainTable>(std::vector<Column>{{"Expression", Kind::Name},
                                                                        {"Type"},
                                                                        {"Values", Kind::LongText},
                                                                        {"Min", Kind::Number},
                                                                        {"Max", Kind::Number},
                                                                        {"Mean", Kind::Number}});
    for (int row = 0; row < watches_.count(); ++row) {
        table->add(cellsOf(watches_.reading(row)), Item{.index = row});
    }
    table_->rows().setTable(table);
}

}  // namespace tensorscope::ui
