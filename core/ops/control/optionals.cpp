#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/ops/control/variants.h"

namespace tensorscope {
namespace {

/// Without a value it has no elements.
class Optional final : public Container {
public:
    static constexpr std::string_view noun = "an optional";

    std::shared_ptr<Container> clone() const override { return std::make_shared<Optional>(*this); }
    std::string describe() const override {
        return hasValue() ? fmt::format("optional of {} tensors", elements().size()) : "optional without a value";
    }
    bool hasValue() const { return elements().size() > 0; }
};

void runMake(KernelContext& c) {
    const auto optional = std::make_shared<Optional>();
    optional->resize(c.inputCount());
    for (int i = 0; i < c.inputCount(); ++i) {
        optional->set(i, c.takeInput(i));
    }
    c.setOutput(0, Tensor::holding(DType::Variant, optional));
}

void runHasValue(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(objectIn<Optional>(c.input(0)).hasValue()));
}

void runGetValue(KernelContext& c) {
    const Optional& optional = objectIn<Optional>(c.input(0));
    require(optional.elements().size() == c.outputCount(), "{} tensors are asked of an {}", c.outputCount(),
            optional.describe());
    for (int i = 0; i < c.outputCount(); ++i) {
        const Tensor& value = optional.elements()[i];
        require(value.dtype() == c.outputType(i) && compatible(value.shape(), c.outputShape(i)),
                "tensor {} is {} {}, but must be {} {}", i, value.dtype(), value.shape(), c.outputType(i),
                c.outputShape(i));
        c.setOutput(i, value);
    }
}

}  // namespace

void registerOptionalOps(OpRegistry& ops) {
    ops.add({.name = "OptionalFromValue",
             .inputs = "components: Toutput_types",
             .outputs = "optional: variant",
             .attributes = "Toutput_types: list(type)",
             .summary = "An optional that holds these tensors.",
             .infer = inferScalars,
             .kernel = runMake});
    ops.add({.name = "OptionalNone",
             .outputs = "optional: variant",
             .summary = "An optional without a value.",
             .infer = inferScalars,
             .kernel = runMake});
    ops.add({.name = "OptionalHasValue",
             .inputs = "optional: variant",
             .outputs = "has_value: bool",
             .summary = "Whether an optional holds tensors.",
             .infer = inferScalars,
             .kernel = runHasValue});
    ops.add({.name = "OptionalGetValue",
             .inputs = "optional: variant",
             .outputs = "components: output_types",
             .attributes = "output_types: list(type), output_shapes: list(shape)",
             .summary = "The tensors that an optional holds.",
             .infer = inferComponents,
             .kernel = runGetValue});
}

}  // namespace tensorscope
