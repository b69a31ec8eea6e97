#pragma once

#include "ui/state/editor.h"
#include "ui/state/probe.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/histogram_plot.h"

#include <QFrame>
#include <QLabel>
#include <QTabBar>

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
    PropertiesView(Document& document, Editor& editor, Probe& probe);

    void showVariableDef();

private:
    void refresh();
    void showChosenTab();

    Document& document_;
    Editor& editor_;
    Probe& probe_;
    QLabel* title_;
    QLabel* subtitle_;
    QTabBar* tabs_;
    QWidget* details_;
    /// Made when it is first wanted.
    QWidget* form_ = nullptr;
    ValueCard* card_;
    DataTable* table_;
    Task describing_;
};

}  // namespace tensorscope::ui
