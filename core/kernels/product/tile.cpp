#include "core/kernels/product/tile.h"

#include "core/kernels/product/registers.h"
#include "core/tensor/dispatch.h"

#include <array>
#include <atomic>
#include <utility>

namespace tensorscope::kernels {
namespace {

/// Moves `weights` on to the next panel, and `prefetch` with them.
template <class T, int Rows, int Vectors>
[[gnu::always_inline]] inline void vectorTile(const ProductTiles& tiles, const RowStart* rows, Index firstColumn,
                                              const T*& weights, const std::byte*& prefetch) {
    using Vector = PacketOf<T>;
    constexpr int count = Rows * Vectors;
    const auto columnOf = [](int sum) { return Index{sum % Vectors} * lanes<T>; };
    // With few sums each step would wait for the one before, so alternate steps go to sums of their own.
    constexpr int turns = count <= 2 ? 4 : count <= 4 ? 2 : 1;
    Vector sums[turns * count];
#pragma GCC unroll 24
    for (int i = 0; i < turns * count; ++i) {
        sums[i] = i < count ? simd::ploadu<Vector>(weights + columnOf(i)) : simd::pset1<Vector>(0);
    }
    weights += panelColumns<T>;

    const auto outputOf = [&](int row) { return reinterpret_cast<T*>(rows[row].output) + firstColumn; };
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row) {
        tiles.ending.prefetch<Vectors * sizeof(Vector)>(outputOf(row));
    }

    const Index prefetchStep = tiles.prefetchStep;
    const auto step = [&](int turn, Index position) __attribute__((always_inline)) {
        Vector panelRow[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            panelRow[v] = simd::ploadu<Vector>(weights + columnOf(v));
        }
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            const Vector input = simd::pset1<Vector>(reinterpret_cast<const T*>(rows[row].input)[position]);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                Vector& sum = sums[turn * count + row * Vectors + v];
                sum = simd::pmadd(input, panelRow[v], sum);
            }
        }
        weights += panelColumns<T>;
        if constexpr (Rows == tileRows) {
            __builtin_prefetch(prefetch, 0, 2);
            prefetch += prefetchStep;
        }
    };
    for (const Index run : tiles.runs) {
        Index position = run;
        const Index end = run + tiles.runLength;
        for (; turns > 1 && position + turns <= end; position += turns) {
#pragma GCC unroll 4
            for (int turn = 0; turn < turns; ++turn) {
                step(turn, position + turn);
            }
        }
        for (; position < end; ++position) {
            step(0, position);
        }
    }
#pragma GCC unroll 24
    for (int i = count; i < turns * count; ++i) {
        sums[i % count] = simd::padd(sums[i % count], sums[i]);
    }

    // Makes the compiler work out the outputs' places again. Setting them aside costs more stores than the sums do.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    storeSums<T, Rows, Vectors>(sums, tiles.columns, tiles.ending, outputOf);
}

template <class T, int Rows, int Vectors>
[[gnu::flatten]] void vectorTiles(const ProductTiles& tiles) {
    const std::byte* prefetch = tiles.prefetch;
    for (auto rows = tiles.rows.begin(); rows != tiles.rows.end(); rows += Rows) {
        const T* weights = reinterpret_cast<const T*>(tiles.panel);
        for (Index panel = 0; panel < tiles.panelCount; ++panel) {
            vectorTile<T, Rows, Vectors>(tiles, &*rows, tiles.firstColumn + panel * panelColumns<T>, weights, prefetch);
        }
    }
}

template <class T>
void plainTiles(const ProductTiles& tiles) {
    for (const RowStart& row : tiles.rows) {
        const T* weights = reinterpret_cast<const T*>(tiles.panel);
        T* const output = reinterpret_cast<T*>(row.output) + tiles.firstColumn;
        for (Index first = 0; first < tiles.panelCount * panelColumns<T>; first += panelColumns<T>) {
            std::array<T, panelColumns<T>> sums{};
            weights += panelColumns<T>;
            for (const Index run : tiles.runs) {
                for (const T input : std::span(reinterpret_cast<const T*>(row.input) + run, tiles.runLength)) {
                    for (int column = 0; column < panelColumns<T>; ++column) {
                        sums[column] += input * weights[column];
                    }
                    weights += panelColumns<T>;
                }
            }
            tiles.ending.store(output + first, sums.data(), tiles.columns);
        }
    }
}

template <class T, int... Is>
TileKernel vectorKernel(Index rows, Index columns, std::integer_sequence<int, Is...> /*instances*/) {
    static constexpr std::array<TileKernel, sizeof...(Is)> kernels{
        vectorTiles<T, Is / panelVectors + 1, Is % panelVectors + 1>...};
    return kernels[(rows - 1) * panelVectors + (columns - 1) / lanes<T>];
}

}  // namespace

Index panelWidth(DType dtype) {
    return dtype == DType::Float64 ? panelColumns<double> : panelColumns<float>;
}

TileKernel tileKernel(DType dtype, Index rows, Index columns) {
    constexpr auto instances = std::make_integer_sequence<int, tileRows * panelVectors>();
    if (dtype == DType::Float32) {
        return vectorKernel<float>(rows, columns, instances);
    }
    if (dtype == DType::Float64) {
        return vectorKernel<double>(rows, columns, instances);
    }
    return dispatch(wideIntegerTypes + complexTypes, dtype, []<class T>() -> TileKernel { return plainTiles<T>; });
}

}  // namespace tensorscope::kernels
