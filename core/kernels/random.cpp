#include "core/kernels/random.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/tensor/dispatch.h"

#include <Eigen/Core>

#include <cstring>
#include <numbers>
#include <numeric>

namespace tensorscope::kernels {
namespace {

/// Blocks are made this many at a time, one in each vector lane.
constexpr int lanes = std::tuple_size_v<FirstBlocks>;
/// A worker's unit, in blocks. It is fixed, so that values do not depend on the number of workers.
constexpr int chunkBlocks = 16 * lanes;
constexpr float truncationLimit = 2;

template <class T>
constexpr int valuesPerBlock = sizeof(Philox::Block) / sizeof(T);
/// A row for each block.
template <class T>
using Batch = Eigen::Array<T, lanes, valuesPerBlock<T>>;
using Words = Batch<std::uint32_t>;
using Offsets = Eigen::Array<std::uint32_t, lanes, 1>;

// Eigen has no widening product of integers, and the vectorizer's spends most of its time moving lanes.
#if defined(__AVX512F__)
using Wide [[gnu::vector_size(64)]] = std::uint64_t;
Wide multiplyLowHalves(Wide words, std::uint64_t factor) {
    return Wide(_mm512_maskz_mul_epu32(0xff, __m512i(words), __m512i(Wide{} + factor)));
}
#elif defined(__AVX2__)
using Wide [[gnu::vector_size(32)]] = std::uint64_t;
Wide multiplyLowHalves(Wide words, std::uint64_t factor) {
    return Wide(_mm256_mul_epu32(__m256i(words), __m256i(Wide{} + factor)));
}
#else
using Wide = std::uint64_t;
Wide multiplyLowHalves(Wide word, std::uint64_t factor) {
    return Philox::lowHalf(word) * factor;
}
#endif

/// The even and the odd lanes take turns in the wide registers.
[[gnu::flatten]] Words wordsAt(Philox stream, const Offsets& offsets) {
    constexpr std::uint64_t lowBits = 0xffffffff;
    const auto blocksAt = [&](Wide offset) {
        const Wide low = stream.counterLow + offset;
        const Wide carry = (stream.counterLow & ~low) >> 63;
        return stream.mixed<Wide>(low, stream.counterHigh + carry, multiplyLowHalves);
    };
    Words words;
    for (int lane = 0; lane < lanes; lane += sizeof(Wide) / sizeof(std::uint32_t)) {
        Wide pairs;
        std::memcpy(&pairs, &offsets[lane], sizeof pairs);
        const std::array<Wide, 4> even = blocksAt(pairs & lowBits);
        const std::array<Wide, 4> odd = blocksAt(pairs >> 32);
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            pairs = (even[i] & lowBits) | (odd[i] << 32);
            std::memcpy(&words(lane, i), &pairs, sizeof pairs);
        }
    }
    return words;
}

template <class T>
Batch<T> uniformsOf(const Words& words, int floatBits = 23) {
    Batch<T> values;
    if constexpr (std::is_same_v<T, float>) {
        const std::uint32_t mask = (1U << floatBits) - 1;
        const float scale = 1.0F / static_cast<float>(mask + 1);
        for (int i = 0; i < words.size(); ++i) {
            values(i) = static_cast<float>(static_cast<std::int32_t>(words(i) & mask)) * scale;
        }
    } else {
        for (int lane = 0; lane < lanes; ++lane) {
            values(lane, 0) = unitDouble(words(lane, 0), words(lane, 1));
            values(lane, 1) = unitDouble(words(lane, 2), words(lane, 3));
        }
    }
    return values;
}

/// The Box-Muller transform of each pair of columns.
template <class T>
[[gnu::flatten]] Batch<T> normalsOf(const Words& words) {
    using Column = Eigen::Array<T, lanes, 1>;
    const Batch<T> uniforms = uniformsOf<T>(words);
    Batch<T> values;
    for (int first = 0; first < valuesPerBlock<T>; first += 2) {
        const Column u = uniforms.col(first).max(static_cast<T>(1e-7));
        Column angle;
        for (int lane = 0; lane < lanes; ++lane) {
            angle[lane] = static_cast<T>(2 * std::numbers::pi * uniforms(lane, first + 1));
        }
        const Column radius = (u.log() * T{-2}).sqrt();
        auto pair = values.template middleCols<2>(first);
        pair.col(0) = radius * angle.sin();
        pair.col(1) = radius * angle.cos();
        // At the truncation limit the last bit decides which values are kept, so there it must be libm's.
        if ((pair.abs() - T{truncationLimit}).abs().minCoeff() < static_cast<T>(1e-5)) {
            for (int lane = 0; lane < lanes; ++lane) {
                const T exactRadius = std::sqrt(-2 * std::log(u[lane]));
                pair(lane, 0) = exactRadius * std::sin(angle[lane]);
                pair(lane, 1) = exactRadius * std::cos(angle[lane]);
            }
        }
    }
    return values;
}

/// Calls `fill(index of the first block, values)` for each chunk of `values`.
template <class T>
void forEachChunk(std::span<T> values, Callback<void(Index, std::span<T>)> fill) {
    constexpr Index chunkValues = Index{chunkBlocks} * valuesPerBlock<T>;
    const Index count = std::ssize(values);
    parallelFor(divideRoundingUp(count, chunkValues), 20 * chunkValues, [&](Index begin, Index end) {
        for (Index chunk = begin; chunk < end; ++chunk) {
            const Index first = chunk * chunkValues;
            fill(chunk * chunkBlocks, values.subspan(first, std::min(chunkValues, count - first)));
        }
    });
}

/// For distributions that turn each block into a fixed number of values.
template <class T>
void fillFromBlocks(const Philox& stream, std::span<T> all, Callback<Batch<T>(const Words&)> transform) {
    constexpr Index batchValues = Batch<T>::SizeAtCompileTime;
    Offsets consecutive;
    std::iota(consecutive.begin(), consecutive.end(), 0);
    forEachChunk<T>(all, [&](Index firstBlock, std::span<T> values) {
        for (Index done = 0; done < std::ssize(values); done += batchValues) {
            const Batch<T> batch =
                transform(wordsAt(stream.skipped(firstBlock + done / valuesPerBlock<T>), consecutive));
            std::array<T, batchValues> inOrder;
            for (int lane = 0; lane < lanes; ++lane) {
#pragma GCC unroll 4
                for (int i = 0; i < valuesPerBlock<T>; ++i) {
                    inOrder[lane * valuesPerBlock<T> + i] = batch(lane, i);
                }
            }
            std::copy_n(inOrder.begin(), std::min(batchValues, std::ssize(values) - done), &values[done]);
        }
    });
}

/// Each group of values draws blocks from its own part of the stream until it is full. All the groups that
/// are not draw their next block together.
template <class T>
void fillTruncated(const Philox& stream, Index firstGroup, std::span<T> values) {
    constexpr int groupSize = valuesPerBlock<T>;
    constexpr std::uint32_t blocksPerGroup = blocksPerValue / 4 * groupSize;
    const Philox start = stream.skipped(firstGroup * blocksPerGroup);
    std::array<std::array<T, 2 * groupSize>, chunkBlocks> kept;
    std::array<int, chunkBlocks> keptCounts{};
    std::array<std::uint32_t, chunkBlocks> pending;
    std::iota(pending.begin(), pending.end(), 0);

    Index pendingCount = divideRoundingUp(std::ssize(values), groupSize);
    for (std::uint32_t draw = 0; pendingCount > 0; ++draw) {
        Index stillPending = 0;
        for (Index first = 0; first < pendingCount; first += lanes) {
            const Offsets groups = Offsets::Map(&pending[first]);
            const Batch<T> normals = normalsOf<T>(wordsAt(start.skipped(draw), groups * blocksPerGroup));
            for (int lane = 0; lane < std::min<Index>(lanes, pendingCount - first); ++lane) {
                const std::uint32_t group = groups[lane];
                int count = keptCounts[group];
#pragma GCC unroll 4
                for (int i = 0; i < groupSize; ++i) {
                    kept[group][count] = normals(lane, i);
                    count += std::abs(normals(lane, i)) < truncationLimit;
                }
                keptCounts[group] = count;
                pending[stillPending] = group;
                stillPending += count < groupSize;
            }
        }
        pendingCount = stillPending;
    }
    const std::size_t wholeGroups = values.size() / groupSize;
    for (std::size_t group = 0; group < wholeGroups; ++group) {
        std::copy_n(kept[group].begin(), groupSize, &values[group * groupSize]);
    }
    for (std::size_t i = wholeGroups * groupSize; i < values.size(); ++i) {
        values[i] = kept[wholeGroups][i % groupSize];
    }
}

/// The 16-bit floats are made as float32, and rounded.
template <class Fill>
Tensor makeFloats(DType dtype, const Shape& shape, const Fill& fill) {
    Tensor result(widened(dtype), shape);
    dispatch(floatTypes, result.dtype(), [&]<class T>() { fill(result.mutableValues<T>()); });
    return cast(result, dtype);
}

}  // namespace

FirstBlocks firstBlocksOfValues(const Philox& stream) {
    Offsets values;
    std::iota(values.begin(), values.end(), 0);
    const Words words = wordsAt(stream, values * std::uint32_t{blocksPerValue});
    FirstBlocks blocks;
    for (int lane = 0; lane < lanes; ++lane) {
        blocks[lane] = {words(lane, 0), words(lane, 1), words(lane, 2), words(lane, 3)};
    }
    return blocks;
}

Tensor randomUniform(const Philox& stream, DType dtype, const Shape& shape) {
    const int floatBits = dtype == DType::Float16 ? 10 : dtype == DType::BFloat16 ? 7 : 23;
    return makeFloats(dtype, shape, [&]<class T>(std::span<T> values) {
        fillFromBlocks<T>(stream, values, [&](const Words& words) { return uniformsOf<T>(words, floatBits); });
    });
}

Tensor randomNormal(const Philox& stream, DType dtype, const Shape& shape) {
    return makeFloats(dtype, shape, [&]<class T>(std::span<T> values) {
        fillFromBlocks<T>(stream, values, [](const Words& words) { return normalsOf<T>(words); });
    });
}

Tensor randomTruncatedNormal(const Philox& stream, DType dtype, const Shape& shape) {
    return makeFloats(dtype, shape, [&]<class T>(std::span<T> all) {
        forEachChunk<T>(all, [&](Index firstGroup, std::span<T> values) { fillTruncated(stream, firstGroup, values); });
    });
}

Tensor randomBits(const Philox& stream, DType dtype, const Shape& shape) {
    require(isInteger(dtype) && sizeOf(dtype) >= 4, "random integers cannot have the dtype {}", dtype);
    Tensor result(dtype, shape);
    const std::span words(reinterpret_cast<std::uint32_t*>(result.mutableBytes()), result.byteCount() / 4);
    fillFromBlocks<std::uint32_t>(stream, words, [](const Words& batch) { return batch; });
    return result;
}

Tensor randomIntegers(const Philox& stream, DType dtype, const Shape& shape, Index low, Index high) {
    Tensor result = randomBits(stream, dtype, shape);
    dispatch(wideIntegerTypes + Types<std::uint32_t>{}, dtype, [&]<class T>() {
        using Unsigned = std::make_unsigned_t<T>;
        const auto range = static_cast<Unsigned>(high - low);
        T* values = result.mutableData<T>();
        parallelFor(result.count(), 10, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                values[i] = static_cast<T>(low + static_cast<Unsigned>(values[i]) % range);
            }
        });
    });
    return result;
}

}  // namespace tensorscope::kernels
