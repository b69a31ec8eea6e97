#pragma once

#include "core/kernels/packed_product.h"
#include "core/kernels/product/tile.h"

namespace tensorscope::kernels {

/// The most rows that a worker takes at once.
inline constexpr Index mostBlockRows = 192;
/// Multiply-adds that count as one of parallelFor's simple operations.
inline constexpr Index productsPerOperation = 4;

/// One call of PackedMatrix::multiply, with at least one row and one column.
struct ProductJob {
    using RowStarts = std::array<RowStart, mostBlockRows>;

    void locate(Index firstRow, Index count, RowStarts& starts) const;
    /// Whether each worker takes its own rows and reads all the weights, and not the reverse.
    bool sharesRows() const;
    Index runLength() const { return depth / std::ssize(rows.runs); }

    DType dtype;
    Index elementSize;
    Index depth;
    Index columns;
    const std::byte* panels;
    Index panelCount;
    Index panelBytes;
    const ProductRows& rows;
    Index rowCount;
    const std::byte* input;
    std::byte* output;
    Ending ending;
};

/// The usual way: tiles of rows times panels, held in registers.
void multiplyInTiles(const ProductJob& job);

/// Whether a float32 job is large, and so many of its inputs are zeros, as after a ReLU, that skipping them pays.
bool suitsSkipping(const ProductJob& job);
/// The weights must be finite, since zero times anything else is not zero.
void multiplySkippingZeros(const ProductJob& job);

/// Whether a matrix has too few columns to fill a vector, and runs long enough to fill many.
bool suitsDotProducts(DType dtype, const MatrixView& matrix, Index runLength);
/// The panels must be one column wide.
void multiplyAsDotProducts(const ProductJob& job);

}  // namespace tensorscope::kernels
