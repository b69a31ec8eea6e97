#pragma once

#include <QWidget>

#include <cstdint>
#include <optional>
#include <vector>

namespace tensorscope::ui {

/// One number by training step, as a line from zero up.
class StepPlot : public QWidget {
public:
    struct Point {
        std::int64_t step = 0;
        std::optional<double> value;
        /// The tensor is not finite there.
        bool isBroken = false;
    };

    explicit StepPlot(const QString& title);

    /// By rising step.
    void setPoints(std::vector<Point> points);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QRectF plotArea() const;
    double xOf(const Point& point) const;

    std::vector<Point> points_;
    double highest_ = 0;
};

}  // namespace tensorscope::ui
