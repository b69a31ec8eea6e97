#include "core/kernels/counting.h"

#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/tensor/dispatch.h"

#include <cmath>

namespace tensorscope::kernels {

Tensor countOccurrences(const Tensor& matrix, Index limit) {
    const Index length = matrix.dim(1);
    Tensor counts = Tensor::zeros(DType::Int64, {matrix.dim(0), limit});
    dispatch(indexTypes, matrix.dtype(), [&]<class T>() {
        parallelFor(matrix.dim(0), 2 * length, [&, length, limit](Index begin, Index end) {
            for (Index row = begin; row < end; ++row) {
                Index* tallies = counts.mutableData<Index>() + row * limit;
                for (const T value : matrix.values<T>().subspan(row * length, length)) {
                    if (value >= 0 && value < limit) {
                        ++tallies[value];
                    }
                }
            }
        });
    });
    return counts;
}

Tensor binsOf(const Tensor& values, double low, double high, std::int32_t count) {
    const Tensor reals = values.dtype() == DType::Float32 ? values : cast(values, DType::Float64);
    const double width = high / count - low / count;
    const double last = count - 1;
    Tensor bins(DType::Int32, values.shape());
    dispatch(floatTypes, reals.dtype(), [&]<class T>() {
        parallelFor(reals.count(), 2, [&](Index begin, Index end) {
            const std::span<const T> piece = reals.values<T>().subspan(begin, end - begin);
            require(std::ranges::count_if(piece, [](T value) { return std::isnan(value); }) == 0,
                    "NaN belongs in no bin");
            std::ranges::transform(piece, bins.mutableData<std::int32_t>() + begin, [=](T value) {
                const double offset = static_cast<T>(value - low);
                const double place = offset > 0 ? offset / width : 0;
                return static_cast<std::int32_t>(place < last ? place : last);
            });
        });
    });
    return bins;
}

// Each worker counts and then deals a share of the elements, from its own place among each value's positions.
Partition partitionByValue(const Tensor& numbers, Index limit) {
    const Index count = numbers.count();
    const auto* const values = numbers.data<std::int32_t>();
    const Index shares = std::clamp<Index>(count / (16 * limit + 1024), 1, threadCount());
    const auto startOf = [&](Index share) { return count * share / shares; };
    std::vector<Tensor> places(shares);
    parallelFor(shares, count / shares, [&](Index begin, Index end) {
        for (Index share = begin; share < end; ++share) {
            places[share] =
                countOccurrences(numbers.part(startOf(share), {1, startOf(share + 1) - startOf(share)}), limit);
        }
    });
    Partition partition{Tensor(DType::Int64, {count}), {0}};
    for (Index value = 0, next = 0; value < limit; ++value) {
        for (Tensor& own : places) {
            next += std::exchange(own.mutableData<Index>()[value], next);
        }
        partition.starts.push_back(next);
    }
    if (partition.starts.back() != count) {
        const auto* stray =
            std::find_if(values, values + count, [&](Index value) { return value < 0 || value >= limit; });
        fail("partition {}, at position {}, is not in [0, {})", *stray, stray - values, limit);
    }
    parallelFor(shares, count / shares, [&, values](Index begin, Index end) {
        Index* const positions = partition.positions.mutableData<Index>();
        for (Index share = begin; share < end; ++share) {
            Indices next = places[share].toIndices();
            for (Index i = startOf(share), last = startOf(share + 1); i < last; ++i) {
                positions[next[values[i]]++] = i;
            }
        }
    });
    return partition;
}

}  // namespace tensorscope::kernels
