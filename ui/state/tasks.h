#pragma once

#include "core/base/progress.h"
#include "core/base/result.h"

#include <QObject>
#include <QThreadPool>

#include <functional>
#include <memory>
#include <vector>

namespace tensorscope::ui {

class Task;

/// The threads behind a window, and what they are doing. It must outlive its Tasks.
class Workers : public QObject {
    Q_OBJECT

public:
    Workers();

    /// No Task is waiting for its result.
    bool isIdle() const { return running_.empty(); }
    /// The newest running Task that the user asked for; null if there is none.
    Task* foreground() const;
    /// Lets go of something on a worker, where freeing a large model stalls nobody.
    void discard(std::shared_ptr<const void> object);

signals:
    void changed();

private:
    friend class Task;

    std::vector<Task*> running_;
    QThreadPool pool_;
};

/// A place for one piece of background work. Newer work cancels the older and drops its result, as does the Task's
/// destruction, so the `done` callback may use the Task's owner. The work itself must capture only values.
class Task {
public:
    /// A Task with a title is one that the user asked for: the window shows its progress and offers to cancel it.
    explicit Task(Workers& workers, QString title = {});
    ~Task();
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;

    /// Calls `work(progress)` on a worker, and then `done(result)` on this thread.
    template <class Work, class Done>
    void start(Work work, Done done) {
        using Outcome = Result<std::invoke_result_t<Work, Progress&>>;
        const auto outcome = std::make_shared<Outcome>(tl::unexpected(Failure{}));
        launch([work = std::move(work),
                outcome](Progress& progress) { *outcome = attempt([&] { return work(progress); }); },
               [done = std::move(done), outcome] { done(*outcome); });
    }

    /// Asks the work to stop. `done` is still called, with a cancelled Failure unless the work was faster.
    void cancel();
    /// Cancels the work and drops its result.
    void abandon();

    bool isRunning() const { return progress_ != nullptr; }
    /// Whether cancel() was called for the latest work, even if that finished all the same.
    bool wasCancelled() const { return wasCancelled_; }
    const QString& title() const { return title_; }
    Progress::Status status() const;

private:
    void launch(std::function<void(Progress&)> work, std::function<void()> done);
    void retire();

    Workers& workers_;
    QString title_;
    std::shared_ptr<Progress> progress_;
    std::function<void()> done_;
    bool wasCancelled_ = false;
};

}  // namespace tensorscope::ui
