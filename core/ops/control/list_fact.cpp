#include "core/ops/control/list_fact.h"

#include "core/base/error.h"

namespace tensorscope {

// The content is an element as declared. Within it lies a vector of the list's length, and within that an element
// as held, so either() keeps of each what is true for both. Where none is held, the last has the declaration as its
// value, which either() drops unless both lists are empty and declared alike.

ListFact ListFact::of(const Fact& content) {
    ListFact list{content.dtype, content.shape};
    if (content.content && content.content->content && content.content->shape.rank() == 1) {
        const Fact& element = *content.content->content;
        list.length = content.content->shape[0];
        list.held = element.value ? std::nullopt : std::optional(element.shape);
    }
    return list;
}

std::shared_ptr<const Fact> ListFact::content() const {
    const auto element =
        std::make_shared<Fact>(held ? Fact{.shape = *held} : Fact{.value = Tensor::scalar(declared.text())});
    const auto positions = std::make_shared<Fact>(Fact{.shape = {length}, .content = element});
    return std::make_shared<Fact>(Fact{.dtype = dtype, .shape = declared, .content = positions});
}

void ListFact::admit(const Shape& element) {
    held = compatible(element, declared) ? either(held.value_or(element), element) : Shape::unknown();
}

Shape ListFact::elementShape(const InferContext& c, int hintInput) const {
    const Shape demanded = merge(declared, elementShapeIn(c, hintInput));
    // An unknown hint might complete the shape of an unset element in any way.
    const bool saysMore = held && c.value(hintInput) != nullptr && compatible(*held, demanded);
    return saysMore ? merge(*held, demanded) : demanded;
}

void setList(InferContext& c, const ListFact& list) {
    c.setShape(0, {});
    c.output(0).content = list.content();
}

void inferLength(InferContext& c) {
    const Index length = ListFact::of(c.content(0)).length;
    c.setIndices(0, {}, Indices{length == unknownSize ? unknownElement : length});
}

Fact eitherResult(const Fact& a, const Fact& b) {
    Fact common = either(a, b);
    if (common.dtype == DType::Variant && common.content && a.content->shape == b.content->shape) {
        const std::optional<Shape> first = ListFact::of(*a.content).held;
        const std::optional<Shape> second = ListFact::of(*b.content).held;
        if (!first || !second) {
            ListFact list = ListFact::of(*common.content);
            list.held = first ? first : second;
            common.content = list.content();
        }
    }
    return common;
}

Shape elementShapeIn(const Tensor& tensor) {
    if (tensor.rank() == 1) {
        return Shape(tensor.toIndices());
    }
    require(tensor.rank() == 0 && tensor.toIndex() == -1, "an element shape must be a vector, or the scalar -1");
    return Shape::unknown();
}

Shape elementShapeIn(const InferContext& c, int input) {
    if (const Tensor* value = c.value(input)) {
        return elementShapeIn(*value);
    }
    std::optional<Indices> sizes = c.shape(input).rank() == 1 ? c.partialIndices(input) : std::nullopt;
    if (!sizes) {
        return Shape::unknown();
    }
    std::ranges::replace(*sizes, unknownElement, unknownSize);
    return Shape(*sizes);
}

}  // namespace tensorscope
