#include "core/kernels/product_tile.h"

#include "core/tensor/dispatch.h"

#include <Eigen/Core>

#include <utility>

namespace tensorscope::kernels {
namespace {

namespace simd = Eigen::internal;

template <class T>
using PacketOf = typename simd::packet_traits<T>::type;

constexpr int floatLanes = simd::packet_traits<float>::size;
/// Six rows of sums, one row of the panel and one input fill AVX-512's 32 registers, or the others' 16.
constexpr int panelVectors = floatLanes == 16 ? 4 : 2;
constexpr int width = panelVectors * floatLanes;

template <class T>
const T* addendOf(const ProductTile& tile, int row) {
    return reinterpret_cast<const T*>(tile.outputs[row] + tile.addendDistance);
}

/// For the panels that end within a vector.
[[gnu::noinline]] void storeRow(const ProductTile& tile, int row, const float* sums) {
    auto* output = reinterpret_cast<float*>(tile.outputs[row]);
    for (int column = 0; column < tile.columns; ++column) {
        const float sum = tile.hasAddend ? sums[column] + addendOf<float>(tile, row)[column] : sums[column];
        output[column] = std::min(std::max(sum, tile.low), tile.high);
    }
}

/// Gives the start of the next panel.
template <int Rows, int Vectors>
[[gnu::always_inline]] inline const float* floatPanel(const ProductTile& tile, const float* weights,
                                                      Index firstColumn) {
    using Packet = PacketOf<float>;
    // With few sums each step would wait for the one before, so alternate steps go to sums of their own.
    constexpr int turns = Rows * Vectors <= 2 ? 4 : Rows * Vectors <= 4 ? 2 : 1;
    Packet sums[turns][Rows][Vectors];
#pragma GCC unroll 24
    for (int i = 0; i < turns * Rows * Vectors; ++i) {
        sums[i / (Rows * Vectors)][i / Vectors % Rows][i % Vectors] =
            i < Rows * Vectors ? simd::ploadu<Packet>(weights + i % Vectors * floatLanes) : simd::pset1<Packet>(0);
    }
    weights += width;

    const std::byte* prefetch = tile.prefetch;
    const Index prefetchStep = tile.prefetchStep;
    const auto step = [&](int turn, Index position) __attribute__((always_inline)) {
        Packet panelRow[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            panelRow[v] = simd::ploadu<Packet>(weights + v * floatLanes);
        }
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            const Packet input = simd::pset1<Packet>(reinterpret_cast<const float*>(tile.inputs[row])[position]);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                sums[turn][row][v] = simd::pmadd(input, panelRow[v], sums[turn][row][v]);
            }
        }
        weights += width;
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
    for (int i = Rows * Vectors; i < turns * Rows * Vectors; ++i) {
        Packet& total = sums[0][i / Vectors % Rows][i % Vectors];
        total = simd::padd(total, sums[i / (Rows * Vectors)][i / Vectors % Rows][i % Vectors]);
    }

    if (tile.columns < Vectors * floatLanes) {
        float spilled[Rows][Vectors * floatLanes];
#pragma GCC unroll 24
        for (int i = 0; i < Rows * Vectors; ++i) {
            simd::pstoreu(spilled[i / Vectors] + i % Vectors * floatLanes, sums[0][i / Vectors][i % Vectors]);
        }
        for (int row = 0; row < Rows; ++row) {
            storeRow(tile, row, spilled[row]);
        }
        return weights;
    }
    if (tile.hasAddend) {
#pragma GCC unroll 24
        for (int i = 0; i < Rows * Vectors; ++i) {
            Packet& sum = sums[0][i / Vectors][i % Vectors];
            sum = simd::padd(
                sum, simd::ploadu<Packet>(addendOf<float>(tile, i / Vectors) + firstColumn + i % Vectors * floatLanes));
        }
    }
    const Packet low = simd::pset1<Packet>(tile.low);
    const Packet high = simd::pset1<Packet>(tile.high);
#pragma GCC unroll 24
    for (int i = 0; i < Rows * Vectors; ++i) {
        simd::pstoreu(reinterpret_cast<float*>(tile.outputs[i / Vectors]) + firstColumn + i % Vectors * floatLanes,
                      simd::pmin(simd::pmax(sums[0][i / Vectors][i % Vectors], low), high));
    }
    return weights;
}

template <int Rows, int Vectors>
void floatTile(const ProductTile& tile) {
    const auto* weights = reinterpret_cast<const float*>(tile.panel);
    for (Index panel = 0; panel < tile.panelCount; ++panel) {
        weights = floatPanel<Rows, Vectors>(tile, weights, panel * width);
    }
}

template <class T>
void plainTile(const ProductTile& tile) {
    for (int row = 0; row < tile.rows; ++row) {
        const T* weights = reinterpret_cast<const T*>(tile.panel);
        for (Index first = 0; first < tile.panelCount * width; first += width) {
            std::array<T, width> sums{};
            weights += width;
            for (const Index run : tile.runs) {
                for (const T input : std::span(reinterpret_cast<const T*>(tile.inputs[row]) + run, tile.runLength)) {
                    for (int column = 0; column < width; ++column) {
                        sums[column] += input * weights[column];
                    }
                    weights += width;
                }
            }
            for (int column = 0; column < tile.columns; ++column) {
                reinterpret_cast<T*>(tile.outputs[row])[first + column] =
                    tile.hasAddend ? sums[column] + addendOf<T>(tile, row)[first + column] : sums[column];
            }
        }
    }
}

template <int... Is>
constexpr std::array<TileKernel, sizeof...(Is)> floatTiles(std::integer_sequence<int, Is...> /*indices*/) {
    return {floatTile<Is / panelVectors + 1, Is % panelVectors + 1>...};
}

}  // namespace

int panelWidth() {
    return width;
}

TileKernel tileKernel(DType dtype, int rows, int columns) {
    static constexpr auto floatKernels = floatTiles(std::make_integer_sequence<int, tileRows * panelVectors>());
    if (dtype == DType::Float32) {
        return floatKernels[(rows - 1) * panelVectors + (columns - 1) / floatLanes];
    }
    return dispatch(Types<double>{} + wideIntegerTypes + complexTypes, dtype,
                    []<class T>() -> TileKernel { return plainTile<T>; });
}

}  // namespace tensorscope::kernels
