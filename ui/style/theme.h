#pragma once

#include <QColor>
#include <QFont>

namespace tensorscope::ui {

enum class Appearance { System, Light, Dark };

/// What a colour says about a text or an icon.
enum class Tone { Normal, Muted, Accent, Good, Warning, Danger, OnAccent };

/// Styles the whole application. It may be called again at any time.
void applyTheme(Appearance appearance);

/// In the current theme.
QColor colorOf(Tone tone);

/// For values and shapes, whose digits should line up.
QFont numberFont();

}  // namespace tensorscope::ui
