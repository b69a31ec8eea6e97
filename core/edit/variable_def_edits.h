#pragma once

#include "core/formats/editing/variable_def_editor.h"

namespace tensorscope {

/// All its fields, with those of its slice spread out, as a VariableDefChange would set them.
std::vector<FieldText> fieldsOf(const VariableDef& def);
/// What an enum or a flag may be set to; nothing for another field.
std::vector<std::string> choicesFor(std::string_view field);

/// Changes the VariableDef of the variable with that name or key, or a lone one, for which the name is ignored.
/// In a MetaGraph, a change after which TensorFlow could not import it is refused.
Snapshot changeVariableDef(const Snapshot& model, std::string_view variable, const VariableDefChange& change);

/// Describes a variable that no collection lists, by the ops that the graph has for it.
Snapshot createVariableDef(const Snapshot& model, std::string_view variable);

}  // namespace tensorscope
