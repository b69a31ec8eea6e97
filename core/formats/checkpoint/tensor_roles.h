#pragma once

#include "core/model/tensor_store.h"

namespace tensorscope {

inline constexpr std::string_view objectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

/// Works out each tensor's role and object path from a checkpoint's keys.
void describeTensors(std::span<StoredTensor> tensors);

}  // namespace tensorscope
