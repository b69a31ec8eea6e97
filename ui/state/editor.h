#pragma once

#include "ui/state/document.h"

#include <QObject>

#include <deque>
#include <map>

namespace tensorscope::ui {

/// A Document's edits, with undo and redo. They take effect in the order in which they were asked for, each worked
/// out on a worker. One that is refused changes nothing, and drops those that wait behind it.
class Editor : public QObject {
    Q_OBJECT

public:
    using Edit = std::function<Snapshot(const Snapshot&, Progress&)>;
    enum class Direction { Undo, Redo };

    explicit Editor(Document& document);
    ~Editor() override;

    void apply(const QString& title, Edit edit);
    /// The title of the edit that travel() would undo or redo; empty if there is none.
    QString next(Direction direction) const;
    void travel(Direction direction);
    /// Starts afresh, without edits or history, from what is on disk. An attached checkpoint stays so.
    void reload();

    bool isBusy() const { return task_.isRunning(); }
    bool isModified() const { return current_ != saved_ || isBusy(); }
    /// Where Save writes, and its diskStamp() when it was last read or written.
    const std::string& path() const { return home_.path; }
    const std::string& stamp() const { return home_.stamp; }
    /// The checkpoint that the user has put in place of the graph's own, and its diskStamp(); else empty.
    std::string attachedPath() const;
    std::string attachedStamp() const;
    void markSaved(Snapshot model, std::string path);

signals:
    void changed();
    void refused(const QString& message);

private:
    struct Home {
        std::string path;
        std::string stamp;
    };
    struct Step {
        QString title;
        Snapshot model;
        /// Set where the step leads to another file.
        std::optional<Home> home = {};
    };

    std::vector<Step>& history(Direction direction) { return direction == Direction::Undo ? undoable_ : redoable_; }
    void settleAt(std::string path);
    void noteAttached();
    /// Frees its models on a worker.
    void forget(std::vector<Step>& steps);
    void enqueue(std::function<void()> request);
    void startNext();
    /// Calls `record` with the model that was replaced.
    void replaceModel(Edit edit, std::function<void(Snapshot)> record);
    void followDocument();

    Document& document_;
    Snapshot current_;
    Snapshot saved_;
    Home home_;
    /// The stamps of the checkpoints that the user has attached, but for those that a save has made the model's own.
    std::map<std::string, std::string> attached_;
    std::vector<Step> undoable_;
    std::vector<Step> redoable_;
    std::deque<std::function<void()>> waiting_;
    Task task_;
    Task stamping_;
    Task stampingAttached_;
};

}  // namespace tensorscope::ui
