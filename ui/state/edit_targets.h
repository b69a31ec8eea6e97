#pragma once

#include "ui/state/document.h"

namespace tensorscope::ui {

/// Null unless the item is an op of the file's main graph.
const Node* nodeOf(const Document& document, const Item& item);
/// Null unless the selection is a weight, or its op.
const Weight* selectedWeight(const Document& document);
/// The same for a variable. A part of a partitioned one is reached through its op.
const Variable* selectedVariable(const Document& document);
/// That of the selected variable, or a lone one; else null.
const VariableDef* selectedVariableDef(const Document& document);
/// Whether the selection has a VariableDef, or could be given one.
bool offersVariableDef(const Document& document);

}  // namespace tensorscope::ui
