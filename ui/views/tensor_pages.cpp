#include "ui/views/tensor_pages.h"

#include "core/tensor/value_text.h"
#include "ui/models/labels.h"
#include "ui/models/tensor_series.h"
#include "ui/style/wording.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/mosaic_canvas.h"
#include "ui/widgets/range_bar.h"
#include "ui/widgets/series_plot.h"
#include "ui/widgets/value_grid.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

constexpr auto stillReading = "Reading the values…";

QCheckBox* makeCheckBox(const QString& text, bool isChecked = false) {
    auto* box = new QCheckBox(text);
    box->setAccessibleName(text);
    box->setChecked(isChecked);
    return box;
}

QToolButton* makeTextButton(QWidget* owner, const QString& text, const QString& hint,
                            const std::function<void()>& clicked) {
    auto* action = new QAction(text, owner);
    action->setToolTip(hint);
    QObject::connect(action, &QAction::triggered, owner, clicked);
    return makeButton(action);
}

QString figuresOf(const Statistics& all) {
    QStringList figures;
    if (all.finite > 0) {
        figures = {"min " + numberText(all.min), "max " + numberText(all.max), "mean " + numberText(all.mean),
                   "std dev " + numberText(all.deviation), countText(all.zeros, "zero")};
    }
    if (all.nans + all.infinities > 0) {
        figures << countText(all.nans, "NaN") << countText(all.infinities) + " infinite";
    }
    return figures.join("  ·  ");
}

}  // namespace

TensorPage::TensorPage(const PaneState& state) : state_(state), status_(new ElidedLabel) {
    status_->setFont(numberFont());
    status_->setAccessibleName("Current value");
}

void TensorPage::arrange(QWidget* content, std::initializer_list<QWidget*> options) {
    QHBoxLayout* footer = makeRow(options, 10, {12, 3, 8, 3});
    footer->insertWidget(0, status_, 1);
    footer->addStrut(fontMetrics().height() + 12);
    QVBoxLayout* column = makeColumn({content, makeFrame("footer", footer)});
    column->setStretch(0, 1);
    setLayout(column);
}

void TensorPage::moveCursor(const Indices& index) const {
    TensorLook look = state_.look;
    look.slice.fixed = index;
    state_.change(look);
}

TablePage::TablePage(const PaneState& state)
    : TensorPage(state),
      grid_(new ValueGrid(state.workers, [this](const QString& text) { say(text); })),
      shades_(makeCheckBox("Shade", true)) {
    QComboBox* digits = makeComboBox("Precision");
    for (const int count : {2, 3, 4, 6, 8}) {
        digits->addItem(countText(count, "digit"), count);
    }
    digits->addItem("Exact", 0);
    digits->setCurrentIndex(digits->findData(ValueGrid::usualDigits));
    arrange(grid_, {shades_, digits});
    setFocusProxy(grid_);
    connect(digits, &QComboBox::activated, this, [this, digits] { grid_->setDigits(digits->currentData().toInt()); });
    connect(shades_, &QCheckBox::toggled, this, &TablePage::refresh);
    connect(grid_, &ValueGrid::moved, this, [this](GridPoint point) { moveCursor(state_.look.slice.indexOf(point)); });
}

void TablePage::refresh() {
    const Reading& reading = state_.reading;
    const TensorSlice& slice = state_.look.slice;
    if (const TensorSlice& old = grid_->slice(); reading.source != grid_->source() || slice.rowAxis != old.rowAxis ||
                                                 slice.columnAxis != old.columnAxis ||
                                                 slice.indexOf({}) != old.indexOf({})) {
        say({});
        grid_->setValues(reading.source, slice);
    }
    grid_->goTo(slice.cursor());
    const Statistics all = reading.measurements ? reading.measurements->statistics : Statistics{};
    grid_->setShadeScale(shades_->isChecked() && all.min < all.max ? std::max(-all.min, all.max) : 0, all.min < 0);
}

void TablePage::revealCursor() {
    grid_->moveTo(state_.look.slice.cursor(), false);
}

std::optional<std::vector<int>> TablePage::shownAxes() const {
    return Mosaic::heatMap(state_.look.slice).shownAxes();
}

MosaicPage::MosaicPage(const PaneState& state)
    : TensorPage(state),
      bar_(new RangeBar([this](const std::optional<ValueRange>& range) { chooseRange(range); })),
      grey_(makeCheckBox("Grey")),
      negatives_(makeCheckBox("Mark negative")),
      describing_(state.workers) {
    canvas_ = new MosaicCanvas(
        state.workers,
        {.hovered = [this](const std::optional<Indices>& index) { describe(index.value_or(state_.look.slice.fixed)); },
         .picked = [this](const Indices& index) { moveCursor(index); },
         .activated = [this] { state_.change({Display::Table, state_.look.slice, state_.look.range, true}); },
         .failed = [this](const Failure& failure) { say(sentence(failure.message)); }});
    QToolButton* fit =
        makeTextButton(this, "Full Range", "Spread the colours from the least to the greatest value", [this] {
            if (const auto& measured = state_.reading.measurements; measured && measured->statistics.finite > 0) {
                chooseRange(ValueRange{measured->statistics.min, measured->statistics.max});
            }
        });
    arrange(makeFrame("", makeRow({canvas_, bar_}, 12, {12, 4, 10, 8})), {negatives_, grey_, fit});
    setFocusProxy(canvas_);
    for (QCheckBox* box : {grey_, negatives_}) {
        connect(box, &QCheckBox::toggled, this, &MosaicPage::refresh);
    }
}

void MosaicPage::chooseRange(const std::optional<ValueRange>& range) {
    TensorLook look = state_.look;
    look.range = range;
    state_.change(look);
}

void MosaicPage::refresh() {
    const std::optional<Mosaic> mosaic = state_.look.mosaic();
    const std::optional<Measurements>& measurements = state_.reading.measurements;
    bar_->setVisible(measurements.has_value());
    if (!mosaic || !measurements) {
        describing_.abandon();
        say(stillReading);
        return canvas_->clear();
    }
    const bool hasColours = mosaic->colourAxis != Mosaic::noAxis;
    const ColourScale colours{state_.look.range.value_or(suitedRange(*measurements, state_.look.display)),
                              hasColours || grey_->isChecked(), !hasColours && negatives_->isChecked()};
    negatives_->setVisible(!hasColours && grey_->isChecked() && measurements->statistics.min < 0);
    grey_->setHidden(hasColours);
    bar_->setScale(*measurements, colours, state_.look.display);
    canvas_->setMosaic(state_.reading.source, *mosaic, colours, measurements->nonFinite);
    describe(state_.look.slice.fixed);
}

void MosaicPage::revealCursor() {
    canvas_->revealPick();
}

void MosaicPage::describe(const Indices& index) {
    if (!isChosen()) {
        return;
    }
    describing_.start(
        [source = state_.reading.source, index, colourAxis = state_.look.mosaic()->colourAxis](Progress&) {
            const bool hasColours = colourAxis != Mosaic::noAxis;
            QStringList values;
            for (Indices each = index; values.size() < (hasColours ? 3 : 1);) {
                if (hasColours) {
                    each[colourAxis] = values.size();
                }
                values << shown(elementText(source->readRange(positionOfIndex(source->shape(), each), 1), 0));
            }
            return indexText(index, colourAxis) + " = " + values.join(", ");
        },
        [this](const Result<QString>& text) { say(text ? *text : sentence(text.error().message)); });
}

PlotPage::PlotPage(const PaneState& state)
    : TensorPage(state),
      plot_(new SeriesPlot([this](const QString& text) { say(text); }, [this] { load(); })),
      figures_(makeParagraph({}, "muted")),
      logarithmic_(makeCheckBox("Log scale")),
      axis_(makeComboBox("Channel axis")),
      plotting_(state.workers, "Plotting") {
    figures_->setAccessibleName("Statistics");
    figures_->setContentsMargins(12, 2, 12, 2);
    QVBoxLayout* column = makeColumn({figures_, plot_});
    column->setStretch(1, 1);
    arrange(makeFrame("", column), {logarithmic_, axis_});
    setFocusProxy(plot_);
    connect(logarithmic_, &QCheckBox::toggled, this, &PlotPage::refresh);
    connect(axis_, &QComboBox::activated, this, &PlotPage::refresh);
}

bool PlotPage::offers(Display display) const {
    return display == Display::Line || display == Display::Histogram || display == Display::Channels;
}

void PlotPage::refresh() {
    plotting_.abandon();
    if (!isChosen()) {
        return plot_->clear();
    }
    const TensorLook& look = state_.look;
    const std::optional<Measurements>& measurements = state_.reading.measurements;
    if (std::exchange(shape_, look.slice.shape) != look.slice.shape) {
        axis_->clear();
        axis_->addItems(axisTitles(shape_));
        axis_->setCurrentIndex(channelAxisOf(look.slice));
    }
    logarithmic_->setVisible(look.display == Display::Histogram);
    axis_->setVisible(look.display == Display::Channels);
    figures_->setText(measurements ? figuresOf(measurements->statistics) : QString());
    // A new run or an edit changes a histogram's range, but not an axis.
    const std::tuple wanted(state_.reading.name, shape_, look.display, axis_->currentIndex());
    if (std::exchange(plotted_, wanted) != wanted || (look.display == Display::Histogram && !measurements)) {
        plot_->clear();
    }
    plot_->setSeries({});
    say(stillReading);
    if (measurements) {
        load();
    }
}

void PlotPage::load() {
    const Display display = state_.look.display;
    plotting_.start(
        [reading = state_.reading, display, view = plot_->view(), isLogarithmic = logarithmic_->isChecked(),
         axis = display == Display::Line ? classAxisOf(shape_) : axis_->currentIndex()](Progress& progress) {
            return display == Display::Histogram ? histogramSeries(reading, view, isLogarithmic, progress)
                                                 : seriesAlong(*reading.source, axis, view, progress);
        },
        [this](Result<Series>& series) {
            say(series ? QString() : sentence(series.error().message));
            plot_->setSeries(std::move(series).value_or(Series{}));
        });
}

TopPage::TopPage(const PaneState& state)
    : TensorPage(state),
      table_(new DataTable(state.workers, "Largest values")),
      count_(new QSpinBox),
      byRow_(makeCheckBox("By row")),
      ranking_(state.workers, "Ranking"),
      loading_(state.workers, "Reading labels") {
    count_->setAccessibleName("Number of values");
    count_->setPrefix("Top ");
    count_->setRange(1, 1000);
    count_->setValue(10);
    byRow_->setToolTip("Rank along the last axis only, as for one item of a batch");
    QToolButton* browse = makeTextButton(
        this, "Labels…", "Name the classes from a text file with one to a line",
        [this] { askForFile(this, "Choose the Labels", [this](const std::string& path) { loadLabels(path); }); });
    arrange(table_, {byRow_, count_, browse});
    setFocusProxy(table_);
    connect(count_, &QSpinBox::valueChanged, this, &TopPage::refresh);
    connect(byRow_, &QCheckBox::clicked, this, [this](bool isChecked) {
        wantsRows_ = isChecked;
        moveCursor(state_.look.slice.fixed);
    });
}

bool TopPage::isByRow() const {
    return wantsRows_.value_or(holdsProbabilities(state_.reading));
}

std::optional<std::vector<int>> TopPage::shownAxes() const {
    return isByRow() ? std::optional(std::vector{classAxisOf(state_.look.slice.shape)}) : std::nullopt;
}

void TopPage::loadLabels(const std::string& path) {
    loading_.start([path](Progress&) { return readLabels(path); },
                   [this](const Result<QStringList>& labels) {
                       if (!labels) {
                           return say(sentence(labels.error().message));
                       }
                       labels_ = *labels;
                       refresh();
                   });
}

void TopPage::refresh() {
    ranking_.abandon();
    table_->rows().clear();
    if (!isChosen()) {
        return;
    }
    const TensorSlice& slice = state_.look.slice;
    const Index classes = slice.shape[classAxisOf(slice.shape)];
    byRow_->setVisible(classes < slice.shape.count());
    byRow_->setChecked(isByRow());
    say(stillReading);
    // The figures bring another refresh, which would rank a second time, even after a Cancel.
    if (!state_.reading.measurements) {
        return;
    }
    ranking_.start(
        [source = state_.reading.source, row = isByRow() ? std::optional(slice.fixed) : std::nullopt,
         count = count_->value(), labels = labels_, classes](Progress& progress) {
            const FittedLabels fitted = fitLabels(labels, classes);
            return std::pair(topTable(*source, row, count, fitted.labels, progress), fitted.remark);
        },
        [this](const Result<std::pair<TablePointer, QString>>& result) {
            if (result) {
                table_->rows().setTable(result->first);
            }
            say(result ? result->second : sentence(result.error().message));
        });
}

}  // namespace tensorscope::ui
