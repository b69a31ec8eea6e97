#include "core/ops/text/features.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/kernels/strided.h"
#include "proto/example.pb.h"

#include <cstring>

namespace tensorscope {
namespace {

using tensorflow::Feature;

constexpr Index rowCost = 200;

struct ValueList {
    /// Invalid for a feature that is absent, or has no list at all.
    DType dtype = DType::Invalid;
    std::string_view bytes = {};
};

inline ValueList listOf(const Serialized& feature) {
    ValueList list;
    forEachField(feature.value_or(""), [&](const WireField& field) {
        const DType dtype = field.number == Feature::kBytesListFieldNumber   ? DType::String
                            : field.number == Feature::kFloatListFieldNumber ? DType::Float32
                            : field.number == Feature::kInt64ListFieldNumber ? DType::Int64
                                                                             : DType::Invalid;
        list = dtype != DType::Invalid && field.type == WireType::Bytes ? ValueList{dtype, field.bytes} : list;
    });
    return list;
}

/// Numbers come packed into one field, or each in its own.
inline Index countIn(const WireField& field, DType dtype) {
    const bool isBytes = field.type == WireType::Bytes;
    if (field.number != tensorflow::FloatList::kValueFieldNumber) {
        return 0;
    }
    if (dtype == DType::String) {
        return isBytes ? 1 : 0;
    }
    if (dtype == DType::Float32) {
        require(field.bytes.size() % sizeof(float) == 0, "its list of floats is damaged");
        return isBytes || field.type == WireType::Fixed32 ? std::ssize(field.bytes) / Index{sizeof(float)} : 0;
    }
    const auto endsNumber = [](char byte) { return (byte & 0x80) == 0; };
    require(!isBytes || field.bytes.empty() || endsNumber(field.bytes.back()), "its list of integers is damaged");
    return isBytes ? std::ranges::count_if(field.bytes, endsNumber) : Index{field.type == WireType::Varint};
}

void readIntegers(const WireField& field, std::span<std::int64_t> target) {
    std::string_view packed = field.bytes;
    for (std::int64_t& number : target) {
        std::uint64_t bits = field.value;
        require(field.type == WireType::Varint || takeVarint(packed, bits), "its list of integers is damaged");
        number = static_cast<std::int64_t>(bits);
    }
}

void copyValues(const ValueList& list, Tensor& target, Index offset) {
    forEachField(list.bytes, [&](const WireField& field) {
        const Index count = countIn(field, list.dtype);
        if (count == 0) {
            return;
        }
        if (list.dtype == DType::String) {
            target.mutableData<std::string>()[offset] = field.bytes;
        } else if (list.dtype == DType::Float32) {
            std::memcpy(target.mutableData<float>() + offset, field.bytes.data(), field.bytes.size());
        } else {
            readIntegers(field, target.mutableValues<std::int64_t>().subspan(offset, count));
        }
        offset += count;
    });
}

}  // namespace

RaggedValues gatherValues(FeatureRows rows, DType dtype) {
    std::vector<ValueList> lists(rows.size());
    Indices splits(rows.size() + 1);
    parallelFor(std::ssize(rows), rowCost, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            const ValueList& list = lists[row] = listOf(rows[row]);
            forEachField(list.bytes, [&](const WireField& field) { splits[row + 1] += countIn(field, list.dtype); });
        }
    });
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const DType found = lists[row].dtype;
        require(found == dtype || found == DType::Invalid, "its data type must be {}, but is {} in row {}", dtype,
                found, row);
        splits[row + 1] += splits[row];
    }
    Tensor values(dtype, {splits.back()});
    parallelFor(std::ssize(rows), rowCost, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            copyValues(lists[row], values, splits[row]);
        }
    });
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
        if (listOf(rows[row]).dtype == DType::Invalid && size > 0) {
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
