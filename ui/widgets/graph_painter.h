#pragma once

#include "ui/widgets/graph_look.h"

#include <QImage>
#include <QPainter>

namespace tensorscope::ui {

/// Further out than this, a box is only a patch of colour.
inline constexpr double readableZoom = 0.5;

/// Paints what lies in `area`, with the detail that suits `zoom`. The painter is already scaled.
void paintGraph(QPainter& painter, const GraphPicture& picture, const GraphLook& look, const QRectF& area, double zoom);

/// All the boxes as patches of colour, squeezed into `size` pixels.
QImage thumbnailOf(const GraphPicture& picture, const GraphLook& look, QSize size);

/// A file with the whole picture: SVG, or PNG at up to twice its size. It may be made on a worker.
std::string svgOf(const GraphPicture& picture, const GraphLook& look);
std::string pngOf(const GraphPicture& picture, const GraphLook& look);

}  // namespace tensorscope::ui
