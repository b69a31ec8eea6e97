#pragma once

#include "ui/models/outline_model.h"
#include "ui/state/document.h"

#include <QFrame>
#include <QLabel>
#include <QLineEdit>
#include <QTreeView>

namespace tensorscope::ui {

/// The tree of all that a model holds, under a search box.
class OutlineView : public QFrame {
public:
    /// `picked` follows the selection of an item here, and `opened` a double click or Enter.
    OutlineView(Document& document, std::function<void(const Item&)> picked, const std::function<void()>& opened);

    void focusSearch();
    /// They go in the context menu.
    void offerActions(const QList<QAction*>& actions) { tree_->addActions(actions); }

private:
    void rebuild();
    void show(std::shared_ptr<const Outline> outline);
    void openMarkedEntries(const QModelIndex& parent);
    void showSelection();

    Document& document_;
    OutlineModel model_;
    QLineEdit* search_;
    QTreeView* tree_;
    QLabel* nothing_;
    /// What the outline was last asked to show.
    ContentsPointer contents_;
    GraphChoice graph_;
    bool isMarking_ = false;
    Task building_;
};

}  // namespace tensorscope::ui
