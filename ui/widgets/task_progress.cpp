#include "ui/widgets/task_progress.h"

#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <algorithm>

namespace tensorscope::ui {

TaskProgress::TaskProgress(std::function<const Task*()> task, QWidget* cancel)
    : task_(std::move(task)), stage_(new ElidedLabel("muted")), bar_(new QProgressBar) {
    bar_->setAccessibleName("Progress");
    bar_->setTextVisible(false);
    bar_->setFixedSize(140, 6);
    stage_->setMaximumWidth(320);
    setLayout(makeRow({stage_, bar_}));
    if (cancel != nullptr) {
        layout()->addWidget(cancel);
    }
    polling_.setInterval(120);
    connect(&polling_, &QTimer::timeout, this, &TaskProgress::showStatus);
    hide();
}

const Task* TaskProgress::runningTask() const {
    const Task* task = task_();
    return task != nullptr && task->isRunning() ? task : nullptr;
}

void TaskProgress::follow() {
    if (runningTask() == nullptr) {
        polling_.stop();
        hide();
    } else if (!polling_.isActive()) {
        polling_.start();
    }
}

void TaskProgress::showStatus() {
    const Task* task = runningTask();
    if (task == nullptr) {
        return follow();
    }
    constexpr int steps = 1000;
    const Progress::Status status = task->status();
    const double done = static_cast<double>(status.done) / static_cast<double>(std::max<Index>(status.total, 1));
    stage_->setText((status.stage.empty() && !task->title().isEmpty() ? task->title() : sentence(status.stage)) + "…");
    bar_->setMaximum(status.total > 0 && done < 1 ? steps : 0);
    bar_->setValue(static_cast<int>(steps * std::min(done, 1.0)));
    show();
}

}  // namespace tensorscope::ui
