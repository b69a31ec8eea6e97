#pragma once

#include "ui/shell/model_page.h"
#include "ui/widgets/edit_dialog.h"

namespace tensorscope::ui {

/// An entry of the Edit menu.
struct EditCommand {
    QString text;
    QKeySequence keys;
    std::function<void(ModelPage&)> act;
    std::function<bool(ModelPage&)> isPossible;
    /// The kinds of row whose context menus have it too.
    std::vector<Item::Kind> kinds = {};
};

std::vector<EditCommand> valueCommands();
std::vector<EditCommand> structureCommands();

/// Lets the user type and paste into the cells of stored tensors and constants.
void enableCellEditing(ModelPage& page);

/// The items of a list that has commas between them.
std::vector<std::string> namesIn(const std::string& list);

/// Gives the names and patterns that a field's text stands for; none while there is nothing to act on.
using NameReader = std::function<std::vector<std::string>(const std::string& text)>;
/// A field for naming weights, which starts out as the selected rows.
NameReader addNamesField(EditDialog& dialog, ModelPage& page, const QString& label);

EditDialog& makeEditDialog(ModelPage& page, const QString& title, const QString& verb);
/// Makes an edit, under the dialog's title, of what the user accepts.
void askToEdit(ModelPage& page, EditDialog& dialog, EditDialog::Propose propose);

}  // namespace tensorscope::ui
