#pragma once

#include "core/base/error.h"
#include "core/graph/wire_decoding.h"
#include "core/tensor/tensor.h"

#include <span>
#include <vector>

// Examples are read where they lie: building their messages would take longer than all the rest.
namespace tensorscope {

/// A message's bytes, or nothing where a record lacks it.
using Serialized = std::optional<std::string_view>;

/// One Feature in each of several rows, which are examples or the steps of sequences.
using FeatureRows = std::span<const Serialized>;

/// Throws if the message is damaged.
[[gnu::always_inline]] inline void forEachField(std::string_view message, const auto& visit) {
    while (!message.empty()) {
        WireField field;
        if (!takeField(message, field) || field.isCut()) {
            fail("it cannot be parsed as an example");
        }
        visit(field);
    }
}

/// The values of all rows one after the other, and where each row begins.
struct RaggedValues {
    Tensor values;
    Indices splits;

    Index rowCount() const { return std::ssize(splits) - 1; }
    Index lengthOf(Index row) const { return splits[row + 1] - splits[row]; }
};

/// Throws if a row holds values of another dtype.
RaggedValues gatherValues(FeatureRows rows, DType dtype);

/// A row of that shape for each. An absent feature takes `fallback`, unless that has no elements.
Tensor fixedLengthValues(FeatureRows rows, DType dtype, const Shape& shape, const Tensor& fallback);

/// Shape [rows, longest] + `stepShape`, where shorter rows are filled with the only value of `padding`.
Tensor paddedValues(const RaggedValues& ragged, const Shape& stepShape, const Tensor& padding);

}  // namespace tensorscope
