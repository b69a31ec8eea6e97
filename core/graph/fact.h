#pragma once

#include "core/tensor/tensor.h"

#include <limits>
#include <memory>
#include <vector>

namespace tensorscope {

/// Marks an element of a partly known int32 or int64 value.
inline constexpr Index unknownElement = std::numeric_limits<std::int32_t>::min();

/// What is certain about a tensor before a run.
struct Fact {
    /// Invalid when unknown.
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
    /// The value, where it is known.
    Tensor value = {};
    /// Some elements of `value` are unknownElement, as in the Shape of a batch of images.
    bool isPartial = false;
    /// For a handle or a list: the variable's value, or any one of the list's elements. Null when unknown.
    std::shared_ptr<const Fact> content = {};

    static Fact of(const Tensor& value);
};

using Facts = std::vector<Fact>;

/// What is certain about a tensor that one or the other describes, as after a branch.
Fact either(const Fact& a, const Fact& b);
/// Whether both say the same, which ends the search for what holds in every iteration of a loop.
bool sameFact(const Fact& a, const Fact& b);

}  // namespace tensorscope
