#include "ui/widgets/parts.h"

#include "ui/style/wording.h"

#include <QAction>
#include <QPainter>
#include <QScrollBar>
#include <QStyle>
#include <QStyledItemDelegate>

namespace tensorscope::ui {
namespace {

template <class Layout>
Layout* makeBox(std::initializer_list<QWidget*> parts, int spacing, QMargins margins) {
    auto* layout = new Layout;
    layout->setSpacing(spacing);
    layout->setContentsMargins(margins);
    for (QWidget* part : parts) {
        if (part != nullptr) {
            layout->addWidget(part);
        } else {
            layout->addStretch(1);
        }
    }
    return layout;
}

}  // namespace

QLabel* makeLabel(const QString& text, const char* look) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("look", look);
    return label;
}

QLabel* makeParagraph(const QString& text, const char* look) {
    QLabel* label = makeLabel(text, look);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
}

QFrame* makeFrame(const char* look, QLayout* layout) {
    auto* frame = new QFrame;
    frame->setProperty("look", look);
    frame->setLayout(layout);
    return frame;
}

QToolButton* makeButton(QAction* action, const char* look) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    // An icon's colour would be lost on the primary button's.
    button->setToolButtonStyle(look == std::string_view("primary") ? Qt::ToolButtonTextOnly
                                                                   : Qt::ToolButtonTextBesideIcon);
    button->setProperty("look", look);
    return button;
}

QToolButton* makePicture(const QIcon& icon, int size) {
    auto* picture = new QToolButton;
    picture->setProperty("look", "picture");
    picture->setIcon(icon);
    picture->setIconSize({size, size});
    picture->setAttribute(Qt::WA_TransparentForMouseEvents);
    picture->setFocusPolicy(Qt::NoFocus);
    return picture;
}

QComboBox* makeComboBox(const QString& name) {
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->setMaxVisibleItems(20);
    // The default delegate ignores the style sheet.
    box->setItemDelegate(new QStyledItemDelegate(box));
    return box;
}

QHBoxLayout* makeRow(std::initializer_list<QWidget*> parts, int spacing, QMargins margins) {
    return makeBox<QHBoxLayout>(parts, spacing, margins);
}

QVBoxLayout* makeColumn(std::initializer_list<QWidget*> parts, int spacing, QMargins margins) {
    return makeBox<QVBoxLayout>(parts, spacing, margins);
}

QSplitter* makeSplitColumn(QWidget* upper, QWidget* lower, const QList<int>& sizes) {
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(upper);
    splitter->addWidget(lower);
    splitter->setSizes(sizes);
    return splitter;
}

void setLook(QWidget& widget, const char* look) {
    if (widget.property("look") == look) {
        return;
    }
    widget.setProperty("look", look);
    widget.style()->unpolish(&widget);
    widget.style()->polish(&widget);
}

QMenu* makeMenu(QWidget& owner) {
    auto* menu = new QMenu(&owner);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    return menu;
}

void replaceContent(QScrollArea& area, QWidget* content) {
    const int position = area.verticalScrollBar()->value();
    if (QWidget* old = area.takeWidget()) {
        old->setParent(&area);
        old->deleteLater();
    }
    area.setWidget(content);
    area.verticalScrollBar()->setValue(position);
}

ElidedLabel::ElidedLabel(const char* look, Qt::TextElideMode elision) : elision_(elision) {
    setTextFormat(Qt::PlainText);
    setProperty("look", look);
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.drawText(contentsRect(), static_cast<int>(alignment()),
                     fontMetrics().elidedText(text(), elision_, contentsRect().width() + 1));
}

}  // namespace tensorscope::ui
