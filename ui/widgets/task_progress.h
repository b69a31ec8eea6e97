#pragma once

#include "ui/state/tasks.h"

#include <QLabel>
#include <QProgressBar>
#include <QTimer>

#include <functional>

namespace tensorscope::ui {

/// What a Task is doing, and how far it is. It shows itself only for work that takes long enough to notice.
class TaskProgress : public QWidget {
public:
    /// `task` gives the one to show, or null. `cancel`, if any, goes at the right.
    explicit TaskProgress(std::function<const Task*()> task, QWidget* cancel = nullptr);

    /// Call it when a task starts or ends.
    void follow();

private:
    const Task* runningTask() const;
    void showStatus();

    std::function<const Task*()> task_;
    QLabel* stage_;
    QProgressBar* bar_;
    QTimer polling_;
};

}  // namespace tensorscope::ui
