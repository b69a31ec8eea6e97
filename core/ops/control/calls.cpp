#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/graph/function.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/graph/routing.h"
#include "core/ops/control/list_fact.h"

namespace tensorscope {
namespace {

/// Loop facts that still change after this many rounds are given up, which ends the search.
constexpr int patientRounds = 8;

bool isTrue(const Tensor& condition) {
    if (condition.rank() > 0) {
        return condition.count() > 0;
    }
    return condition.dtype() == DType::String ? !condition.only<std::string>().empty() : condition.toDouble() != 0;
}

Facts argumentFacts(const InferContext& c, int first) {
    Facts facts;
    for (int i = first; i < c.inputCount(); ++i) {
        facts.push_back(c.fact(i));
    }
    return facts;
}

void requireResultCount(const FunctionName& function, Index count, int expected) {
    require(count == expected, "the function '{}' has {} results, but must have {}", function.name, count, expected);
}

Facts inferResults(const InferContext& c, const FunctionName& function, const Facts& arguments) {
    Facts results = c.calls()->inferCall(function, arguments);
    requireResultCount(function, std::ssize(results), c.outputCount());
    return results;
}

/// Describes the outputs by what was inferred, and by the shapes that the node declares where those say more.
void setResultFacts(InferContext& c, std::span<const Fact> results) {
    const bool declaresShapes = c.node().findAttribute("output_shapes") != nullptr;
    const std::span<const Shape> declared =
        declaresShapes ? c.node().shapes("output_shapes") : std::span<const Shape>{};
    for (int i = 0; i < c.outputCount(); ++i) {
        Fact& output = c.output(i);
        if (results[i].dtype == output.dtype) {
            output = results[i];
        }
        if (i < std::ssize(declared) && compatible(output.shape, declared[i])) {
            output.shape = merge(output.shape, declared[i]);
        }
    }
}

Tensors takeArguments(KernelContext& c, int first) {
    Tensors arguments;
    arguments.reserve(c.inputCount() - first);
    for (int i = first; i < c.inputCount(); ++i) {
        arguments.push_back(c.takeInput(i));
    }
    return arguments;
}

std::vector<bool> constantArguments(const KernelContext& c, int first) {
    std::vector<bool> isConstant;
    for (int i = first; i < c.inputCount(); ++i) {
        isConstant.push_back(c.isConstant(i));
    }
    return isConstant;
}

/// Calls a function whose results stand for the node's outputs.
Tensors callForOutputs(KernelContext& c, const FunctionName& function, Tensors arguments,
                       const std::vector<bool>& isFixed) {
    Tensors results = c.call(function, std::move(arguments), isFixed);
    requireResultCount(function, std::ssize(results), c.outputCount());
    for (int i = 0; i < c.outputCount(); ++i) {
        require(results[i].dtype() == c.outputType(i), "result {} of the function '{}' is {}, but must be {}", i,
                function.name, results[i].dtype(), c.outputType(i));
    }
    return results;
}

void callWithInputs(KernelContext& c, const FunctionName& function, int first) {
    const std::vector<bool>& isFixed = c.prepared([&] { return constantArguments(c, first); });
    c.setOutputs(callForOutputs(c, function, takeArguments(c, first), isFixed));
}

void inferCall(InferContext& c) {
    if (c.calls() != nullptr) {
        setResultFacts(c, inferResults(c, c.node().function("f"), argumentFacts(c, 0)));
    }
}

void runCall(KernelContext& c) {
    callWithInputs(c, c.node().function("f"), 0);
}

const FunctionName& ifBranch(const Node& node, const Tensor& condition) {
    return node.function(isTrue(condition) ? "then_branch" : "else_branch");
}

const FunctionName& caseBranch(const Node& node, const Tensor& selector) {
    const std::span<const FunctionName> branches = node.functions("branches");
    const Index index = selector.toIndex();
    return index >= 0 && index < std::ssize(branches) ? branches[index] : branches.back();
}

using ChooseBranch = const FunctionName& (*)(const Node&, const Tensor&);

void inferBranches(InferContext& c, std::span<const FunctionName> branches, ChooseBranch choose) {
    if (c.calls() == nullptr) {
        return;
    }
    if (const Tensor* selector = c.value(0)) {
        branches = {&choose(c.node(), *selector), 1};
    }
    const Facts arguments = argumentFacts(c, 1);
    Facts results = inferResults(c, branches.front(), arguments);
    for (const FunctionName& branch : branches.subspan(1)) {
        const Facts others = inferResults(c, branch, arguments);
        for (int i = 0; i < c.outputCount(); ++i) {
            results[i] = eitherResult(results[i], others[i]);
        }
    }
    setResultFacts(c, results);
}

void inferIf(InferContext& c) {
    inferBranches(c, std::array{c.node().function("then_branch"), c.node().function("else_branch")}, ifBranch);
}

void inferCase(InferContext& c) {
    require(compatible(c.shape(0), {}), "the branch index must be a scalar, but its shape is {}", c.shape(0));
    require(!c.node().functions("branches").empty(), "it has no branches");
    inferBranches(c, c.node().functions("branches"), caseBranch);
}

template <ChooseBranch Choose>
void runBranch(KernelContext& c) {
    callWithInputs(c, Choose(c.node(), c.input(0)), 1);
}

/// Widens the facts about the body's arguments until they hold in every iteration. The loop's variables are the
/// last of them.
void inferLoop(InferContext& c, Facts arguments) {
    const std::span<Fact> variables = std::span(arguments).last(c.outputCount());
    bool hasChanged = true;
    for (int round = 0; hasChanged; ++round) {
        const Facts results = inferResults(c, c.node().function("body"), arguments);
        hasChanged = false;
        for (int i = 0; i < c.outputCount(); ++i) {
            const Fact wider = eitherResult(variables[i], results[i]);
            hasChanged |= !sameFact(wider, variables[i]);
            variables[i] = round < patientRounds ? wider : Fact{wider.dtype};
        }
    }
    setResultFacts(c, variables);
}

void inferWhile(InferContext& c) {
    if (c.calls() != nullptr) {
        inferLoop(c, argumentFacts(c, 0));
    }
}

/// Whether the body gives that argument back as it came.
bool isInvariant(const Function& body, int argument) {
    Output tensor = body.results[argument];
    // The limit on steps stops at a cycle of identities.
    for (int step = 0; step < body.body->size() && tensor.node >= body.argumentCount; ++step) {
        const Node& node = (*body.body)[tensor.node];
        if (routingOf(node) != Routing::Identity || tensor.index >= std::ssize(node.inputs)) {
            return false;
        }
        tensor = node.inputs[tensor.index];
    }
    return tensor == Output{argument, 0};
}

std::vector<bool> fixedLoopArguments(KernelContext& c, const FunctionName& name) {
    const Function& body = c.function(name);
    requireResultCount(name, std::ssize(body.results), c.outputCount());
    std::vector<bool> isFixed = constantArguments(c, 0);
    for (int i = 0; i < c.inputCount(); ++i) {
        isFixed[i] = isFixed[i] && isInvariant(body, i);
    }
    return isFixed;
}

void runWhile(KernelContext& c) {
    const FunctionName& condition = c.node().function("cond");
    const FunctionName& body = c.node().function("body");
    const std::vector<bool>& isFixed = c.prepared([&] { return fixedLoopArguments(c, body); });
    Tensors variables = takeArguments(c, 0);
    const auto goesOn = [&] {
        const Tensors verdict = c.call(condition, variables, isFixed);
        requireResultCount(condition, std::ssize(verdict), 1);
        return isTrue(verdict.front());
    };
    while (goesOn()) {
        checkCancelled();
        variables = callForOutputs(c, body, std::move(variables), isFixed);
    }
    c.setOutputs(std::move(variables));
}

void inferFor(InferContext& c) {
    if (c.calls() != nullptr) {
        Facts arguments = argumentFacts(c, 3);
        arguments.insert(arguments.begin(), Fact{DType::Int32, {}});
        inferLoop(c, std::move(arguments));
    }
}

void runFor(KernelContext& c) {
    const Index start = c.input(0).toIndex();
    const Index limit = c.input(1).toIndex();
    const Index delta = c.input(2).toIndex();
    require(start == limit || (start < limit ? delta > 0 : delta < 0), "steps of {} never lead from {} to {}", delta,
            start, limit);
    Tensors variables = takeArguments(c, 3);
    for (Index i = start; delta > 0 ? i < limit : i > limit; i += delta) {
        checkCancelled();
        variables.insert(variables.begin(), Tensor::scalar(static_cast<std::int32_t>(i)));
        variables = callForOutputs(c, c.node().function("body"), std::move(variables), {});
    }
    c.setOutputs(std::move(variables));
}

/// A stand-in is never used, so any size will do for an unknown one.
void runFakeParam(KernelContext& c) {
    const Shape& declared = c.node().shape("shape");
    Indices sizes(declared.begin(), declared.end());
    std::ranges::replace(sizes, unknownSize, 0);
    c.setOutput(0, Tensor::zeros(c.outputType(0), Shape(sizes)));
}

void runDeviceIndex(KernelContext& c) {
    const std::span<const std::string> devices = c.node().texts("device_names");
    c.setOutput(0, Tensor::scalar(static_cast<std::int32_t>(std::ranges::find(devices, "CPU") - devices.begin())));
}

}  // namespace

void registerCallOps(OpRegistry& ops) {
    ops.addEach({"PartitionedCall", "StatefulPartitionedCall"},
                {.inputs = "args: Tin",
                 .outputs = "output: Tout",
                 .attributes = "Tin: list(type), Tout: list(type), f: func, config: string = '', "
                               "config_proto: string = '', executor_type: string = ''",
                 .summary = "Calls a function.",
                 .infer = inferCall,
                 .kernel = runCall,
                 .effect = Effect::Stateful});
    ops.add({.name = "BatchFunction",
             .inputs = "in_tensors: Tin, captured_tensors: Tcaptured",
             .outputs = "out_tensors: Tout",
             .attributes = "f: func, num_batch_threads: int, max_batch_size: int, batch_timeout_micros: int, "
                           "Tin: list(type), Tcaptured: list(type), Tout: list(type)",
             .summary = "Calls a function, on which a server would run several requests at once.",
             .infer = inferCall,
             .kernel = runCall,
             .effect = Effect::Stateful});
    ops.addEach({"If", "StatelessIf"},
                {.inputs = "cond: Tcond, input: Tin",
                 .outputs = "output: Tout",
                 .attributes = "Tcond: type, Tin: list(type), Tout: list(type), then_branch: func, "
                               "else_branch: func, output_shapes: list(shape) = []",
                 .summary = "Calls one of two functions, by a condition.",
                 .infer = inferIf,
                 .kernel = runBranch<ifBranch>,
                 .effect = Effect::Stateful});
    ops.addEach(
        {"Case", "StatelessCase"},
        {.inputs = "branch_index: int32, input: Tin",
         .outputs = "output: Tout",
         .attributes = "Tin: list(type), Tout: list(type), branches: list(func), output_shapes: list(shape) = []",
         .summary = "Calls the function with that index, or else the last one.",
         .infer = inferCase,
         .kernel = runBranch<caseBranch>,
         .effect = Effect::Stateful});
    ops.addEach({"While", "StatelessWhile"},
                {.inputs = "input: T",
                 .outputs = "output: T",
                 .attributes = "T: list(type), cond: func, body: func, output_shapes: list(shape) = [], "
                               "parallel_iterations: int = 10",
                 .summary = "Calls a function on its own results for as long as a condition holds.",
                 .infer = inferWhile,
                 .kernel = runWhile,
                 .effect = Effect::Stateful});
    ops.add({.name = "For",
             .inputs = "start: int32, limit: int32, delta: int32, input: T",
             .outputs = "output: T",
             .attributes = "T: list(type), body: func",
             .summary = "Calls a function on its own results, once for each number in a range.",
             .infer = inferFor,
             .kernel = runFor,
             .effect = Effect::Stateful});
    ops.add({.name = "ToBool",
             .inputs = "input: T",
             .outputs = "output: bool",
             .attributes = "T: type",
             .summary = "Whether a tensor counts as a true condition.",
             .infer = inferScalars,
             .kernel = [](KernelContext& c) { c.setOutput(0, Tensor::scalar(isTrue(c.input(0)))); }});
    ops.add({.name = "FakeParam",
             .outputs = "output: dtype",
             .attributes = "dtype: type, shape: shape",
             .summary = "A stand-in for a result that only the other branch computes.",
             .infer = inferDeclaredShape,
             .kernel = runFakeParam});
    ops.add({.name = "DeviceIndex",
             .outputs = "index: int32",
             .attributes = "device_names: list(string)",
             .summary = "The position of the CPU in a list of devices.",
             .infer = inferScalars,
             .kernel = runDeviceIndex});
}

}  // namespace tensorscope
