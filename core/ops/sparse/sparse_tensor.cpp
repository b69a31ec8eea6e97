#include "core/ops/sparse/sparse_tensor.h"

#include "core/kernels/cast.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

#include <fmt/ranges.h>

namespace tensorscope {
namespace {

SparseSizes checkedSizes(const Shape& indices, const Shape& values, const Shape& shape) {
    require(
        compatible(indices, Shape::ofRank(2)) && compatible(values, {indices[0]}) && compatible(shape, {indices[1]}),
        "indices of shape {}, values of shape {} and a dense shape of shape {} make no sparse tensor", indices, values,
        shape);
    return {mergeSizes(indices[0], values[0]), mergeSizes(indices[1], shape[0])};
}

/// The rows of an int64 matrix in row-major order. Equal ones keep theirs.
Indices rowMajorOrder(const Tensor& indices) {
    const Index rank = indices.dim(1);
    const Index* rows = indices.data<Index>();
    const auto precedes = [&](Index a, Index b) {
        const Index* first = rows + a * rank;
        const auto [left, right] = std::mismatch(first, first + rank, rows + b * rank);
        return left == first + rank ? a < b : *left < *right;
    };
    Indices order = countingIndices(indices.dim(0));
    if (!std::is_sorted(order.begin(), order.end(), precedes)) {
        std::sort(order.begin(), order.end(), precedes);
    }
    return order;
}

}  // namespace

SparseTensor::SparseTensor(const Tensor& indexMatrix, Tensor valueVector, const Tensor& shapeVector)
    : indices(kernels::cast(indexMatrix, DType::Int64)),
      values(std::move(valueVector)),
      shape(shapeVector.toIndices()) {
    checkedSizes(indices.shape(), values.shape(), shapeVector.shape());
    require(std::ranges::none_of(shape, [](Index size) { return size < 0; }), "the dense shape {} has a negative size",
            shape);
}

SparseTensor::SparseTensor(const KernelContext& c, int first, int step)
    : SparseTensor(c.input(first), c.input(first + step), c.input(first + 2 * step)) {}

void SparseTensor::requireInBounds() const {
    for (Index entry = 0; entry < count(); ++entry) {
        const std::span<const Index> at = index(entry);
        require(std::ranges::equal(at, shape,
                                   [](Index coordinate, Index size) { return coordinate >= 0 && coordinate < size; }),
                "index {}, at position {}, lies outside the shape {}", at, entry, shape);
    }
}

void SparseTensor::requireOrdered() const {
    for (Index entry = 1; entry < count(); ++entry) {
        require(std::ranges::lexicographical_compare(index(entry - 1), index(entry)),
                "index {}, at position {}, is repeated or out of order", index(entry), entry);
    }
}

SparseTensor SparseTensor::picked(std::span<const Index> entries) const {
    return {pickRows(indices, entries), pickRows(values, entries), Tensor::vector(shape)};
}

SparseTensor SparseTensor::ordered() const {
    return picked(rowMajorOrder(indices));
}

void SparseTensor::setOutputs(KernelContext& c, int first, int step) const {
    c.setOutput(first, indices);
    c.setOutput(first + step, values);
    if (first + 2 * step < c.outputCount()) {
        c.setOutput(first + 2 * step, Tensor::vector(shape));
    }
}

SparseSizes sparseSizes(const InferContext& c, int first, int step) {
    return checkedSizes(c.shape(first), c.shape(first + step), c.shape(first + 2 * step));
}

void setSparseShapes(InferContext& c, SparseSizes sizes, int first, int step) {
    c.setShape(first, {sizes.count, sizes.rank});
    c.setShape(first + step, {sizes.count});
    if (first + 2 * step < c.outputCount()) {
        c.setShape(first + 2 * step, {sizes.rank});
    }
}

kernels::Groups orderedGroups(const Tensor& indices) {
    const kernels::Groups found = kernels::groupEqualRows(indices);
    kernels::Groups groups;
    Indices renumbered(found.count());
    for (const Index group : rowMajorOrder(pickRows(indices, found.firstRows))) {
        renumbered[group] = groups.count();
        groups.firstRows.push_back(found.firstRows[group]);
    }
    for (const Index group : found.ofRow) {
        groups.ofRow.push_back(renumbered[group]);
    }
    return groups;
}

}  // namespace tensorscope
