#pragma once

#include "core/base/error.h"
#include "core/tensor/tensor_source.h"

#include <string>

namespace tensorscope {

/// Stands for a value that could not be had, so that only a run which needs it fails.
class UnreadableSource final : public TensorSource {
public:
    UnreadableSource(DType dtype, const Shape& shape, std::string reason)
        : TensorSource(dtype, shape.isComplete() ? shape : Shape{}), reason_(std::move(reason)) {}

    Tensor read() const override { throw Error(reason_); }
    std::string knownDamage() const override { return reason_; }

private:
    std::string reason_;
};

}  // namespace tensorscope
