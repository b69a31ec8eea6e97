#pragma once

#include "ui/style/theme.h"

#include <QIcon>

namespace tensorscope::ui {

/// One of resources/icons, sharp at any size, in a colour that follows the theme.
QIcon themedIcon(const char* name, Tone tone = Tone::Muted);

QIcon applicationIcon();

}  // namespace tensorscope::ui
