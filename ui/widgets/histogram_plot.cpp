#include "ui/widgets/histogram_plot.h"

#include "ui/style/theme.h"
#include "ui/style/wording.h"

#include <QHelpEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {

namespace {

/// One bar that dwarfs the rest, as the zeros after a Relu do, is cut off and drawn grey.
Index ceilingFor(std::vector<Index> counts) {
    counts.resize(std::max<std::size_t>(counts.size(), 2));
    std::ranges::sort(counts, std::greater());
    return counts[1] > 0 && counts[0] > 4 * counts[1] ? counts[1] + counts[1] / 2 + 1 : counts[0];
}

}  // namespace

HistogramPlot::HistogramPlot() {
    setFixedHeight(52);
    setAccessibleName("Histogram");
}

void HistogramPlot::setHistogram(Histogram histogram) {
    histogram_ = std::move(histogram);
    update();
}

bool HistogramPlot::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && !histogram_.counts.empty()) {
        const Index bins = std::ssize(histogram_.counts);
        const Index bin = std::clamp<Index>(static_cast<QHelpEvent*>(event)->x() * bins / width(), 0, bins - 1);
        const auto edge = [&](Index index) {
            return numberText(
                std::lerp(histogram_.low, histogram_.high, static_cast<double>(index) / static_cast<double>(bins)));
        };
        setToolTip(countText(histogram_.counts[bin], "value") + " from " + edge(bin) + " to " + edge(bin + 1));
    }
    return QWidget::event(event);
}

void HistogramPlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const int floor = height() - 1;
    painter.fillRect(0, floor, width(), 1, palette().mid());
    const auto bins = static_cast<int>(histogram_.counts.size());
    const Index tallest = ceilingFor(histogram_.counts);
    for (int bin = 0; bin < bins && tallest > 0; ++bin) {
        // Rounding up keeps a lone outlier visible.
        const auto bar = static_cast<int>(std::ceil(
            floor * static_cast<double>(std::min(histogram_.counts[bin], tallest)) / static_cast<double>(tallest)));
        const int left = bin * width() / bins;
        painter.fillRect(left, floor - bar, (bin + 1) * width() / bins - left - 1, bar,
                         colorOf(histogram_.counts[bin] > tallest ? Tone::Muted : Tone::Accent));
    }
}

}  // namespace tensorscope::ui
