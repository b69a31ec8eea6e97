#pragma once

#include "ui/state/watches.h"
#include "ui/widgets/data_table.h"

#include <QCompleter>
#include <QLabel>
#include <QLineEdit>
#include <QStringListModel>

namespace tensorscope::ui {

/// A line for typing expressions, with completion, above a row for each with its current value.
class WatchView : public QFrame {
public:
    /// `opened` follows a click on a row.
    WatchView(Document& document, Runner& runner, Probe& probe, const std::function<void()>& opened);

private:
    QAction* makeRowAction(const QString& text, const char* icon, const QKeySequence& shortcut,
                           const std::function<void(int)>& act);
    void addTyped();
    /// Where the name that ends at the cursor begins.
    int wordStart() const;
    void suggest();
    void complete(const QString& word);
    void showRows();

    Document& document_;
    Watches watches_;
    QLineEdit* line_;
    QLabel* mistake_;
    DataTable* table_;
    QStringListModel completions_;
    QCompleter completer_;
    Task suggesting_;
};

}  // namespace tensorscope::ui
