#pragma once

#include "ui/models/tensor_series.h"
#include "ui/widgets/zoomable_view.h"

#include <functional>

namespace tensorscope::ui {

/// A plot with axes, which zooms sideways. The pointer or the arrow keys single out one point.
class SeriesPlot : public ZoomableView {
public:
    /// `moved` asks for a series that covers the new view(). The old one is stretched meanwhile.
    SeriesPlot(std::function<void(const QString&)> described, std::function<void()> moved);

    /// The view stays.
    void setSeries(Series series);
    void clear();
    /// Nothing while all shows.
    const std::optional<ValueRange>& view() const { return view_; }

protected:
    void zoom(double factor, QPointF centre) override;
    void pan(QPointF pixels) override;
    void hover(QPointF position) override;
    void click(QPointF position) override { hover(position); }
    QPointF focusPoint() const override;

    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { zoom(0, {}); }

private:
    ValueRange shownSpan() const { return view_.value_or(series_.whole); }
    QRectF plotRect() const;
    /// Of a point's left edge.
    double leftOf(double point) const;
    double heightOf(double value) const;
    void moveView(double low, double width);
    void singleOut(Index point);
    void paintAxes(QPainter& painter) const;
    void paintPoints(QPainter& painter) const;

    std::function<void(const QString&)> described_;
    std::function<void()> moved_;
    Series series_;
    std::optional<ValueRange> view_;
    /// What the plot spans upwards, in powers of ten if its bars are logarithmic.
    ValueRange extent_;
    Index current_ = -1;
};

}  // namespace tensorscope::ui
