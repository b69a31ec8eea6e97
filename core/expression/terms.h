#pragma once

#include "core/graph/graph_builder.h"

#include <span>

namespace tensorscope::expression {

/// The value of a part of an expression: a node's output, or a literal that has yet to meet a dtype.
struct Term {
    Term(Output node) : output(node) {}
    Term(Tensor value) : literal(std::move(value)) {}

    Output output = {};
    /// Numbers are int64 or float64 here, so that they lose nothing before their dtype is known.
    Tensor literal = {};
    /// For the first output of an op, how many it has.
    int outputCount = 1;
};

inline Term whole(Index number) {
    return Tensor::scalar(number);
}

/// Whether a literal can be a `dtype` without changing by more than rounding.
bool fits(const Tensor& literal, DType dtype);
/// Throws unless it fits.
Tensor converted(const Tensor& literal, DType dtype);

/// A GraphBuilder with NumPy's rules for dtypes and operators.
class TermGraph : public GraphBuilder {
public:
    TermGraph();

    /// For a literal number, int32 or float32 unless that is too narrow.
    DType typeOf(const Term& term) const;
    Shape shapeOf(const Term& term) const;
    /// The dtype in which these are combined. Literals take that of the others if they can.
    DType commonType(std::span<const Term> terms) const;
    /// Throws unless it is known before the run, as a literal or a small tensor is.
    Tensor known(const Term& term) const;

    Output as(const Term& term, DType dtype);
    /// These leave alone what already is a number, or a float or complex number.
    Term asNumbers(const Term& term);
    Term asFloats(const Term& term);

    /// An op on terms that each keep their own dtype.
    Output apply(std::string_view op, const std::vector<Term>& inputs, const Attributes& attributes = {});

    Term list(std::span<const Term> items, int axis = 0);
    Term prefix(std::string_view symbol, const Term& operand);
    Term infix(std::string_view symbol, const Term& left, const Term& right);

private:
    std::vector<Output> allAs(std::span<const Term> terms, DType dtype);
    Output matrixProduct(Output left, Output right);
};

}  // namespace tensorscope::expression
