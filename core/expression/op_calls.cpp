#include "core/expression/compiler.h"

namespace tensorscope::expression {
namespace {

std::span<const Syntax> itemsOf(const Syntax& list) {
    if (list.kind != Syntax::Kind::List) {
        throw ColumnError(list.column, "expected a list in brackets");
    }
    return list.parts;
}

Shape shapeIn(Compiler& compiler, const Syntax& syntax) {
    Shape shape;
    for (const Syntax& size : itemsOf(syntax)) {
        shape.append(size.isNone() ? unknownSize : settingOf(compiler, size, DType::Int64).toIndex());
    }
    return shape;
}

template <class Read>
AttributeValue oneOrMany(const Syntax& syntax, bool isList, Read read) {
    if (!isList) {
        return read(syntax);
    }
    std::vector<decltype(read(syntax))> values;
    for (const Syntax& item : itemsOf(syntax)) {
        values.push_back(read(item));
    }
    return values.empty() ? AttributeValue(EmptyList{}) : values;
}

AttributeValue attributeIn(const Call& call, const AttributeDef& attribute) {
    Compiler& compiler = call.compiler();
    const Syntax& syntax = call[attribute.name];
    const bool isList = attribute.kind.starts_with("list(");
    const std::string_view kind = isList ? attribute.kind.substr(5, attribute.kind.size() - 6) : attribute.kind;
    const auto numbers = [&]<class T>(T /*kind*/) {
        return oneOrMany(syntax, isList, [&](const Syntax& item) -> T {
            return settingOf(compiler, item, dtypeOf<T>).template only<T>();
        });
    };
    if (kind == "int" || kind == "float" || kind == "bool") {
        return kind == "int" ? numbers(Index{}) : kind == "float" ? numbers(float{}) : numbers(bool{});
    }
    if (kind == "string" || kind == "type") {
        return kind == "type" ? oneOrMany(syntax, isList, dtypeIn) : oneOrMany(syntax, isList, wordOf);
    }
    if (kind == "shape") {
        return oneOrMany(syntax, isList, [&](const Syntax& item) { return shapeIn(compiler, item); });
    }
    require(attribute.kind == "tensor", "'{}' is a {}, which an expression cannot give", attribute.name, kind);
    return sourceOf(compiler.known(syntax, dtypeIn(call["dtype"])));
}

/// An op's inputs, by argument.
using Inputs = std::vector<std::vector<Term>>;

Inputs inputsOf(const Call& call, const Op& op) {
    Inputs inputs;
    for (const Argument& argument : op.inputArguments) {
        const Syntax& syntax = call[argument.name];
        const bool isList = argument.isTypeList || !argument.countAttribute.empty();
        std::vector<Term>& terms = inputs.emplace_back();
        for (const Syntax& item : isList ? itemsOf(syntax) : std::span(&syntax, 1)) {
            terms.push_back(call.compiler().term(item));
        }
    }
    return inputs;
}

/// The dtype that a literal meets in this argument: what the op or a keyword says, else that of the tensors
/// which share its type attribute, else the attribute's default if whole numbers can take it.
DType literalType(const Call& call, const Op& op, const Inputs& inputs, const Argument& argument) {
    const std::string_view attribute = argument.typeAttribute;
    if (attribute.empty() || call.has(attribute)) {
        return attribute.empty() ? argument.dtype : dtypeIn(call[attribute]);
    }
    std::vector<Term> peers;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (op.inputArguments[i].typeAttribute == attribute) {
            peers.insert(peers.end(), inputs[i].begin(), inputs[i].end());
        }
    }
    if (const auto tensor = std::ranges::find_if(peers, [](const Term& peer) { return !peer.literal; });
        tensor != peers.end()) {
        return call.graph().typeOf(*tensor);
    }
    const DType common = call.graph().commonType(peers);
    const auto& byDefault = std::ranges::find(op.attributeDefs, attribute, &AttributeDef::name)->byDefault;
    const DType usual = byDefault ? std::get<DType>(*byDefault) : common;
    return common == DType::Int32 && isFloating(usual) ? usual : common;
}

bool followsFromInputs(const Op& op, std::string_view attribute) {
    return std::ranges::any_of(op.inputArguments, [&](const Argument& argument) {
        return argument.typeAttribute == attribute || argument.countAttribute == attribute;
    });
}

}  // namespace

Term callOp(Compiler& compiler, const Op& op, const Syntax& syntax) {
    std::vector<std::string_view> parameters;
    std::ranges::transform(op.inputArguments, std::back_inserter(parameters), &Argument::name);
    std::ranges::transform(op.attributeDefs, std::back_inserter(parameters), &AttributeDef::name);
    const Call call(compiler, syntax, parameters, op.inputArguments.size());
    TermGraph& graph = compiler.graph();
    const Inputs inputs = inputsOf(call, op);

    OperationBuilder builder = graph.op(op.name);
    for (const AttributeDef& attribute : op.attributeDefs) {
        if (call.has(attribute.name) || (!attribute.byDefault && !followsFromInputs(op, attribute.name))) {
            builder.set(std::string(attribute.name), attributeIn(call, attribute));
        }
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Argument& argument = op.inputArguments[i];
        const bool sharesType = !argument.isTypeList && !inputs[i].empty();
        const DType shared = sharesType ? literalType(call, op, inputs, argument) : DType::Invalid;
        std::vector<Output> outputs;
        for (const Term& term : inputs[i]) {
            const DType dtype = term.literal && sharesType ? shared : graph.typeOf(term);
            outputs.push_back(atColumn(call[argument.name].column, [&] { return graph.as(term, dtype); }));
        }
        builder.addInputList(outputs);
    }
    const Operation operation = builder.build();
    Term result = operation.asOutput();
    result.outputCount = graph.outputCount(operation);
    require(result.outputCount > 0, "{} has no output", op.name);
    return result;
}

}  // namespace tensorscope::expression
