#pragma once

#include "core/model/tensor_store.h"

namespace tensorscope {

/// If `before` came from a safetensors file with metadata, lets the edited tensors carry that on.
void passOnMetadata(const TensorStore& before, std::span<StoredTensor> edited);

}  // namespace tensorscope
