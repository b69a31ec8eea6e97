#include "core/graph/kernel_context.h"

#include "core/base/error.h"

namespace tensorscope {
namespace {

void requireOutput(int index, int count) {
    require(index >= 0 && index < count, "it has {} outputs, which is too few", count);
}

}  // namespace

const Tensor& KernelContext::input(int index) const {
    require(index >= 0 && index < inputCount(), "it has {} inputs, which is too few", inputCount());
    return *inputs_[index];
}

const Shape& KernelContext::outputShape(int index) const {
    requireOutput(index, outputCount());
    return inferred_[index].shape;
}

DType KernelContext::outputType(int index) const {
    requireOutput(index, outputCount());
    return inferred_[index].dtype;
}

Tensor& KernelContext::makeOutput(int index) {
    return makeOutput(index, outputShape(index));
}

Tensor& KernelContext::makeOutput(int index, const Shape& shape) {
    const DType dtype = outputType(index);
    return outputs_[index] = Tensor(node_->op->widens ? widened(dtype) : dtype, shape);
}

void KernelContext::setOutput(int index, Tensor tensor) {
    requireOutput(index, outputCount());
    outputs_[index] = std::move(tensor);
}

void KernelContext::setOutputs(Tensors tensors) {
    for (int i = 0; i < std::ssize(tensors); ++i) {
        setOutput(i, std::move(tensors[i]));
    }
}

}  // namespace tensorscope
