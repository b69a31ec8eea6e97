#include "ui/state/tasks.h"

#include "core/base/parallel.h"
#include "ui/state/handed_over.h"

#include <algorithm>

namespace tensorscope::ui {

Workers::Workers() {
    // These threads mostly hand work to the core's pool or wait, and a short task must never queue behind long ones.
    pool_.setMaxThreadCount(32);
}

Task* Workers::foreground() const {
    const auto found =
        std::find_if(running_.rbegin(), running_.rend(), [](Task* task) { return !task->title().isEmpty(); });
    return found == running_.rend() ? nullptr : *found;
}

void Workers::discard(std::shared_ptr<const void> object) {
    // A std::function is copied on its way, and a copy left behind here could be the last.
    pool_.start(
        HandedOver{[last = std::make_shared<std::shared_ptr<const void>>(std::move(object))] { last->reset(); }});
}

Task::Task(Workers& workers, QString title) : workers_(workers), title_(std::move(title)) {}

Task::~Task() {
    abandon();
}

void Task::cancel() {
    if (progress_) {
        progress_->cancel();
        wasCancelled_ = true;
    }
}

void Task::abandon() {
    if (progress_) {
        progress_->cancel();
        retire();
    }
}

Progress::Status Task::status() const {
    return progress_ ? progress_->status() : Progress::Status{};
}

void Task::launch(std::function<void(Progress&)> work, std::function<void()> done) {
    abandon();
    progress_ = std::make_shared<Progress>();
    done_ = std::move(done);
    wasCancelled_ = false;
    workers_.running_.push_back(this);

    // The result is wanted only if its Progress still belongs to a running Task.
    auto deliver = [&workers = workers_, progress = progress_] {
        const auto owner = std::ranges::find(workers.running_, progress, &Task::progress_);
        if (owner != workers.running_.end()) {
            const std::function<void()> callback = std::move((*owner)->done_);
            (*owner)->retire();
            callback();
        }
    };
    auto job = [&workers = workers_, progress = progress_, work = std::move(work), deliver] {
        const CancelScope scope(*progress);
        work(*progress);
        QMetaObject::invokeMethod(&workers, HandedOver{deliver}, Qt::QueuedConnection);
    };
    // It starts once this thread has handled its event, with which it would compete for the cores and the heap.
    QMetaObject::invokeMethod(
        &workers_, [&pool = workers_.pool_, job = std::move(job)]() mutable { pool.start(HandedOver{std::move(job)}); },
        Qt::QueuedConnection);
    if (!title_.isEmpty()) {
        emit workers_.changed();
    }
}

void Task::retire() {
    progress_ = nullptr;
    done_ = nullptr;
    std::erase(workers_.running_, this);
    if (!title_.isEmpty()) {
        // Queued, because the Task's owner may be half destroyed.
        QMetaObject::invokeMethod(&workers_, &Workers::changed, Qt::QueuedConnection);
    }
}

}  // namespace tensorscope::ui
