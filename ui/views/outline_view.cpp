#include "ui/views/outline_view.h"

#include "ui/widgets/cell_delegate.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/search_box.h"

#include <QApplication>
#include <QClipboard>
#include <QScopedValueRollback>

namespace tensorscope::ui {

OutlineView::OutlineView(Document& document, std::function<void(const Item&)> picked,
                         const std::function<void()>& opened)
    : document_(document),
      tree_(new QTreeView),
      search_(new SearchBox("Search the model", *tree_,
                            [this](const Query& query) {
                                query_ = query;
                                reopened_.clear();
                                rebuild();
                            })),
      nothing_(makeParagraph({}, "muted")),
      building_(document.workers()) {
    tree_->setAccessibleName("Outline");
    tree_->setModel(&model_);
    tree_->setItemDelegate(new CellDelegate(tree_));
    tree_->setHeaderHidden(true);
    tree_->setUniformRowHeights(true);
    tree_->setIndentation(14);
    tree_->setContextMenuPolicy(Qt::CustomContextMenu);
    nothing_->setAlignment(Qt::AlignHCenter);
    nothing_->hide();
    setFocusProxy(tree_);
    setLayout(makeColumn({makeFrame("", makeRow({search_}, 0, {8, 8, 8, 6})), search_->mistakeLabel(), nothing_,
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
    connect(tree_->addAction("Copy Name", QKeySequence::Copy), &QAction::triggered, this,
            [this] { QApplication::clipboard()->setText(nameAt(tree_->currentIndex())); });
    tree_->actions().front()->setShortcutContext(Qt::WidgetShortcut);
    connect(tree_, &QWidget::customContextMenuRequested, this, &OutlineView::showMenu);
    connect(search_, &QLineEdit::returnPressed, this, [this] { stepToMatch(1); });
    connect(&document, &Document::selectionChanged, this, &OutlineView::showSelection);
    connect(&document, &Document::sceneChanged, this, [this] {
        if (contents_.lock() != document_.scene().contents) {
            collectOpenPaths({}, {}, reopened_);
            // The old entries' items mean nothing in the new contents.
            show(std::make_shared<Outline>());
            rebuild();
        } else if (graph_ != document_.scene().viewpoint.graph) {
            rebuild();
        }
    });
    rebuild();
}

OutlineView::~OutlineView() {
    document_.workers().discard(model_.replace(std::make_shared<Outline>()));
}

void OutlineView::focusSearch() {
    search_->setFocus();
    search_->selectAll();
}

void OutlineView::stepToMatch(int step) {
    waitingStep_ = building_.isRunning() ? step : 0;
    if (const QModelIndex next = model_.nextItem(tree_->currentIndex(), step);
        next.isValid() && isSearching() && waitingStep_ == 0 && search_->mistakeLabel()->isHidden()) {
        tree_->setCurrentIndex(next);
        tree_->scrollTo(next);
    }
}

void OutlineView::rebuild() {
    contents_ = document_.scene().contents;
    graph_ = document_.scene().viewpoint.graph;
    waitingStep_ = 0;
    building_.start(
        [scene = document_.scene(), query = query_](Progress& progress) {
            return std::make_shared<const Outline>(outlineOf(scene, query, progress));
        },
        [this](Result<std::shared_ptr<const Outline>>& outline) {
            if (!outline) {
                return;
            }
            show(std::move(*outline));
            reopened_.clear();
            nothing_->setText(isSearching() ? "Nothing matches." : "This file has no graph or tensors.");
            nothing_->setVisible(model_.rowCount() == 0);
            if (waitingStep_ != 0) {
                stepToMatch(waitingStep_);
            }
        });
}

void OutlineView::show(std::shared_ptr<const Outline> outline) {
    document_.workers().discard(model_.replace(std::move(outline)));
    openEntries({}, {});
    showSelection();
}

void OutlineView::collectOpenPaths(const QModelIndex& parent, const QString& path, QSet<QString>& paths) const {
    for (int row = 0; row < model_.rowCount(parent); ++row) {
        if (const QModelIndex index = model_.index(row, 0, parent);
            model_.rowCount(index) > 0 && tree_->isExpanded(index)) {
            const QString inner = path + '\n' + model_.entryAt(index).cell.text;
            paths << inner;
            collectOpenPaths(index, inner, paths);
        }
    }
}

void OutlineView::openEntries(const QModelIndex& parent, const QString& path) {
    for (int row = 0; row < model_.rowCount(parent); ++row) {
        const QModelIndex index = model_.index(row, 0, parent);
        const Outline::Entry& entry = model_.entryAt(index);
        if (entry.children.empty()) {
            continue;
        }
        if (const QString inner = path + '\n' + entry.cell.text;
            reopened_.isEmpty() ? entry.isOpen : reopened_.contains(inner)) {
            tree_->expand(index);
            openEntries(index, inner);
        }
    }
}

void OutlineView::showSelection() {
    if (tree_->selectionModel()->hasSelection() && model_.entryAt(tree_->currentIndex()).item == document_.selected()) {
        return;
    }
    const QScopedValueRollback marking(isMarking_, true);
    const QModelIndex index = model_.indexOf(document_.selected());
    const bool isInSight = tree_->viewport()->rect().intersects(tree_->visualRect(index));
    tree_->setCurrentIndex(index);
    tree_->scrollTo(index, isInSight ? QTreeView::EnsureVisible : QTreeView::PositionAtCenter);
}

/// An op's or a weight's whole name, which the tree spreads over its scopes.
QString OutlineView::nameAt(const QModelIndex& index) const {
    const Outline::Entry& entry = model_.entryAt(index);
    if (entry.item == document_.selected() && entry.item->kind == Item::Kind::Op) {
        return QString::fromStdString(document_.scene().shown->tensorName(entry.item->tensor()));
    }
    if (entry.item && entry.item->kind == Item::Kind::Weight) {
        return QString::fromStdString(document_.contents().weights[entry.item->index].label);
    }
    return entry.cell.text;
}

void OutlineView::showMenu(QPoint position) {
    const QModelIndex index = tree_->currentIndex();
    if (!index.isValid()) {
        return;
    }
    QMenu* menu = makeMenu(*this);
    if (model_.entryAt(index).item) {
        menu->addActions(offered_);
        menu->addSeparator();
    }
    menu->addActions(tree_->actions());
    menu->addAction("Collapse All", tree_, &QTreeView::collapseAll);
    menu->popup(tree_->viewport()->mapToGlobal(position));
}

}  // namespace tensorscope::ui
