#include "ui/widgets/histogram_plot.h"

#include "ui/models/tensor_series.h"
#include "ui/style/theme.h"

#include <QApplication>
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

void paintBars(QPainter& painter, const QRect& area, const Indices& counts) {
    painter.fillRect(area.left(), area.bottom(), area.width(), 1, QApplication::palette().mid());
    const auto bins = static_cast<int>(counts.size());
    const Index tallest = ceilingFor(counts);
    for (int bin = 0; bin < bins && tallest > 0; ++bin) {
        const double share = static_cast<double>(std::min(counts[bin], tallest)) / static_cast<double>(tallest);
        // Rounding up keeps a lone outlier visible.
        const auto bar = static_cast<int>(std::ceil((area.height() - 1) * share));
        const int left = bin * area.width() / bins;
        const int width = (bin + 1) * area.width() / bins - left;
        painter.fillRect(area.left() + left, area.bottom() - bar, area.width() > 4 * bins ? width - 1 : width, bar,
                         colorOf(counts[bin] > tallest ? Tone::Muted : Tone::Accent));
    }
}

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
        setToolTip(binText(histogram_, bin));
    }
    return QWidget::event(event);
}

void HistogramPlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintBars(painter, rect(), histogram_.counts);
}

}  // namespace tensorscope::ui
