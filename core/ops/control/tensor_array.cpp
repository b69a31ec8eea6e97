#include "core/ops/control/tensor_array.h"

#include "core/ops/control/variants.h"

namespace tensorscope {
namespace {

/// An array owns its gradients, so a longer chain of them could not be destroyed within the stack.
constexpr int highestGradientOrder = 100;

}  // namespace

TensorArray::TensorArray(DType dtype, const Shape& elementShape, Index size, Rules rules)
    : dtype_(dtype), elementShape_(elementShape), rules_(rules) {
    require(dtype != DType::Resource, "a tensor array cannot hold handles");
    elements_.resize(size);
}

std::string TensorArray::describe() const {
    return fmt::format("array of {} tensors, each {} {}", size(), dtype_, elementShape_);
}

void TensorArray::expect(DType dtype, const Shape& elementShape) {
    require(dtype == dtype_, "the array holds {} tensors, not {}", dtype_, dtype);
    elementShape_ = merge(elementShape_, elementShape);
}

void TensorArray::write(Index index, const Tensor& value) {
    requireNoHandlesIn(value);
    require(compatible(value.shape(), elementShape_), "a tensor of shape {} does not fit an array of shape {}",
            value.shape(), elementShape_);
    expect(value.dtype(), rules_.hasOneShape ? value.shape() : Shape::unknown());
    if (rules_.grows && index >= size()) {
        elements_.resize(index + 1);
    }
    const Tensor& old = elements_[index];
    const bool isFirst = writtenShapes_.emplace(index, value.shape()).second;
    require(isFirst || rules_.sumsWrites, "element {} was already written", index);
    elements_.set(index, old ? addVariants(old, value) : value);
}

Tensor TensorArray::read(Index index) {
    Tensor value = elements_[index];
    if (!value) {
        const auto written = writtenShapes_.find(index);
        require(written == writtenShapes_.end() || rules_.sumsWrites,
                "element {} cannot be read twice, since the array has clear_after_read", index);
        return unsetElement(dtype_, written == writtenShapes_.end() ? elementShape_ : written->second);
    }
    if (rules_.clearsAfterRead) {
        elements_.set(index, {});
    }
    return value;
}

Tensors TensorArray::read(std::span<const Index> indices) {
    Tensors values;
    values.reserve(indices.size());
    for (const Index index : indices) {
        values.push_back(read(index));
    }
    return values;
}

std::shared_ptr<TensorArray> TensorArray::gradients(const std::string& source, const Shape& leading) {
    require(gradientOrder_ < highestGradientOrder, "gradients are nested deeper than the limit of {}",
            highestGradientOrder);
    rules_.grows = false;
    std::shared_ptr<TensorArray>& array = gradients_[source];
    if (!array) {
        array = std::make_shared<TensorArray>(dtype_, leading + elementShape_, size(), Rules{.sumsWrites = true});
        array->gradientOrder_ = gradientOrder_ + 1;
        for (const auto& [index, shape] : writtenShapes_) {
            array->writtenShapes_.emplace(index, leading + shape);
        }
    }
    return array;
}

}  // namespace tensorscope
