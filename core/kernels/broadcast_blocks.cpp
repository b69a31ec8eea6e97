#include "core/kernels/broadcast_blocks.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/element_size.h"

#include <utility>

namespace tensorscope::kernels {
namespace {

/// Few enough that the blocks of all operands stay in the first-level cache.
constexpr Index blockElements = 1024;
using WidestElement = std::array<std::uint64_t, 2>;

struct Axis {
    Index size;
    /// In elements; 0 where the operand repeats.
    std::array<Index, maxBlockOperands> strides;
};

/// The result's axes, innermost first, with neighbours merged where every operand treats them as one.
/// There are always at least two: the columns and the rows.
struct MergedAxes {
    MergedAxes(const Shape& shape, std::span<const Tensor* const> operands) {
        std::array<Index, maxBlockOperands> passed = {1, 1, 1};
        for (int fromEnd = 1; fromEnd <= shape.rank(); ++fromEnd) {
            Axis axis{shape.end()[-fromEnd], {}};
            if (axis.size == 1) {
                continue;
            }
            bool extendsLast = count > 0;
            for (std::size_t i = 0; i < operands.size(); ++i) {
                if (fromEnd <= operands[i]->rank() && operands[i]->shape().end()[-fromEnd] != 1) {
                    axis.strides[i] = std::exchange(passed[i], passed[i] * axis.size);
                }
                extendsLast = extendsLast && (axis.strides[i] == 0) == (axes[count - 1].strides[i] == 0);
            }
            if (extendsLast) {
                axes[count - 1].size *= axis.size;
            } else {
                axes[count++] = axis;
            }
        }
        while (count < 2) {
            axes[count++] = {1, {}};
        }
    }

    std::array<Axis, maxRank> axes;
    int count = 0;
};

/// A rectangle of an operand's elements. The column stride is 0 or 1.
struct Window {
    const std::byte* first;
    Index rows;
    Index columns;
    Index rowStride;
    Index columnStride;
};

template <class T>
void spreadAs(std::byte* buffer, const Window& window) {
    for (Index row = 0; row < window.rows; ++row) {
        const T* source = reinterpret_cast<const T*>(window.first) + row * window.rowStride;
        T* target = reinterpret_cast<T*>(buffer) + row * window.columns;
        if (window.columnStride == 0) {
            std::fill_n(target, window.columns, T(*source));
        } else {
            std::copy_n(source, window.columns, target);
        }
    }
}

/// Gives windows of one operand contiguously. A scalar or a bias is spread out once, and serves every block.
class Spreader {
public:
    const void* contiguous(const Window& window, DType dtype) {
        if (window.columnStride == 1 && (window.rows == 1 || window.rowStride == window.columns)) {
            return window.first;
        }
        if (window.first != heldFrom_ || window.rows * window.columns > heldCount_) {
            dispatchBySize(dtype, [&]<class T>() { spreadAs<T>(buffer_.data(), window); });
            heldFrom_ = window.first;
            heldCount_ = window.rows * window.columns;
        }
        return buffer_.data();
    }

private:
    alignas(64) std::array<std::byte, blockElements * sizeof(WidestElement)> buffer_;
    const std::byte* heldFrom_ = nullptr;
    Index heldCount_ = 0;
};

void forEachAlignedBlock(Index count, std::span<const Tensor* const> operands, Index cost,
                         Callback<void(const Block&)> work) {
    parallelFor(count, cost, [&](Index begin, Index end) {
        Block block{begin, end - begin};
        for (std::size_t i = 0; i < operands.size(); ++i) {
            block.operands[i] = operands[i]->bytes() + begin * sizeOf(operands[i]->dtype());
        }
        work(block);
    });
}

/// A block is several short rows or a piece of a long one, within one plane of rows and columns.
void forEachSpreadBlock(const MergedAxes& merged, Index count, std::span<const Tensor* const> operands, Index cost,
                        Callback<void(const Block&)> work) {
    const Axis& columns = merged.axes[0];
    const Axis& rows = merged.axes[1];
    const Index blockColumns = std::min(columns.size, blockElements);
    const Index blockRows = std::min(rows.size, blockElements / blockColumns);
    const Index blocksAcross = divideRoundingUp(columns.size, blockColumns);
    const Index blocksDown = divideRoundingUp(rows.size, blockRows);
    const Index planes = count / (rows.size * columns.size);

    parallelFor(planes * blocksDown * blocksAcross, blockRows * blockColumns * cost, [&](Index begin, Index end) {
        std::array<Spreader, maxBlockOperands> spreaders;
        for (Index item = begin; item < end; ++item) {
            const Index column = item % blocksAcross * blockColumns;
            const Index row = item / blocksAcross % blocksDown * blockRows;
            const Index plane = item / blocksAcross / blocksDown;
            const Index height = std::min(blockRows, rows.size - row);
            const Index width = std::min(blockColumns, columns.size - column);
            Block block{(plane * rows.size + row) * columns.size + column, height * width};
            for (std::size_t i = 0; i < operands.size(); ++i) {
                Index offset = row * rows.strides[i] + column * columns.strides[i];
                for (Index axis = 2, rest = plane; axis < merged.count; rest /= merged.axes[axis++].size) {
                    offset += rest % merged.axes[axis].size * merged.axes[axis].strides[i];
                }
                const int size = sizeOf(operands[i]->dtype());
                block.operands[i] = spreaders[i].contiguous(
                    {operands[i]->bytes() + offset * size, height, width, rows.strides[i], columns.strides[i]},
                    operands[i]->dtype());
            }
            work(block);
        }
    });
}

}  // namespace

void forEachBlock(const Shape& shape, std::initializer_list<const Tensor*> operands, Index cost,
                  Callback<void(const Block&)> work) {
    const Index count = shape.count();
    if (count == 0) {
        return;
    }
    if (std::ranges::all_of(operands, [&](const Tensor* operand) { return operand->count() == count; })) {
        forEachAlignedBlock(count, operands, cost, work);
    } else {
        forEachSpreadBlock(MergedAxes(shape, operands), count, operands, cost, work);
    }
}

}  // namespace tensorscope::kernels
