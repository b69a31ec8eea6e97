#include "ui/shell/model_tabs.h"

#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QContextMenuEvent>

namespace tensorscope::ui {

ModelTabs::ModelTabs() {
    setProperty("look", "documents");
    setAccessibleName("Open models");
    setTabsClosable(true);
    setMovable(true);
    setExpanding(false);
    setDrawBase(false);
    setFocusPolicy(Qt::NoFocus);
    setFixedHeight(fontMetrics().height() + 14);
    setElideMode(Qt::ElideMiddle);
}

void ModelTabs::add(ModelPage& page) {
    const QSignalBlocker untilComplete(this);
    const int index = addTab({});
    setTabData(index, QVariant::fromValue<QWidget*>(&page));
    setCurrentIndex(index);
}

void ModelTabs::remove(const ModelPage& page) {
    for (int index = 0; index < count(); ++index) {
        if (pageAt(index) == &page) {
            removeTab(index);
        }
    }
}

ModelPage* ModelTabs::pageAt(int index) const {
    return static_cast<ModelPage*>(tabData(index).value<QWidget*>());
}

void ModelTabs::retitle() {
    for (int index = 0; index < count(); ++index) {
        setTabText(index, withoutMnemonics(titleOf(*pageAt(index))));
        setTabToolTip(index, plainToolTip(shown(pageAt(index)->editor().path())));
    }
}

void ModelTabs::contextMenuEvent(QContextMenuEvent* event) {
    if (const int index = tabAt(event->pos()); index >= 0) {
        setCurrentIndex(index);
        QMenu* menu = makeMenu(*this);
        menu->addActions(actions());
        menu->popup(event->globalPos());
    }
}

void ModelTabs::mouseReleaseEvent(QMouseEvent* event) {
    QTabBar::mouseReleaseEvent(event);
    if (const int index = tabAt(event->pos()); index >= 0 && event->button() == Qt::MiddleButton) {
        emit tabCloseRequested(index);
    }
}

QString titleOf(ModelPage& page) {
    return modelTitle(page.editor().path()) + (page.editor().isModified() ? " •" : "");
}

}  // namespace tensorscope::ui
