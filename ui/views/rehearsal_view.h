#pragma once

#include "ui/state/node_measures.h"
#include "ui/state/runner.h"
#include "ui/views/table_view.h"
#include "ui/widgets/banner.h"

namespace tensorscope::ui {

/// What a view that rehearses runs needs of its page.
struct RehearsalServices {
    Document& document;
    Runner& runner;
    NodeMeasures& measures;
    /// Brings a view to the front.
    std::function<void(QWidget*)> reveal;
};

/// A table of what is found by running the model on the side, with the Run panel's inputs, which changes nothing.
/// Its actions belong in the Run menu.
class RehearsalView : public TableView {
protected:
    RehearsalView(const RehearsalServices& services, const QString& plural);

    Runner& runner() const { return services_.runner; }
    Banner& banner() const { return *banner_; }
    /// It brings this view to the front, and is enabled while the model can run.
    QAction* addCommand(const QString& text, const char* icon, const QKeySequence& keys, const QString& hint,
                        const std::function<void()>& act);

    /// Calls `work(session, job, progress)` on a worker and then `done` with its result, or shows why it failed.
    template <class Work, class Done>
    void rehearse(const Work& work, const Done& done) {
        task_.start(
            [work, rehearsal = runner().rehearsal()](Progress& progress) {
                std::invoke_result_t<Work, Session&, const Job&, Progress&> result;
                rehearsal(progress, [&](Session& session, const Job& job) { result = work(session, job, progress); });
                return result;
            },
            [this, done](auto& result) { result ? done(*result) : showFailure(result.error()); });
    }

    /// Unless the work was cancelled.
    void showFailure(const Failure& failure);
    /// In place of those that this view offered before.
    void offer(std::vector<NodeMeasure> measures);
    /// What was found no longer holds, since the model or its variables have changed.
    virtual void forget() = 0;

private:
    void outdate();

    RehearsalServices services_;
    Banner* banner_;
    QStringList offered_;
    /// Whose variables the findings are for.
    std::shared_ptr<const RunState> state_;
    Task task_;
};

}  // namespace tensorscope::ui
