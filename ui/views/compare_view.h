#pragma once

#include "ui/state/runner.h"

#include <QFrame>
#include <QLineEdit>
#include <QStackedWidget>

namespace tensorscope {
struct Tolerance;
}

namespace tensorscope::ui {

class Banner;
class DataTable;
class ElidedLabel;
class StepPlot;
class TensorPair;
struct Comparison;

/// Compares the document with another file, by what they store or compute, or its checkpoints with each other.
class CompareView : public QFrame {
public:
    CompareView(Document& document, Runner& runner);

    void compareWith(const std::string& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Question { Stored, Computed, Steps };

    QWidget* makeBar();
    void ask(Question question);
    void outdate();
    void askAgain();
    std::function<Comparison(Progress&)> workFor(Question question) const;
    Tolerance tolerance() const;
    void present(std::shared_ptr<const Comparison> comparison);
    void showRow(int row);

    Document& document_;
    Runner& runner_;
    std::string otherPath_;
    std::optional<Question> question_;
    /// The model changed while this was hidden.
    bool isOutdated_ = false;
    std::shared_ptr<const Comparison> comparison_;

    /// In the order of Question.
    QList<QAction*> questions_;
    ElidedLabel* otherName_;
    QLineEdit* relative_;
    QLineEdit* absolute_;
    QWidget* options_ = nullptr;
    Banner* verdict_;
    DataTable* table_;
    QStackedWidget* detail_;
    TensorPair* pair_;
    StepPlot* norms_;
    StepPlot* changes_;
    Task comparing_;
};

}  // namespace tensorscope::ui
