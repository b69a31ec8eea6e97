#pragma once

#include "core/analysis/extremes.h"
#include "ui/models/tensor_slice.h"
#include "ui/style/colour_scale.h"

#include <QImage>

#include <optional>

namespace tensorscope::ui {

/// One direction of a mosaic on a screen: tiles of cells, with gaps between them.
struct Ruler {
    struct Place {
        Index tile;
        Index cell;
    };

    Index tiles = 1;
    Index cells = 1;
    /// These two are measured in cells. The origin is what lies at pixel 0.
    double gap = 0;
    double origin = 0;
    /// Pixels to a cell.
    double scale = 1;

    double length() const { return static_cast<double>(tiles) * (static_cast<double>(cells) + gap) - gap; }
    /// Nothing in a gap or beyond the ends.
    std::optional<Place> placeAt(double pixel) const;
    /// Where the cell begins.
    double pixelOf(Place place) const;

    bool operator==(const Ruler&) const = default;
};

/// Slices of a tensor side by side as tiles, or just one, and the part of them that is in view.
struct Mosaic {
    static constexpr int noAxis = TensorSlice::noAxis;

    static Mosaic heatMap(const TensorSlice& slice);
    /// With the last other axis of size 3 as red, green and blue, if there is one.
    static Mosaic picture(const TensorSlice& slice);
    /// A tile for each channel. Filters get a row of tiles for each input channel or, if those are 3, colours.
    static Mosaic tiles(const TensorSlice& slice);

    /// Lays the tiles out for an area, and shows all of them in its middle.
    void fitInto(QSizeF area);
    std::optional<Indices> indexAt(QPointF position) const;
    /// Empty if the index lies in another slice.
    QRectF rectOf(const Indices& index) const;
    /// The axes that are not held at one index.
    std::vector<int> shownAxes() const;

    /// It reads little more than one value for each pixel, so `marks` are drawn wherever cells are passed over.
    QImage render(const TensorSource& source, const ColourScale& colours, std::span<const PlacedValue> marks,
                  QSize area, double pixelRatio, const Progress& progress) const;

    bool operator==(const Mosaic&) const = default;

    TensorSlice slice = TensorSlice();
    /// Without a stack axis, the tiles wrap into rows.
    int tileAxis = noAxis;
    int stackAxis = noAxis;
    int colourAxis = noAxis;
    Ruler across = {};
    Ruler down = {};
};

}  // namespace tensorscope::ui
