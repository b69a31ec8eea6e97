#include "ui/widgets/graph_export.h"

#include "core/base/error.h"
#include "ui/widgets/graph_painter.h"

#include <QBuffer>
#include <QSvgGenerator>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

QRectF pageOf(const GraphPicture& picture) {
    return picture.bounds().adjusted(-16, -16, 16, 16);
}

void paintPage(QPaintDevice& device, const GraphPicture& picture, const GraphLook& look, double zoom) {
    const QRectF page = pageOf(picture);
    QPainter painter(&device);
    painter.scale(zoom, zoom);
    painter.translate(-page.topLeft());
    painter.fillRect(page, look.canvas);
    paintGraph(painter, picture, look, page, zoom);
}

}  // namespace

std::string svgOf(const GraphPicture& picture, const GraphLook& look) {
    const QSize size = pageOf(picture).size().toSize();
    QBuffer file;
    QSvgGenerator svg;
    svg.setOutputDevice(&file);
    svg.setTitle("Graph");
    svg.setDescription({});
    svg.setResolution(96);
    svg.setSize(size);
    svg.setViewBox(QRect({}, size));
    paintPage(svg, picture, look, 1);
    // The reader may lack our font, and XML has no way to write these two characters.
    QString text = QString::fromUtf8(file.data());
    const QString family = "font-family=\"" + Card::lineFont().family();
    return text.replace(family + '"', family + ", sans-serif\"")
        .remove(QChar(0xfffe))
        .remove(QChar(0xffff))
        .toStdString();
}

std::string pngOf(const GraphPicture& picture, const GraphLook& look) {
    constexpr double longestSide = 32000;
    constexpr double mostPixels = 64e6;
    const QSizeF page = pageOf(picture).size();
    const double zoom = std::min({2.0, longestSide / std::max(page.width(), page.height()),
                                  std::sqrt(mostPixels / page.width() / page.height())});
    QImage image((page * zoom).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    image.fill(look.canvas);
    paintPage(image, picture, look, zoom);
    QBuffer file;
    require(image.save(&file, "png"), "the picture could not be encoded");
    return file.data().toStdString();
}

}  // namespace tensorscope::ui
