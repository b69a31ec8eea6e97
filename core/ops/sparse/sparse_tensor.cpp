#include "core/ops/sparse/sparse_tensor.h"

#include "core/kernels/cast.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/find_first.h"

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
    const Index stray = findFirst(count(), [rows = indices.data<Index>(), width = rank()](Index entry) {
        const Index* row = rows + entry * width;
        return entry > 0 && !std::lexicographical_compare(row - width, row, row, row + width);
    });
    if (stray < count()) {
        fail("index {}, at position {}, is repeated or out of order", index(stray), stray);
    }
}

SparseTensor SparseTensor::picked(std::span<const Index> entries) const {
    return {pickRows(indices, entries), pickRows(values, entries), Tensor::vector(shape)};
}

SparseTensor SparseTensor::ordered() const {
    return picked(kernels::sortedRows(indices));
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

Tensor columnOf(const Tensor& matrix, Index column) {
    return kernels::slice(matrix, Indices{0, column}, {matrix.dim(0), 1}).reshaped({matrix.dim(0)});
}

kernels::Groups orderedGroups(const Tensor& indices) {
    const Index rank = indices.dim(1);
    const Index* rows = indices.data<Index>();
    kernels::Groups groups{filledIndices(indices.dim(0)), {}};
    const Index* previous = nullptr;
    for (const Index row : kernels::sortedRows(indices)) {
        const Index* index = rows + row * rank;
        if (groups.firstRows.empty() || std::mismatch(index, index + rank, previous).first != index + rank) {
            groups.firstRows.push_back(row);
        }
        groups.ofRow[row] = groups.count() - 1;
        previous = index;
    }
    return groups;
}

}  // namespace tensorscope
