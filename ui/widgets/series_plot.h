#pragma once

#include "ui/models/tensor_series.h"

#include <QWidget>

#include <functional>

namespace tensorscope::ui {

/// A plot with axes. The pointer or the arrow keys single out one point.
class SeriesPlot : public QWidget {
public:
    explicit SeriesPlot(std::function<void(const QString&)> described);

    void setSeries(Series series);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    QRectF plotRect() const;
    /// Of a point's left edge.
    double leftOf(double point) const;
    double heightOf(double value) const;
    void singleOut(Index point);
    void paintAxes(QPainter& painter) const;
    void paintPoints(QPainter& painter) const;

    std::function<void(const QString&)> described_;
    Series series_;
    /// What the plot spans upwards, in powers of ten if its bars are logarithmic.
    ValueRange extent_;
    Index current_ = -1;
};

}  // namespace tensorscope::ui
