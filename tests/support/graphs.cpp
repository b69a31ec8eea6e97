#include "tests/support/graphs.h"

#include "core/base/progress.h"
#include "core/graph/inlining.h"
#include "core/ops/builtin_ops.h"

#include <cmath>

namespace tensorscope {

Tensor randomTensor(std::mt19937& random, const Shape& shape) {
    Tensor tensor(DType::Float32, shape);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::ranges::generate(tensor.mutableValues<float>(), [&] { return uniform(random); });
    return tensor;
}

std::string differenceBetween(const Tensor& got, const Tensor& expected, double tolerance) {
    if (got.dtype() != expected.dtype() || got.shape() != expected.shape()) {
        return fmt::format("{} {}, expected {} {}", got.dtype(), got.shape(), expected.dtype(), expected.shape());
    }
    for (Index i = 0; i < got.count(); ++i) {
        const double a = got.toDouble(i);
        const double b = expected.toDouble(i);
        const bool isClose = std::isfinite(b) && std::abs(a - b) <= tolerance * (1 + std::abs(b));
        if (a != b && !isClose && !(std::isnan(a) && std::isnan(b))) {
            return fmt::format("element {} of {} is {}, expected {}", i, got.shape(), a, b);
        }
    }
    return {};
}

TestGraph::TestGraph() : GraphBuilder(builtinOps()) {}

FunctionName TestGraph::define(const std::string& name, const std::vector<DType>& arguments,
                               Callback<std::vector<Operand>(TestGraph&, const std::vector<Operation>&)> body) {
    TestGraph inner;
    std::vector<Operation> parameters;
    parameters.reserve(arguments.size());
    for (const DType dtype : arguments) {
        parameters.push_back(inner.add("_Arg", {}, {{"T", dtype}}, "argument"));
    }
    const std::vector<Output> results = asOutputs(body(inner, parameters));
    library_->add(name, [function = Function{name, inner.finish(), static_cast<int>(arguments.size()), results, {}}] {
        return function;
    });
    return {name};
}

Operation TestGraph::call(const FunctionName& function, const std::vector<Operand>& arguments,
                          const std::vector<DType>& results, std::string_view name) {
    return op("PartitionedCall", name)
        .addInputList(asOutputs(arguments))
        .set("f", function)
        .set("Tout", results)
        .build();
}

const Graph& TestGraph::graph() {
    if (!graph_) {
        graph_ = inlineCalls(finish(), *library_, builtinOps());
        engine_ = std::make_unique<Engine>(graph_, library_);
    }
    return *graph_;
}

Tensors TestGraph::run(const RunRequest& request) {
    graph();
    Progress progress;
    return engine_->run(request, state, progress);
}

Tensor TestGraph::fetch(Operand tensor, std::vector<Feed> feeds) {
    return run({std::move(feeds), {tensor.asOutput()}}).front();
}

}  // namespace tensorscope
