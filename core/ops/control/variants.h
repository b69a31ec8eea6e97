#pragma once

#include "core/base/error.h"
#include "core/ops/control/elements.h"

namespace tensorscope {

/// A variant's value that holds tensors. It never changes once another tensor can see it.
class Container : public Object {
public:
    static constexpr std::string_view noun = "a list or an optional";

    virtual std::shared_ptr<Container> clone() const = 0;

    const Elements& elements() const { return elements_; }
    void resize(Index size) { elements_.resize(size); }
    void set(Index index, Tensor element);
    /// At any depth, now or earlier.
    bool holdsHandles() const { return holdsHandles_; }

private:
    Elements elements_;
    int depth_ = 0;
    bool holdsHandles_ = false;
};

/// The object in a tensor of one variant or resource. Throws if it is no `Kind`.
template <class Kind>
Kind& objectIn(const Tensor& tensor) {
    Object* object = tensor.only<ObjectPointer>().get();
    auto* found = dynamic_cast<Kind*>(object);
    if (found == nullptr) {
        fail("{} is needed, but this is: {}", Kind::noun, object != nullptr ? object->describe() : "nothing");
    }
    return *found;
}

/// For what goes into an array or a stack. They change in place, so through handles they could own each other in a
/// cycle, or in a chain too long to destroy.
void requireNoHandlesIn(const Tensor& tensor);

/// For the gradients of loops and branches: lists and optionals are zeroed and added element by element.
/// Both take tensors of other dtypes too.
Tensor zerosLikeVariant(const Tensor& tensor);
Tensor addVariants(const Tensor& a, const Tensor& b);

}  // namespace tensorscope
