#pragma once

#include "core/model/tensor_rows.h"

#include <string>
#include <vector>

namespace tensorscope {

class Progress;

/// What `@name` stands for: a variable, a stored tensor, a signature's output or input, or any tensor of the graph.
/// By itself it has the checkpoint's values and no inputs; a subclass gives those of a run.
class TensorNames {
public:
    struct Meaning {
        /// What the file holds; null for a computed tensor and for a variable that has no stored value.
        TensorSourcePointer stored = {};
        const Variable* variable = nullptr;
        std::optional<Output> computed = {};
    };

    /// `network` is null for a model without a graph. Without an `entry`, the names are those of the first signature.
    TensorNames(Snapshot model, NetworkPointer network, const EntryPoint* entry = nullptr);
    virtual ~TensorNames() = default;

    /// Throws, suggesting near names.
    Meaning find(std::string_view name) const;
    /// The value of anything but a computed tensor. Ask after compute(), which may assign to variables.
    Tensor read(const Meaning& meaning) const;
    /// All from one run. One in a branch that was not taken is no tensor. The list may be empty.
    virtual Tensors compute(const std::vector<Output>& tensors, Progress& progress);

protected:
    const NetworkPointer& network() const { return network_; }
    /// Null if it has none.
    virtual TensorSourcePointer valueOf(const Variable& variable) const { return variable.restored; }

private:
    Meaning findInGraph(std::string_view name) const;

    Snapshot model_;
    NetworkPointer network_;
    const EntryPoint* entry_;
    std::vector<TensorRow> rows_;
};

}  // namespace tensorscope
