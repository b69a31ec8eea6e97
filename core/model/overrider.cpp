#include "core/model/overrider.h"

#include "core/base/error.h"
#include "core/base/result.h"
#include "core/graph/graph.h"
#include "core/kernels/strided.h"

namespace tensorscope {

void Overrider::before(const ObservedStep& step) {
    if (next_ != nullptr) {
        next_->before(step);
    }
}

void Overrider::after(const ObservedStep& step) {
    for (const auto& [name, value] : values_) {
        const TensorName tensor = parseTensorName(name);
        if (!step.makes(tensor.node, tensor.index)) {
            continue;
        }
        Tensor& output = step.outputs[tensor.index];
        const bool fits = attempt([&] { return broadcast(value.shape(), output.shape()); }) == output.shape();
        require(fits && value.dtype() == output.dtype(), "it is {} {}, which {} {} cannot override", output.dtype(),
                output.shape(), value.dtype(), value.shape());
        output = kernels::broadcastTo(value, output.shape());
    }
    if (next_ != nullptr) {
        next_->after(step);
    }
}

}  // namespace tensorscope
