#pragma once

#include "core/model/model.h"
#include "core/tensor/tensor.h"

#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

class Progress;
class TensorNames;

/// What an expression may refer to, and what its value is meant for.
struct ExpressionContext {
    /// What `@name` means. Without it, the tensors of `model` that need no input; without both, nothing.
    TensorNames* names = nullptr;
    Snapshot model = {};
    /// The target's. Initializers default to both, and bare numbers take the dtype if it can hold them.
    /// The result may still differ in either.
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
    /// What the name `x` stands for; may be null. It is read only if the expression uses it.
    TensorSourcePointer x = {};
};

/// Builds the graph that `text` describes (docs/expressions.md) and runs it. An Error begins with "column N: ".
Tensor evaluate(std::string_view text, const ExpressionContext& context, Progress& progress);

/// Keras's names, such as "he_normal".
std::vector<std::string> initializerNames();
/// All that can be called: helpers, initializers and ops.
std::vector<std::string> functionNames();

}  // namespace tensorscope
