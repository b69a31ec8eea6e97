#include "ui/style/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace tensorscope::ui {
namespace {

class TintedIcon final : public QIconEngine {
public:
    TintedIcon(const char* name, Tone tone) : name_(name), tone_(tone) {}

    QIconEngine* clone() const override { return new TintedIcon(name_, tone_); }

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(area, pixmap(area.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        QColor color = colorOf(mode == QIcon::Disabled ? Tone::Muted : tone_);
        color.setAlphaF(mode == QIcon::Disabled ? 0.45F : 1.0F);
        const QString key = QString("%1 %2 %3").arg(name_).arg(size.width()).arg(color.rgba());
        QPixmap image;
        if (!QPixmapCache::find(key, &image)) {
            image = render(size, color);
            QPixmapCache::insert(key, image);
        }
        return image;
    }

private:
    QPixmap render(const QSize& size, const QColor& color) const {
        QPixmap image(size);
        image.fill(Qt::transparent);
        QPainter painter(&image);
        QSvgRenderer(QString(":/icons/%1.svg").arg(name_)).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(image.rect(), color);
        return image;
    }

    const char* name_;
    Tone tone_;
};

}  // namespace

QIcon themedIcon(const char* name, Tone tone) {
    return QIcon(new TintedIcon(name, tone));
}

QIcon applicationIcon() {
    return QIcon(":/icons/tensorscope.svg");
}

}  // namespace tensorscope::ui
