#pragma once

#include "ui/shell/model_page.h"

#include <QTabBar>

namespace tensorscope::ui {

/// A tab for each open model, which the user may move. It does not own the pages.
class ModelTabs : public QTabBar {
public:
    ModelTabs();

    /// It becomes the current one, without a signal.
    void add(ModelPage& page);
    void remove(const ModelPage& page);
    /// Null where there is no such tab.
    ModelPage* pageAt(int index) const;
    ModelPage* currentPage() const { return pageAt(currentIndex()); }
    /// To the next (1) or the previous (-1), around the ends.
    void step(int by) { setCurrentIndex((currentIndex() + by + count()) % count()); }
    void retitle();

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
};

/// The model's name, with a mark while it has unsaved edits.
QString titleOf(ModelPage& page);

}  // namespace tensorscope::ui
