#include "ui/widgets/graph_look.h"

#include "ui/style/theme.h"

#include <QGuiApplication>
#include <QPalette>

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorscope::ui {

void Shading::fitTo(const GraphPicture& picture) {
    least = most = 0;
    for (const bool takesSections : {false, true}) {
        for (const Box& box : values.empty() || most > least ? std::span<const Box>() : picture.diagram.boxes) {
            const bool counts =
                !box.isOpen && (takesSections || (*picture.parts)[box.part].kind != Part::Kind::Section);
            if (counts && std::isfinite(values[box.part])) {
                least = std::min(least, values[box.part]);
                most = std::max(most, values[box.part]);
            }
        }
    }
}

double Shading::heatOf(PartId part) const {
    // A few ops hold most of any cost, and the root keeps the others apart.
    const double share = (values[part] - least) / (most > least ? most - least : 1);
    return std::isnan(share) ? share : std::sqrt(std::clamp(share, 0.0, 1.0));
}

void GraphLook::followTheme() {
    surface = QGuiApplication::palette().color(QPalette::Base);
    isDark = surface.lightness() < 128;
    canvas = mix(QGuiApplication::palette().color(QPalette::Window), surface, isDark ? 1 : 0.6);
    text = colorOf(Tone::Normal);
    muted = colorOf(Tone::Muted);
    accent = colorOf(Tone::Accent);
    danger = colorOf(Tone::Danger);
}

QColor GraphLook::ofFamily(OpFamily family) const {
    constexpr std::array<QRgb, opFamilyCount> colors{0x3569dc, 0x7650d4, 0x12a087, 0xe0950f, 0xe5564b,
                                                     0x62a22c, 0x2a9fcf, 0xcc56a6, 0x8590a3, 0xa8825a};
    return QColor::fromRgb(colors.at(static_cast<std::size_t>(family)));
}

QColor GraphLook::ofHeat(double heat) const {
    const std::array<QColor, 4> stops{mix(muted, surface, 0.22), QColor::fromRgb(isDark ? 0x8a6a2c : 0xfbd77c),
                                      QColor::fromRgb(isDark ? 0xd9722b : 0xf5923e),
                                      QColor::fromRgb(isDark ? 0xf04438 : 0xcc2b2b)};
    const double position = std::isnan(heat) ? 0 : heat * 3;
    const int below = std::min(static_cast<int>(position), 2);
    return mix(stops.at(below + 1), stops.at(below), position - below);
}

QColor GraphLook::ofBox(const GraphPicture& picture, BoxId box) const {
    if (!shading.values.empty()) {
        return ofHeat(shading.heatOf(picture.diagram.boxes[box].part));
    }
    const Part& part = picture.partAt(box);
    if (picture.cards[box].isEnd) {
        return mix(text, surface, 0.88);
    }
    return part.kind == Part::Kind::Section ? muted : ofFamily(part.family);
}

QColor mix(const QColor& a, const QColor& b, double share) {
    const auto channel = [share](int x, int y) { return static_cast<int>(std::lround(share * x + (1 - share) * y)); };
    return {channel(a.red(), b.red()), channel(a.green(), b.green()), channel(a.blue(), b.blue())};
}

}  // namespace tensorscope::ui
