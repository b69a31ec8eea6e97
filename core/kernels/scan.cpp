#include "core/kernels/scan.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/lane_vector.h"
#include "core/tensor/dispatch.h"

#include <cstring>

namespace tensorscope::kernels {
namespace {

constexpr Index tileColumns = 512;

/// Neighbouring lines along the axis, which are walked side by side.
struct Tile {
    Index first;
    /// Where the tile starts in the tensor without that axis.
    Index firstLine;
    Index width;
    Index length;
    Index stride;
};

void forEachTile(const Shape& shape, Index anyAxis, Callback<void(const Tile&)> work) {
    if (shape.count() == 0) {
        return;
    }
    const int axis = shape.axis(anyAxis);
    const Index length = shape[axis];
    const Index inner = shape.count(axis + 1, shape.rank());
    const Index tiles = divideRoundingUp(inner, tileColumns);
    parallelFor(shape.count(0, axis) * tiles, length * std::clamp<Index>(inner, 4, tileColumns),
                [&](Index begin, Index end) {
                    for (Index item = begin; item < end; ++item) {
                        const Index outer = item / tiles;
                        const Index column = item % tiles * tileColumns;
                        work({outer * length * inner + column, outer * inner + column,
                              std::min(tileColumns, inner - column), length, inner});
                    }
                });
}

/// Each lane finds its own first extreme, and then the lanes are compared.
template <class T, class Beats>
Index firstExtreme(const T* values, Index length, T worst, Beats beats) {
    using Vector = LaneVector<T>;
    constexpr int width = lanesInRegister<T>;
    T extreme = worst;
    Index position = 0;
    const Index vectors = length / width;
    if (vectors > 0) {
        auto best = typename Vector::Values{} + worst;
        typename Vector::Integers bestSteps = {};
        typename Vector::Integers steps = {};
        for (Index step = 0; step < vectors; ++step, steps += 1) {
            const auto next = Vector::load(values + step * width);
            bestSteps = beats(next, best) ? steps : bestSteps;
            best = beats(next, best) ? next : best;
        }
        for (int lane = 0; lane < width; ++lane) {
            const T value = best[lane];
            extreme = beats(value, extreme) ? value : extreme;
        }
        const auto candidates = best == extreme ? bestSteps : steps;
        position = length;
        for (int lane = 0; lane < width; ++lane) {
            position = std::min(position, Index{candidates[lane]} * width + lane);
        }
    }
    for (Index i = vectors * width; i < length; ++i) {
        if (beats(values[i], extreme)) {
            extreme = values[i];
            position = i;
        }
    }
    return position;
}

template <class T, class Beats>
void findExtremes(Index* positions, const T* values, const Tile& tile, T worst, Beats beats) {
    if (tile.stride == 1) {
        *positions = firstExtreme(values, tile.length, worst, beats);
        return;
    }
    const Index width = tile.width;
    std::array<T, tileColumns> best;
    std::fill_n(best.begin(), width, worst);
    std::fill_n(positions, width, 0);
    for (Index step = 0; step < tile.length; ++step, values += tile.stride) {
#pragma GCC ivdep
        for (Index i = 0; i < width; ++i) {
            const bool isBetter = beats(values[i], best[i]);
            best[i] = isBetter ? values[i] : best[i];
            positions[i] = isBetter ? step : positions[i];
        }
    }
}

}  // namespace

Tensor accumulate(const ElementOp& op, const Tensor& identity, const Tensor& tensor, const Scan& scan) {
    const ElementLoop loop = op.loopFor(tensor.dtype());
    const Index size = sizeOf(tensor.dtype());
    Tensor result(tensor.dtype(), tensor.shape());
    forEachTile(tensor.shape(), scan.axis, [&](const Tile& tile) {
        const Index first = (tile.first + (scan.isReversed ? (tile.length - 1) * tile.stride : 0)) * size;
        const Index step = (scan.isReversed ? -tile.stride : tile.stride) * size;
        const std::byte* in = tensor.bytes() + first;
        std::byte* out = result.mutableBytes() + first;
        for (Index i = 0; i < tile.width; ++i) {
            std::memcpy(out + i * size, scan.isExclusive ? identity.bytes() : in + i * size, size);
        }
        for (Index done = 1; done < tile.length; ++done, in += step, out += step) {
            loop(out + step, out, scan.isExclusive ? in : in + step, tile.width);
        }
    });
    return result;
}

Tensor positionsOf(Reduction extreme, const Tensor& tensor, Index axis) {
    const Tensor wide = cast(tensor, tensor.dtype() == DType::Bool ? DType::Int32 : widened(storageOf(tensor.dtype())));
    Tensor result(DType::Int64, reducedShape(tensor.shape(), {&axis, 1}, false));
    auto* positions = result.mutableData<Index>();
    dispatch(wideRealTypes, wide.dtype(), [&]<class T>() {
        const T* values = wide.data<T>();
        using Limits = std::numeric_limits<T>;
        forEachTile(wide.shape(), axis, [&](const Tile& tile) {
            if (extreme == Reduction::Max) {
                findExtremes(positions + tile.firstLine, values + tile.first, tile, Limits::lowest(), std::greater{});
            } else {
                findExtremes(positions + tile.firstLine, values + tile.first, tile, Limits::max(), std::less{});
            }
        });
    });
    return result;
}

}  // namespace tensorscope::kernels
