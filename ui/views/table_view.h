#pragma once

#include "ui/state/document.h"
#include "ui/widgets/data_table.h"

#include <QFrame>
#include <QHBoxLayout>
#include <QLabel>

namespace tensorscope::ui {

/// A sortable table under a filter box, tied to the selection.
class TableView : public QFrame {
public:
    DataTable& table() { return *table_; }

protected:
    /// `plural` names the rows, such as "ops".
    TableView(Document& document, const QString& plural);

    Document& document() const { return document_; }
    void addToBar(QWidget* control) { bar_->insertWidget(0, control); }
    void setRows(TablePointer rows, const QString& whyNone);

private:
    void showCount();

    Document& document_;
    DataTable* table_;
    QLabel* count_;
    QHBoxLayout* bar_;
    QString whyNone_;
};

}  // namespace tensorscope::ui
