#pragma once

#include "ui/models/graph_picture.h"

namespace tensorscope::ui {

/// A few lines of plain text, with the names in full that a card shortens.
QString describeBox(const GraphPicture& picture, BoxId box);
/// Its tensor, the op that makes that, and those that use it.
QString describeWire(const GraphPicture& picture, const Wire& wire);

}  // namespace tensorscope::ui
