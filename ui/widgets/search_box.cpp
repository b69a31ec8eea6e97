#include "ui/widgets/search_box.h"

#include "core/base/result.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/parts.h"

#include <QAction>
#include <QKeyEvent>

namespace tensorscope::ui {
namespace {

constexpr auto help = R"(<p style='white-space:pre'>All terms must match, in any letter case.</p><table cellspacing=3>
<tr><td><code>conv\d+ relu$</code><td>Regular expressions
<tr><td><code>"a+b"</code><td>Plain text
<tr><td><code>op:Conv2D dtype:int</code><td>How the type begins
<tr><td><code>shape:3x3 [?, 10]</code><td>Some sizes, or the whole shape
<tr><td><code>attr:padding=SAME&nbsp;&nbsp;</code><td>Also name:, input: and device:
<tr><td><code>-op:Const</code><td>All but these</table>)";

}  // namespace

SearchBox::SearchBox(const QString& hint, QWidget& results, std::function<void(const Query&)> search)
    : results_(results), search_(std::move(search)), mistake_(makeParagraph({}, "error")) {
    setPlaceholderText(hint);
    setAccessibleName(hint);
    setToolTip(help);
    addAction(themedIcon("search"), LeadingPosition);
    QAction* clearing = addAction(themedIcon("close"), TrailingPosition);
    clearing->setVisible(false);
    mistake_->setAccessibleName("Mistake in the search");
    mistake_->setContentsMargins(10, 0, 10, 6);
    mistake_->hide();
    pause_.setSingleShot(true);
    pause_.setInterval(80);

    connect(clearing, &QAction::triggered, this, &QLineEdit::clear);
    connect(&pause_, &QTimer::timeout, this, &SearchBox::apply);
    connect(this, &QLineEdit::textChanged, this, [this, clearing] {
        clearing->setVisible(!text().isEmpty());
        pause_.start();
    });
    connect(this, &QLineEdit::returnPressed, this, [this] {
        if (pause_.isActive()) {
            apply();
        }
    });
}

void SearchBox::search(const QString& text) {
    setText(text);
    apply();
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && !text().isEmpty()) {
        search({});
    } else if (event->key() == Qt::Key_Down) {
        results_.setFocus();
    } else {
        QLineEdit::keyPressEvent(event);
    }
}

void SearchBox::apply() {
    pause_.stop();
    const Result<Query> query = attempt([&] { return Query(text().toStdString()); });
    mistake_->setText(query ? QString() : sentence(query.error().message));
    mistake_->setVisible(!query);
    setLook(*this, query ? "" : "error");
    if (query) {
        search_(*query);
    }
}

}  // namespace tensorscope::ui
