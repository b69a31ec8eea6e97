#pragma once

#include "core/model/model.h"

namespace tensorscope {

/// Sets an attribute of a node outside functions from text such as `2`, `SAME`, `float16` or `[1, ?, 3]`.
/// With no text, the attribute is left to its default.
Snapshot setAttribute(const Snapshot& model, std::string_view node, std::string_view attribute, std::string_view text);

}  // namespace tensorscope
