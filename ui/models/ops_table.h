#pragma once

#include "ui/models/table.h"
#include "ui/state/scene.h"

namespace tensorscope::ui {

/// The ops of the scene's shown graph.
TablePointer opsTable(Scene scene);

/// What a graph is called in lists.
QString graphTitle(const Network& network, GraphChoice choice);

/// The dtype and shape that a user means by a tensor: for a variable's handle, those of the variable.
Fact shownFact(const ShownGraph& graph, Output tensor);

}  // namespace tensorscope::ui
