#pragma once

#include "ui/widgets/graph_brush.h"

namespace tensorscope::ui {

struct VisibleBoxes {
    std::vector<BoxId> frames;
    /// With the frames that are too small to show what they hold.
    std::vector<BoxId> cards;
};

/// Those in `area`, but for the thousands that from far out would only repaint the same pixels.
VisibleBoxes visibleBoxes(const GraphPicture& picture, const QRectF& area, double zoom);

/// Paints what lies in `area`, with the detail that suits `zoom`. The painter is already scaled.
void paintGraph(QPainter& painter, const GraphPicture& picture, const GraphLook& look, const QRectF& area, double zoom);

}  // namespace tensorscope::ui
