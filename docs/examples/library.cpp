#include "core/base/progress.h"
#include "core/edit/tensor1d.h"
#include "core/expression/expression.h"
#include "core/ops/builtin_ops.h"
#include "core/ops/initializers/initializers.h"
#include "core/runtime/engine.h"

using namespace tensorscope;

int main() {
    // Noise in the shape of whatever is fed, added to it twice.
    GraphBuilder graph(builtinOps());
    const Operation x = graph.placeholder(DType::Float32, {unknownSize}, "x");
    const GraphBuilder::Scope scope(graph, "noisy");
    const Output noise = initializers::glorotUniform(7)(graph, graph.add("Shape", {x}), DType::Float32);
    const std::vector<Operand> terms{x, noise, noise};
    const Operation sum = graph.op("AddN", "sum").addInputList(asOutputs(terms)).build();

    Tensor1D input{1, 2, 3};
    input *= 10;

    Engine engine(graph.finish(), std::make_shared<FunctionLibrary>());
    State state;
    Progress progress;
    const RunRequest request{.feeds = {{x.asOutput(), input.tensor()}}, .fetches = {sum.asOutput()}};
    const Tensor1D built(engine.run(request, state, progress).front());

    // An expression builds and runs such a graph in one call.
    const ExpressionContext context{.x = sourceOf(input.tensor())};
    const Tensor1D written(evaluate("x + 2 * glorot_uniform(Shape(x), seed=7)", context, progress));

    fmt::print("{}", built.toText());
    return built.equals(written, 1e-5F) && !built.equals(input) ? 0 : 1;
}
