#pragma once

#include "core/graph/op_registry.h"

namespace tensorscope {

/// Adds a row under its own name, and under those of other versions of the op that are the same to us.
inline void addVersions(OpRegistry& ops, std::initializer_list<std::string_view> otherNames, OpDef row) {
    ops.add(row);
    for (const std::string_view name : otherNames) {
        row.name = name;
        ops.add(row);
    }
}

}  // namespace tensorscope
