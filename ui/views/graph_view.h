#pragma once

#include "ui/state/document.h"
#include "ui/views/graph_colouring.h"
#include "ui/widgets/graph_canvas.h"

namespace tensorscope::ui {

/// A drawing of a signature, the raw graph or a function. It does no work while it is hidden.
class GraphView : public QWidget {
public:
    GraphView(Document& document, const NodeMeasures& measures, std::function<void()> showValues);
    ~GraphView() override;

    /// For the context menu. They act on the selection.
    void offerActions(const QList<QAction*>& actions) { offered_ = actions; }
    /// The whole drawing as an SVG file, once the work on it is done.
    std::string svg() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    QAction* addCommand(const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& perform);
    void addCommands();
    void showMenu(QPoint position);

    /// Null while the canvas has nothing, or something stale.
    const GraphPicture* currentPicture() const;
    void followSelection();
    void rebuild();
    /// The anchor keeps its place on the screen. `focus` is marked, and brought into sight if it is another.
    void rearrange(std::vector<bool> isOpen, PartId anchor, PartId focus);
    void present(Result<GraphPicturePointer>& picture, PartId anchor, PartId focus);

    void pick(PartId part, const std::optional<Item>& link);
    void activate(PartId part);
    void closeAround();
    void setAllOpen(bool isOpen);
    void mark(PartId part);

    void colour();
    void exportPicture();

    Document& document_;
    /// They outlive the document.
    Workers& workers_;
    std::function<void()> showValues_;
    GraphCanvas* canvas_;
    GraphColouring* colouring_;
    QAction* machinery_ = nullptr;
    QAction* upstream_ = nullptr;
    QAction* downstream_ = nullptr;
    QList<QAction*> offered_;
    /// The selection that the mark already stands for.
    std::optional<Item> followed_;
    /// The graph that the latest layout was for.
    std::weak_ptr<const ShownGraph> arranged_;
    Task arranging_;
    Task exporting_;
};

}  // namespace tensorscope::ui
