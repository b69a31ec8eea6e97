#pragma once

#include "ui/models/outline_model.h"
#include "ui/state/document.h"

#include <QFrame>
#include <QLabel>
#include <QSet>
#include <QTreeView>

namespace tensorscope::ui {

class SearchBox;

/// The tree of all that a model holds, under a search box.
class OutlineView : public QFrame {
public:
    /// `picked` follows the selection of an item here, and `opened` a double click or Enter.
    OutlineView(Document& document, std::function<void(const Item&)> picked, const std::function<void()>& opened);
    ~OutlineView() override;

    void focusSearch();
    bool isSearching() const { return !query_.isEmpty(); }
    /// Selects the next (1) or the previous (-1) match, once the search is done.
    void stepToMatch(int step);
    /// They go in the context menu.
    void offerActions(const QList<QAction*>& actions) { offered_ += actions; }

private:
    void rebuild();
    void show(std::shared_ptr<const Outline> outline);
    /// The texts that lead to each open entry.
    void collectOpenPaths(const QModelIndex& parent, const QString& path, QSet<QString>& paths) const;
    void openEntries(const QModelIndex& parent, const QString& path);
    void showSelection();
    void showMenu(QPoint position);
    QString nameAt(const QModelIndex& index) const;

    Document& document_;
    OutlineModel model_;
    QTreeView* tree_;
    SearchBox* search_;
    QLabel* nothing_;
    QList<QAction*> offered_;
    Query query_;
    /// What the outline was last asked to show.
    std::weak_ptr<const Contents> contents_;
    GraphChoice graph_;
    /// What the user had open before an edit or a reload, to be opened again.
    QSet<QString> reopened_;
    int waitingStep_ = 0;
    bool isMarking_ = false;
    Task building_;
};

}  // namespace tensorscope::ui
