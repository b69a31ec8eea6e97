#pragma once

#include "ui/state/document.h"

#include <QComboBox>

namespace tensorscope::ui {

/// Lists the signatures, the raw graph and the functions, and chooses which of them the document shows.
QComboBox* makeGraphChooser(Document& document);

}  // namespace tensorscope::ui
