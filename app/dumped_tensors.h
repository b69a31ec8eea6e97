#pragma once

#include "app/model_options.h"

namespace tensorscope {

/// The stored tensors of those names, under those names; with none, all of them. Throws if there is none at all.
std::vector<StoredTensor> dumpedTensors(const OpenedModel& opened, std::span<const std::string> names);

}  // namespace tensorscope
