#include "core/ops/state/variable_access.h"

#include "core/graph/state.h"

namespace tensorscope {
namespace {

void requireDType(const std::string& variable, const Tensor& value, DType dtype) {
    require(value.dtype() == dtype, "variable '{}' holds {} values, not {}", variable, value.dtype(), dtype);
}

}  // namespace

Fact variableFact(const InferContext& c, int input) {
    return c.dtype(input) == DType::Resource ? c.content(input) : Fact{c.dtype(input), c.shape(input)};
}

void setRefShape(InferContext& c, const Shape& shape) {
    if (c.outputCount() > 0) {
        c.setShape(0, shape);
    }
}

const Tensor& readVariable(KernelContext& c, int input, DType dtype) {
    const std::string& variable = keyOf(c.input(input));
    const Tensor& value = c.state().read(variable);
    requireDType(variable, value, dtype);
    return value;
}

Tensor& modifyVariable(KernelContext& c, int input, DType dtype) {
    const std::string& variable = keyOf(c.input(input));
    Tensor& value = c.state().modify(variable);
    requireDType(variable, value, dtype);
    return value;
}

void passRefOn(KernelContext& c) {
    if (c.outputCount() > 0) {
        c.setOutput(0, c.input(0));
    }
}

}  // namespace tensorscope
