#include "core/base/lazy.h"
#include "core/base/parallel.h"
#include "core/kernels/convolution.h"
#include "core/kernels/packed_product.h"

#include <Eigen/Core>

#include <atomic>

// Winograd's F(4 x 4, 3 x 3): a patch of 6 x 6 inputs gives 4 x 4 outputs in 36 products instead of 144.
// It evaluates polynomials at 0, a, -a, b, -b and infinity. These two values lose less precision than 1 and 2.
namespace tensorscope::kernels {
namespace {

namespace simd = Eigen::internal;
using Packet = simd::packet_traits<float>::type;

constexpr Index lanes = simd::packet_traits<float>::size;
constexpr float a = 0.625F;
constexpr float b = 1.5F;
constexpr int patchSide = 6;
constexpr int tileSide = 4;
constexpr Index points = Index{patchSide} * patchSide;
/// Keeps the patches of a product's rows out of each other's cache sets.
constexpr Index patchGap = 16;
/// The transformed inputs and outputs of the tiles in work should stay in cache.
constexpr Index scratchFloats = 1 << 20;

using Six = std::array<Packet, patchSide>;

Packet times(float factor, Packet x) {
    return simd::pmul(simd::pset1<Packet>(factor), x);
}

Packet timesPlus(float factor, Packet x, Packet y) {
    return simd::pmadd(simd::pset1<Packet>(factor), x, y);
}

[[gnu::always_inline]] inline Six transformInput(const Six& d) {
    const Packet evenA = timesPlus(-b * b, d[2], d[4]);
    const Packet oddA = timesPlus(-b * b, d[1], d[3]);
    const Packet evenB = timesPlus(-a * a, d[2], d[4]);
    const Packet oddB = timesPlus(-a * a, d[1], d[3]);
    return {timesPlus(a * a * b * b, d[0], timesPlus(-(a * a + b * b), d[2], d[4])),
            timesPlus(a, oddA, evenA),
            timesPlus(-a, oddA, evenA),
            timesPlus(b, oddB, evenB),
            timesPlus(-b, oddB, evenB),
            timesPlus(a * a * b * b, d[1], timesPlus(-(a * a + b * b), d[3], d[5]))};
}

[[gnu::always_inline]] inline Six transformFilter(Packet g0, Packet g1, Packet g2) {
    const auto at = [&](float point, float other) {
        return times(1 / (2 * point * point * (point * point - other * other)),
                     timesPlus(point, timesPlus(point, g2, g1), g0));
    };
    return {times(1 / (a * a * b * b), g0), at(a, b), at(-a, b), at(b, a), at(-b, a), g2};
}

[[gnu::always_inline]] inline std::array<Packet, tileSide> transformOutput(const Six& m) {
    const Packet sumA = simd::padd(m[1], m[2]);
    const Packet differenceA = simd::psub(m[1], m[2]);
    const Packet sumB = simd::padd(m[3], m[4]);
    const Packet differenceB = simd::psub(m[3], m[4]);
    return {simd::padd(m[0], simd::padd(sumA, sumB)), timesPlus(a, differenceA, times(b, differenceB)),
            timesPlus(a * a, sumA, times(b * b, sumB)),
            timesPlus(a * a * a, differenceA, timesPlus(b * b * b, differenceB, m[5]))};
}

[[gnu::always_inline]] inline Six loadSix(const float* first, Index stride) {
    const auto at = [&](Index i) { return simd::ploadu<Packet>(first + i * stride); };
    return {at(0), at(1), at(2), at(3), at(4), at(5)};
}

template <std::size_t Count>
[[gnu::always_inline]] inline void storeAll(float* first, Index stride, const std::array<Packet, Count>& values) {
#pragma GCC unroll 6
    for (Index i = 0; i < Index{Count}; ++i) {
        simd::pstoreu(first + i * stride, values[i]);
    }
}

/// Visits the start of each packet of channels. The last may overlap the one before.
template <class Visit>
[[gnu::always_inline]] inline void forEachPacket(Index channels, Visit visit) {
    for (Index channel = 0; channel < channels; channel += lanes) {
        visit(std::min(channel, channels - lanes));
    }
}

class WinogradConvolution final : public Convolution {
public:
    WinogradConvolution(const Window& window, const Tensor& filter, const ChannelAffine& affine)
        : window_(window),
          filter_(filter),
          affine_(affine),
          inputs_(filter.dim(2)),
          outputs_(filter.dim(3)),
          tilesDown_(divideRoundingUp(window.height.output, tileSide)),
          tilesAcross_(divideRoundingUp(window.width.output, tileSide)),
          bias_(affine.bias ? affine.bias : Tensor::zeros(DType::Float32, {outputs_})),
          zeros_(inputs_) {
        parallelFor(patchSide, heavyItem, [&](Index begin, Index end) {
            Tensor transformed(DType::Float32, {patchSide, inputs_, outputs_});
            for (Index row = begin; row < end; ++row) {
                transformFilterRow(row, transformed.mutableData<float>());
                for (Index column = 0; column < patchSide; ++column) {
                    weights_[row * patchSide + column] = {
                        transformed, {column * inputs_ * outputs_, inputs_, outputs_, outputs_}, {affine.scale}};
                }
            }
        });
    }

    void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const override {
        const Index tiles = window_.batch * tilesDown_ * tilesAcross_;
        const Index patchSize = points * inputs_ + patchGap;
        const Index productSize = points * outputs_ + patchGap;
        const Index mostTiles = std::max<Index>(scratchFloats / (patchSize + productSize), 96);
        const Index tilesAtOnce = divideRoundingUp(tiles, divideRoundingUp(tiles, mostTiles));
        Tensor patches(DType::Float32, {tilesAtOnce, patchSize});
        Tensor products(DType::Float32, {tilesAtOnce, productSize});
        std::atomic<bool> isFinite = true;
        for (Index first = 0; first < tiles && isFinite; first += tilesAtOnce) {
            const Index count = std::min(tilesAtOnce, tiles - first);
            parallelFor(count, patchSize, [&](Index begin, Index end) {
                for (Index tile = begin; tile < end; ++tile) {
                    readPatch(input.data<float>(), first + tile, patches.mutableData<float>() + tile * patchSize);
                }
            });
            parallelFor(points, count * inputs_ * outputs_, [&](Index begin, Index end) {
                ProductRows rows = ProductRows::dense(count, patchSize, productSize);
                for (Index point = begin; point < end; ++point) {
                    rows.inputOffset = point * inputs_;
                    rows.outputOffset = point * outputs_;
                    weights_[point].multiply(patches, rows, products);
                }
            });
            parallelFor(count, productSize, [&](Index begin, Index end) {
                for (Index tile = begin; tile < end; ++tile) {
                    if (!writeTile(products.data<float>() + tile * productSize, first + tile, output, epilogue)) {
                        isFinite = false;
                    }
                }
            });
        }
        // The transforms would spread a NaN over its whole tile, and turn an infinity into one.
        if (!isFinite) {
            direct_.get([&] { return directConvolution(window_, inputs_, filter_, affine_); })
                ->run(input, output, epilogue);
        }
    }

private:
    struct Corner {
        Index image;
        Index y;
        Index x;
    };

    Corner cornerOf(Index tile) const {
        return {tile / tilesAcross_ / tilesDown_, tile / tilesAcross_ % tilesDown_ * tileSide,
                tile % tilesAcross_ * tileSide};
    }

    void transformFilterRow(Index row, float* target) const {
        const Index size = inputs_ * outputs_;
        const float* taps = filter_.data<float>();
        forEachPacket(size, [&](Index at) {
            const auto down = [&](Index x) {
                const auto tap = [&](Index y) { return simd::ploadu<Packet>(taps + (y * 3 + x) * size + at); };
                return transformFilter(tap(0), tap(1), tap(2))[row];
            };
            storeAll(target + at, size, transformFilter(down(0), down(1), down(2)));
        });
    }

    void readPatch(const float* input, Index tile, float* patch) const {
        const Corner corner = cornerOf(tile);
        const WindowAxis& height = window_.height;
        const WindowAxis& width = window_.width;
        const Index channels = inputs_;
        const float* pixels[patchSide][patchSide];
        for (int row = 0; row < patchSide; ++row) {
            for (int column = 0; column < patchSide; ++column) {
                const Index y = height.source(corner.y, row);
                const Index x = width.source(corner.x, column);
                pixels[row][column] = height.contains(y) && width.contains(x)
                                          ? input + ((corner.image * height.input + y) * width.input + x) * channels
                                          : zeros_.data();
            }
        }
        forEachPacket(channels, [&](Index channel) {
            float across[patchSide][patchSide * lanes];
            for (int row = 0; row < patchSide; ++row) {
                const auto at = [&](int column) { return simd::ploadu<Packet>(pixels[row][column] + channel); };
                storeAll(across[row], lanes, transformInput({at(0), at(1), at(2), at(3), at(4), at(5)}));
            }
            for (Index column = 0; column < patchSide; ++column) {
                storeAll(patch + column * channels + channel, patchSide * channels,
                         transformInput(loadSix(&across[0][0] + column * lanes, patchSide * lanes)));
            }
        });
    }

    /// False if a sum is not finite.
    bool writeTile(const float* product, Index tile, Tensor& output, const Epilogue& epilogue) const {
        const Corner corner = cornerOf(tile);
        const Index channels = outputs_;
        const Index lineSize = window_.width.output * channels;
        const Index rows = std::min<Index>(tileSide, window_.height.output - corner.y);
        const Index columns = std::min<Index>(tileSide, window_.width.output - corner.x);
        const Index start = (corner.image * window_.height.output + corner.y) * lineSize + corner.x * channels;
        float* const results = output.mutableData<float>() + start;
        const float* const addend = epilogue.addend != nullptr ? epilogue.addend->data<float>() + start : nullptr;
        const float* const biases = bias_.data<float>();
        const Packet low = simd::pset1<Packet>(epilogue.low);
        const Packet high = simd::pset1<Packet>(epilogue.high);
        Packet total = simd::pset1<Packet>(0);
        forEachPacket(channels, [&](Index channel) {
            float down[tileSide][patchSide * lanes];
            for (Index column = 0; column < patchSide; ++column) {
                storeAll(&down[0][0] + column * lanes, patchSide * lanes,
                         transformOutput(loadSix(product + column * channels + channel, patchSide * channels)));
            }
            const Packet bias = simd::ploadu<Packet>(biases + channel);
            for (Index row = 0; row < rows; ++row) {
                const std::array<Packet, tileSide> sums = transformOutput(loadSix(down[row], lanes));
                total = simd::padd(total, simd::padd(sums[0], sums[3]));
#pragma GCC unroll 4
                for (Index column = 0; column < tileSide; ++column) {
                    if (column < columns) {
                        const Index at = row * lineSize + column * channels + channel;
                        Packet sum = simd::padd(sums[column], bias);
                        sum = addend != nullptr ? simd::padd(sum, simd::ploadu<Packet>(addend + at)) : sum;
                        simd::pstoreu(results + at, simd::pmin(simd::pmax(sum, low), high));
                    }
                }
            }
        });
        return std::isfinite(simd::predux(total));
    }

    Window window_;
    Tensor filter_;
    ChannelAffine affine_;
    Index inputs_;
    Index outputs_;
    Index tilesDown_;
    Index tilesAcross_;
    Tensor bias_;
    std::vector<float> zeros_;
    std::array<PackedMatrix, points> weights_;
    Lazy<std::unique_ptr<Convolution>> direct_;
};

}  // namespace

std::unique_ptr<Convolution> winogradConvolution(const Window& window, const Tensor& filter,
                                                 const ChannelAffine& affine) {
    return std::make_unique<WinogradConvolution>(window, filter, affine);
}

}  // namespace tensorscope::kernels
