#pragma once

#include "core/kernels/product/ending.h"
#include "core/tensor/tensor.h"

#include <span>

namespace tensorscope::kernels {

inline constexpr int tileRows = 6;

struct RowStart {
    const std::byte* input;
    std::byte* output;
};

/// Tiles of a few rows times a panel of a PackedMatrix, which is as much as the registers hold. All have one size.
struct ProductTiles {
    /// Their number is a multiple of a tile's.
    std::span<const RowStart> rows;
    Index firstColumn;
    /// Those of a tile: at most panelWidth().
    Index columns;
    const std::byte* panel;
    /// So many panels follow each other. The rows of a tile go through all of them before the next rows do.
    Index panelCount;
    /// Offsets from each input, in elements.
    std::span<const Index> runs;
    Index runLength;
    Ending ending;
    /// Memory to ask for while computing, so many bytes further for each row of a panel.
    const std::byte* prefetch;
    Index prefetchStep;
};

Index panelWidth(DType dtype);

using TileKernel = void (*)(const ProductTiles&);
/// For tiles of that size, and any widened() number dtype.
TileKernel tileKernel(DType dtype, Index rows, Index columns);

}  // namespace tensorscope::kernels
