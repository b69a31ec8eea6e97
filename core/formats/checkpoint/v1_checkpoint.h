#pragma once

#include "core/model/tensor_store.h"

namespace tensorscope {

/// The tensors in a V1 checkpoint's files, by name. A shard that is missing or damaged is listed as a damaged tensor.
std::vector<StoredTensor> readV1Checkpoint(std::span<const std::string> shards, Progress& progress);

}  // namespace tensorscope
