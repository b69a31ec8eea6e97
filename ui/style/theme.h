#pragma once

#include <QColor>
#include <QFont>

namespace tensorscope::ui {

enum class Appearance { System, Light, Dark };

/// What a colour says about a text or an icon.
enum class Tone { Normal, Muted, Accent, Good, Warning, Danger, OnAccent };

/// Styles the whole application. It may be called again at any time.
void applyTheme(Appearance appearance);
/// What Appearance::System means from now on. At first it is what the desktop's palette suggests.
void setDesktopIsDark(bool isDark);

/// For a main window, which applyTheme() keeps up to date. With a style sheet on the application instead, Qt would
/// restyle a widget each time that it, or anything around it, gets a parent.
QString themeStyleSheet();

/// In the current theme.
QColor colorOf(Tone tone);

/// For values and shapes, whose digits should line up.
QFont numberFont();

}  // namespace tensorscope::ui
