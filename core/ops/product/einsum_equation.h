#pragma once

#include "core/tensor/shape.h"

#include <optional>
#include <string>
#include <vector>

namespace tensorscope {

/// An Einsum's equation with one label for each axis: the axes of an ellipsis get labels of their own.
struct EinsumEquation {
    /// Nothing while an operand with an ellipsis has an unknown rank. Throws if the equation does not fit.
    static std::optional<EinsumEquation> parse(std::string_view text, std::span<const Shape> operands);

    Shape shapeOf(std::string_view labels) const;

    std::vector<std::string> inputs;
    std::string output;
    /// Indexed by label.
    std::array<Index, 256> sizes;
};

}  // namespace tensorscope
