#pragma once

#include "ui/widgets/graph_look.h"

namespace tensorscope::ui {

/// A file with the whole picture: SVG, or PNG at up to twice its size. It may be made on a worker.
std::string svgOf(const GraphPicture& picture, const GraphLook& look);
std::string pngOf(const GraphPicture& picture, const GraphLook& look);

}  // namespace tensorscope::ui
