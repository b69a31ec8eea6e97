#include "core/base/text.h"
#include "core/expression/compiler.h"
#include "core/model/input_values.h"
#include "core/ops/initializers/initializers.h"

#include <cctype>

namespace tensorscope {
namespace expression {
namespace {

using namespace initializers;
using Initializer = std::function<Output(GraphBuilder&, Operand, DType)>;

DType dtypeFor(const Call& call) {
    const DType target = call.compiler().context().dtype;
    return call.has("dtype") ? dtypeIn(call["dtype"]) : target != DType::Invalid ? target : DType::Float32;
}

Output shapeFor(const Call& call) {
    TermGraph& graph = call.graph();
    const Shape& target = call.compiler().context().shape;
    if (!call.has("shape") && target.isComplete()) {
        return graph.constant(Tensor::vector(Indices(target.begin(), target.end()))).asOutput();
    }
    Term sizes = call.term("shape");
    sizes = graph.shapeOf(sizes).rank() == 0 ? graph.list(std::array{sizes}) : sizes;
    const auto isSize = [](Index size) { return size >= 0; };
    if (!isInteger(graph.typeOf(sizes)) || (sizes.literal && !std::ranges::all_of(sizes.literal.toIndices(), isSize))) {
        throw ColumnError(call["shape"].column, "the shape comes first, and is a list of sizes such as [2, 3]");
    }
    return graph.as(sizes, DType::Int64);
}

Seed seedOf(const Call& call) {
    return call.has("seed") ? Seed(settingOf(call.compiler(), call["seed"], DType::Int64).toIndex()) : std::nullopt;
}

void read(const Call& call, std::string_view parameter, double& setting) {
    if (call.has(parameter)) {
        setting = settingOf(call.compiler(), call[parameter], DType::Float64).toDouble();
    }
}

/// `words` are in the order of the enumeration.
template <class Choice>
void read(const Call& call, std::string_view parameter, std::string_view words, Choice& setting) {
    if (!call.has(parameter)) {
        return;
    }
    const std::vector<std::string_view> choices = split(words, ' ');
    const std::string word = wordOf(call[parameter]);
    const auto found = std::ranges::find(choices, word == "normal" ? "truncated_normal" : word);
    if (found == choices.end()) {
        throw ColumnError(call[parameter].column,
                          fmt::format("{} is one of {}, not '{}'", parameter, fmt::join(choices, ", "), word));
    }
    setting = static_cast<Choice>(found - choices.begin());
}

/// Made-up values that suit any input, and are the same each time.
template <Fill Kind>
Initializer filled(const Call& call) {
    return [&call](GraphBuilder& graph, Operand shape, DType dtype) {
        const Shape sizes(call.graph().known(shape.asOutput()).toIndices());
        return graph.constant(filledTensor(Kind, dtype, sizes)).asOutput();
    };
}

/// Keras has no strings or quantized numbers, but an input may.
template <class Plain, Fill Kind>
Initializer plain(const Call& call) {
    const DType dtype = dtypeFor(call);
    return isPlain(dtype) && !isQuantized(dtype) ? Plain{} : filled<Kind>(call);
}

Initializer constant(const Call& call) {
    return call.has("value") ? Constant{call.compiler().known(call["value"], dtypeFor(call))} : Constant{};
}

Initializer identity(const Call& call) {
    Identity made;
    read(call, "gain", made.gain);
    return made;
}

Initializer orthogonal(const Call& call) {
    Orthogonal made{.seed = seedOf(call)};
    read(call, "gain", made.gain);
    return made;
}

template <class Normal>
Initializer normal(const Call& call) {
    Normal made{.seed = seedOf(call)};
    read(call, "mean", made.mean);
    read(call, "stddev", made.stddev);
    return made;
}

Initializer uniform(const Call& call) {
    RandomUniform made{.seed = seedOf(call)};
    read(call, "minval", made.minval);
    read(call, "maxval", made.maxval);
    return made;
}

Initializer varianceScaling(const Call& call) {
    VarianceScaling made{.seed = seedOf(call)};
    read(call, "scale", made.scale);
    read(call, "mode", "fan_in fan_out fan_avg", made.mode);
    read(call, "distribution", "truncated_normal untruncated_normal uniform", made.distribution);
    return made;
}

template <VarianceScaling (*Make)(Seed)>
Initializer seeded(const Call& call) {
    return Make(seedOf(call));
}

struct Row {
    std::string_view name;
    std::string_view parameters;
    Initializer (*make)(const Call&);
};

constexpr auto rows = std::to_array<Row>({
    {"zeros", "shape dtype", plain<Zeros, Fill::Zeros>},
    {"ones", "shape dtype", plain<Ones, Fill::Ones>},
    {"constant", "shape value dtype", constant},
    {"identity", "shape gain dtype", identity},
    {"orthogonal", "shape gain seed dtype", orthogonal},
    {"random_normal", "shape mean stddev seed dtype", normal<RandomNormal>},
    {"random_uniform", "shape minval maxval seed dtype", uniform},
    {"truncated_normal", "shape mean stddev seed dtype", normal<TruncatedNormal>},
    {"variance_scaling", "shape scale mode distribution seed dtype", varianceScaling},
    {"glorot_normal", "shape seed dtype", seeded<glorotNormal>},
    {"glorot_uniform", "shape seed dtype", seeded<glorotUniform>},
    {"he_normal", "shape seed dtype", seeded<heNormal>},
    {"he_uniform", "shape seed dtype", seeded<heUniform>},
    {"lecun_normal", "shape seed dtype", seeded<lecunNormal>},
    {"lecun_uniform", "shape seed dtype", seeded<lecunUniform>},
});
constexpr Row randomRow{"random", "shape dtype", filled<Fill::Random>};

/// Keras also knows he_normal as HeNormal.
std::string snakeCase(std::string_view name) {
    std::string snake;
    for (const char letter : name) {
        snake += std::isupper(letter) != 0 && !snake.empty() ? "_" : "";
        snake += static_cast<char>(std::tolower(letter));
    }
    return snake;
}

}  // namespace

std::optional<Term> callInitializer(Compiler& compiler, const Syntax& syntax) {
    const Row* row =
        syntax.text == randomRow.name ? &randomRow : std::ranges::find(rows, snakeCase(syntax.text), &Row::name);
    if (row == rows.end()) {
        return std::nullopt;
    }
    const std::vector<std::string_view> parameters = split(row->parameters, ' ');
    const Call call(compiler, syntax, parameters, parameters.size());
    const Output shape = shapeFor(call);
    return row->make(call)(compiler.graph(), shape, dtypeFor(call));
}

}  // namespace expression

std::vector<std::string> initializerNames() {
    std::vector<std::string> names;
    for (const expression::Row& row : expression::rows) {
        names.emplace_back(row.name);
    }
    return names;
}

}  // namespace tensorscope
