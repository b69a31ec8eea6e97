#include "core/ops/building.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/order.h"
#include "core/kernels/rows.h"
#include "core/kernels/strided.h"

#include <numeric>

namespace tensorscope {

Indices filledIndices(Index count, Index value) {
    require(count >= 0, "a list cannot have {} entries", count);
    requireMemory(checkedMultiply(count, sizeof(Index)));
    return Indices(count, value);
}

Indices countingIndices(Index count) {
    Indices indices = filledIndices(count);
    std::iota(indices.begin(), indices.end(), Index{0});
    return indices;
}

Indices findRows(const Tensor& wanted, const Tensor& rows) {
    const kernels::Groups groups = kernels::groupEqualRows(joinRows({rows, wanted}));
    const Index count = rows.dim(0);
    Indices found(groups.ofRow.begin() + count, groups.ofRow.end());
    for (Index& row : found) {
        row = groups.firstRows[row] < count ? groups.firstRows[row] : kernels::noRow;
    }
    return found;
}

Tensor indexVector(DType dtype, std::span<const Index> values) {
    return Tensor::ofIndices(dtype, {std::ssize(values)}, values);
}

Tensor coordinatesOf(std::span<const Index> positions, const Shape& shape) {
    const Index rank = shape.rank();
    require(positions.empty() || shape.count() > 0, "the shape {} has no elements to point at", shape);
    Tensor coordinates(DType::Int64, {std::ssize(positions), rank});
    Index* const rows = coordinates.mutableData<Index>();
    parallelFor(rank > 0 ? std::ssize(positions) : 0, 8 * rank, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            Index rest = positions[i];
            for (Index axis = rank - 1; axis > 0; --axis) {
                const Index size = shape[axis];
                rows[i * rank + axis] = rest % size;
                rest /= size;
            }
            rows[i * rank] = rest;
        }
    });
    return coordinates;
}

Tensor filled(const Shape& shape, const Tensor& value) {
    Tensor tensor(value.dtype(), shape);
    kernels::fill(tensor, value);
    return tensor;
}

Tensor sumsAt(std::span<const Index> positions, const Tensor& values, const Shape& shape) {
    Tensor sums = Tensor::zeros(values.dtype(), shape);
    kernels::combineRows(sums, positions, 1, values, kernels::Combine::Add);
    return sums;
}

Tensor itemOf(const Tensor& batch, Index index) {
    const Shape shape = batch.shape().from(1);
    return batch.part(index * shape.count(), shape);
}

Tensor joinRows(const Tensors& parts) {
    Shape row = Shape::unknown();
    Index rows = 0;
    for (const Tensor& part : parts) {
        rows = checkedAdd(rows, part.dim(0));
        row = merge(row, part.shape().from(1));
    }
    Tensor joined(parts.at(0).dtype(), Shape{rows} + row);
    Index offset = 0;
    for (const Tensor& part : parts) {
        copyElements(joined, offset, part, 0, part.count());
        offset += part.count();
    }
    return joined;
}

Tensor conjugated(Tensor tensor) {
    return isComplex(tensor.dtype()) ? kernels::apply(kernels::element::conjugate, std::move(tensor)) : tensor;
}

}  // namespace tensorscope
