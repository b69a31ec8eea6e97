#pragma once

#include "core/ops/control/variants.h"

namespace tensorscope {

class TensorList final : public Container {
public:
    static constexpr std::string_view noun = "a tensor list";

    /// A negative capacity is no limit.
    TensorList(DType dtype, const Shape& elementShape, Index capacity = -1)
        : dtype_(dtype), elementShape_(elementShape), capacity_(capacity) {}

    std::shared_ptr<Container> clone() const override { return std::make_shared<TensorList>(*this); }
    std::string describe() const override;

    const Shape& elementShape() const { return elementShape_; }
    void requireDType(DType dtype) const;

    /// An element that was never set is zeros, whose shape `hint` may help to complete.
    Tensor get(Index index, const Shape& hint) const;
    Tensor gather(std::span<const Index> indices, const Shape& hint) const;
    Tensor pop(const Shape& hint);
    /// These throw if the element has the wrong dtype or shape.
    void put(Index index, Tensor element);
    void append(Tensor element);

private:
    DType dtype_;
    Shape elementShape_;
    Index capacity_;
};

}  // namespace tensorscope
