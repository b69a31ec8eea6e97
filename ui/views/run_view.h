#pragma once

#include "ui/views/input_row.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/task_progress.h"

#include <QAction>
#include <QScrollArea>

namespace tensorscope::ui {

/// The commands that run a model, its inputs and the outputs of the last run. Its actions() are those commands.
class RunView : public QFrame {
public:
    /// `opened` follows a click on an output.
    RunView(Document& document, Runner& runner, const std::function<void()>& opened);

    QAction* actionFor(Runner::Command command) const { return actions().at(static_cast<int>(command)); }

    /// Enough for the inputs and outputs, if they are few.
    int preferredHeight() const;

private:
    QHBoxLayout* makeCommands();
    void perform(Runner::Command command);
    void showSignatures();
    void showInputs();
    void showState();
    void showError(const QString& message);
    void enableCommands();

    Document& document_;
    Runner& runner_;
    QComboBox* signatures_;
    QLabel* status_;
    TaskProgress* progress_;
    Banner* error_;
    QScrollArea* inputs_;
    /// What the rows stand for; nothing when they must be made anew.
    std::optional<std::vector<std::pair<std::string, Output>>> shownInputs_;
    std::vector<InputRow*> rows_;
    DataTable* outputs_;
};

}  // namespace tensorscope::ui
