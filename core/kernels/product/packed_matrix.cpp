#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/product/job.h"
#include "core/kernels/product/registers.h"
#include "core/kernels/product/tile.h"
#include "core/kernels/transpose_square.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

/// A worker packs so much at a time, so that whole cache lines and pages of the source are used.
constexpr Index blockPanels = 8;
constexpr Index blockRows = 512;

/// Where one matrix is packed from and to.
template <class T>
struct Packing {
    const T* source;
    MatrixView matrix;
    const T* scale;
    const T* bias;
    T* panels;
    Index width;
};

/// For the usual strip: as wide as a panel, in whole squares, and in order along one of its axes.
[[gnu::flatten]] bool packInVectors(const float* source, const MatrixView& strip, float* target, Index width) {
    constexpr Index side = lanes<float>;
    if (width != panelColumns<float> || strip.columns != width || strip.rows % side != 0 ||
        (strip.columnStride != 1 && strip.rowStride != 1)) {
        return false;
    }
    for (Index row = 0; row < strip.rows; row += side) {
        for (Index column = 0; column < width; column += side) {
            const float* const from = source + row * strip.rowStride + column * strip.columnStride;
            float* const to = target + row * width + column;
            if (strip.columnStride != 1) {
                transposeSquare([&](int i) { return to + i * width; },
                                [&](int i) { return from + i * strip.columnStride; });
                continue;
            }
            for (Index i = 0; i < side; ++i) {
                simd::pstoreu(to + i * width, simd::ploadu<Packet>(from + i * strip.rowStride));
            }
        }
    }
    return true;
}

template <class T>
void copyStrip(const T* __restrict source, const MatrixView& strip, T* __restrict target, Index width) {
    if constexpr (std::is_same_v<T, float>) {
        if (packInVectors(source, strip, target, width)) {
            return;
        }
    }
    if (strip.columns < width) {
        std::fill_n(target, strip.rows * width, T{});
    }
    if (strip.columnStride != 1 || width == 1) {
        for (Index column = 0; column < strip.columns; ++column) {
            for (Index row = 0; row < strip.rows; ++row) {
                target[row * width + column] = source[row * strip.rowStride + column * strip.columnStride];
            }
        }
    } else {
        for (Index row = 0; row < strip.rows; ++row) {
            std::copy_n(source + row * strip.rowStride, strip.columns, target + row * width);
        }
    }
}

/// Packs a strip of rows of one panel.
template <class T>
void packStrip(const T* source, const MatrixView& strip, const T* scale, T* __restrict target, Index width) {
    copyStrip(source, strip, target, width);
    for (Index row = 0; scale != nullptr && row < strip.rows; ++row) {
        for (Index column = 0; column < strip.columns; ++column) {
            target[row * width + column] *= scale[column];
        }
    }
}

bool areFinite(std::span<const float> values) {
    int others = 0;
    for (const float value : values) {
        others |= std::abs(value) <= std::numeric_limits<float>::max() ? 0 : 1;
    }
    return others == 0;
}

/// Packs rows of panels [begin, end) from `firstRow` on, and tells whether they are finite float32. It goes through the
/// source in strips of rows, so that it is read in order.
template <class T>
bool packBlock(const Packing<T>& packing, Index firstRow, Index begin, Index end) {
    constexpr Index stripRows = 16;
    const auto& [source, matrix, scale, bias, panels, width] = packing;
    bool isFiniteFloat = std::is_same_v<T, float>;
    for (Index row = firstRow; row == 0 || row < std::min(matrix.rows, firstRow + blockRows); row += stripRows) {
        for (Index first = begin * width; first < end * width; first += width) {
            MatrixView strip = matrix;
            strip.rows = std::min(stripRows, matrix.rows - row);
            strip.columns = std::min(width, matrix.columns - first);
            T* panel = panels + first * (matrix.rows + 1);
            if (row == 0) {
                std::fill_n(panel, width, T{});
                std::copy_n(bias + (bias != nullptr ? first : 0), bias != nullptr ? strip.columns : 0, panel);
            }
            T* target = panel + (row + 1) * width;
            packStrip(source + row * matrix.rowStride + first * matrix.columnStride, strip,
                      scale != nullptr ? scale + first : nullptr, target, width);
            if constexpr (std::is_same_v<T, float>) {
                isFiniteFloat &= areFinite({target, target + strip.rows * width});
            }
        }
    }
    return isFiniteFloat;
}

}  // namespace

ProductRows ProductRows::dense(Index rows, Index depth, Index columns) {
    ProductRows layout;
    layout.axes.back() = {rows, depth, columns};
    return layout;
}

PackedMatrix::PackedMatrix(const Tensor& tensor, const MatrixView& matrix, const ChannelAffine& affine,
                           Index firstChannel, Index runs)
    : depth_(matrix.rows), columns_(matrix.columns) {
    const Index width = suitsDotProducts(tensor.dtype(), matrix, depth_ / runs) ? 1 : panelWidth(tensor.dtype());
    const Index panels = divideRoundingUp(columns_, width);
    panels_ = Tensor(tensor.dtype(), {panels, depth_ + 1, width});
    std::atomic<bool> isFiniteFloat = true;
    dispatch(wideNumberTypes, tensor.dtype(), [&]<class T>() {
        const auto channels = [&](const Tensor& vector) {
            return vector ? vector.part(firstChannel, {columns_}).template data<T>() : nullptr;
        };
        const Packing<T> packing{tensor.data<T>() + matrix.offset, matrix,
                                 channels(affine.scale),           channels(affine.bias),
                                 panels_.mutableData<T>(),         width};
        const Index across = divideRoundingUp(panels, blockPanels);
        const Index down = divideRoundingUp(std::max<Index>(depth_, 1), blockRows);
        parallelFor(across * down, blockPanels * std::min(depth_, blockRows) * width, [&](Index begin, Index end) {
            for (Index block = begin; block < end;) {
                const Index first = block % across;
                const Index count = std::min(end - block, across - first);
                if (!packBlock(packing, block / across * blockRows, first * blockPanels,
                               std::min(panels, (first + count) * blockPanels))) {
                    isFiniteFloat = false;
                }
                block += count;
            }
        });
    });
    isFiniteFloat_ = isFiniteFloat;
}

void PackedMatrix::multiply(const Tensor& input, const ProductRows& rows, Tensor& output,
                            const Epilogue& epilogue) const {
    const DType dtype = panels_.dtype();
    require(input.dtype() == dtype && output.dtype() == dtype, "{} values cannot be multiplied by {} ones",
            input.dtype(), dtype);
    Index rowCount = 1;
    for (const ProductRows::Axis& axis : rows.axes) {
        rowCount *= axis.size;
    }
    if (columns_ == 0 || rowCount == 0) {
        return;
    }
    const Index size = sizeOf(dtype);
    const ProductJob job{.dtype = dtype,
                         .elementSize = size,
                         .depth = depth_,
                         .columns = columns_,
                         .panels = panels_.bytes(),
                         .panelCount = panels_.dim(0),
                         .panelBytes = (depth_ + 1) * panels_.dim(2) * size,
                         .rows = rows,
                         .rowCount = rowCount,
                         .input = input.bytes() + rows.inputOffset * size,
                         .output = output.mutableBytes() + rows.outputOffset * size,
                         .ending = Ending::of(epilogue, output)};
    if (panels_.dim(2) == 1) {
        multiplyAsDotProducts(job);
    } else if (isFiniteFloat_ && suitsSkipping(job)) {
        multiplySkippingZeros(job);
    } else {
        multiplyInTiles(job);
    }
}

}  // namespace tensorscope::kernels
