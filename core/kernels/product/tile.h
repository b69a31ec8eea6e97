#pragma once

#include "core/kernels/product/ending.h"
#include "core/tensor/tensor.h"

#include <array>

namespace tensorscope::kernels {

inline constexpr int tileRows = 6;

/// A few rows times panels of a PackedMatrix. For each panel, that is as much as the registers hold.
struct ProductTile {
    std::array<const std::byte*, tileRows> inputs;
    std::array<std::byte*, tileRows> outputs;
    int rows;
    /// At most panelWidth().
    int columns;
    const std::byte* panel;
    /// So many panels follow each other, each with that many columns.
    Index panelCount;
    /// Offsets from each input, in elements.
    std::span<const Index> runs;
    Index runLength;
    Ending ending;
    /// Memory to ask for while computing, so many bytes further for each row of the panel.
    const std::byte* prefetch;
    Index prefetchStep;
};

Index panelWidth(DType dtype);

using TileKernel = void (*)(const ProductTile&);
/// For any widened() number dtype.
TileKernel tileKernel(DType dtype, int rows, int columns);

}  // namespace tensorscope::kernels
