#include "core/expression/compiler.h"

#include "core/base/parse_number.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/ops/builtin_ops.h"

#include <numbers>

namespace tensorscope::expression {
namespace {

using Kind = Syntax::Kind;

Tensor numberIn(std::string_view text) {
    if (const std::optional<Index> whole = parseNumber<Index>(text)) {
        return Tensor::scalar(*whole);
    }
    const std::optional<double> real = parseNumber<double>(text);
    require(real.has_value(), "'{}' is no number that float64 can hold", text);
    return Tensor::scalar(*real);
}

/// No tensor for any other name.
Tensor constantNamed(std::string_view name) {
    if (name == "true" || name == "True" || name == "false" || name == "False") {
        return Tensor::scalar(name == "true" || name == "True");
    }
    const std::optional<double> real = name == "pi" ? std::numbers::pi : parseNumber<double>(name);  // inf and nan
    return real ? Tensor::scalar(*real) : Tensor();
}

}  // namespace

Term Compiler::term(const Syntax& syntax) {
    progress_.check();
    return atColumn(syntax.column, [&] { return noted(build(syntax), syntax.column); });
}

Tensor Compiler::known(const Syntax& syntax, DType dtype) {
    return atColumn(syntax.column, [&] { return converted(graph_.known(term(syntax)), dtype); });
}

int Compiler::columnOf(NodeId node) const {
    const auto found = columns_.lower_bound(node);
    return found != columns_.end() ? found->second : 1;
}

Term Compiler::noted(Term term, int column) {
    if (!term.literal) {
        columns_.emplace(term.output.node, column);
    }
    return term;
}

Term Compiler::build(const Syntax& syntax) {
    switch (syntax.kind) {
        case Kind::Number:
            return numberIn(syntax.text);
        case Kind::String:
            return Tensor::scalar(syntax.text);
        case Kind::Reference:
            return graph_.constant(references_.at(syntax.text)).asOutput();
        case Kind::Name:
        case Kind::Call:
            return named(syntax);
        case Kind::Prefix:
            return graph_.prefix(syntax.text, term(syntax.parts.front()));
        case Kind::List: {
            std::vector<Term> items;
            for (const Syntax& part : syntax.parts) {
                items.push_back(term(part));
            }
            return graph_.list(items);
        }
        case Kind::Chain: {
            Term result = term(syntax.parts.front());
            for (const Syntax& part : std::span(syntax.parts).subspan(1)) {
                result = atColumn(part.column, [&] { return noted(step(result, part), part.column); });
            }
            return result;
        }
        default:
            fail("expected a value");
    }
}

Term Compiler::named(const Syntax& syntax) {
    const std::string& name = syntax.text;
    if (syntax.kind == Kind::Name) {
        if (name == "x" && context_.x) {
            return x_ ? *x_ : x_.emplace(graph_.constant(context_.x->read()).asOutput());
        }
        if (Tensor constant = constantNamed(name)) {
            return constant;
        }
    }
    if (const Op* op = name.starts_with('_') ? nullptr : builtinOps().find(name)) {
        return callOp(*this, *op, syntax);
    }
    for (const auto call : {callHelper, callInitializer}) {
        if (std::optional<Term> result = call(*this, syntax)) {
            return *result;
        }
    }
    const std::string hint = didYouMean(name, functionNames());
    require(syntax.kind == Kind::Call, "'{}' is unknown; a tensor of the file is written @{}{}{}", name, name,
            hint.empty() ? "" : ".", hint);
    fail("there is no function or op '{}'{}{}", name, hint.empty() ? "" : ".", hint);
}

Term Compiler::step(const Term& operand, const Syntax& syntax) {
    if (syntax.kind == Kind::Infix) {
        return graph_.infix(syntax.text, operand, term(syntax.parts.front()));
    }
    if (operand.outputCount == 1) {
        return subscript(*this, operand, syntax.parts);
    }
    require(syntax.parts.size() == 1 && syntax.parts.front().kind != Kind::Slice,
            "this op has {} outputs; choose one first, as with [0]", operand.outputCount);
    const Index index = settingOf(*this, syntax.parts.front(), DType::Int64).toIndex();
    require(index >= -operand.outputCount && index < operand.outputCount, "this op has only {} outputs",
            operand.outputCount);
    return Output{operand.output.node, static_cast<int>(index < 0 ? index + operand.outputCount : index)};
}

Call::Call(Compiler& compiler, const Syntax& syntax, std::span<const std::string_view> parameters,
           std::size_t positionalCount)
    : compiler_(compiler), name_(syntax.text) {
    const auto refuse = [&](const Syntax& argument, std::string_view why) {
        throw ColumnError(argument.column, fmt::format("{}({}) {}", name_, fmt::join(parameters, ", "), why));
    };
    std::size_t position = 0;
    for (const Syntax& argument : syntax.parts) {
        const bool isKeyword = argument.kind == Kind::Keyword;
        if (isKeyword && std::ranges::find(parameters, argument.text) == parameters.end()) {
            refuse(argument, fmt::format("has no '{}'", argument.text));
        }
        if (!isKeyword && position == positionalCount) {
            refuse(argument, fmt::format("takes at most {} without a name", positionalCount));
        }
        const std::string_view parameter = isKeyword ? argument.text : parameters[position++];
        const Syntax& value = isKeyword ? argument.parts.front() : argument;
        if (!value.isNone() && !arguments_.emplace(parameter, &value).second) {
            refuse(argument, fmt::format("was given '{}' twice", parameter));
        }
    }
}

const Syntax& Call::operator[](std::string_view parameter) const {
    require(has(parameter), "{} needs its argument '{}'", name_, parameter);
    return *arguments_.at(parameter);
}

Tensor settingOf(Compiler& compiler, const Syntax& syntax, DType dtype) {
    Tensor value = compiler.known(syntax, dtype);
    if (value.rank() != 0) {
        throw ColumnError(syntax.column, "expected one value, not a list");
    }
    return value;
}

std::string wordOf(const Syntax& syntax) {
    if (syntax.kind != Kind::Name && syntax.kind != Kind::String) {
        throw ColumnError(syntax.column, "expected a name or a string");
    }
    return syntax.text;
}

DType dtypeIn(const Syntax& syntax) {
    const std::optional<DType> dtype = dtypeNamed(wordOf(syntax));
    if (!dtype) {
        throw ColumnError(syntax.column, fmt::format("'{}' is no dtype, as float32 and int64 are", syntax.text));
    }
    return *dtype;
}

}  // namespace tensorscope::expression
