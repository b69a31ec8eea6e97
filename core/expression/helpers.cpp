#include "core/base/text.h"
#include "core/expression/compiler.h"
#include "core/formats/input_value.h"

namespace tensorscope::expression {
namespace {

Output flattened(TermGraph& graph, const Term& x) {
    return graph.apply("Reshape", {x, Tensor::vector<Index>({-1})});
}

/// Over the call's axes, else over all.
Output reduce(const Call& call, std::string_view op, const Term& x, bool keepDims = false) {
    TermGraph& graph = call.graph();
    return call.has("axis") ? graph.apply(op, {x, call.term("axis")}, {{"keep_dims", keepDims}})
                            : graph.apply(op, {flattened(graph, x), whole(0)});
}

Term numbers(const Call& call) {
    return call.graph().asNumbers(call.term("x"));
}

/// The argument in a dtype in which a sum of many does not overflow.
Term addends(const Call& call, const Term& x) {
    const DType dtype = call.graph().typeOf(x);
    return call.graph().as(x, isInteger(dtype) && dtype != DType::UInt64 ? DType::Int64 : widened(dtype));
}

Term floatAddends(const Call& call) {
    return addends(call, call.graph().asFloats(call.term("x")));
}

Term magnitude(TermGraph& graph, const Term& x) {
    const DType dtype = graph.typeOf(x);
    if (isComplex(dtype)) {
        return graph.apply("ComplexAbs", {x}, {{"Tout", dtype == DType::Complex64 ? DType::Float32 : DType::Float64}});
    }
    return graph.apply("Abs", {x});
}

Term deviation(const Call& call) {
    TermGraph& graph = call.graph();
    const Term x = floatAddends(call);
    const Term distance = magnitude(graph, graph.apply("Sub", {x, reduce(call, "Mean", x, true)}));
    return graph.apply("Sqrt", {reduce(call, "Mean", graph.apply("Square", {distance}))});
}

Term extreme(const Call& call, std::string_view op) {
    const Term x = numbers(call);
    require(call.graph().shapeOf(x).count() != 0, "there are no values to choose from");
    return reduce(call, op, x);
}

Term outer(const Call& call) {
    TermGraph& graph = call.graph();
    const std::array vectors{call.term("a"), call.term("b")};
    const DType dtype = graph.commonType(vectors);
    const Output column = graph.apply("Reshape", {graph.as(vectors[0], dtype), Tensor::vector<Index>({-1, 1})});
    return graph.infix("*", column, flattened(graph, graph.as(vectors[1], dtype)));
}

/// Unlike the op IsNan, it takes any dtype.
Output isNan(TermGraph& graph, const Term& x) {
    return graph.apply("NotEqual", {x, x});
}

Term replace(const Call& call) {
    TermGraph& graph = call.graph();
    const Term x = call.term("x");
    const Term old = call.term("old");
    const Term fresh = call.term("new");
    const Term matches =
        graph.infix("|", graph.infix("==", x, old), graph.infix("&", isNan(graph, x), isNan(graph, old)));
    const DType dtype = graph.commonType(std::array{x, fresh});
    return graph.apply("SelectV2", {matches, graph.as(fresh, dtype), graph.as(x, dtype)});
}

Term load(const Call& call) {
    const Endpoint wanted{.name = call.has("name") ? wordOf(call["name"]) : "", .tensor = {}};
    return call.graph().constant(fileValue(wordOf(call["path"]), wanted, call.compiler().progress())).asOutput();
}

struct Helper {
    std::string_view name;
    std::string_view parameters;
    std::size_t positionalCount;
    Term (*build)(const Call&);
};

constexpr auto helpers = std::to_array<Helper>({
    {"mean", "x axis", 1, [](const Call& c) -> Term { return reduce(c, "Mean", floatAddends(c)); }},
    {"std", "x axis", 1, deviation},
    {"min", "x axis", 1, [](const Call& c) { return extreme(c, "Min"); }},
    {"max", "x axis", 1, [](const Call& c) { return extreme(c, "Max"); }},
    {"sum", "x axis", 1, [](const Call& c) -> Term { return reduce(c, "Sum", addends(c, numbers(c))); }},
    {"sum_abs", "x axis", 1,
     [](const Call& c) -> Term { return reduce(c, "Sum", magnitude(c.graph(), addends(c, numbers(c)))); }},
    {"sum_sqr", "x axis", 1,
     [](const Call& c) -> Term { return reduce(c, "Sum", c.graph().apply("Square", {addends(c, numbers(c))})); }},
    {"sqr", "x", 1, [](const Call& c) -> Term { return c.graph().apply("Square", {numbers(c)}); }},
    {"sqrt", "x", 1, [](const Call& c) -> Term { return c.graph().apply("Sqrt", {c.graph().asFloats(c.term("x"))}); }},
    {"abs", "x", 1, [](const Call& c) { return magnitude(c.graph(), numbers(c)); }},
    {"outer", "a b", 2, outer},
    {"contains_nan", "x axis", 1,
     [](const Call& c) -> Term { return reduce(c, "Any", isNan(c.graph(), c.term("x"))); }},
    {"replace", "x old new", 3, replace},
    {"load", "path name", 2, load},
});

}  // namespace

std::optional<Term> callHelper(Compiler& compiler, const Syntax& call) {
    const auto* helper = std::ranges::find(helpers, call.text, &Helper::name);
    if (helper == helpers.end()) {
        return std::nullopt;
    }
    return helper->build(Call(compiler, call, split(helper->parameters, ' '), helper->positionalCount));
}

std::vector<std::string> helperNames() {
    std::vector<std::string> names;
    for (const Helper& helper : helpers) {
        names.emplace_back(helper.name);
    }
    return names;
}

}  // namespace tensorscope::expression
