#pragma once

#include "core/base/error.h"
#include "core/tensor/tensor_source.h"

#include <string>

namespace tensorscope {

/// Stands for a value that could not be had, so that only a run which needs it fails.
class UnreadableSource final : public TensorSource {
public:
    UnreadableSource(DType dtype, const Shape& shape, std::string reason)
        : TensorSource(dtype, shape), reason_(std::move(reason)) {}

    Tensor read() const override { throw Error(reason_); }
    std::string knownDamage() const override { return reason_; }

private:
    std::string reason_;
};

/// For a variable, whose value always has a complete shape: a scalar's stands in for any other.
inline TensorSourcePointer unreadableValue(DType dtype, const Shape& shape, std::string reason) {
    return std::make_shared<UnreadableSource>(dtype, shape.isComplete() ? shape : Shape{}, std::move(reason));
}

}  // namespace tensorscope
