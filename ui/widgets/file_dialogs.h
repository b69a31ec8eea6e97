#pragma once

#include "core/formats/save.h"

#include <QWidget>

#include <functional>
#include <string>
#include <vector>

namespace tensorscope::ui {

/// The dialogs return at once, and call this later unless they are cancelled or their parent goes.
using PathHandler = std::function<void(const std::string&)>;

void askForFile(QWidget* parent, const QString& title, const PathHandler& chosen);
void askForFolder(QWidget* parent, const QString& title, const PathHandler& chosen);
/// `name` may be any text; it is made into a harmless file name.
void askWhereToSave(QWidget* parent, const QString& title, const QString& name, const std::vector<SaveType>& types,
                    const PathHandler& chosen);

}  // namespace tensorscope::ui
