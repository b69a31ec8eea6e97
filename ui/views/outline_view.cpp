#include "ui/views/outline_view.h"

#include "ui/widgets/cell_delegate.h"
#include "ui/widgets/parts.h"

#include <QScopedValueRollback>

namespace tensorscope::ui {

OutlineView::OutlineView(Document& document, std::function<void(const Item&)> picked,
                         const std::function<void()>& opened)
    : document_(document),
      search_(makeSearchBox("Search the model", [this](const QString&) { rebuild(); })),
      tree_(new QTreeView),
      nothing_(makeParagraph("Nothing to list.", "muted")),
      building_(document.workers()) {
    tree_->setAccessibleName("Outline");
    tree_->setModel(&model_);
    tree_->setItemDelegate(new CellDelegate(tree_));
    tree_->setHeaderHidden(true);
    tree_->setUniformRowHeights(true);
    tree_->setIndentation(14);
    tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
    nothing_->setAlignment(Qt::AlignHCenter);
    nothing_->hide();
    setFocusProxy(tree_);
    setLayout(makeColumn({makeFrame("", makeRow({search_}, 0, {8, 8, 8, 6})), nothing_,
                          makeFrame("", makeRow({tree_}, 0, {4, 0, 0, 0}))}));

    connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, picked = std::move(picked)](const QItemSelection& rows) {
                if (const auto item = rows.isEmpty() ? std::nullopt : model_.entryAt(rows.front().topLeft()).item;
                    item && !isMarking_) {
                    document_.select(*item);
                    picked(*item);
                }
            });
    connect(tree_, &QTreeView::activated, this, [this, opened](const QModelIndex& index) {
        if (model_.entryAt(index).item) {
            opened();
        }
    });
    connect(search_, &QLineEdit::returnPressed, tree_, qOverload<>(&QWidget::setFocus));
    connect(&document, &Document::selectionChanged, this, &OutlineView::showSelection);
    connect(&document, &Document::sceneChanged, this, [this] {
        if (contents_ != document_.scene().contents) {
            // The old entries' items mean nothing in the new contents.
            show(std::make_shared<Outline>());
            rebuild();
        } else if (graph_ != document_.scene().viewpoint.graph) {
            rebuild();
        }
    });
    rebuild();
}

void OutlineView::focusSearch() {
    search_->setFocus();
    search_->selectAll();
}

void OutlineView::rebuild() {
    contents_ = document_.scene().contents;
    graph_ = document_.scene().viewpoint.graph;
    building_.start(
        [scene = document_.scene(), filter = WordFilter(search_->text())](Progress& progress) {
            return std::make_shared<const Outline>(outlineOf(scene, filter, progress));
        },
        [this](Result<std::shared_ptr<const Outline>>& outline) {
            if (outline) {
                show(std::move(*outline));
                nothing_->setText(search_->text().isEmpty() ? "This file has no graph or tensors."
                                                            : "Nothing matches.");
                nothing_->setVisible(model_.rowCount() == 0);
            }
        });
}

void OutlineView::show(std::shared_ptr<const Outline> outline) {
    document_.workers().discard(model_.replace(std::move(outline)));
    openMarkedEntries({});
    showSelection();
}

void OutlineView::openMarkedEntries(const QModelIndex& parent) {
    for (int row = 0; row < model_.rowCount(parent); ++row) {
        if (const QModelIndex index = model_.index(row, 0, parent); model_.entryAt(index).isOpen) {
            tree_->expand(index);
            openMarkedEntries(index);
        }
    }
}

void OutlineView::showSelection() {
    if (tree_->selectionModel()->hasSelection() && model_.entryAt(tree_->currentIndex()).item == document_.selected()) {
        return;
    }
    const QScopedValueRollback marking(isMarking_, true);
    const QModelIndex index = model_.indexOf(document_.selected());
    tree_->setCurrentIndex(index);
    tree_->scrollTo(index);
}

}  // namespace tensorscope::ui
