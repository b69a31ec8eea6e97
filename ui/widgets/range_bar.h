#pragma once

#include "ui/models/tensor_look.h"

#include <QWidget>

#include <functional>

namespace tensorscope::ui {

/// A colour bar beside a histogram, with a handle for each end of the range, and a key to NaNs and infinities.
class RangeBar : public QWidget {
public:
    /// `chosen` gets nothing when the user asks for the first range again.
    explicit RangeBar(std::function<void(const std::optional<ValueRange>&)> chosen);

    void setScale(const Measurements& measurements, const ColourScale& colours, Display display);
    /// Where a value lies on the bar.
    double heightOf(double value) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    QRect barRect() const;
    double valueAt(double y) const;
    void moveHandle(double value);
    void paintHistogram(QPainter& painter) const;
    void paintHandle(QPainter& painter, double ValueRange::* end) const;

    std::function<void(const std::optional<ValueRange>&)> chosen_;
    Histogram histogram_;
    ColourScale colours_;
    /// What the whole bar spans.
    ValueRange extent_;
    std::vector<std::pair<QRgb, QString>> keys_;
    double ValueRange::* handle_ = &ValueRange::high;
};

}  // namespace tensorscope::ui
