#pragma once

#include "core/analysis/query.h"

#include <QLabel>
#include <QLineEdit>
#include <QTimer>

#include <functional>

namespace tensorscope::ui {

/// A line for a Query. Escape clears it, and Down leads to the results.
class SearchBox : public QLineEdit {
public:
    /// Calls `search` after a short pause in typing, unless the text has a mistake.
    SearchBox(const QString& hint, QWidget& results, std::function<void(const Query&)> search);

    /// As if the text were typed, without the pause.
    void search(const QString& text);
    /// It names the mistake, and is hidden while there is none. The owner gives it a place.
    QLabel* mistakeLabel() const { return mistake_; }

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void apply();

    QWidget& results_;
    std::function<void(const Query&)> search_;
    QLabel* mistake_;
    QTimer pause_;
};

}  // namespace tensorscope::ui
