#include "core/ops/control/elements.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/ops/building.h"

namespace tensorscope {

void Elements::resize(Index size) {
    require(size >= 0, "there cannot be {} elements", size);
    size_ = size;
    stored_.resize(std::min(size, std::ssize(stored_)));
}

void Elements::checkIndex(Index index) const {
    require(index >= 0 && index < size_, "index {} is out of range for {} elements", index, size_);
}

const Tensor& Elements::operator[](Index index) const {
    static const Tensor unset;
    checkIndex(index);
    return index < std::ssize(stored_) ? stored_[index] : unset;
}

void Elements::set(Index index, Tensor element) {
    checkIndex(index);
    if (static_cast<std::size_t>(index) >= stored_.capacity()) {
        requireMemory(checkedMultiply(index, 2 * sizeof(Tensor)));
    }
    stored_.resize(std::max(index + 1, std::ssize(stored_)));
    stored_[index] = std::move(element);
}

Indices allPositions(Index count) {
    // Callers go on to collect a tensor for each position.
    requireMemory(checkedMultiply(count, sizeof(Index) + 2 * sizeof(Tensor)));
    return countingIndices(count);
}

Tensor unsetElement(DType dtype, const Shape& shape) {
    require(shape.isComplete(), "an element was never set, and its shape {} is not fully known", shape);
    return Tensor::zeros(dtype, shape);
}

Tensor stacked(const Tensors& elements, DType dtype, Shape shape) {
    bool areAllSet = true;
    for (const Tensor& element : elements) {
        areAllSet = areAllSet && element;
        if (element && element.shape() != shape) {
            shape = merge(shape, element.shape());
        }
    }
    require(shape.isComplete(), "no element was set, and their shape {} is not fully known", shape);
    const Shape whole = Shape{std::ssize(elements)} + shape;
    Tensor result = areAllSet ? Tensor(dtype, whole) : Tensor::zeros(dtype, whole);
    for (Index i = 0; i < std::ssize(elements); ++i) {
        if (const Tensor& element = elements[i]) {
            copyElements(result, i * element.count(), element, 0, element.count());
        }
    }
    return result;
}

std::pair<Tensor, Tensor> concatenated(const Tensors& elements, DType dtype, Shape rowShape) {
    Indices lengths;
    for (const Tensor& element : elements) {
        rowShape = merge(rowShape, element.shape().withRankAtLeast(1).from(1));
        lengths.push_back(element.dim(0));
    }
    require(rowShape.isComplete(), "there are no elements, and the shape {} of their rows is not fully known",
            rowShape);
    return {elements.empty() ? Tensor(dtype, Shape{0} + rowShape) : joinRows(elements), Tensor::vector(lengths)};
}

void checkIndexPerRow(const Shape& indices, const Shape& tensor) {
    require(compatible(indices, {tensor.withRankAtLeast(1)[0]}),
            "indices of shape {} do not name each row of a tensor of shape {}", indices, tensor);
}

Tensors splitRows(const Tensor& tensor, std::span<const Index> lengths) {
    Shape shape = tensor.shape();
    const Index rowSize = shape.from(1).count();
    Tensors pieces;
    Index rows = 0;
    for (const Index length : lengths) {
        require(length >= 0 && length <= tensor.dim(0) - rows, "a piece of {} rows from row {} does not fit shape {}",
                length, rows, tensor.shape());
        shape.set(0, length);
        pieces.push_back(tensor.part(rows * rowSize, shape));
        rows += length;
    }
    require(rows == tensor.dim(0), "the lengths add up to {}, but the tensor's shape is {}", rows, tensor.shape());
    return pieces;
}

}  // namespace tensorscope
