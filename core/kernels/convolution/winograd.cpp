#include "core/base/lazy.h"
#include "core/base/parallel.h"
#include "core/kernels/convolution/methods.h"
#include "core/kernels/convolution/winograd_transforms.h"
#include "core/kernels/packed_product.h"
#include "core/kernels/product/registers.h"
#include "core/kernels/product/tile.h"

#include <atomic>

// In 36 products, a patch of 6 x 6 inputs gives 4 x 4 outputs of a 3 x 3 filter, and likewise for 2 to 5 taps. Along a
// sequence, 6 inputs take 6 products. In a volume, the planes under a window count as further input channels.
namespace tensorscope::kernels {
namespace {

using namespace winograd;

/// Keeps the patches of a product's rows out of each other's cache sets.
constexpr Index patchGap = 16;

template <std::size_t Count>
[[gnu::always_inline]] inline std::array<Packet, Count> loadAll(const float* first, Index stride) {
    std::array<Packet, Count> values;
#pragma GCC unroll 6
    for (Index i = 0; i < Index{Count}; ++i) {
        values[i] = simd::ploadu<Packet>(first + i * stride);
    }
    return values;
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
    for (Index channel = 0; channel < channels; channel += lanes<float>) {
        visit(std::min(channel, channels - lanes<float>));
    }
}

/// The first output of each tile along an axis. A tile's outputs lie a dilation apart.
Indices tileStarts(const WindowAxis& axis) {
    const Index side = tileSideFor(axis.size);
    Indices starts;
    for (Index position = 0; position < axis.output; ++position) {
        if (position / axis.dilation % side == 0) {
            starts.push_back(position);
        }
    }
    return starts;
}

template <int TapsDown, int TapsAcross>
class WinogradConvolution final : public Convolution {
public:
    WinogradConvolution(const Window& window, const Tensor& filter, const ChannelAffine& affine)
        : window_(window),
          filter_(filter),
          affine_(affine),
          channels_(filter.dim(-2)),
          inputs_(window.depth.size * channels_),
          outputs_(filter.dim(-1)),
          patchSize_(points * inputs_ + patchGap),
          productSize_(points * outputs_ + patchGap),
          tops_(tileStarts(window.height)),
          lefts_(tileStarts(window.width)),
          bias_(affine.bias ? affine.bias : Tensor::zeros(DType::Float32, {outputs_})),
          zeros_(channels_) {
        parallelFor(patchHeight, heavyItem, [&](Index begin, Index end) {
            Tensor transformed(DType::Float32, {patchWidth, inputs_, outputs_});
            for (Index row = begin; row < end; ++row) {
                for (Index plane = 0; plane < window.depth.size; ++plane) {
                    transformFilterRow(plane, row, transformed.mutableData<float>());
                }
                for (Index column = 0; column < patchWidth; ++column) {
                    weights_[row * patchWidth + column] = {
                        transformed, {column * inputs_ * outputs_, inputs_, outputs_, outputs_}, {affine.scale}};
                }
            }
        });
    }

    void run(const Tensor& input, Tensor& output, const Epilogue& epilogue) const override {
        const Index tiles = window_.batch * window_.depth.output * std::ssize(tops_) * std::ssize(lefts_);
        // Weights that stay in the shared cache let each worker take a few tiles all the way, in its own cache.
        // Otherwise the workers share each stage of many tiles, and read the weights once.
        constexpr Index cachedWeights = 1 << 19;
        const bool sharesTiles = points * inputs_ * outputs_ <= cachedWeights && tiles >= Index{12} * threadCount();
        const Index fitting = (sharesTiles ? 1 << 16 : 1 << 20) / (patchSize_ + productSize_);
        const Index mostTiles = std::max<Index>(fitting, sharesTiles ? 18 : 96);
        const Index workers = sharesTiles ? threadCount() : 1;
        const Index batches = divideRoundingUp(divideRoundingUp(tiles, mostTiles), workers) * workers;
        // Batches begin where a product's tiles would, so that the results do not depend on their number.
        const auto startOf = [&](Index batch) {
            return std::min(tiles, divideRoundingUp(tiles, tileRows) * batch / batches * tileRows);
        };
        std::atomic<bool> isFinite = true;
        parallelFor(batches, sharesTiles ? heavyItem : 0, [&](Index begin, Index end) {
            for (Index batch = begin; batch < end && isFinite; ++batch) {
                if (!runTiles(startOf(batch), startOf(batch + 1) - startOf(batch), input, output, epilogue)) {
                    isFinite = false;
                }
            }
        });
        // The transforms would spread a NaN over its whole tile, and turn an infinity into one.
        if (!isFinite) {
            direct_.get([&] { return directConvolution(window_, channels_, filter_, affine_); })
                ->run(input, output, epilogue);
        }
    }

private:
    static constexpr int patchHeight = patchSideFor(TapsDown);
    static constexpr int patchWidth = patchSideFor(TapsAcross);
    static constexpr int tileHeight = tileSideFor(TapsDown);
    static constexpr int tileWidth = tileSideFor(TapsAcross);
    static constexpr Index points = Index{patchHeight} * patchWidth;

    struct Corner {
        /// Counts through the planes of all outputs.
        Index image;
        Index y;
        Index x;
    };

    Corner cornerOf(Index tile) const {
        const Index line = tile / std::ssize(lefts_);
        return {line / std::ssize(tops_), tops_[line % std::ssize(tops_)], lefts_[tile % std::ssize(lefts_)]};
    }

    /// False if a sum is not finite.
    bool runTiles(Index first, Index count, const Tensor& input, Tensor& output, const Epilogue& epilogue) const {
        Tensor patches(DType::Float32, {count, patchSize_});
        Tensor products(DType::Float32, {count, productSize_});
        parallelFor(count, patchSize_, [&](Index begin, Index end) {
            for (Index tile = begin; tile < end; ++tile) {
                for (Index plane = 0; plane < window_.depth.size; ++plane) {
                    readPatch(input.data<float>(), first + tile, plane,
                              patches.mutableData<float>() + tile * patchSize_ + plane * channels_);
                }
            }
        });
        parallelFor(points, count * inputs_ * outputs_, [&](Index begin, Index end) {
            ProductRows rows = ProductRows::dense(count, patchSize_, productSize_);
            for (Index point = begin; point < end; ++point) {
                rows.inputOffset = point * inputs_;
                rows.outputOffset = point * outputs_;
                weights_[point].multiply(patches, rows, products);
            }
        });
        std::atomic<bool> isFinite = true;
        parallelFor(count, productSize_, [&](Index begin, Index end) {
            for (Index tile = begin; tile < end; ++tile) {
                if (!writeTile(products.data<float>() + tile * productSize_, first + tile, output, epilogue)) {
                    isFinite = false;
                }
            }
        });
        return isFinite;
    }

    [[gnu::flatten]] void transformFilterRow(Index plane, Index row, float* target) const {
        const Index size = channels_ * outputs_;
        const float* taps = filter_.data<float>() + plane * TapsDown * TapsAcross * size;
        forEachPacket(size, [&](Index at) {
            std::array<Packet, TapsAcross> down;
#pragma GCC unroll 5
            for (Index x = 0; x < TapsAcross; ++x) {
                down[x] = transformFilter(loadAll<TapsDown>(taps + x * size + at, TapsAcross * size))[row];
            }
            storeAll(target + plane * size + at, inputs_ * outputs_, transformFilter(down));
        });
    }

    [[gnu::flatten]] void readPatch(const float* input, Index tile, Index plane, float* patch) const {
        const Corner corner = cornerOf(tile);
        const auto& [batch, depth, height, width] = window_;
        const Index z = depth.source(corner.image % depth.output, plane);
        const Index image = corner.image / depth.output * depth.input + z;
        const Index channels = channels_;
        const Index inputs = inputs_;
        const float* pixels[patchHeight][patchWidth];
        for (int row = 0; row < patchHeight; ++row) {
            for (int column = 0; column < patchWidth; ++column) {
                const Index y = height.source(corner.y, row);
                const Index x = width.source(corner.x, column);
                pixels[row][column] = depth.contains(z) && height.contains(y) && width.contains(x)
                                          ? input + ((image * height.input + y) * width.input + x) * channels
                                          : zeros_.data();
            }
        }
        forEachPacket(channels, [&](Index channel) {
            float across[patchHeight][patchWidth * lanes<float>];
            for (int row = 0; row < patchHeight; ++row) {
                const auto at = [&](int column) { return simd::ploadu<Packet>(pixels[row][column] + channel); };
                storeAll(across[row], lanes<float>, transformInput(Six{at(0), at(1), at(2), at(3), at(4), at(5)}));
            }
            for (Index column = 0; column < patchWidth; ++column) {
                const auto down =
                    loadAll<patchHeight>(&across[0][0] + column * lanes<float>, patchWidth * lanes<float>);
                storeAll(patch + column * inputs + channel, patchWidth * inputs, transformInput(down));
            }
        });
    }

    /// False if a sum is not finite.
    [[gnu::flatten]] bool writeTile(const float* product, Index tile, Tensor& output, const Epilogue& epilogue) const {
        const Corner corner = cornerOf(tile);
        const WindowAxis& height = window_.height;
        const WindowAxis& width = window_.width;
        const Index channels = outputs_;
        const Index rows = std::min<Index>(tileHeight, divideRoundingUp(height.output - corner.y, height.dilation));
        const Index columns = std::min<Index>(tileWidth, divideRoundingUp(width.output - corner.x, width.dilation));
        const Index rowStep = height.dilation * width.output * channels;
        const Index columnStep = width.dilation * channels;
        const Index start = ((corner.image * height.output + corner.y) * width.output + corner.x) * channels;
        float* const results = output.mutableData<float>() + start;
        const Ending ending = Ending::of(epilogue, output);
        const float* const biases = bias_.data<float>();
        Packet total = simd::pset1<Packet>(0);
        forEachPacket(channels, [&](Index channel) {
            float down[tileHeight][patchWidth * lanes<float>];
            for (Index column = 0; column < patchWidth; ++column) {
                const auto sums = loadAll<patchHeight>(product + column * channels + channel, patchWidth * channels);
                storeAll(&down[0][0] + column * lanes<float>, patchWidth * lanes<float>,
                         transformOutput<tileHeight>(sums));
            }
            const Packet bias = simd::ploadu<Packet>(biases + channel);
            for (Index row = 0; row < rows; ++row) {
                const auto sums = transformOutput<tileWidth>(loadAll<patchWidth>(down[row], lanes<float>));
                total = simd::padd(total, simd::padd(sums.front(), sums.back()));
#pragma GCC unroll 5
                for (Index column = 0; column < tileWidth; ++column) {
                    if (column < columns) {
                        float* const place = results + row * rowStep + column * columnStep + channel;
                        Packet sum = simd::padd(sums[column], bias);
                        storeVectors<1>(&sum, ending, [=](int /*only*/) { return place; });
                    }
                }
            }
        });
        return std::isfinite(simd::predux(total));
    }

    Window window_;
    Tensor filter_;
    ChannelAffine affine_;
    Index channels_;
    Index inputs_;
    Index outputs_;
    Index patchSize_;
    Index productSize_;
    Indices tops_;
    Indices lefts_;
    Tensor bias_;
    std::vector<float> zeros_;
    std::array<PackedMatrix, points> weights_;
    Lazy<std::unique_ptr<Convolution>> direct_;
};

template <int Taps>
std::unique_ptr<Convolution> make(const Window& window, const Tensor& filter, const ChannelAffine& affine) {
    if (window.height.size == 1) {
        return std::make_unique<WinogradConvolution<1, Taps>>(window, filter, affine);
    }
    return std::make_unique<WinogradConvolution<Taps, Taps>>(window, filter, affine);
}

}  // namespace

bool suitsWinograd(const Window& window, Index inputChannels, const Tensor& filter, bool isReused) {
    const auto& [batch, depth, height, width] = window;
    const bool isLine = height.size == 1;
    const bool hasTransforms = width.size >= 2 && width.size <= 5 && (isLine || height.size == width.size);
    const Index fewestChannels = isLine ? 48 : width.size == 2 ? 32 : 16;
    if (filter.dtype() != DType::Float32 || !hasTransforms || height.stride != 1 || width.stride != 1 ||
        filter.dim(-2) != inputChannels || std::min(inputChannels, filter.dim(-1)) < fewestChannels) {
        return false;
    }
    // Fewer tiles than this take as long, since they wait for the weights. Transforming those takes as long as many.
    constexpr Index fewestTiles = 16;
    const Index preparation = isReused ? 0 : 48;
    const Index tiles = batch * depth.output * std::ssize(tileStarts(height)) * std::ssize(tileStarts(width));
    const Index products =
        (std::max(tiles, fewestTiles) + preparation) * patchSideFor(height.size) * patchSideFor(width.size);
    return products + products / (isLine ? 2 : 1) <= batch * window.outputPixels() * height.size * width.size;
}

std::unique_ptr<Convolution> winogradConvolution(const Window& window, const Tensor& filter,
                                                 const ChannelAffine& affine) {
    constexpr std::array makers{make<2>, make<3>, make<4>, make<5>};
    return makers.at(window.width.size - 2)(window, filter, affine);
}

}  // namespace tensorscope::kernels
