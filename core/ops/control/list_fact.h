#pragma once

#include "core/graph/infer_context.h"

namespace tensorscope {

/// What is certain about a list or an array before a run. It travels as a Fact's content.
struct ListFact {
    DType dtype = DType::Invalid;
    /// What the list demands of its elements.
    Shape declared = Shape::unknown();
    Index length = unknownSize;
    /// The shape of the elements that are set, which may say more. There is none while none is set, provided
    /// that `declared` is all that the list itself knows, since unset elements take their shape from that.
    std::optional<Shape> held = Shape::unknown();

    static ListFact of(const Fact& content);
    std::shared_ptr<const Fact> content() const;

    /// Takes note of an element that is put in.
    void admit(const Shape& element);
    /// The shape of an element that is read with the `element_shape` in that input.
    Shape elementShape(const InferContext& c, int hintInput) const;
};

/// Describes output 0.
void setList(InferContext& c, const ListFact& list);
/// The rule for an op that gives the length of input 0.
void inferLength(InferContext& c);

/// Like either(), but a list without elements takes nothing from what is known of another's. So a loop that fills
/// a list keeps their shape.
Fact eitherResult(const Fact& a, const Fact& b);

/// An element shape as ops take it: a vector with -1 for an unknown size, or the scalar -1 for an unknown rank.
Shape elementShapeIn(const Tensor& tensor);
Shape elementShapeIn(const InferContext& c, int input);

}  // namespace tensorscope
