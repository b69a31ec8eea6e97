#pragma once

#include "ui/state/probe.h"

#include <QObject>
#include <QStringList>

#include <memory>
#include <vector>

namespace tensorscope::ui {

/// Expressions whose values follow a Document's runs and edits. Each is evaluated on a worker of its own.
class Watches : public QObject {
    Q_OBJECT

public:
    Watches(Document& document, Runner& runner, Probe& probe);

    int count() const { return static_cast<int>(watches_.size()); }
    /// Its name is the expression, and its measurements have no histogram.
    const Reading& reading(int index) const { return watches_.at(index)->reading; }

    void add(const std::string& expression);
    void remove(int index);
    /// Has the Probe show its value, and each later one, until something is selected.
    void open(int index);

signals:
    void changed();

private:
    struct Watch {
        explicit Watch(Workers& workers) : task(workers) {}

        Reading reading;
        Task task;
    };

    void evaluate(Watch& watch);
    void publish(const Watch& watch);

    Document& document_;
    Runner& runner_;
    Probe& probe_;
    std::vector<std::unique_ptr<Watch>> watches_;
    const Watch* opened_ = nullptr;
};

/// A few ways to finish `word`: names of tensors if it starts with `@`, else functions. It belongs on a worker.
QStringList completionsOf(const Scene& scene, const QString& word);

}  // namespace tensorscope::ui
