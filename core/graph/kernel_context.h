#pragma once

#include "core/graph/fact.h"
#include "core/graph/node.h"

#include <memory>
#include <span>

namespace tensorscope {

struct Function;
class State;

/// What an op's kernel sees. Its `infer` has just accepted these very inputs.
class KernelContext {
public:
    virtual ~KernelContext() = default;

    const Node& node() const { return *node_; }
    int inputCount() const { return static_cast<int>(inputs_.size()); }
    int outputCount() const { return static_cast<int>(outputs_.size()); }

    const Tensor& input(int index) const;
    /// The input, moved out if nothing else will need it, so that it may turn out to be its memory's sole owner.
    /// Do not ask for that input again.
    virtual Tensor takeInput(int index) = 0;
    /// Whether the input is the same tensor each time this kernel runs.
    virtual bool isConstant(int index) const = 0;

    /// The inferred shape.
    const Shape& outputShape(int index) const;
    /// The dtype that the graph declares, before any widening.
    DType outputType(int index) const;
    /// Makes an output of the inferred shape, uninitialized. Call it once for each output.
    Tensor& makeOutput(int index);
    /// The same, where the shape depends on more than inference looks at.
    Tensor& makeOutput(int index, const Shape& shape);
    void setOutput(int index, Tensor tensor);
    /// The first outputs, or all.
    void setOutputs(Tensors tensors);

    /// Throws when there is none, as in shape inference; only an op with an Effect may ask.
    virtual State& state() = 0;
    virtual const Function& function(const FunctionName& name) = 0;
    /// Runs a function that one of the node's attributes holds, through a Plan that is kept for the next call.
    /// `isFixed` marks the arguments that are the same tensor in every call from this node, so that work on them is
    /// done once; it may be empty.
    virtual Tensors call(const FunctionName& name, Tensors arguments, const std::vector<bool>& isFixed) = 0;

    /// What `make()` returned, kept between runs for as long as the inference holds: until an input's shape, or a
    /// value that `infer` looked at, changes. For packed weights and compiled patterns; one for each kernel.
    template <class Make>
    auto& prepared(Make&& make) {
        using Prepared = decltype(make());
        if (!*prepared_) {
            *prepared_ = std::shared_ptr<Prepared>(new Prepared(make()));
        }
        return *static_cast<Prepared*>(prepared_->get());
    }

protected:
    const Node* node_ = nullptr;
    std::span<Tensor* const> inputs_;
    std::span<Tensor> outputs_;
    std::span<const Fact> inferred_;
    std::shared_ptr<void>* prepared_ = nullptr;
};

}  // namespace tensorscope
