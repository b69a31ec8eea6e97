#include "ui/style/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QMainWindow>
#include <QPalette>
#include <QProxyStyle>
#include <QToolTip>

#include <array>
#include <optional>

namespace tensorscope::ui {
namespace {

/// The style sheet refers to these as @name, and to a faint wash of one as @nameTint.
struct Swatch {
    const char* name;
    QRgb light;
    QRgb dark;
};

constexpr Swatch window{"window", 0xf4f5f8, 0x181b21};
constexpr Swatch surface{"surface", 0xffffff, 0x20242c};
constexpr Swatch hover{"hover", 0xeaedf2, 0x2c313c};
constexpr Swatch border{"border", 0xdde1e8, 0x333945};
constexpr Swatch selection{"selection", 0xdbe7fd, 0x2b4068};
constexpr Swatch faint{"faint", 0xaab1be, 0x5b6372};
constexpr Swatch text{"text", 0x1c2330, 0xe3e6ec};
constexpr Swatch muted{"muted", 0x636d7e, 0x98a1b1};
constexpr Swatch accent{"accent", 0x2862dd, 0x78a9ff};
constexpr Swatch good{"good", 0x177d4a, 0x5bcb8f};
constexpr Swatch warning{"warning", 0xa35f00, 0xe9b455};
constexpr Swatch danger{"danger", 0xc7322f, 0xff8580};
constexpr Swatch onAccent{"onAccent", 0xffffff, 0x0f1726};

QColor shade(const Swatch& swatch, bool dark) {
    return QColor::fromRgb(dark ? swatch.dark : swatch.light);
}

bool paletteIsDark() {
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

QPalette makePalette(bool dark) {
    QPalette palette(shade(surface, dark), shade(window, dark));
    const std::pair<QPalette::ColorRole, Swatch> roles[] = {
        {QPalette::Base, surface},        {QPalette::AlternateBase, window},  {QPalette::Mid, border},
        {QPalette::Highlight, selection}, {QPalette::HighlightedText, text},  {QPalette::Link, accent},
        {QPalette::ToolTipBase, surface}, {QPalette::PlaceholderText, muted}, {QPalette::ToolTipText, text},
    };
    for (const auto& [role, swatch] : roles) {
        palette.setColor(role, shade(swatch, dark));
    }
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, shade(text, dark));
        palette.setColor(QPalette::Disabled, role, shade(faint, dark));
    }
    return palette;
}

/// The style sheet would come too late for this: a dialog's buttons get their icons before they get a parent.
class FusionWithPlainButtons final : public QProxyStyle {
public:
    FusionWithPlainButtons() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* more) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, more);
    }
};

/// Says whether the desktop is dark, which shows only until our own palette replaces its.
bool takeOverFromDesktop() {
    const bool dark = paletteIsDark();
    QApplication::setStyle(new FusionWithPlainButtons);
    QFont font = QApplication::font();
    font.setFamilies({"Inter", font.family()});
    font.setPointSizeF(std::max(font.pointSizeF(), 9.5));
    // Names keep their letters, such as the x of 3x3 and the -> of an einsum, and text is drawn twice as fast.
    font.setStyleStrategy(QFont::PreferNoShaping);
    QApplication::setFont(font);
    return dark;
}

struct Choice {
    bool desktopIsDark = takeOverFromDesktop();
    Appearance appearance = Appearance::System;
    /// Nothing until a theme has been applied.
    std::optional<bool> isDark = {};
};

Choice& choice() {
    static Choice current;
    return current;
}

}  // namespace

void applyTheme(Appearance appearance) {
    choice().appearance = appearance;
    const bool dark = appearance == Appearance::System ? choice().desktopIsDark : appearance == Appearance::Dark;
    if (std::exchange(choice().isDark, dark) == dark) {
        return;
    }
    QApplication::setPalette(makePalette(dark));
    QToolTip::setPalette(QApplication::palette());
    for (QWidget* widget : QApplication::topLevelWidgets()) {
        if (qobject_cast<QMainWindow*>(widget) != nullptr) {
            widget->setStyleSheet({});  // replacing a sheet would style every widget twice
            widget->setStyleSheet(themeStyleSheet());
        }
    }
}

void setDesktopIsDark(bool isDark) {
    choice().desktopIsDark = isDark;
    applyTheme(choice().appearance);
}

QString themeStyleSheet() {
    QFile file(":/theme.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    for (const Swatch& swatch :
         {window, surface, hover, border, selection, faint, text, muted, accent, good, warning, danger, onAccent}) {
        QColor color = shade(swatch, paletteIsDark());
        const QString solid = color.name();
        color.setAlphaF(0.13F);
        sheet.replace(QString("@%1Tint").arg(swatch.name), color.name(QColor::HexArgb));
        sheet.replace(QString("@") + swatch.name, solid);
    }
    return sheet;
}

QColor colorOf(Tone tone) {
    constexpr std::array byTone{text, muted, accent, good, warning, danger, onAccent};
    return shade(byTone.at(static_cast<std::size_t>(tone)), paletteIsDark());
}

QFont numberFont() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QApplication::font().pointSizeF() - 0.5);
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

}  // namespace tensorscope::ui
