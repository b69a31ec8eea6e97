#pragma once

#include "core/model/model.h"
#include "ui/state/tasks.h"
#include "ui/widgets/histogram_plot.h"

#include <QDialog>

#include <optional>

class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace tensorscope::ui {

/// What an edit would give.
struct Proposal {
    Snapshot model;
    QString summary;
    /// One for each thing that it changes.
    QStringList lines = {};
    std::optional<Histogram> histogram = {};
    /// Of a part that is cut out.
    Signature signature = {};
};

/// A few text fields, and below them what the edit would do or why it is refused, worked out as the user types.
/// It deletes itself when it closes.
class EditDialog : public QDialog {
public:
    /// The fields' texts, in the order in which they were added.
    using Texts = std::vector<std::string>;
    /// Runs on a worker.
    using Propose = std::function<Proposal(const Texts&, Progress&)>;

    EditDialog(QWidget* parent, Workers& workers, const QString& title, const QString& verb);
    ~EditDialog() override;

    /// With choices, it is a combo box that also takes any other text.
    QLineEdit& addField(const QString& label, const QString& text, const QString& hint = {},
                        const QStringList& choices = {});
    /// Returns at once.
    void ask(Propose propose, std::function<void(const Proposal&)> accepted);

    void accept() override;

private:
    void dropProposal();
    void refresh();
    void present(const Result<Proposal>& proposal);

    Workers& workers_;
    QFormLayout* form_;
    std::vector<QLineEdit*> fields_;
    QLabel* summary_;
    QPlainTextEdit* lines_;
    HistogramPlot* histogram_;
    QPushButton* confirm_;
    Propose propose_;
    std::function<void(const Proposal&)> accepted_;
    /// It has no model while the edit is refused or being worked out.
    Proposal proposed_;
    bool acceptsWhenReady_ = false;
    Task proposing_;
};

}  // namespace tensorscope::ui
