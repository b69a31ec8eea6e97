#pragma once

#include "core/tensor/tensor.h"

#include <string>

namespace tensorscope {

/// Between a tensor and the bytes of its TensorProto.
Tensor parseTensor(const std::string& bytes);
std::string serializeTensor(const Tensor& tensor);

}  // namespace tensorscope
