#pragma once

#include "core/model/tensor_rows.h"

#include <optional>
#include <unordered_map>

namespace tensorscope {

/// Finds the rows of a model's table of variables by many names, each in constant time.
class RowFinder {
public:
    /// What a pattern takes when it matches both parameters and optimizer state.
    enum class Takes { Parameters, OptimizerStateToo };

    explicit RowFinder(const Snapshot& model);

    /// Null for a model without a graph.
    const NetworkPointer& network() const { return network_; }
    std::span<const TensorRow> rows() const { return rows_; }

    /// By a key, a variable's name or a path in the object tree. Null if there is none.
    const TensorRow* named(std::string_view name) const;
    /// The same, or else all that match it as a pattern. Throws if there are none.
    std::vector<const TensorRow*> matching(std::string_view pattern, Takes takes) const;

    /// Where one of the network's variables is stored, or would have to be. Empty if the saver passes it over.
    const std::string& keyOf(const Variable& variable) const;

private:
    NetworkPointer network_;
    std::vector<TensorRow> rows_;
    std::unordered_map<std::string_view, const TensorRow*> byName_;
    mutable std::optional<std::vector<std::string>> restoreKeys_;
};

/// Null unless it is a part of a partitioned variable.
const SaveSliceInfo* sliceOf(const Variable& variable);

}  // namespace tensorscope
