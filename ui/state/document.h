#pragma once

#include "ui/state/scene.h"
#include "ui/state/tasks.h"

#include <QObject>

#include <functional>

namespace tensorscope::ui {

/// One open model: its Scene and what is selected in it. A change is worked out on a worker and takes effect all at
/// once, so the selection is always valid in the scene; if it fails, nothing changes.
class Document : public QObject {
    Q_OBJECT

public:
    Document(Workers& workers, Scene scene);
    ~Document() override;

    Workers& workers() const { return workers_; }
    const Scene& scene() const { return scene_; }
    const Contents& contents() const { return *scene_.contents; }
    const Item& selected() const { return selection_.current(); }

    /// Shows the item's graph first, if it has one.
    void select(const Item& item);
    /// -1 is Back and 1 is Forward.
    bool canNavigate(int step) const { return selection_.neighbour(step).has_value(); }
    void navigate(int step);

    /// The scene's, and those that are still being worked out.
    const GivenShapes& givenShapes() const { return givenShapes_; }
    /// With no shape, the input has the one that the file gives it again.
    void giveShape(Output input, const std::optional<Shape>& shape);
    void chooseMetaGraph(int index);
    /// A model without a graph is replaced by it.
    void attachCheckpoint(const std::string& path);
    /// Shows another version of the model at once.
    void adopt(Scene scene);

signals:
    /// Another MetaGraph or checkpoint, or an edit. The two signals below follow it.
    void contentsChanged();
    void sceneChanged();
    void selectionChanged();
    void failed(const QString& message);

private:
    void reveal(const Item& item, const std::function<void()>& moveSelection);
    void change(Task& task, std::function<Scene(Progress&)> work, std::function<void()> moveSelection);
    void present(Result<Scene>& next, const std::function<void()>& moveSelection);

    Workers& workers_;
    Scene scene_;
    GivenShapes givenShapes_;
    Selection selection_;
    Task viewing_;
    Task loading_;
};

}  // namespace tensorscope::ui
