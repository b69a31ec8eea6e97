#include "core/graph/kernel_runner.h"

#include "core/base/error.h"
#include "core/graph/node_inference.h"
#include "core/kernels/cast.h"

namespace tensorscope {
namespace {

/// Comparing a larger value with the last one would cost more than inferring again.
constexpr Index largestRememberedValue = 256;

std::string_view bytesOf(const Tensor& tensor) {
    return {reinterpret_cast<const char*>(tensor.bytes()), static_cast<std::size_t>(tensor.byteCount())};
}

bool isNarrow(DType dtype) {
    return widened(dtype) != dtype;
}

std::vector<Tensor*> pointersTo(Tensors& tensors) {
    std::vector<Tensor*> pointers;
    pointers.reserve(tensors.size());
    for (Tensor& tensor : tensors) {
        pointers.push_back(&tensor);
    }
    return pointers;
}

class RunnerWithState final : public KernelRunner {
public:
    RunnerWithState(const Node& node, std::size_t inputs, State* state)
        : KernelRunner(node, std::vector(inputs, InputUse::Last)), state_(state) {}

    State& state() override { return state_ != nullptr ? *state_ : KernelRunner::state(); }

private:
    State* state_;
};

}  // namespace

KernelRunner::KernelRunner(const Node& node, std::vector<InputUse> uses) : uses_(std::move(uses)) {
    node_ = &node;
}

void KernelRunner::run(std::span<Tensor* const> inputs, std::span<Tensor> outputs) {
    inputs_ = inputs;
    outputs_ = outputs;
    prepared_ = &preparedValue_;
    const bool isNew = !inferenceHolds();
    const bool isLasting = isNew && infer();
    if (hasNothingToCompute_) {
        for (int i = 0; i < outputCount(); ++i) {
            outputs[i] = Tensor(outputType(i), outputShape(i));
        }
    } else if (needsWidening_) {
        runWidened();
    } else {
        node_->op->kernel(*this);
    }
    if (isNew) {
        checkOutputs();
        isInferred_ = isLasting;
    }
}

bool KernelRunner::inferenceHolds() const {
    return isInferred_ && std::ranges::all_of(assumptions_, [&](const Assumption& assumed) {
               const Tensor& given = *inputs_[assumed.input];
               return given.shape() == assumed.shape && (assumed.bytes.empty() || assumed.bytes == bytesOf(given));
           });
}

bool KernelRunner::infer() {
    isInferred_ = false;
    preparedValue_ = nullptr;
    const Op& op = *node_->op;
    const std::vector<Port> ports = node_->inputPorts();
    Facts facts;
    facts.reserve(inputs_.size());
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        facts.push_back(i < ports.size() && ports[i].argument->isRef ? Fact{} : Fact::of(*inputs_[i]));
    }
    outputFacts_ = checkSignature(*node_, ports, node_->outputPorts(), facts);
    inferred_ = outputFacts_;
    InferContext context(*node_, facts, outputFacts_, nullptr);
    if (op.infer != nullptr) {
        op.infer(context);
    }
    for (Fact& output : outputFacts_) {
        output.value = {};  // or an input that was passed on would never have a sole owner
    }
    needsWidening_ = op.widens && (std::ranges::any_of(facts, isNarrow, &Fact::dtype) ||
                                   std::ranges::any_of(outputFacts_, isNarrow, &Fact::dtype));
    hasNothingToCompute_ =
        op.effect == Effect::None && !outputFacts_.empty() && std::ranges::all_of(outputFacts_, [](const Fact& output) {
            return output.shape.isComplete() && output.shape.count() == 0;
        });

    assumptions_.clear();
    for (int i = 0; i < inputCount(); ++i) {
        const Tensor& given = *inputs_[i];
        if (isConstant(i)) {
            continue;
        }
        if (context.usedValueOf(i) && (!isPlain(given.dtype()) || given.byteCount() > largestRememberedValue)) {
            return false;
        }
        assumptions_.push_back({i, given.shape(), std::string(context.usedValueOf(i) ? bytesOf(given) : "")});
    }
    return true;
}

void KernelRunner::runWidened() {
    Tensors wide;
    wide.reserve(inputs_.size());
    for (const Tensor* given : inputs_) {
        wide.push_back(kernels::cast(*given, widened(given->dtype())));
    }
    const std::vector<Tensor*> pointers = pointersTo(wide);
    inputs_ = pointers;
    node_->op->kernel(*this);
    for (int i = 0; i < outputCount(); ++i) {
        if (isNarrow(outputType(i)) && outputs_[i].dtype() == widened(outputType(i))) {
            outputs_[i] = kernels::cast(outputs_[i], outputType(i));
        }
    }
}

// Later ops trust both, and a damaged graph can declare anything.
void KernelRunner::checkOutputs() const {
    for (int i = 0; i < outputCount(); ++i) {
        const Tensor& made = outputs_[i];
        require(static_cast<bool>(made), "its output {} has no value", i);
        if (made.dtype() != DType::Resource) {
            require((outputType(i) == DType::Invalid || made.dtype() == outputType(i)) &&
                        compatible(made.shape(), outputShape(i)),
                    "its output {} must be {} {}, but is {} {}", i, outputType(i), outputShape(i), made.dtype(),
                    made.shape());
        }
    }
}

Tensor KernelRunner::takeInput(int index) {
    const Tensor& given = input(index);
    if (uses_[index] == InputUse::Last) {
        return std::move(*inputs_[index]);
    }
    return given;
}

State& KernelRunner::state() {
    fail("it needs a run's state");
}

const Function& KernelRunner::function(const FunctionName& name) {
    fail("it needs the function '{}'", name.name);
}

Tensors KernelRunner::call(const FunctionName& name, Tensors /*arguments*/, const std::vector<bool>& /*isFixed*/) {
    fail("it needs the function '{}'", name.name);
}

Tensors runOnce(const Node& node, Tensors inputs, State* state) {
    Tensors outputs(node.outputPorts().size());
    RunnerWithState(node, inputs.size(), state).run(pointersTo(inputs), outputs);
    return outputs;
}

}  // namespace tensorscope
