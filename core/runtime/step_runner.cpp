#include "core/runtime/step_runner.h"

#include "core/base/parallel.h"
#include "core/graph/inlining.h"
#include "core/ops/builtin_ops.h"
#include "core/runtime/observation.h"
#include "core/runtime/plan.h"
#include "core/runtime/runnable.h"

namespace tensorscope {
namespace {

constexpr int deepestCall = 1000;

bool describes(const Fact& fact, const Tensor& tensor) {
    return fact.dtype == tensor.dtype() && (fact.shape == tensor.shape() || compatible(fact.shape, tensor.shape()));
}

thread_local int depth = 0;

class NestedCall {
public:
    NestedCall() {
        require(depth < deepestCall, "functions call each other more than {} deep", deepestCall);
        ++depth;
    }
    ~NestedCall() { --depth; }
    NestedCall(const NestedCall&) = delete;
    NestedCall& operator=(const NestedCall&) = delete;
};

}  // namespace

int callDepth() {
    return depth;
}

StepRunner::StepRunner(const Node& node, std::vector<InputUse> uses, Environment& environment, Facts loopFacts)
    : KernelRunner(node, std::move(uses)), environment_(environment), loopFacts_(std::move(loopFacts)) {}

StepRunner::~StepRunner() = default;

Tensors StepRunner::call(const FunctionName& name, Tensors arguments, const std::vector<bool>& isFixed) {
    checkCancelled();
    const NestedCall nested;
    auto callee = std::ranges::find(callees_, &name, &Callee::name);
    if (callee == callees_.end()) {
        callee = callees_.insert(callee, {&name, {}, nullptr});
    }
    if (!callee->plan || !std::ranges::equal(callee->arguments, arguments, describes)) {
        prepare(*callee, arguments, isFixed);
    }
    Tensors results = callee->plan->run(std::move(arguments));
    require(std::ranges::all_of(results, [](const Tensor& result) { return static_cast<bool>(result); }),
            "a result of the function '{}' lies in a branch that was not taken", name.name);
    if (environment_.isObserved) {
        environment_.observation->returnFrom(name);
    }
    return results;
}

void StepRunner::prepare(Callee& callee, const Tensors& arguments, const std::vector<bool>& isFixed) {
    const Function& called = function(*callee.name);
    require(std::ssize(arguments) == called.argumentCount, "the function '{}' takes {} arguments, but is given {}",
            called.name, called.argumentCount, arguments.size());
    PlanRequest request{{}, called.results, called.controlResults};
    Facts facts;
    for (NodeId i = 0; i < called.argumentCount; ++i) {
        const Tensor& argument = arguments[i];
        Fact fact{argument.dtype(),
                  callee.plan ? either(callee.arguments[i].shape, argument.shape()) : argument.shape()};
        if (argument.dtype() == DType::Variant && i < std::ssize(loopFacts_)) {
            fact.content = loopFacts_[i].content;  // the shape of a list's elements
        }
        facts.push_back(fact);
        if (environment_.optimize && i < std::ssize(isFixed) && isFixed[i]) {
            fact.value = argument;
        }
        request.inputs.push_back({{i, 0}, std::move(fact)});
    }
    const GraphPointer body = inlineCalls(called.body, environment_.library, builtinOps());
    callee.plan = std::make_unique<Plan>(*body, request, nodesNeededBy(request, *body), environment_);
    callee.arguments = std::move(facts);
}

}  // namespace tensorscope
