#include "core/ops/control/tensor_list.h"

namespace tensorscope {

std::string TensorList::describe() const {
    return fmt::format("list of {} tensors, each {} {}", elements().size(), dtype_, elementShape_);
}

void TensorList::requireDType(DType dtype) const {
    require(dtype == dtype_, "the list holds {} tensors, not {}", dtype_, dtype);
}

Tensor TensorList::get(Index index, const Shape& hint) const {
    if (const Tensor& element = elements()[index]) {
        return element;
    }
    Shape shape = merge(elementShape_, hint);
    for (auto other = elements().stored().begin(); !shape.isComplete() && other != elements().stored().end(); ++other) {
        shape = *other ? merge(shape, other->shape()) : shape;
    }
    return unsetElement(dtype_, shape);
}

Tensor TensorList::gather(std::span<const Index> indices, const Shape& hint) const {
    Tensors chosen;
    chosen.reserve(indices.size());
    for (const Index index : indices) {
        chosen.push_back(elements()[index]);
    }
    return stacked(chosen, dtype_, merge(elementShape_, hint));
}

Tensor TensorList::pop(const Shape& hint) {
    const Index last = elements().size() - 1;
    require(last >= 0, "the list is empty");
    Tensor element = get(last, hint);
    resize(last);
    return element;
}

void TensorList::put(Index index, Tensor element) {
    requireDType(element.dtype());
    require(compatible(element.shape(), elementShape_), "a tensor of shape {} does not fit a list of shape {}",
            element.shape(), elementShape_);
    set(index, std::move(element));
}

void TensorList::append(Tensor element) {
    const Index size = elements().size();
    require(capacity_ < 0 || size < capacity_, "the list is full, with {} elements", size);
    resize(size + 1);
    put(size, std::move(element));
}

}  // namespace tensorscope
