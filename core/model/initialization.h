#pragma once

#include "core/model/network.h"

#include <vector>

namespace tensorscope {

/// The variables that have initializers, in groups to be run one after the other, so that each variable whose first
/// value is computed from others comes after them.
std::vector<std::vector<const Variable*>> initializationOrder(const Network& network);

}  // namespace tensorscope
