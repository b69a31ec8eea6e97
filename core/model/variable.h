#pragma once

#include "core/graph/node.h"
#include "core/model/tensor_store.h"
#include "core/model/variable_def.h"

#include <optional>
#include <string>

namespace tensorscope {

/// A variable of a Network. The pointers lead into its Snapshot.
struct Variable {
    /// Also its key in a State.
    std::string name;
    /// Its VarHandleOp or Variable node; the first, if several share the name.
    NodeId node = noNode;
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
    /// Nothing when the file does not say.
    std::optional<bool> trainable = {};
    const VariableDef* def = nullptr;

    /// The op that gives it its first value; noNode if there is none.
    NodeId initializer = noNode;

    /// The checkpoint's tensor that it is restored from, or from a slice of; null if there is none.
    const StoredTensor* stored = nullptr;
    /// What restoring gives it; null if nothing restores it. If the checkpoint lacks the tensor, or has another
    /// dtype or shape, knownDamage() says so and reading throws.
    TensorSourcePointer restored = {};
};

}  // namespace tensorscope
