#pragma once

#include "ui/models/tensor_look.h"
#include "ui/widgets/parts.h"

#include <QCheckBox>
#include <QSpinBox>

#include <functional>

namespace tensorscope::ui {

class DataTable;
class MosaicCanvas;
class RangeBar;
class SeriesPlot;
class ValueGrid;

/// What the pages of a TensorPane show. It outlives them.
struct PaneState {
    Workers& workers;
    /// Refreshes all pages with another look.
    std::function<void(const TensorLook&)> change;
    Reading reading = {};
    TensorLook look = {};
};

/// Some of the displays of a tensor, above a line of status and options.
class TensorPage : public QWidget {
public:
    virtual bool offers(Display display) const = 0;
    /// Follows the state, which has a source. Another page's display may be the chosen one.
    virtual void refresh() = 0;
    /// The axes that it shows whole, where it shows only a slice.
    virtual std::optional<std::vector<int>> shownAxes() const = 0;
    virtual void revealCursor() {}

    void say(const QString& status) { status_->setText(status); }

protected:
    explicit TensorPage(const PaneState& state);

    void arrange(QWidget* content, std::initializer_list<QWidget*> options);
    bool isChosen() const { return offers(state_.look.display); }
    void moveCursor(const Indices& index) const;

    const PaneState& state_;

private:
    QLabel* status_;
};

class TablePage final : public TensorPage {
public:
    explicit TablePage(const PaneState& state);

    ValueGrid& grid() { return *grid_; }
    bool offers(Display display) const override { return display == Display::Table; }
    void refresh() override;
    std::optional<std::vector<int>> shownAxes() const override;
    void revealCursor() override;

private:
    ValueGrid* grid_;
    QCheckBox* shades_;
};

/// The heat map, the tiles and the picture.
class MosaicPage final : public TensorPage {
public:
    explicit MosaicPage(const PaneState& state);

    bool offers(Display display) const override { return TensorLook{display}.mosaic().has_value(); }
    void refresh() override;
    std::optional<std::vector<int>> shownAxes() const override { return state_.look.mosaic()->shownAxes(); }
    void revealCursor() override;

private:
    void chooseRange(const std::optional<ValueRange>& range);
    void describe(const Indices& index);

    MosaicCanvas* canvas_;
    RangeBar* bar_;
    QCheckBox* grey_;
    QCheckBox* negatives_;
    Task describing_;
};

/// The line, the histogram and the channels' ranges.
class PlotPage final : public TensorPage {
public:
    explicit PlotPage(const PaneState& state);

    bool offers(Display display) const override;
    void refresh() override;
    std::optional<std::vector<int>> shownAxes() const override { return std::nullopt; }

private:
    void load();

    SeriesPlot* plot_;
    QLabel* figures_;
    QCheckBox* logarithmic_;
    QComboBox* axis_;
    /// What `axis_` was filled for.
    Shape shape_;
    /// What the plot's view belongs to: a tensor's name and shape, a display and an axis.
    std::tuple<std::string, Shape, Display, int> plotted_;
    Task plotting_;
};

/// The largest values, with the labels of their classes.
class TopPage final : public TensorPage {
public:
    explicit TopPage(const PaneState& state);

    bool offers(Display display) const override { return display == Display::Top; }
    void refresh() override;
    std::optional<std::vector<int>> shownAxes() const override;

    const QStringList& labels() const { return labels_; }
    void setLabels(QStringList labels) { labels_ = std::move(labels); }

private:
    bool isByRow() const;
    void loadLabels(const std::string& path);

    DataTable* table_;
    QSpinBox* count_;
    QCheckBox* byRow_;
    /// Nothing while it is left to what suits the tensor.
    std::optional<bool> wantsRows_;
    QStringList labels_;
    Task ranking_;
    Task loading_;
};

}  // namespace tensorscope::ui
