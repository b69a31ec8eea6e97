#pragma once

#include <QWidget>

namespace tensorscope::ui {

/// The version, and the libraries with their licences. It returns at once.
void showAboutBox(QWidget& window);

}  // namespace tensorscope::ui
