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
};

std::vector<EditCommand> valueCommands();
std::vector<EditCommand> structureCommands();
std::vector<EditCommand> variableDefCommands();

/// Lets the user type and paste into the cells of stored tensors and constants.
void enableCellEditing(ModelPage& page);

/// Null unless the selection is a weight, or its op.
const Weight* selectedWeight(ModelPage& page);
/// Null unless the selection is an op of the file's main graph.
const Node* selectedNode(ModelPage& page);
/// What the selection is called, for a field that names weights; empty if it is none.
QString selectedWeightName(ModelPage& page);
/// The names of the weights whose label or key is one of those, with commas between, in `patterns`.
std::vector<std::string> weightsMatching(const Contents& contents, const std::string& patterns);
inline constexpr auto patternHint = "Names with commas between; * stands for any text";

EditDialog& makeEditDialog(ModelPage& page, const QString& title, const QString& verb);
/// Makes an edit, under the dialog's title, of what the user accepts.
void askToEdit(ModelPage& page, EditDialog& dialog, EditDialog::Propose propose);

}  // namespace tensorscope::ui
