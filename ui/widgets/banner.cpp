#include "ui/widgets/banner.h"

#include "ui/style/icons.h"
#include "ui/widgets/parts.h"

namespace tensorscope::ui {

Banner::Banner(Closing closing) : icon_(makePicture({}, 16)), text_(makeParagraph()) {
    QHBoxLayout* row = makeRow({icon_}, 6, {8, 5, 6, 5});
    row->addWidget(text_, 1);
    if (closing == Closing::ByUser) {
        auto* close = new QToolButton;
        close->setIcon(themedIcon("close"));
        close->setAccessibleName("Dismiss");
        connect(close, &QToolButton::clicked, this, &QWidget::hide);
        row->addWidget(close);
    }
    setLayout(row);
    hide();
}

void Banner::offer(QAction* action) {
    static_cast<QBoxLayout*>(layout())->insertWidget(2, makeButton(action));
}

void Banner::say(Tone tone, const QString& message) {
    const auto [icon, look] = tone == Tone::Good      ? std::pair("check", "good")
                              : tone == Tone::Warning ? std::pair("warning", "warning")
                              : tone == Tone::Danger  ? std::pair("warning", "danger")
                                                      : std::pair("info", "hint");
    icon_->setIcon(themedIcon(icon, tone));
    text_->setText(message);
    setLook(*this, look);
    show();
}

}  // namespace tensorscope::ui
