#include "core/kernels/reduce.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/packet_math.h"
#include "core/kernels/strided.h"
#include "core/tensor/dispatch.h"

#include <bitset>
#include <cstring>

namespace tensorscope::kernels {
namespace {

// A long axis is reduced in chunks, and then their results are. The cuts depend on the shape alone, which keeps
// results repeatable, and no partial sum grows long, which keeps them accurate.
constexpr Index chunkElements = 4096;
constexpr Index chunkRows = 128;
/// Rows that are narrower are combined several at a time.
constexpr Index wideRow = 64;
constexpr Index tileColumns = 1024;

/// Reduces `runs` runs of `length` elements, which follow each other, to one element each.
using RunLoop = void (*)(void* out, const void* in, Index runs, Index length);

template <class T, Reduction reduction>
T combine(T x, T y) {
    if constexpr (reduction == Reduction::Sum) {
        return x + y;
    } else if constexpr (reduction == Reduction::Product) {
        return x * y;
    } else if constexpr (reduction == Reduction::Max) {
        return largerOf(x, y);
    } else {
        return smallerOf(x, y);
    }
}

template <class T, Reduction reduction, bool squares = false>
void reduceRuns(void* out, const void* in, Index runs, Index length) {
    const auto term = [](T value) -> T { return squares ? value * value : value; };
    constexpr Index width = isComplexType<T> ? 4 : 128 / sizeof(T);
    for (Index run = 0; run < runs; ++run) {
        const T* values = static_cast<const T*>(in) + run * length;
        T total = term(values[0]);
        Index done = 1;
        if (length >= width) {
            std::array<T, width> partial;
            std::transform(values, values + width, partial.begin(), term);
            for (done = width; done + width <= length; done += width) {
#pragma GCC unroll 8
                for (Index lane = 0; lane < width; ++lane) {
                    partial[lane] = combine<T, reduction>(partial[lane], term(values[done + lane]));
                }
            }
#pragma GCC unroll 8
            for (int level = std::bit_width(std::size_t{width}) - 2; level >= 0; --level) {
                for (Index lane = 0; lane < (1 << level); ++lane) {
                    partial[lane] = combine<T, reduction>(partial[lane], partial[lane + (1 << level)]);
                }
            }
            total = partial[0];
        }
        for (; done < length; ++done) {
            total = combine<T, reduction>(total, term(values[done]));
        }
        static_cast<T*>(out)[run] = total;
    }
}

RunLoop runLoopFor(Reduction reduction, DType dtype) {
    if (reduction == Reduction::Max || reduction == Reduction::Min) {
        const DType storage = dtype == DType::Bool ? DType::UInt8 : dtype;
        return dispatch(wideRealTypes + Types<std::uint8_t>{}, storage, [&]<class T>() -> RunLoop {
            return reduction == Reduction::Max ? reduceRuns<T, Reduction::Max> : reduceRuns<T, Reduction::Min>;
        });
    }
    return dispatch(wideNumberTypes, dtype, [&]<class T>() -> RunLoop {
        return reduction == Reduction::Product ? reduceRuns<T, Reduction::Product> : reduceRuns<T, Reduction::Sum>;
    });
}

DType accumulatorFor(Reduction reduction, DType dtype) {
    if (dtype == DType::UInt8 && (reduction == Reduction::Max || reduction == Reduction::Min)) {
        return dtype;
    }
    const DType wide = widened(storageOf(dtype));
    return reduction == Reduction::Mean && wide == DType::Int32 ? DType::Int64 : wide;
}

/// Gives up to a chunk of a tensor's elements at a time in another dtype, so that they never leave the cache.
class WideningReader {
public:
    WideningReader(const Tensor& tensor, DType dtype)
        : bytes_(tensor.bytes()),
          size_(sizeOf(tensor.dtype())),
          widen_(tensor.dtype() == dtype ? nullptr : castLoop(tensor.dtype(), dtype)) {}

    /// Valid until the next call.
    const std::byte* read(Index first, Index count) {
        if (widen_ == nullptr) {
            return bytes_ + first * size_;
        }
        widen_(wide_.data(), bytes_ + first * size_, nullptr, count);
        return wide_.data();
    }

private:
    alignas(64) std::array<std::byte, chunkElements * sizeof(Index)> wide_;
    const std::byte* bytes_;
    Index size_;
    ElementLoop widen_;
};

/// Reduces the middle axis of a tensor seen as [outer, length, inner].
class AxisReducer {
public:
    AxisReducer(Reduction reduction, DType dtype)
        : runLoop_(runLoopFor(reduction, dtype)),
          pairLoop_(pairLoopOf(reduction, dtype)),
          dtype_(dtype),
          size_(sizeOf(dtype)) {}

    Tensor reduce(const Tensor& tensor, Index outer, Index length, Index inner) const {
        const Index chunk = inner < wideRow ? chunkElements / inner : chunkRows;
        const Index chunks = divideRoundingUp(length, chunk);
        Tensor result(dtype_, {outer * chunks * inner});
        std::byte* out = result.mutableBytes();
        if (inner == 1 && chunks == 1) {
            parallelFor(outer, length, [&](Index begin, Index end) {
                WideningReader in(tensor, dtype_);
                for (Index run = begin; run < end; run += chunkElements / length) {
                    const Index runs = std::min(chunkElements / length, end - run);
                    runLoop_(out + run * size_, in.read(run * length, runs * length), runs, length);
                }
            });
            return result;
        }
        const Index tiles = divideRoundingUp(inner, tileColumns);
        const Index cost = std::min(chunk, length) * std::min(inner, tileColumns);
        parallelFor(outer * chunks * tiles, cost, [&](Index begin, Index end) {
            WideningReader in(tensor, dtype_);
            for (Index item = begin; item < end; ++item) {
                const Index column = item % tiles * tileColumns;
                const Index part = item / tiles;
                const Index row = part % chunks * chunk;
                reduceRows(out + (part * inner + column) * size_, in, (part / chunks * length + row) * inner + column,
                           std::min(chunk, length - row), std::min(tileColumns, inner - column), inner);
            }
        });
        return chunks == 1 ? result : reduce(result, outer, chunks, inner);
    }

private:
    void reduceRows(std::byte* out, WideningReader& in, Index first, Index rows, Index width, Index stride) const {
        if (stride == 1) {
            runLoop_(out, in.read(first, rows), 1, rows);
        } else if (stride < wideRow) {
            reduceByHalving(out, in.read(first, rows * width), rows, width);
        } else {
            std::memcpy(out, in.read(first, width), width * size_);
            for (Index row = 1; row < rows; ++row) {
                pairLoop_(out, out, in.read(first + row * stride, width), width);
            }
        }
    }

    /// Lays the second half of the rows over the first until one row is left.
    void reduceByHalving(std::byte* out, const std::byte* in, Index rows, Index width) const {
        alignas(64) std::array<std::byte, chunkElements / 2 * sizeof(std::complex<double>)> half;
        const Index rowBytes = width * size_;
        for (; rows > 1; rows /= 2, in = half.data()) {
            pairLoop_(half.data(), in, in + rows / 2 * rowBytes, rows / 2 * width);
            if (rows % 2 != 0) {
                pairLoop_(half.data(), half.data(), in + (rows - 1) * rowBytes, width);
            }
        }
        std::memcpy(out, in, rowBytes);
    }

    RunLoop runLoop_;
    ElementLoop pairLoop_;
    DType dtype_;
    Index size_;
};

using AxisSet = std::bitset<maxRank>;

AxisSet axisSetOf(const Shape& shape, std::span<const Index> axes) {
    AxisSet set;
    for (const Index axis : axes) {
        set.set(shape.axis(axis));
    }
    return set;
}

/// Takes one stretch of neighbouring axes at a time, from the last to the first.
Tensor reduceAxes(Reduction reduction, Tensor tensor, const AxisSet& isReduced) {
    const DType accumulator = accumulatorFor(reduction, tensor.dtype());
    const AxisReducer reducer(reduction, accumulator);
    const Shape shape = tensor.shape();
    Index inner = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        Index length = 1;
        for (; axis >= 0 && (isReduced[axis] || shape[axis] == 1); --axis) {
            length *= shape[axis];
        }
        if (length > 1) {
            tensor = reducer.reduce(tensor, tensor.count() / length / inner, length, inner);
        }
        inner *= axis >= 0 ? shape[axis] : 1;
    }
    return cast(tensor, accumulator);
}

}  // namespace

Shape reducedShape(const Shape& shape, std::span<const Index> axes, bool keepDims) {
    if (!shape.hasRank()) {
        return shape;
    }
    const AxisSet isReduced = axisSetOf(shape, axes);
    Shape result;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (keepDims || !isReduced[axis]) {
            result.append(isReduced[axis] ? 1 : shape[axis]);
        }
    }
    return result;
}

Tensor reduce(Reduction reduction, const Tensor& tensor, std::span<const Index> axes, bool keepDims) {
    const DType dtype = tensor.dtype();
    const Shape shape = reducedShape(tensor.shape(), axes, keepDims);
    if (tensor.count() == 0) {
        const bool isUndefined = reduction == Reduction::Mean && isFloating(dtype);
        return broadcastTo(isUndefined ? scalarOf(dtype, NAN) : identityOf(reduction, dtype), shape);
    }
    Tensor result = reduceAxes(reduction, tensor, axisSetOf(tensor.shape(), axes));
    if (reduction == Reduction::Mean) {
        const Index length = tensor.count() / result.count();
        const Tensor divisor = scalarOf(result.dtype(), static_cast<double>(length));
        result = apply(element::divide, std::move(result), divisor);
    }
    return cast(result, dtype).reshaped(shape);
}

// Stretches of the last axis are squared as they are summed, and then their sums are reduced.
Tensor sumOfSquares(const Tensor& tensor, std::span<const Index> axes, bool keepDims) {
    if (tensor.count() == 0 || tensor.rank() == 0 || !axisSetOf(tensor.shape(), axes)[tensor.rank() - 1]) {
        return reduce(Reduction::Sum, apply(element::square, tensor), axes, keepDims);
    }
    const Index length = tensor.dim(-1);
    const Index chunks = divideRoundingUp(length, chunkElements);
    Tensor sums(tensor.dtype(), tensor.shape().slice(0, -1) + Shape{chunks});
    dispatch(floatTypes, tensor.dtype(), [&]<class T>() {
        const T* const values = tensor.data<T>();
        T* const totals = sums.mutableData<T>();
        parallelFor(sums.count(), std::min(length, chunkElements), [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                const Index start = i % chunks * chunkElements;
                reduceRuns<T, Reduction::Sum, true>(totals + i, values + i / chunks * length + start, 1,
                                                    std::min(chunkElements, length - start));
            }
        });
    });
    return reduce(Reduction::Sum, sums, axes, keepDims);
}

Tensor reduceAll(Reduction reduction, const Tensor& tensor) {
    return reduce(reduction, tensor.reshaped({tensor.count()}), Indices{0});
}

Tensor identityOf(Reduction reduction, DType dtype) {
    if (reduction != Reduction::Max && reduction != Reduction::Min) {
        return scalarOf(dtype, reduction == Reduction::Product ? 1 : 0);
    }
    if (isFloating(dtype)) {
        return scalarOf(dtype, reduction == Reduction::Max ? -INFINITY : INFINITY);
    }
    return dispatch(integerTypes + Types<bool>{}, dtype, [&]<class T>() {
        using Limits = std::numeric_limits<T>;
        return Tensor::scalar(reduction == Reduction::Max ? Limits::min() : Limits::max()).reinterpreted(dtype, {});
    });
}

ElementLoop pairLoopOf(Reduction reduction, DType dtype) {
    const ElementOp& op = reduction == Reduction::Max       ? element::maximum
                          : reduction == Reduction::Min     ? element::minimum
                          : reduction == Reduction::Product ? element::multiply
                                                            : element::add;
    return op.loopFor(dtype);
}

}  // namespace tensorscope::kernels
