#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScrollArea>
#include <QSplitter>
#include <QToolButton>

#include <functional>
#include <initializer_list>

namespace tensorscope::ui {

/// A label that never takes its text for markup. The style sheet knows it by `look`, such as "title" or "muted".
QLabel* makeLabel(const QString& text = {}, const char* look = "");
/// The same for sentences: it wraps, can be copied from and never widens its parent.
QLabel* makeParagraph(const QString& text = {}, const char* look = "");
QFrame* makeFrame(const char* look, QLayout* layout);
QToolButton* makeButton(QAction* action, const char* look = "button");
/// Unlike a label's picture, it follows the theme and the screen's density.
QToolButton* makePicture(const QIcon& icon, int size);
QComboBox* makeComboBox(const QString& name);

/// A null part is a stretch.
QHBoxLayout* makeRow(std::initializer_list<QWidget*> parts, int spacing = 8, QMargins margins = {});
QVBoxLayout* makeColumn(std::initializer_list<QWidget*> parts, int spacing = 0, QMargins margins = {});

/// One above the other, with a line between them to drag.
QSplitter* makeSplitColumn(QWidget* upper, QWidget* lower, const QList<int>& sizes);

void setLook(QWidget& widget, const char* look);
/// A context menu, which goes when it closes.
QMenu* makeMenu(QWidget& owner);
/// The old content goes later, since one of its controls may be what asked for the new.
void replaceContent(QScrollArea& area, QWidget* content);

/// One line of plain text that loses its middle, or its end, where it does not fit.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* look = "", Qt::TextElideMode elision = Qt::ElideMiddle);

    QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode elision_;
};

}  // namespace tensorscope::ui
