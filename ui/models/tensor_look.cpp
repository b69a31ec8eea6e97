#include "ui/models/tensor_look.h"

#include "core/tensor/value_text.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tensorscope::ui {
namespace {

/// So few numbers are best just read.
constexpr Index mostForTable = 64;
/// The share of the values that may lie beyond each end of a suited range.
constexpr double outliers = 0.002;

Index longAxisCount(const Shape& shape) {
    return std::ranges::count_if(shape, [](Index size) { return size > 1; });
}

/// How many bins from this end hold nothing but outliers.
template <class Iterator>
double outlyingBins(const Iterator& first, const Iterator& last, Index total) {
    Index sum = 0;
    const auto isPastOutliers = [&](Index count) {
        return static_cast<double>(sum += count) > outliers * static_cast<double>(total);
    };
    return static_cast<double>(std::find_if(first, last, isPastOutliers) - first);
}

}  // namespace

std::optional<Mosaic> TensorLook::mosaic() const {
    switch (display) {
        case Display::HeatMap:
            return Mosaic::heatMap(slice);
        case Display::Tiles:
            return Mosaic::tiles(slice);
        case Display::Picture:
            return Mosaic::picture(slice);
        default:
            return std::nullopt;
    }
}

QString titleOf(Display display) {
    constexpr std::array titles{"Table", "Heat map", "Tiles", "Picture", "Line", "Histogram", "Channels", "Top"};
    return titles.at(static_cast<std::size_t>(display));
}

std::vector<Display> displaysFor(DType dtype, const TensorSlice& slice) {
    const Index axes = isPlain(dtype) ? longAxisCount(slice.shape) : 0;
    const std::pair<Display, bool> offers[] = {
        {Display::Table, true},
        {Display::HeatMap, axes > 1},
        {Display::Tiles, axes > 2},
        {Display::Picture, axes > 2 && Mosaic::picture(slice).colourAxis != Mosaic::noAxis},
        {Display::Line, axes == 1},
        {Display::Histogram, axes > 0},
        {Display::Channels, axes > 1},
        {Display::Top, axes > 0},
    };
    std::vector<Display> displays;
    for (const auto& [display, isOffered] : offers) {
        if (isOffered) {
            displays.push_back(display);
        }
    }
    return displays;
}

Display suitedDisplay(const Reading& reading, const TensorSlice& slice) {
    const Shape& shape = slice.shape;
    if (holdsProbabilities(reading)) {
        return Display::Top;
    }
    if (!isPlain(reading.source->dtype()) || shape.count() <= mostForTable) {
        return Display::Table;
    }
    if (longAxisCount(shape) < 3) {
        return longAxisCount(shape) == 1 ? Display::Line : Display::HeatMap;
    }
    const int colourAxis = Mosaic::picture(slice).colourAxis;
    const bool isPicture = colourAxis == Mosaic::tiles(slice).tileAxis && slice.size().row * slice.size().column >= 64;
    return isPicture ? Display::Picture : Display::Tiles;
}

int classAxisOf(const Shape& shape) {
    int axis = shape.rank() - 1;
    while (axis > 0 && shape[axis] == 1) {
        --axis;
    }
    return axis;
}

int channelAxisOf(const TensorSlice& slice) {
    const int axis = Mosaic::tiles(slice).tileAxis;
    return axis != Mosaic::noAxis ? axis : classAxisOf(slice.shape);
}

bool holdsProbabilities(const Reading& reading) {
    const Shape& shape = reading.source->shape();
    if (!reading.measurements || !isFloating(reading.source->dtype()) || shape.rank() != 2 || shape[1] < 3) {
        return false;
    }
    const Statistics& statistics = reading.measurements->statistics;
    return statistics.min >= 0 && statistics.min < statistics.max &&
           std::abs(statistics.mean * static_cast<double>(shape[1]) - 1) < 1e-4;
}

ValueRange suitedRange(const Measurements& measurements, Display display) {
    const Statistics& statistics = measurements.statistics;
    if (statistics.finite == 0) {
        return {};
    }
    const ValueRange all{statistics.min, statistics.max};
    if (display == Display::Picture) {
        // Stretching pixels that have a usual scale would change their colours.
        for (const ValueRange usual : {ValueRange{0, 1}, ValueRange{-1, 1}, ValueRange{0, 255}}) {
            if (all.low >= usual.low && all.high <= usual.high && all.high > usual.at(0.75)) {
                return usual;
            }
        }
        return all;
    }
    const Indices& counts = measurements.fineHistogram.counts;
    const auto bins = static_cast<double>(counts.size());
    // The zeros after a Relu must not make outliers of everything else.
    const Index total = statistics.finite - statistics.zeros;
    const ValueRange most{all.at(outlyingBins(counts.begin(), counts.end(), total) / bins),
                          all.at(1 - outlyingBins(counts.rbegin(), counts.rend(), total) / bins)};
    const double reach = std::max(-most.low, most.high);
    const bool isBalanced = std::min(-most.low, most.high) > reach / 4;
    return isBalanced ? ValueRange{-reach, reach} : most;
}

TablePointer topTable(const TensorSource& source, const std::optional<Indices>& row, int count,
                      const QStringList& labels, Progress& progress) {
    const Shape& shape = source.shape();
    const Index classes = shape[classAxisOf(shape)];
    const Index start = row ? positionOfIndex(shape, *row) / classes * classes : 0;
    progress.begin("Finding the largest values", row ? classes : shape.count());
    const std::vector<PlacedValue> top = row && classes < shape.count()
                                             ? largestOf(*sourceOf(source.readRange(start, classes)), count, progress)
                                             : largestOf(source, count, progress);
    const auto table = std::make_shared<PlainTable>(
        std::vector<Column>{{"Index"}, {"Value", Column::Kind::Number}, {"Label", Column::Kind::LongText}});
    for (const auto& [position, value] : top) {
        const QString exact = shown(elementText(source.readRange(start + position, 1), 0));
        table->add({{indexText(indexOfPosition(shape, start + position)), Tone::Muted},
                    {.text = exact, .share = value > 0 && std::isfinite(value) ? value / top.front().value : 0},
                    {shown(labels.value(position % classes).toStdString())}});
    }
    return table;
}

}  // namespace tensorscope::ui
