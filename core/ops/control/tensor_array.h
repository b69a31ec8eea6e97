#pragma once

#include "core/ops/control/elements.h"

#include <map>
#include <unordered_map>

namespace tensorscope {

/// The first kind of loop storage. Unlike a list it changes in place, and it lives as long as its handle does.
class TensorArray final : public Object {
public:
    static constexpr std::string_view noun = "a tensor array";

    struct Rules {
        bool grows = false;
        bool clearsAfterRead = false;
        bool hasOneShape = false;
        /// Gradients are summed; any other array's elements are written once.
        bool sumsWrites = false;
    };

    TensorArray(DType dtype, const Shape& elementShape, Index size, Rules rules);

    std::string describe() const override;
    Index size() const { return elements_.size(); }
    const Shape& elementShape() const { return elementShape_; }
    /// Takes note of what an op knows. Throws if the array contradicts it.
    void expect(DType dtype, const Shape& elementShape);

    void write(Index index, const Tensor& value);
    /// Zeros where nothing was written.
    Tensor read(Index index);
    Tensors read(std::span<const Index> indices);

    /// The gradients of these elements in the backward pass `source`, each with `leading` axes in front.
    std::shared_ptr<TensorArray> gradients(const std::string& source, const Shape& leading);

private:
    DType dtype_;
    Shape elementShape_;
    Rules rules_;
    Elements elements_;
    /// The shape of each element that was written, which outlasts its value.
    std::unordered_map<Index, Shape> writtenShapes_;
    std::map<std::string, std::shared_ptr<TensorArray>> gradients_;
    int gradientOrder_ = 0;
};

}  // namespace tensorscope
