#pragma once

#include "ui/shell/preferences.h"

#include <QSplitter>

namespace tensorscope::ui {

/// A page's centre with the three panes around it. All pages have the layout that the user last gave one.
class PaneLayout : public QSplitter {
public:
    explicit PaneLayout(Preferences& preferences);

    /// The panels have `panelHeight` until the user drags their edge. With 0 they never show.
    void fill(QWidget* outline, QWidget* centre, QWidget* properties, QWidget* panels, int panelHeight);
    void setShown(Pane pane, bool isShown);
    /// Takes the layout from the preferences.
    void recall();
    /// Counts from the outline over the centre and the properties to the panels; -1 for what lies in none.
    int positionOf(const QWidget* widget) const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    Preferences& preferences_;
    QSplitter* columns_;
    int panelHeight_ = 0;
};

}  // namespace tensorscope::ui
