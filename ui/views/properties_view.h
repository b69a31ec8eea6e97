#pragma once

#include "ui/state/probe.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/histogram_plot.h"

#include <QFrame>
#include <QLabel>

#include <array>

namespace tensorscope::ui {

/// The first values, a histogram and the statistics of a Reading.
class ValueCard : public QFrame {
public:
    ValueCard();

    void setReading(const Reading& reading);

private:
    QLabel* message_;
    QLabel* preview_;
    HistogramPlot* histogram_;
    QFrame* figures_;
    std::array<QLabel*, 6> values_{};
};

/// All about the selection.
class PropertiesView : public QFrame {
public:
    PropertiesView(Document& document, Probe& probe);

private:
    void refresh();

    Document& document_;
    Probe& probe_;
    QLabel* title_;
    QLabel* subtitle_;
    ValueCard* card_;
    DataTable* table_;
    Task describing_;
};

}  // namespace tensorscope::ui
