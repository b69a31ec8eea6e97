#pragma once

#include "core/formats/editing/name_changes.h"
#include "core/model/model.h"

namespace tensorscope {

/// What renaming `from` to `to` means for the model's keys, variables and nodes. Each `*` in `from` matches any text,
/// which the corresponding `*` in `to` repeats. Throws if nothing matches, or a new name is taken or not allowed.
Renaming planRenaming(const Model& model, std::string_view from, std::string_view to);

/// Renames whatever has one of the names, with every reference to it.
Snapshot rename(const Snapshot& model, const Renaming& renaming);

/// `name` with `_` for each character that TensorFlow does not allow in a node's name.
std::string validNodeName(std::string_view name);

}  // namespace tensorscope
