#include "core/kernels/product/tile.h"

#include "core/kernels/product/registers.h"
#include "core/tensor/dispatch.h"

#include <utility>

namespace tensorscope::kernels {
namespace {

/// Gives the start of the next panel.
template <class T, int Rows, int Vectors>
[[gnu::always_inline]] inline const T* vectorPanel(const ProductTile& tile, const T* weights, Index firstColumn) {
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

    const std::byte* prefetch = tile.prefetch;
    const Index prefetchStep = tile.prefetchStep;
    const auto step = [&](int turn, Index position) __attribute__((always_inline)) {
        Vector panelRow[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            panelRow[v] = simd::ploadu<Vector>(weights + columnOf(v));
        }
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            const Vector input = simd::pset1<Vector>(reinterpret_cast<const T*>(tile.inputs[row])[position]);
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
    for (const Index run : tile.runs) {
        Index position = run;
        const Index end = run + tile.runLength;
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

    storeSums<T, Rows, Vectors>(sums, tile.columns, tile.ending,
                                [&](int row) { return reinterpret_cast<T*>(tile.outputs[row]) + firstColumn; });
    return weights;
}

template <class T, int Rows, int Vectors>
[[gnu::flatten]] void vectorTile(const ProductTile& tile) {
    const T* weights = reinterpret_cast<const T*>(tile.panel);
    for (Index panel = 0; panel < tile.panelCount; ++panel) {
        weights = vectorPanel<T, Rows, Vectors>(tile, weights, panel * panelColumns<T>);
    }
}

template <class T>
void plainTile(const ProductTile& tile) {
    for (int row = 0; row < tile.rows; ++row) {
        const T* weights = reinterpret_cast<const T*>(tile.panel);
        for (Index first = 0; first < tile.panelCount * panelColumns<T>; first += panelColumns<T>) {
            std::array<T, panelColumns<T>> sums{};
            weights += panelColumns<T>;
            for (const Index run : tile.runs) {
                for (const T input : std::span(reinterpret_cast<const T*>(tile.inputs[row]) + run, tile.runLength)) {
                    for (int column = 0; column < panelColumns<T>; ++column) {
                        sums[column] += input * weights[column];
                    }
                    weights += panelColumns<T>;
                }
            }
            tile.ending.store(reinterpret_cast<T*>(tile.outputs[row]) + first, sums.data(), tile.columns);
        }
    }
}

template <class T, int... Is>
TileKernel vectorKernel(int rows, int columns, std::integer_sequence<int, Is...> /*instances*/) {
    static constexpr std::array<TileKernel, sizeof...(Is)> kernels{
        vectorTile<T, Is / panelVectors + 1, Is % panelVectors + 1>...};
    return kernels[(rows - 1) * panelVectors + (columns - 1) / lanes<T>];
}

}  // namespace

Index panelWidth(DType dtype) {
    return dtype == DType::Float64 ? panelColumns<double> : panelColumns<float>;
}

TileKernel tileKernel(DType dtype, int rows, int columns) {
    constexpr auto instances = std::make_integer_sequence<int, tileRows * panelVectors>();
    if (dtype == DType::Float32) {
        return vectorKernel<float>(rows, columns, instances);
    }
    if (dtype == DType::Float64) {
        return vectorKernel<double>(rows, columns, instances);
    }
    return dispatch(wideIntegerTypes + complexTypes, dtype, []<class T>() -> TileKernel { return plainTile<T>; });
}

}  // namespace tensorscope::kernels
