#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/product/job.h"
#include "core/kernels/product/registers.h"

#include <bit>
#include <utility>

// One row at a time goes through a slab of the weights that stays in the first-level cache, and a mask tells which
// of its inputs are not zero. A vector of weights is loaded for each multiply-add, so an input that cannot be skipped
// takes half as long again as in a tile.
namespace tensorscope::kernels {
namespace {

using Mask = std::uint64_t;

constexpr Index width = panelColumns<float>;
/// A band of neighbouring panels has at least eight sums, so that no multiply-add waits for the one before.
constexpr int fewestPanels = 8 / panelVectors;
constexpr int mostPanels = 2 * fewestPanels - 1;
constexpr Index slabBytes = 26 << 10;
constexpr Index wantedPanels = std::clamp<Index>(slabBytes / (64 * width * sizeof(float)), fewestPanels, mostPanels);
constexpr Index shortestRun = 32;
constexpr Index fewestRows = 8;
constexpr Index fewestProducts = 1 << 21;
constexpr double highestDensity = 0.62;
constexpr Index wantedBlockRows = 112;

/// Bit i tells whether value i is not zero. This form is one that the compiler vectorizes.
std::uint32_t halfMaskOf(const float* values, Index count) {
    static constexpr auto bits = [] {
        std::array<std::uint32_t, 32> each{};
        std::ranges::generate(each, [next = 0]() mutable { return 1U << next++; });
        return each;
    }();
    std::uint32_t mask = 0;
    for (Index i = 0; i < count; ++i) {
        mask |= bits[i] & -static_cast<std::uint32_t>(values[i] != 0);
    }
    return mask;
}

[[gnu::flatten]] Mask maskOf(const float* values, Index count) {
    if (count == 64) {
        return halfMaskOf(values, 32) | Mask{halfMaskOf(values + 32, 32)} << 32;
    }
    return halfMaskOf(values, std::min<Index>(count, 32)) | Mask{halfMaskOf(values + 32, count - 32)} << 32;
}

/// A stretch of a run, of at most 64 inputs.
struct Stretch {
    Index offset;
    Index length;
};

/// The rows of a band of panels that belong to one stretch, and the block of rows that they multiply.
struct Slab {
    const float* inputOf(Index row) const { return reinterpret_cast<const float*>(starts[row].input) + inputOffset; }
    float* outputOf(Index row) const { return reinterpret_cast<float*>(starts[row].output) + firstColumn; }

    ProductJob::RowStarts starts;
    Ending ending;
    Index rows;
    Index panelSize;
    /// Each row's sums so far.
    float* sums;

    Index firstColumn;
    Index columnsLeft;

    Index inputOffset;
    const Mask* masks;
    std::array<const float*, mostPanels> weights;
    const float* nextWeights;
    Index linesPerRow;
    bool isFirst;
    bool isLast;
};

/// Asks for what the row after the next will need, and for this row's share of the next slab.
template <int Panels>
void prefetchFor(const Slab& slab, Index row) {
    for (Index line = row * slab.linesPerRow; line < (row + 1) * slab.linesPerRow; ++line) {
#pragma GCC unroll 7
        for (int panel = 0; panel < Panels; ++panel) {
            __builtin_prefetch(slab.nextWeights + panel * slab.panelSize + line * floatsPerCacheLine, 0, 2);
        }
    }
    const Index later = std::min(row + 2, slab.rows - 1);
#pragma GCC unroll 4
    for (Index at = 0; at < 64; at += floatsPerCacheLine) {
        __builtin_prefetch(slab.inputOf(later) + at);
    }
    if (slab.isLast) {
        slab.ending.prefetch<Panels * width * sizeof(float)>(slab.outputOf(later));
    }
}

template <int Panels>
[[gnu::flatten]] void multiplySlab(const Slab& slab) {
    constexpr int vectors = Panels * panelVectors;
    const auto vectorOf = [&](Index position, int v) {
        return simd::ploadu<Packet>(slab.weights[v / panelVectors] + position * width +
                                    v % panelVectors * lanes<float>);
    };
    for (Index row = 0; row < slab.rows; ++row) {
        float* const held = slab.sums + row * Panels * width;
        Packet sums[vectors];
#pragma GCC unroll 14
        for (int v = 0; v < vectors; ++v) {
            sums[v] = slab.isFirst ? vectorOf(-1, v) : simd::ploadu<Packet>(held + v * lanes<float>);
        }
        prefetchFor<Panels>(slab, row);
        const float* const inputs = slab.inputOf(row);
        for (Mask mask = slab.masks[row]; mask != 0; mask &= mask - 1) {
            const Index position = std::countr_zero(mask);
            const Packet input = simd::pset1<Packet>(inputs[position]);
#pragma GCC unroll 14
            for (int v = 0; v < vectors; ++v) {
                sums[v] = simd::pmadd(input, vectorOf(position, v), sums[v]);
            }
        }
        if (slab.isLast) {
            float* const output = slab.outputOf(row);
            storeSums<float, 1, vectors>(sums, slab.columnsLeft, slab.ending, [=](int /*only*/) { return output; });
        } else {
#pragma GCC unroll 14
            for (int v = 0; v < vectors; ++v) {
                simd::pstoreu(held + v * lanes<float>, sums[v]);
            }
        }
    }
}

template <int... Is>
auto slabKernel(Index panels, std::integer_sequence<int, Is...> /*instances*/) {
    return std::array{multiplySlab<fewestPanels + Is>...}[panels - fewestPanels];
}

class SkippingProduct {
public:
    explicit SkippingProduct(const ProductJob& job)
        : job_(job), bands_(std::min(job.panelCount / fewestPanels, divideRoundingUp(job.panelCount, wantedPanels))) {
        const Index slabRowBytes = divideRoundingUp(job.panelCount, bands_) * width * Index{sizeof(float)};
        const Index longest = std::min<Index>(slabBytes / slabRowBytes, 64) / 16 * 16;
        for (const Index run : job.rows.runs) {
            for (Index done = 0; done < job.runLength(); done += longest) {
                stretches_.push_back({run + done, std::min(longest, job.runLength() - done)});
            }
        }
    }

    void run() const {
        const Index threads = threadCount();
        const bool sharesRows = job_.sharesRows();
        Index rowBlocks = divideRoundingUp(job_.rowCount, wantedBlockRows);
        if (sharesRows || bands_ < threads) {
            rowBlocks = std::min(divideRoundingUp(rowBlocks, threads) * threads, job_.rowCount);
        }
        // Each block makes its own masks, so it should serve two bands at least.
        const Index bandBlocks =
            sharesRows ? 1 : std::min(bands_, std::clamp(bands_ / 2 / threads, Index{1}, Index{4}) * threads);
        const Index blocks = rowBlocks * bandBlocks;
        parallelFor(blocks, job_.rowCount * job_.depth * job_.columns / blocks, [&](Index begin, Index end) {
            for (Index block = begin; block < end; ++block) {
                const Index down = block % rowBlocks;
                const Index across = block / rowBlocks;
                runBlock(job_.rowCount * down / rowBlocks, job_.rowCount * (down + 1) / rowBlocks,
                         bands_ * across / bandBlocks, bands_ * (across + 1) / bandBlocks);
            }
        });
    }

private:
    Index firstPanelOf(Index band) const { return job_.panelCount * band / bands_; }

    /// Past the panel's biases.
    const float* weightsOf(Index band) const {
        return reinterpret_cast<const float*>(job_.panels + firstPanelOf(band) * job_.panelBytes) + width;
    }

    void runBlock(Index firstRow, Index endRow, Index firstBand, Index endBand) const {
        const Index rows = endRow - firstRow;
        alignas(64) std::array<float, wantedBlockRows * mostPanels * width> sums;
        Slab slab;
        job_.locate(firstRow, rows, slab.starts);
        slab.ending = job_.ending;
        slab.rows = rows;
        slab.panelSize = job_.panelBytes / Index{sizeof(float)};
        slab.sums = sums.data();
        const auto masks = masksOf(slab.starts, rows);
        for (Index band = firstBand; band < endBand; ++band) {
            const Index panels = firstPanelOf(band + 1) - firstPanelOf(band);
            const auto kernel = slabKernel(panels, std::make_integer_sequence<int, fewestPanels>());
            slab.firstColumn = firstPanelOf(band) * width;
            slab.columnsLeft = job_.columns - slab.firstColumn;
            slab.nextWeights = weightsOf(band);
            for (Index i = 0; i < std::ssize(stretches_); ++i) {
                const Index size = stretches_[i].length * width;
                slab.inputOffset = stretches_[i].offset;
                slab.masks = &masks[i * rows];
                slab.isFirst = i == 0;
                slab.isLast = i + 1 == std::ssize(stretches_);
                for (Index panel = 0; panel < panels; ++panel) {
                    slab.weights[panel] = slab.nextWeights + panel * slab.panelSize;
                }
                slab.nextWeights = slab.isLast ? weightsOf((band + 1) % bands_) : slab.nextWeights + size;
                slab.linesPerRow = divideRoundingUp(size / floatsPerCacheLine, rows);
                kernel(slab);
            }
        }
    }

    /// For each stretch, a mask for each row.
    std::unique_ptr<Mask[]> masksOf(const ProductJob::RowStarts& starts, Index rows) const {
        auto masks = std::make_unique_for_overwrite<Mask[]>(stretches_.size() * rows);
        for (Index row = 0; row < rows; ++row) {
            const float* const inputs = reinterpret_cast<const float*>(starts[row].input);
            for (Index i = 0; i < std::ssize(stretches_); ++i) {
                masks[i * rows + row] = maskOf(inputs + stretches_[i].offset, stretches_[i].length);
            }
        }
        return masks;
    }

    const ProductJob& job_;
    Index bands_;
    std::vector<Stretch> stretches_;
};

}  // namespace

bool suitsSkipping(const ProductJob& job) {
    if (job.panelCount < fewestPanels || job.rowCount < fewestRows || job.runLength() < shortestRun ||
        job.rowCount * job.depth * job.columns < fewestProducts) {
        return false;
    }
    constexpr Index samples = 32;
    ProductJob::RowStarts starts;
    Index nonZeros = 0;
    for (Index i = 0; i < samples; ++i) {
        // Stepping by a prime keeps the samples out of step with an image's lines.
        job.locate(i * 7919 % job.rowCount, 1, starts);
        const Index offset =
            job.rows.runs[i % job.rows.runs.size()] + (job.runLength() - shortestRun) * i / (samples - 1);
        nonZeros += std::popcount(halfMaskOf(reinterpret_cast<const float*>(starts[0].input) + offset, shortestRun));
    }
    return static_cast<double>(nonZeros) <= highestDensity * samples * shortestRun;
}

void multiplySkippingZeros(const ProductJob& job) {
    SkippingProduct(job).run();
}

}  // namespace tensorscope::kernels
