#include "ui/shell/pane_layout.h"

#include "ui/widgets/parts.h"

namespace tensorscope::ui {
namespace {

constexpr int outlineWidth = 270;
constexpr int propertiesWidth = 320;
constexpr int smallestCentre = 300;

}  // namespace

PaneLayout::PaneLayout(Preferences& preferences)
    : QSplitter(Qt::Vertical), preferences_(preferences), columns_(new QSplitter) {
    for (QSplitter* splitter : {static_cast<QSplitter*>(this), columns_}) {
        splitter->setHandleWidth(1);
        splitter->setChildrenCollapsible(false);
    }
    connect(this, &QSplitter::splitterMoved, this, [this] { preferences_.setSize(Pane::Panels, sizes()[1]); });
    connect(columns_, &QSplitter::splitterMoved, this, [this](int /*position*/, int handle) {
        const bool isLeft = handle == 1;
        preferences_.setSize(isLeft ? Pane::Outline : Pane::Properties, columns_->sizes()[isLeft ? 0 : 2]);
    });
}

void PaneLayout::fill(QWidget* outline, QWidget* centre, QWidget* properties, QWidget* panels, int panelHeight) {
    for (QWidget* column : {outline, centre, properties}) {
        columns_->addWidget(makeFrame("surface", makeRow({column})));
    }
    columns_->setStretchFactor(1, 1);
    addWidget(columns_);
    addWidget(panels);
    setStretchFactor(0, 1);
    panelHeight_ = panelHeight;
}

void PaneLayout::setShown(Pane pane, bool isShown) {
    if (preferences_.isShown(pane) != isShown) {
        preferences_.setShown(pane, isShown);
        recall();
    }
}

void PaneLayout::recall() {
    columns_->widget(0)->setVisible(preferences_.isShown(Pane::Outline));
    columns_->widget(2)->setVisible(preferences_.isShown(Pane::Properties));
    widget(1)->setVisible(preferences_.isShown(Pane::Panels) && panelHeight_ > 0);
    const int left = preferences_.size(Pane::Outline, outlineWidth);
    const int right = preferences_.size(Pane::Properties, propertiesWidth);
    const int bottom = preferences_.size(Pane::Panels, panelHeight_);
    // The centre stretches over the rest.
    columns_->setSizes({left, smallestCentre, right});
    setSizes({smallestCentre, bottom});
}

int PaneLayout::positionOf(const QWidget* widget) const {
    int position = 0;
    for (const QWidget* pane : {columns_->widget(0), columns_->widget(1), columns_->widget(2), this->widget(1)}) {
        if (pane->isAncestorOf(widget)) {
            return position;
        }
        ++position;
    }
    return -1;
}

void PaneLayout::showEvent(QShowEvent* /*event*/) {
    recall();
}

}  // namespace tensorscope::ui
