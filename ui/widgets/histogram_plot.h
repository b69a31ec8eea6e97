#pragma once

#include "core/analysis/statistics.h"

#include <QWidget>

namespace tensorscope::ui {

/// Fills `area` with a bar for each count.
void paintBars(QPainter& painter, const QRect& area, const Indices& counts);

/// Bars without axes. Hovering over one tells its range and count.
class HistogramPlot : public QWidget {
public:
    HistogramPlot();

    void setHistogram(Histogram histogram);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Histogram histogram_;
};

}  // namespace tensorscope::ui
