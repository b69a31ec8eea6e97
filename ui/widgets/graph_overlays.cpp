#include "ui/widgets/graph_overlays.h"

#include "ui/style/wording.h"
#include "ui/widgets/graph_painter.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

/// Between a panel and the side of the view.
constexpr int panelMargin = 16;

void paintPanel(QPainter& painter, const QRectF& panel, const GraphLook& look) {
    painter.setPen(mix(look.muted, look.surface, 0.25));
    painter.setBrush(look.surface);
    painter.drawRoundedRect(panel.adjusted(-5.5, -5.5, 5.5, 5.5), 7, 7);
}

/// All the boxes as patches of colour, squeezed into `size` pixels.
QImage thumbnailOf(const GraphPicture& picture, const GraphLook& look, QSize size) {
    QImage image(size, QImage::Format_RGB32);
    image.fill(look.surface);
    QPainter painter(&image);
    const QTransform toPixels =
        QTransform::fromScale(size.width() / picture.bounds().width(), size.height() / picture.bounds().height());
    for (const BoxId box : visibleBoxes(picture, picture.bounds(), toPixels.m22()).cards) {
        const QRectF rect = toPixels.mapRect(picture.rectOf(box));
        const bool isFaded = look.isFaded(picture.diagram.boxes[box].part);
        painter.fillRect(QRect(rect.topLeft().toPoint(), rect.size().toSize().expandedTo({1, 1})),
                         mix(look.ofBox(picture, box), look.surface, isFaded ? 0.15 : 0.8));
    }
    return image;
}

}  // namespace

QRect Minimap::placeIn(QSize view, const GraphPicture& picture, const QRectF& area) {
    const QSizeF room(std::min(view.width() / 6, 130), std::min(view.height() - 2 * panelMargin, 260));
    if (area.contains(picture.bounds()) || room.width() < 48 || room.height() < 48) {
        return {};
    }
    // A network is far taller than wide, so each side has its own scale.
    const QSize size = (picture.bounds().size() / 12).boundedTo(room).expandedTo({40, 40}).toSize();
    return {QPoint(view.width() - panelMargin - size.width(), view.height() - panelMargin - size.height()), size};
}

void Minimap::paint(QPainter& painter, const QRect& place, const GraphPicture& picture, const GraphLook& look,
                    const QRectF& area) {
    if (place.isEmpty()) {
        return;
    }
    if (const QSize pixels = place.size() * painter.device()->devicePixelRatioF(); thumbnail_.size() != pixels) {
        thumbnail_ = thumbnailOf(picture, look, pixels);
    }
    paintPanel(painter, place, look);
    painter.drawImage(place, thumbnail_);
    const QRectF bounds = picture.bounds();
    const QRectF seen =
        QTransform::fromScale(place.width() / bounds.width(), place.height() / bounds.height()).mapRect(area & bounds);
    QColor wash = look.accent;
    wash.setAlpha(36);
    painter.setPen(QPen(look.accent, 1.2));
    painter.setBrush(wash);
    painter.drawRoundedRect(seen.translated(place.topLeft()).adjusted(-2, -2, 2, 2), 2, 2);
}

void paintLegend(QPainter& painter, QSize view, const GraphPicture& picture, const GraphLook& look, double zoom) {
    constexpr double line = 17;
    const auto panelOf = [&](double width, double height) {
        const QRectF panel(panelMargin, view.height() - panelMargin - height, width, height);
        paintPanel(painter, panel, look);
        painter.setPen(look.muted);
        return panel.adjusted(3, 0, -3, 0);
    };
    painter.setFont(Card::lineFont());
    if (const Shading& shading = look.shading; !shading.values.empty()) {
        const QRectF panel = panelOf(150, 28);
        QLinearGradient ramp(panel.topLeft(), panel.topRight());
        for (int stop = 0; stop <= 12; ++stop) {
            ramp.setColorAt(stop / 12.0, look.ofHeat(std::sqrt(stop / 12.0)));
        }
        painter.fillRect(panel.adjusted(0, 3, 0, -line), ramp);
        painter.drawText(panel, Qt::AlignBottom | Qt::AlignLeft, shading.text(shading.least));
        painter.drawText(panel, Qt::AlignBottom | Qt::AlignRight, shading.text(shading.most));
    } else if (zoom < readableZoom && !picture.families.empty()) {
        QRectF row = panelOf(102, line * static_cast<double>(picture.families.size()));
        for (const OpFamily family : picture.families) {
            painter.fillRect(QRectF(row.left(), row.top() + 4, 9, 9), look.ofFamily(family));
            painter.drawText(QPointF(row.left() + 16, row.top() + 12.5), shown(nameOf(family)));
            row.translate(0, line);
        }
    }
}

}  // namespace tensorscope::ui
