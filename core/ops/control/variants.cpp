#include "core/ops/control/variants.h"

#include "core/kernels/element_ops.h"

namespace tensorscope {
namespace {

/// Containers are added and destroyed by recursion, which a loop could otherwise drive through the stack.
constexpr int deepestNesting = 100;

const Container& containerAt(const Tensor& tensor, Index position) {
    return objectIn<Container>(tensor.part(position, {}));
}

ObjectPointer zeroed(const Container& container) {
    const std::shared_ptr<Container> result = container.clone();
    const Tensors& elements = container.elements().stored();
    for (Index i = 0; i < std::ssize(elements); ++i) {
        if (elements[i]) {
            result->set(i, zerosLikeVariant(elements[i]));
        }
    }
    return result;
}

ObjectPointer sumOf(const Container& a, const Container& b) {
    if (a.elements().size() != b.elements().size()) {
        fail("these cannot be added: {}, and {}", a.describe(), b.describe());
    }
    const std::shared_ptr<Container> sum = a.clone();
    const Tensors& addends = b.elements().stored();
    for (Index i = 0; i < std::ssize(addends); ++i) {
        if (addends[i]) {
            sum->set(i, a.elements()[i] ? addVariants(a.elements()[i], addends[i]) : addends[i]);
        }
    }
    return sum;
}

}  // namespace

void Container::set(Index index, Tensor element) {
    if (storageOf(element.dtype()) == DType::Variant) {
        holdsHandles_ |= element.dtype() == DType::Resource;
        for (const ObjectPointer& object : element.values<ObjectPointer>()) {
            if (const auto* inner = dynamic_cast<const Container*>(object.get())) {
                depth_ = std::max(depth_, inner->depth_ + 1);
                holdsHandles_ |= inner->holdsHandles_;
            }
        }
        require(depth_ <= deepestNesting, "lists are nested deeper than the limit of {}", deepestNesting);
    }
    elements_.set(index, std::move(element));
}

void requireNoHandlesIn(const Tensor& tensor) {
    if (tensor.dtype() == DType::Variant) {
        for (const ObjectPointer& object : tensor.values<ObjectPointer>()) {
            const auto* container = dynamic_cast<const Container*>(object.get());
            require(container == nullptr || !container->holdsHandles(),
                    "it cannot keep a list or an optional of handles");
        }
    }
}

Tensor zerosLikeVariant(const Tensor& tensor) {
    Tensor zeros = Tensor::zeros(tensor.dtype(), tensor.shape());
    if (tensor.dtype() == DType::Variant) {
        for (Index i = 0; i < tensor.count(); ++i) {
            zeros.mutableData<ObjectPointer>()[i] = zeroed(containerAt(tensor, i));
        }
    }
    return zeros;
}

Tensor addVariants(const Tensor& a, const Tensor& b) {
    require(a.dtype() == b.dtype() && a.shape() == b.shape(), "{} {} and {} {} cannot be added", a.dtype(), a.shape(),
            b.dtype(), b.shape());
    if (a.dtype() != DType::Variant) {
        return kernels::apply(kernels::element::add, a, b);
    }
    Tensor sum(a.dtype(), a.shape());
    for (Index i = 0; i < a.count(); ++i) {
        sum.mutableData<ObjectPointer>()[i] = sumOf(containerAt(a, i), containerAt(b, i));
    }
    return sum;
}

}  // namespace tensorscope
