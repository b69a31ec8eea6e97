#include "core/ops/text/features.h"

#include "core/base/error.h"
#include "core/kernels/strided.h"
#include "proto/example.pb.h"

namespace tensorscope {
namespace {

using tensorflow::Feature;

/// Invalid for a feature that is absent, or has no list at all.
DType dtypeOfFeature(const Feature* feature) {
    switch (feature != nullptr ? feature->kind_case() : Feature::KIND_NOT_SET) {
        case Feature::kBytesList:
            return DType::String;
        case Feature::kFloatList:
            return DType::Float32;
        case Feature::kInt64List:
            return DType::Int64;
        default:
            return DType::Invalid;
    }
}

Index lengthOf(const Feature& feature) {
    return feature.bytes_list().value_size() + feature.float_list().value_size() + feature.int64_list().value_size();
}

void copyValues(const Feature& feature, Tensor& target, Index offset) {
    if (feature.has_bytes_list()) {
        std::ranges::copy(feature.bytes_list().value(), target.mutableData<std::string>() + offset);
    } else if (feature.has_float_list()) {
        std::ranges::copy(feature.float_list().value(), target.mutableData<float>() + offset);
    } else if (feature.has_int64_list()) {
        std::ranges::copy(feature.int64_list().value(), target.mutableData<std::int64_t>() + offset);
    }
}

}  // namespace

RaggedValues gatherValues(FeatureRows rows, DType dtype) {
    Indices splits = {0};
    for (const Feature* feature : rows) {
        const DType found = dtypeOfFeature(feature);
        require(found == dtype || found == DType::Invalid, "its data type must be {}, but is {} in row {}", dtype,
                found, splits.size() - 1);
        splits.push_back(splits.back() + (feature != nullptr ? lengthOf(*feature) : 0));
    }
    Tensor values(dtype, {splits.back()});
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (rows[row] != nullptr) {
            copyValues(*rows[row], values, splits[row]);
        }
    }
    return {values, splits};
}

Tensor fixedLengthValues(FeatureRows rows, DType dtype, const Shape& shape, const Tensor& fallback) {
    const RaggedValues ragged = gatherValues(rows, dtype);
    const Index size = shape.count();
    const auto isPartial = [&](Index split, Index next) { return next - split != size; };
    if (std::ranges::adjacent_find(ragged.splits, isPartial) == ragged.splits.end()) {
        return ragged.values.reshaped(Shape{ragged.rowCount()} + shape);
    }
    Tensor result(dtype, Shape{ragged.rowCount()} + shape);
    for (Index row = 0; row < ragged.rowCount(); ++row) {
        if (dtypeOfFeature(rows[row]) == DType::Invalid && size > 0) {
            require(fallback.count() > 0, "it is required, but missing in row {}", row);
            copyElements(result, row * size, fallback, 0, size);
        } else {
            require(ragged.lengthOf(row) == size, "it has {} values in row {}, but its shape {} needs {}",
                    ragged.lengthOf(row), row, shape, size);
            copyElements(result, row * size, ragged.values, ragged.splits[row], size);
        }
    }
    return result;
}

Tensor paddedValues(const RaggedValues& ragged, const Shape& stepShape, const Tensor& padding) {
    const Index stepSize = std::max<Index>(stepShape.count(), 1);
    Index longest = 0;
    for (Index row = 0; row < ragged.rowCount(); ++row) {
        require(ragged.lengthOf(row) % stepSize == 0, "its {} values in row {} are no multiple of the shape {}",
                ragged.lengthOf(row), row, stepShape);
        longest = std::max(longest, ragged.lengthOf(row));
    }
    Tensor result(ragged.values.dtype(), Shape{ragged.rowCount(), longest / stepSize} + stepShape);
    kernels::fill(result, padding);
    for (Index row = 0; row < ragged.rowCount(); ++row) {
        copyElements(result, row * longest, ragged.values, ragged.splits[row], ragged.lengthOf(row));
    }
    return result;
}

}  // namespace tensorscope
