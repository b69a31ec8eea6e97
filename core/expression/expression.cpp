#include "core/expression/expression.h"

#include "core/expression/compiler.h"
#include "core/expression/tensor_names.h"
#include "core/ops/builtin_ops.h"
#include "core/runtime/engine.h"

namespace tensorscope {
namespace {

using namespace expression;

/// The column at which each name first appears.
using References = std::map<std::string, int>;

void collectReferences(const Syntax& syntax, References& references) {
    if (syntax.kind == Syntax::Kind::Reference) {
        references.emplace(syntax.text, syntax.column);
    }
    for (const Syntax& part : syntax.parts) {
        collectReferences(part, references);
    }
}

/// The computed ones come from a single run, so that they agree with each other.
std::map<std::string, Tensor> valuesOf(const References& references, TensorNames& names, Progress& progress) {
    std::vector<TensorNames::Meaning> meanings;
    std::vector<Output> fetches;
    int firstFetchColumn = 1;
    for (const auto& reference : references) {
        meanings.push_back(atColumn(reference.second, [&] { return names.find(reference.first); }));
        if (meanings.back().computed) {
            firstFetchColumn = fetches.empty() ? reference.second : std::min(firstFetchColumn, reference.second);
            fetches.push_back(*meanings.back().computed);
        }
    }
    const Tensors fetched = atColumn(firstFetchColumn, [&] { return names.compute(fetches, progress); });
    std::map<std::string, Tensor> values;
    auto meaning = meanings.begin();
    auto nextFetched = fetched.begin();
    for (const auto& [name, column] : references) {
        values[name] = meaning->computed ? *nextFetched++ : atColumn(column, [&] { return names.read(*meaning); });
        ++meaning;
        if (!values[name]) {
            throw ColumnError(column, fmt::format("'{}' lies in a branch that the run did not take", name));
        }
    }
    return values;
}

std::map<std::string, Tensor> referencedValues(const Syntax& syntax, const ExpressionContext& context,
                                               Progress& progress) {
    References references;
    collectReferences(syntax, references);
    if (references.empty()) {
        return {};
    }
    if (context.names != nullptr) {
        return valuesOf(references, *context.names, progress);
    }
    if (!context.model) {
        const auto& [name, column] = *references.begin();
        throw ColumnError(column, fmt::format("there is no file in which to find '{}'", name));
    }
    const MetaGraph* metaGraph = defaultMetaGraph(*context.model);
    TensorNames names(context.model,
                      metaGraph != nullptr ? std::make_shared<const Network>(context.model, *metaGraph) : nullptr);
    return valuesOf(references, names, progress);
}

/// The engine blames a node, but the user knows only the text.
Tensor run(Compiler& compiler, Output result, Progress& progress) {
    const GraphPointer graph = compiler.graph().finish();
    try {
        State state;
        Engine engine(graph, std::make_shared<const FunctionLibrary>());
        return engine.run({.fetches = {result}, .optimize = false}, state, progress).front();
    } catch (const Error& error) {
        const std::string_view message = error.what();
        for (NodeId id = 0; id < graph->size(); ++id) {
            if (const std::string subject = (*graph)[id].subject(); message.starts_with(subject)) {
                throw ColumnError(compiler.columnOf(id),
                                  (*graph)[id].opName + std::string(message.substr(subject.size())));
            }
        }
        throw ColumnError(compiler.columnOf(result.node), message);
    }
}

}  // namespace

Tensor evaluate(std::string_view text, const ExpressionContext& context, Progress& progress) {
    const Syntax syntax = parse(text);
    Compiler compiler(context, referencedValues(syntax, context, progress), progress);
    const Term result = compiler.term(syntax);
    if (!result.literal) {
        return run(compiler, result.output, progress);
    }
    const DType dtype = context.dtype != DType::Invalid ? context.dtype : compiler.graph().typeOf(result);
    return fits(result.literal, dtype) ? converted(result.literal, dtype) : result.literal;
}

std::vector<std::string> functionNames() {
    std::vector<std::string> names = helperNames();
    std::ranges::move(initializerNames(), std::back_inserter(names));
    for (const Op* op : builtinOps().all()) {
        if (!op->name.starts_with('_')) {
            names.emplace_back(op->name);
        }
    }
    return names;
}

}  // namespace tensorscope
