#include "core/kernels/product_tile.h"

#include "core/tensor/dispatch.h"

#include <Eigen/Core>

#include <utility>

namespace tensorscope::kernels {
namespace {

namespace simd = Eigen::internal;

template <class T>
constexpr int lanes = simd::packet_traits<T>::size;
/// Six rows of sums, one row of the panel and one input fill AVX-512's 32 registers, or the others' 16.
constexpr int panelVectors = lanes<float> == 16 ? 4 : 2;
template <class T>
constexpr int width = (std::is_same_v<T, double> ? lanes<double> : lanes<float>)*panelVectors;

template <class T>
const T* addendOf(const ProductTile& tile, int row) {
    return reinterpret_cast<const T*>(tile.outputs[row] + tile.addendDistance);
}

/// For the panels that end within a vector, and the types that have none.
template <class T>
[[gnu::noinline]] void storeRow(const ProductTile& tile, int row, Index firstColumn, const T* sums) {
    T* output = reinterpret_cast<T*>(tile.outputs[row]) + firstColumn;
    for (int column = 0; column < tile.columns; ++column) {
        T sum = tile.hasAddend ? sums[column] + addendOf<T>(tile, row)[firstColumn + column] : sums[column];
        if constexpr (std::is_floating_point_v<T>) {
            sum = std::min<T>(std::max<T>(sum, tile.low), tile.high);
        }
        output[column] = sum;
    }
}

/// Gives the start of the next panel.
template <class T, int Rows, int Vectors>
[[gnu::always_inline]] inline const T* vectorPanel(const ProductTile& tile, const T* weights, Index firstColumn) {
    using Packet = typename simd::packet_traits<T>::type;
    constexpr int count = Rows * Vectors;
    const auto columnOf = [](int sum) { return Index{sum % Vectors} * lanes<T>; };
    // With few sums each step would wait for the one before, so alternate steps go to sums of their own.
    constexpr int turns = count <= 2 ? 4 : count <= 4 ? 2 : 1;
    Packet sums[turns * count];
#pragma GCC unroll 24
    for (int i = 0; i < turns * count; ++i) {
        sums[i] = i < count ? simd::ploadu<Packet>(weights + columnOf(i)) : simd::pset1<Packet>(0);
    }
    weights += width<T>;

    const std::byte* prefetch = tile.prefetch;
    const Index prefetchStep = tile.prefetchStep;
    const auto step = [&](int turn, Index position) __attribute__((always_inline)) {
        Packet panelRow[Vectors];
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
            panelRow[v] = simd::ploadu<Packet>(weights + columnOf(v));
        }
#pragma GCC unroll 6
        for (int row = 0; row < Rows; ++row) {
            const Packet input = simd::pset1<Packet>(reinterpret_cast<const T*>(tile.inputs[row])[position]);
#pragma GCC unroll 4
            for (int v = 0; v < Vectors; ++v) {
                Packet& sum = sums[turn * count + row * Vectors + v];
                sum = simd::pmadd(input, panelRow[v], sum);
            }
        }
        weights += width<T>;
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

    if (tile.columns < Vectors * lanes<T>) {
        T spilled[Rows][Vectors * lanes<T>];
#pragma GCC unroll 24
        for (int i = 0; i < count; ++i) {
            simd::pstoreu(spilled[i / Vectors] + columnOf(i), sums[i]);
        }
        for (int row = 0; row < Rows; ++row) {
            storeRow(tile, row, firstColumn, spilled[row]);
        }
        return weights;
    }
    if (tile.hasAddend) {
#pragma GCC unroll 24
        for (int i = 0; i < count; ++i) {
            sums[i] =
                simd::padd(sums[i], simd::ploadu<Packet>(addendOf<T>(tile, i / Vectors) + firstColumn + columnOf(i)));
        }
    }
    const Packet low = simd::pset1<Packet>(tile.low);
    const Packet high = simd::pset1<Packet>(tile.high);
#pragma GCC unroll 24
    for (int i = 0; i < count; ++i) {
        simd::pstoreu(reinterpret_cast<T*>(tile.outputs[i / Vectors]) + firstColumn + columnOf(i),
                      simd::pmin(simd::pmax(sums[i], low), high));
    }
    return weights;
}

template <class T, int Rows, int Vectors>
[[gnu::flatten]] void vectorTile(const ProductTile& tile) {
    const T* weights = reinterpret_cast<const T*>(tile.panel);
    for (Index panel = 0; panel < tile.panelCount; ++panel) {
        weights = vectorPanel<T, Rows, Vectors>(tile, weights, panel * width<T>);
    }
}

template <class T>
void plainTile(const ProductTile& tile) {
    for (int row = 0; row < tile.rows; ++row) {
        const T* weights = reinterpret_cast<const T*>(tile.panel);
        for (Index first = 0; first < tile.panelCount * width<T>; first += width<T>) {
            std::array<T, width<T>> sums{};
            weights += width<T>;
            for (const Index run : tile.runs) {
                for (const T input : std::span(reinterpret_cast<const T*>(tile.inputs[row]) + run, tile.runLength)) {
                    for (int column = 0; column < width<T>; ++column) {
                        sums[column] += input * weights[column];
                    }
                    weights += width<T>;
                }
            }
            storeRow(tile, row, first, sums.data());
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

int panelWidth(DType dtype) {
    return dtype == DType::Float64 ? width<double> : width<float>;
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
