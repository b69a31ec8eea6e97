#pragma once

#include "ui/models/mosaic.h"
#include "ui/models/table.h"
#include "ui/state/probe.h"

namespace tensorscope::ui {

enum class Display { Table, HeatMap, Tiles, Picture, Line, Histogram, Channels, Top };

/// How the user looks at one tensor.
struct TensorLook {
    Display display = Display::Table;
    /// Its fixed index is the cursor of every display.
    TensorSlice slice = TensorSlice();
    /// Nothing until the user moves it.
    std::optional<ValueRange> range = {};
    /// The user chose the display.
    bool isChosen = false;

    /// Nothing for a display that is none.
    std::optional<Mosaic> mosaic() const;
};

QString titleOf(Display display);
std::vector<Display> displaysFor(DType dtype, const TensorSlice& slice);
/// The display that is likely to say most. It may change once the reading has its measurements.
Display suitedDisplay(const Reading& reading, const TensorSlice& slice);

/// The last axis that is longer than 1, along which a classifier has its classes. The rank must not be 0.
int classAxisOf(const Shape& shape);
/// The axis that tiles would go along, else the class axis.
int channelAxisOf(const TensorSlice& slice);
/// Whether the values along the class axis seem to add up to 1.
bool holdsProbabilities(const Reading& reading);

/// A range that a few outliers do not wash out, with 0 in its middle if the values have both signs.
ValueRange suitedRange(const Measurements& measurements, Display display);

/// The largest values of the tensor or, with `row`, of the class axis at that index. Label i is that of class i.
/// It reads from the source, so it belongs on a worker.
TablePointer topTable(const TensorSource& source, const std::optional<Indices>& row, int count,
                      const QStringList& labels, Progress& progress);

}  // namespace tensorscope::ui
