#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/product/job.h"
#include "core/kernels/product/registers.h"

namespace tensorscope::kernels {
namespace {

constexpr Index rowsAtOnce = 8;
using Inputs = std::array<const float*, rowsAtOnce>;

/// Each row times one column, whose bias comes first.
[[gnu::flatten]] std::array<float, rowsAtOnce> dotProducts(const ProductJob& job, const Inputs& inputs,
                                                           const float* column) {
    const Index length = job.runLength();
    const Index rest = length % lanes<float>;
    // A run's last vector overlaps the one before, so only its last lanes count.
    const Packet isNew =
        simd::pcmp_le(simd::pset1<Packet>(static_cast<float>(lanes<float> - rest)), simd::plset<Packet>(0));
    Packet sums[rowsAtOnce] = {};
    const float* weights = column + 1;
    for (const Index run : job.rows.runs) {
        const auto addAt = [&](Index at, auto keep) __attribute__((always_inline)) {
            const Packet weight = keep(simd::ploadu<Packet>(weights + at));
#pragma GCC unroll 8
            for (Index row = 0; row < rowsAtOnce; ++row) {
                sums[row] = simd::pmadd(keep(simd::ploadu<Packet>(inputs[row] + run + at)), weight, sums[row]);
            }
        };
        for (Index at = 0; at < length - rest; at += lanes<float>) {
            addAt(at, [](Packet all) { return all; });
        }
        if (rest > 0) {
            addAt(length - lanes<float>, [&](Packet all) { return simd::pand(all, isNew); });
        }
        weights += length;
    }
    std::array<float, rowsAtOnce> results;
#pragma GCC unroll 8
    for (Index row = 0; row < rowsAtOnce; ++row) {
        results[row] = simd::predux(sums[row]) + *column;
    }
    return results;
}

void runBlock(const ProductJob& job, Index firstRow, Index rows) {
    ProductJob::RowStarts starts;
    job.locate(firstRow, rows, starts);
    for (Index first = 0; first < rows; first += rowsAtOnce) {
        Inputs inputs;
        for (Index row = 0; row < rowsAtOnce; ++row) {
            inputs[row] = reinterpret_cast<const float*>(starts[std::min(first + row, rows - 1)].input);
        }
        for (Index column = 0; column < job.columns; ++column) {
            const auto sums =
                dotProducts(job, inputs, reinterpret_cast<const float*>(job.panels + column * job.panelBytes));
            for (Index row = 0; row < std::min(rowsAtOnce, rows - first); ++row) {
                job.ending.store(reinterpret_cast<float*>(starts[first + row].output) + column, &sums[row], 1);
            }
        }
    }
}

}  // namespace

bool suitsDotProducts(DType dtype, const MatrixView& matrix, Index runLength) {
    return dtype == DType::Float32 && matrix.columns <= lanes<float> / 2 && runLength >= lanes<float> &&
           matrix.rows >= 24 * matrix.columns;
}

void multiplyAsDotProducts(const ProductJob& job) {
    parallelFor(divideRoundingUp(job.rowCount, rowsAtOnce), rowsAtOnce * job.depth * job.columns / productsPerOperation,
                [&](Index begin, Index end) {
                    const Index endRow = std::min(end * rowsAtOnce, job.rowCount);
                    for (Index row = begin * rowsAtOnce; row < endRow; row += mostBlockRows) {
                        runBlock(job, row, std::min(mostBlockRows, endRow - row));
                    }
                });
}

}  // namespace tensorscope::kernels
