#pragma once

#include "core/expression/expression.h"
#include "core/expression/syntax.h"
#include "core/expression/terms.h"

#include <map>

namespace tensorscope::expression {

/// Turns Syntax into graph nodes.
class Compiler {
public:
    /// `references` has the value of each `@name`.
    Compiler(const ExpressionContext& context, std::map<std::string, Tensor> references, Progress& progress)
        : context_(context), references_(std::move(references)), progress_(progress) {}

    TermGraph& graph() { return graph_; }
    const ExpressionContext& context() const { return context_; }
    Progress& progress() const { return progress_; }

    Term term(const Syntax& syntax);
    /// For a setting, whose value must be known before anything runs.
    Tensor known(const Syntax& syntax, DType dtype);
    /// The column for which a node was made.
    int columnOf(NodeId node) const;

private:
    Term build(const Syntax& syntax);
    Term named(const Syntax& syntax);
    Term step(const Term& operand, const Syntax& syntax);
    Term noted(Term term, int column);

    const ExpressionContext& context_;
    std::map<std::string, Tensor> references_;
    Progress& progress_;
    TermGraph graph_;
    std::optional<Output> x_;
    /// By the last node that was made for each.
    std::map<NodeId, int> columns_;
};

/// The arguments of a call, by the names of its parameters. One that is None counts as left out.
class Call {
public:
    /// The first `positionalCount` parameters may be given without their names.
    Call(Compiler& compiler, const Syntax& syntax, std::span<const std::string_view> parameters,
         std::size_t positionalCount);

    Compiler& compiler() const { return compiler_; }
    TermGraph& graph() const { return compiler_.graph(); }

    bool has(std::string_view parameter) const { return arguments_.contains(parameter); }
    /// These throw if it was left out.
    const Syntax& operator[](std::string_view parameter) const;
    Term term(std::string_view parameter) const { return compiler_.term((*this)[parameter]); }

private:
    Compiler& compiler_;
    std::string_view name_;
    std::map<std::string_view, const Syntax*> arguments_;
};

/// Settings. A word and a dtype may come with or without quotes.
Tensor settingOf(Compiler& compiler, const Syntax& syntax, DType dtype);
std::string wordOf(const Syntax& syntax);
DType dtypeIn(const Syntax& syntax);

Term callOp(Compiler& compiler, const Op& op, const Syntax& call);
/// Nothing if no helper, or no initializer, has the call's name.
std::optional<Term> callHelper(Compiler& compiler, const Syntax& call);
std::optional<Term> callInitializer(Compiler& compiler, const Syntax& call);
std::vector<std::string> helperNames();

Term subscript(Compiler& compiler, const Term& operand, std::span<const Syntax> indices);

}  // namespace tensorscope::expression
