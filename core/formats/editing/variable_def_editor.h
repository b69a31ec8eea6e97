#pragma once

#include "core/model/model.h"

#include <span>

namespace tensorscope {

struct FieldText {
    /// As the message names it, such as "trainable" or "save_slice_info_def.full_shape".
    std::string field;
    /// Empty clears the field. An enum takes a number, its name or the name's end; a list takes "[1, 2]".
    std::string text;
};

/// What to do to a VariableDef, in this order.
struct VariableDefChange {
    /// A lone VariableDef whose set fields are taken over; may be null.
    Snapshot mergeFrom = {};
    std::vector<FieldText> fields = {};
};

/// Changes a lone VariableDef, or else the one with that `variable_name` in every collection of every MetaGraph.
/// A MetaGraph that has the variable but no VariableDef for it gets one. Unknown fields stay, and the collection of
/// trainable variables follows `trainable`. It does not check the names against the graph.
Snapshot withVariableDefChanged(const Snapshot& model, std::string_view variableName, const VariableDefChange& change);

/// A lone VariableDef without a field, which is yet to be saved at `path`.
Snapshot emptyVariableDef(const std::string& path);

}  // namespace tensorscope
