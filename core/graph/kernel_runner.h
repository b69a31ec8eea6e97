#pragma once

#include "core/graph/kernel_context.h"

#include <vector>

namespace tensorscope {

/// Runs one node's kernel, again and again. It infers first, unless the last inference still holds, and widens
/// and narrows for the rows that ask for it. By itself it offers the kernel neither a State nor functions.
class KernelRunner : public KernelContext {
public:
    enum class InputUse {
        Shared,
        /// Nothing reads the tensor afterwards, so the kernel may take it.
        Last,
        /// The same tensor every time.
        Constant,
    };

    /// `node` must outlive the runner.
    KernelRunner(const Node& node, std::vector<InputUse> uses);

    /// `outputs` start without tensors. An Error does not name the node.
    void run(std::span<Tensor* const> inputs, std::span<Tensor> outputs);

    Tensor takeInput(int index) override;
    bool isConstant(int index) const override { return uses_.at(index) == InputUse::Constant; }
    State& state() override;
    const Function& function(const FunctionName& name) override;
    Tensors call(const FunctionName& name, Tensors arguments, const std::vector<bool>& isFixed) override;

private:
    /// An input that may change, as it was when the outputs were inferred.
    struct Assumption {
        int input;
        Shape shape;
        /// The value, if inference looked at it.
        std::string bytes;
    };

    bool inferenceHolds() const;
    /// False if the result cannot be kept for the next run.
    bool infer();
    void runWidened();
    void checkOutputs() const;

    std::vector<InputUse> uses_;
    std::vector<Assumption> assumptions_;
    Facts outputFacts_;
    std::shared_ptr<void> preparedValue_;
    bool isInferred_ = false;
    bool needsWidening_ = false;
    bool hasNothingToCompute_ = false;
};

/// Runs a node that has no Effect or, given a State, one that only reads variables.
Tensors runOnce(const Node& node, Tensors inputs, State* state = nullptr);

}  // namespace tensorscope
