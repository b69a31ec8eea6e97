#include "core/analysis/value_difference.h"

#include "core/analysis/tensor_work.h"
#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/formats/paired_pieces.h"
#include "core/kernels/distance.h"

#include <cmath>
#include <map>
#include <mutex>

namespace tensorscope {
namespace {

kernels::Distance distanceOfStrings(const Tensor& a, const Tensor& b) {
    kernels::Distance distance;
    for (Index i = 0; i < a.count(); ++i) {
        if (a.data<std::string>()[i] != b.data<std::string>()[i]) {
            distance.add({.differing = 1, .largest = 1}, i);
        }
    }
    return distance;
}

ValueDifference::Measures measuresOf(const kernels::Distance& distance, Index count) {
    const long double norm = std::sqrt(distance.squaredGaps);
    const long double normOfA = std::sqrt(distance.squaresOfA);
    const long double normOfB = std::sqrt(distance.squaresOfB);
    return {.largest = distance.largest,
            .mean = static_cast<double>(distance.gaps / std::max<Index>(count, 1)),
            .norm = static_cast<double>(norm),
            .relativeNorm = norm == 0 ? 0 : static_cast<double>(norm / normOfA),
            .cosine = normOfA * normOfB == 0
                          ? std::numeric_limits<double>::quiet_NaN()
                          : std::clamp(static_cast<double>(distance.products / (normOfA * normOfB)), -1.0, 1.0),
            .normOfB = static_cast<double>(normOfB),
            .nansInB = distance.nansInB,
            .infinitiesInB = distance.infinitiesInB};
}

ValueDifference comparePair(const SourcePair& pair, const Tolerance& tolerance, Progress& progress) {
    const bool areNumbers = isPlain(pair.a->dtype());
    std::mutex mutex;
    std::map<Index, kernels::Distance> pieces;
    forEachPairOfPieces(*pair.a, *pair.b, progress, [&](Index offset, const Tensor& a, const Tensor& b) {
        const kernels::Distance distance = areNumbers
                                               ? kernels::distanceBetween(a, b, tolerance.relative, tolerance.absolute)
                                               : distanceOfStrings(a, b);
        const std::lock_guard lock(mutex);
        pieces.emplace(offset, distance);
    });
    // Added in order, so that rounding does not depend on which worker was first.
    kernels::Distance whole;
    for (const auto& [offset, piece] : pieces) {
        whole.add(piece, offset);
    }
    const Shape& shape = pair.a->shape();
    return {whole.differing, whole.differing > 0 ? indexAt(shape, whole.largestAt) : Indices(),
            areNumbers ? std::optional(measuresOf(whole, shape.count())) : std::nullopt};
}

class DifferenceSource final : public TensorSource {
public:
    explicit DifferenceSource(const SourcePair& pair)
        : TensorSource(isComplex(pair.a->dtype()) || isComplex(pair.b->dtype()) ? DType::Complex128 : DType::Float64,
                       pair.a->shape()),
          pair_(pair) {}

    Tensor read() const override { return kernels::gapsBetween(pair_.a->read(), pair_.b->read()); }
    Tensor readRange(Index offset, Index count) const override {
        return kernels::gapsBetween(pair_.a->readRange(offset, count), pair_.b->readRange(offset, count));
    }

private:
    SourcePair pair_;
};

}  // namespace

bool areComparable(const TensorSource& a, const TensorSource& b) {
    const bool areStrings = a.dtype() == DType::String && b.dtype() == DType::String;
    return a.shape() == b.shape() && (areStrings || (isPlain(a.dtype()) && isPlain(b.dtype())));
}

std::vector<ValueDifference> compareValues(std::span<const SourcePair> pairs, const Tolerance& tolerance,
                                           Progress& progress) {
    Indices counts;
    for (const SourcePair& pair : pairs) {
        counts.push_back(pair.a->shape().count());
        require(counts.back() <= mostVisitedValues, "shape {} has too many values to compare: the limit is {}",
                pair.a->shape(), mostVisitedValues);
    }
    std::vector<ValueDifference> differences(pairs.size());
    forEachTensor(counts, "Comparing values", progress,
                  [&](Index i) { differences[i] = comparePair(pairs[i], tolerance, progress); });
    return differences;
}

TensorSourcePointer differenceOf(const SourcePair& pair) {
    return std::make_shared<DifferenceSource>(pair);
}

}  // namespace tensorscope
