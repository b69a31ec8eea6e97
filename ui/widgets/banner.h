#pragma once

#include "ui/style/theme.h"

#include <QFrame>
#include <QLabel>
#include <QToolButton>

namespace tensorscope::ui {

/// A message in its place, where a dialog would interrupt. It is hidden until it has one.
class Banner : public QFrame {
public:
    enum class Closing { Never, ByUser };

    explicit Banner(Closing closing = Closing::Never);

    /// The tone is Accent for a hint, else Good, Warning or Danger.
    void say(Tone tone, const QString& message);
    /// A button at the right, for what the message offers.
    void offer(QAction* action);
    /// Empty while it is hidden.
    QString message() const { return isHidden() ? QString() : text_->text(); }

private:
    QToolButton* icon_;
    QLabel* text_;
};

}  // namespace tensorscope::ui
