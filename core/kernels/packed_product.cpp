#include "core/kernels/packed_product.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/product_tile.h"
#include "core/tensor/dispatch.h"

namespace tensorscope::kernels {
namespace {

/// What should stay in a core's second-level cache beside the rest.
constexpr Index cacheBudget = 128 << 10;
constexpr Index mostBlockRows = Index{32} * tileRows;
/// Multiply-adds that count as one of parallelFor's simple operations.
constexpr Index productsPerOperation = 4;

/// Packs a strip of rows of one panel.
template <class T>
void packStrip(const T* __restrict source, const MatrixView& strip, const T* scale, T* __restrict target) {
    const Index width = panelWidth(dtypeOf<T>);
    if (strip.columns < width) {
        std::fill_n(target, strip.rows * width, T{});
    }
    if (strip.columnStride != 1) {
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
    for (Index row = 0; scale != nullptr && row < strip.rows; ++row) {
        for (Index column = 0; column < strip.columns; ++column) {
            target[row * width + column] *= scale[column];
        }
    }
}

/// Packs panels [begin, end). It goes through the source in strips of rows, so that it is read in order.
template <class T>
void packPanels(const T* source, const MatrixView& matrix, const T* scale, const T* bias, T* panels, Index begin,
                Index end) {
    constexpr Index stripRows = 16;
    const Index width = panelWidth(dtypeOf<T>);
    for (Index row = 0; row == 0 || row < matrix.rows; row += stripRows) {
        for (Index first = begin * width; first < end * width; first += width) {
            MatrixView strip = matrix;
            strip.rows = std::min(stripRows, matrix.rows - row);
            strip.columns = std::min(width, matrix.columns - first);
            T* panel = panels + first * (matrix.rows + 1);
            if (row == 0) {
                std::fill_n(panel, width, T{});
                std::copy_n(bias + (bias != nullptr ? first : 0), bias != nullptr ? strip.columns : 0, panel);
            }
            packStrip(source + row * matrix.rowStride + first * matrix.columnStride, strip,
                      scale != nullptr ? scale + first : nullptr, panel + (row + 1) * width);
        }
    }
}

/// One product, cut into blocks of rows and of panels that workers take.
class Product {
public:
    Product(const Tensor& panels, Index columns, const Tensor& input, const ProductRows& rows, Tensor& output,
            const Epilogue& epilogue)
        : panels_(panels),
          rows_(rows),
          columns_(columns),
          elementSize_(sizeOf(panels.dtype())),
          panelBytes_(panels.dim(1) * panels.dim(2) * elementSize_),
          input_(input.bytes() + rows.inputOffset * elementSize_),
          output_(output.mutableBytes() + rows.outputOffset * elementSize_) {
        for (const ProductRows::Axis& axis : rows.axes) {
            rowCount_ *= axis.size;
        }
        tile_.runs = rows.runs;
        tile_.runLength = (panels.dim(1) - 1) / std::ssize(rows.runs);
        tile_.hasAddend = epilogue.addend != nullptr;
        tile_.addendDistance = tile_.hasAddend ? epilogue.addend->bytes() - output.bytes() : 0;
        tile_.low = epilogue.low;
        tile_.high = epilogue.high;
    }

    void run() const {
        const Index panelCount = panels_.dim(0);
        const Index rowBytes = panels_.dim(1) * elementSize_;
        const Index tiles = divideRoundingUp(rowCount_, tileRows);
        // Large weights come from memory, so each worker takes its own panels and uses them on many rows.
        const bool weightsStayCached = panelCount * panelBytes_ <= cacheBudget;
        const bool sharesRows = weightsStayCached ? tiles >= 4 : rowCount_ > columns_;
        const Index cachedRows = std::clamp<Index>(2 * cacheBudget / rowBytes, Index{9} * tileRows, mostBlockRows);
        const Index wantedBlocks = Index{8} * threadCount();
        const Index fewestTiles = weightsStayCached ? 1 : 8;
        Index blockTiles = divideRoundingUp(tiles, divideRoundingUp(tiles, cachedRows / tileRows));
        if (sharesRows) {
            blockTiles = std::min(blockTiles, std::max(fewestTiles, divideRoundingUp(tiles, wantedBlocks)));
        }
        const Index rowBlocks = divideRoundingUp(tiles, blockTiles);
        const Index blockPanels = divideRoundingUp(panelCount, divideRoundingUp(wantedBlocks, rowBlocks));
        const Index panelBlocks = divideRoundingUp(panelCount, blockPanels);
        const Index blockRows = blockTiles * tileRows;
        const Index cost = std::min(blockRows, rowCount_) * blockPanels * panelBytes_ / elementSize_;

        parallelFor(rowBlocks * panelBlocks, cost / productsPerOperation, [&](Index begin, Index end) {
            for (Index block = begin; block < end;) {
                const Index rowBlock = sharesRows ? block / panelBlocks : block % rowBlocks;
                const Index panelBlock = sharesRows ? block % panelBlocks : block / rowBlocks;
                const Index neighbours =
                    sharesRows || rowBlocks == 1 ? std::min(end - block, panelBlocks - panelBlock) : 1;
                runBlock(rowBlock * blockRows, std::min(rowCount_, (rowBlock + 1) * blockRows),
                         panelBlock * blockPanels, std::min(panelCount, (panelBlock + neighbours) * blockPanels),
                         weightsStayCached);
                block += neighbours;
            }
        });
    }

private:
    struct RowStarts {
        std::array<const std::byte*, mostBlockRows> inputs;
        std::array<std::byte*, mostBlockRows> outputs;
    };

    void locate(Index firstRow, Index count, RowStarts& starts) const {
        const ProductRows::Axis& last = rows_.axes.back();
        for (Index done = 0; done < count;) {
            Index input = 0;
            Index output = 0;
            Index rest = firstRow + done;
            const Index inLine = std::min(count - done, last.size - rest % last.size);
            for (auto axis = rows_.axes.rbegin(); rest > 0; rest /= axis->size, ++axis) {
                input += rest % axis->size * axis->inputStride;
                output += rest % axis->size * axis->outputStride;
            }
            for (Index i = 0; i < inLine; ++i, ++done) {
                starts.inputs[done] = input_ + (input + i * last.inputStride) * elementSize_;
                starts.outputs[done] = output_ + (output + i * last.outputStride) * elementSize_;
            }
        }
    }

    void runBlock(Index firstRow, Index endRow, Index firstPanel, Index endPanel, bool weightsStayCached) const {
        const Index count = endRow - firstRow;
        RowStarts starts;
        locate(firstRow, count, starts);
        const Index width = panels_.dim(2);
        const DType dtype = panels_.dtype();
        // Each full tile fetches its share of the next panel, at most a cache line for each row of this one.
        const Index prefetchStep =
            weightsStayCached
                ? 0
                : std::min<Index>(64, divideRoundingUp(width * elementSize_, std::max<Index>(count / tileRows, 1)));
        const Index prefetchShare = prefetchStep * panels_.dim(1);
        ProductTile tile = tile_;
        tile.prefetchStep = prefetchStep;
        const auto runTile = [&](Index row, Index panel, Index panels) {
            tile.panelCount = panels;
            tile.rows = static_cast<int>(std::min<Index>(tileRows, count - row));
            tile.columns = static_cast<int>(std::min(width, columns_ - panel * width));
            for (int i = 0; i < tile.rows; ++i) {
                tile.inputs[i] = starts.inputs[row + i];
                tile.outputs[i] = starts.outputs[row + i] + panel * width * elementSize_;
            }
            tile.panel = panels_.bytes() + panel * panelBytes_;
            tile.prefetch = weightsStayCached ? tile.panel : tile.panel + panelBytes_ + row / tileRows * prefetchShare;
            tileKernel(dtype, tile.rows, tile.columns)(tile);
        };
        if (weightsStayCached || count <= tileRows) {
            const Index fullPanels = std::min(endPanel, columns_ / width) - firstPanel;
            for (Index row = 0; row < count; row += tileRows) {
                runTile(row, firstPanel, fullPanels);
                if (firstPanel + fullPanels < endPanel) {
                    runTile(row, endPanel - 1, 1);
                }
            }
            return;
        }
        for (Index panel = firstPanel; panel < endPanel; ++panel) {
            for (Index row = 0; row < count; row += tileRows) {
                runTile(row, panel, 1);
            }
        }
    }

    const Tensor& panels_;
    const ProductRows& rows_;
    Index columns_;
    Index elementSize_;
    Index panelBytes_;
    const std::byte* input_;
    std::byte* output_;
    Index rowCount_ = 1;
    ProductTile tile_{};
};

}  // namespace

ProductRows ProductRows::dense(Index rows, Index depth, Index columns) {
    ProductRows layout;
    layout.axes.back() = {rows, depth, columns};
    return layout;
}

PackedMatrix::PackedMatrix(const Tensor& tensor, const MatrixView& matrix, const ChannelAffine& affine,
                           Index firstChannel)
    : depth_(matrix.rows),
      columns_(matrix.columns),
      panels_(tensor.dtype(),
              {divideRoundingUp(columns_, panelWidth(tensor.dtype())), depth_ + 1, panelWidth(tensor.dtype())}) {
    dispatch(wideNumberTypes, tensor.dtype(), [&]<class T>() {
        const auto channels = [&](const Tensor& vector) {
            return vector ? vector.part(firstChannel, {columns_}).template data<T>() : nullptr;
        };
        // Several panels at a time, so that whole cache lines and pages of the source are used.
        constexpr Index group = 8;
        const Index panels = panels_.dim(0);
        parallelFor(divideRoundingUp(panels, group), group * depth_ * panels_.dim(2), [&](Index begin, Index end) {
            packPanels(tensor.data<T>() + matrix.offset, matrix, channels(affine.scale), channels(affine.bias),
                       panels_.mutableData<T>(), begin * group, std::min(panels, end * group));
        });
    });
}

void PackedMatrix::multiply(const Tensor& input, const ProductRows& rows, Tensor& output,
                            const Epilogue& epilogue) const {
    const DType dtype = panels_.dtype();
    require(input.dtype() == dtype && output.dtype() == dtype, "{} values cannot be multiplied by {} ones",
            input.dtype(), dtype);
    const auto isEmpty = [](const ProductRows::Axis& axis) { return axis.size == 0; };
    if (columns_ > 0 && std::ranges::none_of(rows.axes, isEmpty)) {
        Product(panels_, columns_, input, rows, output, epilogue).run();
    }
}

}  // namespace tensorscope::kernels
