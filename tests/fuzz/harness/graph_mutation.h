#pragma once

#include "core/base/callback.h"

#include <optional>
#include <string>

namespace tensorscope::fuzz {

/// A binary MetaGraphDef with a few changes to its ops, attributes, shapes, constants or wiring; nothing if the
/// input is none. `mutateBytes` changes the strings in it.
std::optional<std::string> mutatedGraph(std::string_view input, unsigned seed,
                                        Callback<void(std::string&)> mutateBytes);

}  // namespace tensorscope::fuzz
