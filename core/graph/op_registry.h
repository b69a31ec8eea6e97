#pragma once

#include "core/graph/op_def.h"

#include <memory>
#include <string_view>
#include <vector>

namespace tensorscope {

/// Once filled, it may be read from any thread.
class OpRegistry {
public:
    OpRegistry();
    OpRegistry(OpRegistry&& other) noexcept;
    ~OpRegistry();

    /// The row's texts must outlive the registry, as literals do.
    void add(const OpDef& row);
    /// The same row under each name, for versions of an op that are the same to us.
    void addEach(std::initializer_list<std::string_view> names, OpDef row);
    /// Null for an op that we do not know.
    const Op* find(std::string_view name) const;
    /// Sorted by name.
    std::vector<const Op*> all() const;

private:
    struct Rows;
    std::unique_ptr<Rows> rows_;
};

}  // namespace tensorscope
