#pragma once

#include "core/graph/kernel_runner.h"
#include "core/runtime/environment.h"

namespace tensorscope {

class Plan;

/// Runs a kernel within a Plan, which gives it the State and the functions.
class StepRunner final : public KernelRunner {
public:
    /// For a loop, `loopFacts` hold for its arguments in every iteration.
    StepRunner(const Node& node, std::vector<InputUse> uses, Environment& environment, Facts loopFacts);
    ~StepRunner() override;

    State& state() override { return *environment_.state; }
    const Function& function(const FunctionName& name) override { return environment_.library.callee(name); }
    Tensors call(const FunctionName& name, Tensors arguments, const std::vector<bool>& isFixed) override;

private:
    /// A function's Plan, made for the arguments' shapes. When one changes, it is made again without that size.
    struct Callee {
        /// One of the node's attributes.
        const FunctionName* name;
        Facts arguments;
        std::unique_ptr<Plan> plan;
    };

    void prepare(Callee& callee, const Tensors& arguments, const std::vector<bool>& isFixed);

    Environment& environment_;
    Facts loopFacts_;
    std::vector<Callee> callees_;
};

/// How many function calls this thread is inside.
int callDepth();

}  // namespace tensorscope
