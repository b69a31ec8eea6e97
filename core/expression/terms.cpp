#include "core/expression/terms.h"

#include "core/base/error.h"
#include "core/base/result.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/model/input_values.h"
#include "core/ops/builtin_ops.h"

#include <cmath>

namespace tensorscope::expression {
namespace {

/// Each can stand for those before it.
enum class Family { Bool, Integer, Float, Complex, Other };

Family familyOf(DType dtype) {
    if (isInteger(dtype) || isQuantized(dtype)) {
        return Family::Integer;
    }
    if (isFloating(dtype) || isComplex(dtype)) {
        return isComplex(dtype) ? Family::Complex : Family::Float;
    }
    return dtype == DType::Bool ? Family::Bool : Family::Other;
}

bool isUnsigned(DType dtype) {
    return dtype == DType::UInt8 || dtype == DType::UInt16 || dtype == DType::UInt32 || dtype == DType::UInt64;
}

/// Whether float32's digits are too few for it.
bool needsDoubles(DType dtype) {
    return sizeOf(dtype) > (familyOf(dtype) == Family::Integer ? 2 : isComplex(dtype) ? 8 : 4);
}

DType promoted(DType a, DType b) {
    if (a == b) {
        return a;
    }
    const auto [lower, higher] = std::minmax({familyOf(a), familyOf(b)});
    require(higher != Family::Other, "{} and {} values cannot be combined", a, b);
    if (lower == Family::Bool) {
        return a == DType::Bool ? b : a;
    }
    const DType wider = sizeOf(a) > sizeOf(b) ? a : b;
    if (higher == Family::Integer) {
        const bool holdsBoth = isUnsigned(a) == isUnsigned(b) || (!isUnsigned(wider) && sizeOf(a) != sizeOf(b));
        if (!holdsBoth && (a == DType::UInt64 || b == DType::UInt64)) {
            return DType::Float64;
        }
        return holdsBoth ? wider : sizeOf(wider) < 4 ? DType::Int32 : DType::Int64;
    }
    const bool isDouble = needsDoubles(a) || needsDoubles(b);
    if (higher == Family::Complex) {
        return isDouble ? DType::Complex128 : DType::Complex64;
    }
    return isDouble ? DType::Float64 : DType::Float32;
}

bool isLiteral(const Term& term) {
    return static_cast<bool>(term.literal);
}

Tensor stacked(std::span<const Term> literals) {
    const Shape item = literals.empty() ? Shape{} : literals.front().literal.shape();
    DType dtype = literals.empty() ? DType::Int64 : literals.front().literal.dtype();
    for (const Term& term : literals) {
        require(term.literal.shape() == item, "its rows differ in shape: {} and {}", item, term.literal.shape());
        dtype = promoted(dtype, term.literal.dtype());
    }
    Tensor whole(dtype, Shape{std::ssize(literals)} + item);
    for (Index i = 0; i < std::ssize(literals); ++i) {
        const Tensor& row = literals[i].literal;
        copyElements(whole, i * row.count(), row.dtype() == dtype ? row : kernels::cast(row, dtype), 0, row.count());
    }
    return whole;
}

/// Whether two bare whole numbers give what int64 cannot hold, as 10 ** 20 and 10 ** -3 do.
bool leavesInt64(std::string_view symbol, const Tensor& left, const Tensor& right) {
    // A long double holds every int64 exactly.
    const auto a = static_cast<long double>(converted(left, DType::Int64).toIndex());
    const auto b = static_cast<long double>(converted(right, DType::Int64).toIndex());
    const auto isOutside = [](long double result) { return result < -0x1p63L || result >= 0x1p63L; };
    if (symbol == "**") {
        return b < 0 || isOutside(std::pow(a, b));
    }
    return (symbol == "+" && isOutside(a + b)) || (symbol == "-" && isOutside(a - b)) ||
           (symbol == "*" && isOutside(a * b));
}

struct Operator {
    std::string_view symbol;
    std::string_view op;
    /// Without one, bools count as 0 and 1.
    std::string_view opForBools = {};
};

constexpr auto infixOperators = std::to_array<Operator>({
    {"+", "Add"},
    {"-", "Sub"},
    {"*", "Mul"},
    {"/", "RealDiv"},
    {"//", "FloorDiv"},
    {"%", "FloorMod"},
    {"**", "Pow"},
    {"@", "BatchMatMulV2"},
    {"==", "Equal", "Equal"},
    {"!=", "NotEqual", "NotEqual"},
    {"<", "Less"},
    {"<=", "LessEqual"},
    {">", "Greater"},
    {">=", "GreaterEqual"},
    {"&", "BitwiseAnd", "LogicalAnd"},
    {"|", "BitwiseOr", "LogicalOr"},
    {"^", "BitwiseXor", "NotEqual"},
});

}  // namespace

bool fits(const Tensor& literal, DType dtype) {
    return attempt([&] { converted(literal, dtype); }).has_value();
}

Tensor converted(const Tensor& literal, DType dtype) {
    if (literal.dtype() == dtype) {
        return literal;
    }
    return literal.count() == 0 ? Tensor(dtype, literal.shape()) : convertValues(literal, dtype);
}

TermGraph::TermGraph() : GraphBuilder(builtinOps()) {}

DType TermGraph::typeOf(const Term& term) const {
    if (!term.literal) {
        return fact(term.output).dtype;
    }
    const DType wide = term.literal.dtype();
    const DType narrow = wide == DType::Int64 ? DType::Int32 : wide == DType::Float64 ? DType::Float32 : wide;
    return fits(term.literal, narrow) ? narrow : wide;
}

Shape TermGraph::shapeOf(const Term& term) const {
    return term.literal ? term.literal.shape() : fact(term.output).shape;
}

DType TermGraph::commonType(std::span<const Term> terms) const {
    std::optional<DType> common;
    for (const Term& term : terms) {
        if (!term.literal) {
            common = promoted(common.value_or(typeOf(term)), typeOf(term));
        }
    }
    DType dtype =
        common ? *common
               : typeOf(std::ranges::max(terms, {}, [&](const Term& term) { return familyOf(term.literal.dtype()); }));
    for (const Term& term : terms) {
        if (term.literal && (familyOf(term.literal.dtype()) > familyOf(dtype) || !fits(term.literal, dtype))) {
            dtype = promoted(dtype, typeOf(term));
        }
    }
    return dtype;
}

Tensor TermGraph::known(const Term& term) const {
    if (term.literal) {
        return term.literal;
    }
    const Fact& value = fact(term.output);
    require(value.value && !value.isPartial, "this value must be known before anything runs");
    return value.value;
}

Output TermGraph::as(const Term& term, DType dtype) {
    if (term.literal) {
        return constant(converted(term.literal, dtype)).asOutput();
    }
    return typeOf(term) == dtype ? term.output : add("Cast", {term.output}, {{"DstT", dtype}}).asOutput();
}

Term TermGraph::asNumbers(const Term& term) {
    const DType dtype = typeOf(term);
    require(isPlain(dtype), "it takes numbers, not {} values", dtype);
    if (isQuantized(dtype)) {
        return apply("Bitcast", {term}, {{"type", storageOf(dtype)}});
    }
    return dtype == DType::Bool ? as(term, DType::Int32) : term;
}

Term TermGraph::asFloats(const Term& term) {
    const DType dtype = typeOf(term);
    if (isFloating(dtype) || isComplex(dtype)) {
        return term;
    }
    return as(asNumbers(term), needsDoubles(dtype) && !term.literal ? DType::Float64 : DType::Float32);
}

Output TermGraph::apply(std::string_view op, const std::vector<Term>& inputs, const Attributes& attributes) {
    std::vector<Operand> operands;
    for (const Term& input : inputs) {
        operands.emplace_back(as(input, typeOf(input)));
    }
    return add(op, operands, attributes).asOutput();
}

Term TermGraph::list(std::span<const Term> items, int axis) {
    if (axis == 0 && std::ranges::all_of(items, isLiteral)) {
        return stacked(items);
    }
    return op("Pack").addInputList(allAs(items, commonType(items))).set("axis", Index{axis}).build().asOutput();
}

Term TermGraph::prefix(std::string_view symbol, const Term& operand) {
    if (symbol == "~") {
        return apply(typeOf(operand) == DType::Bool ? "LogicalNot" : "Invert", {operand});
    }
    Term numbers = asNumbers(operand);
    if (symbol == "+") {
        return numbers;
    }
    return numbers.literal ? Term(kernels::apply(kernels::element::negate, numbers.literal)) : apply("Neg", {numbers});
}

Term TermGraph::infix(std::string_view symbol, const Term& left, const Term& right) {
    const Operator& row = *std::ranges::find(infixOperators, symbol, &Operator::symbol);
    const std::array operands{left, right};
    const bool areLiterals = left.literal && right.literal;
    // Two bare numbers give a third, which has yet to meet a dtype: 1 / 3 is as exact as the tensor that it scales.
    const bool areBare = areLiterals && left.literal.rank() == 0 && right.literal.rank() == 0;
    DType dtype = areBare ? promoted(left.literal.dtype(), right.literal.dtype()) : commonType(operands);
    if (dtype == DType::Bool && row.opForBools.empty()) {
        dtype = areBare ? DType::Int64 : DType::Int32;
    }
    if (symbol == "/" && isInteger(dtype)) {
        dtype = areBare || (needsDoubles(dtype) && !areLiterals) ? DType::Float64 : DType::Float32;
    }
    if (areBare && dtype == DType::Int64 && leavesInt64(symbol, left.literal, right.literal)) {
        dtype = DType::Float64;
    }
    const std::vector<Output> inputs = allAs(operands, dtype);
    if (symbol == "@") {
        return matrixProduct(inputs[0], inputs[1]);
    }
    const Output result = add(dtype == DType::Bool ? row.opForBools : row.op, {inputs[0], inputs[1]}).asOutput();
    if (dtype == DType::Float64 && typeOf(result) == DType::Bool && isInteger(typeOf(left)) &&
        isInteger(typeOf(right))) {
        // A uint64 and a signed integer that round to the same float are not negative, so uint64 tells them apart.
        const auto exact = [&](const Term& term) { return apply("Cast", {term}, {{"DstT", DType::UInt64}}); };
        return apply("SelectV2",
                     {apply("Equal", {inputs[0], inputs[1]}), apply(row.op, {exact(left), exact(right)}), result});
    }
    return areBare && fact(result).value ? Term(fact(result).value) : result;
}

std::vector<Output> TermGraph::allAs(std::span<const Term> terms, DType dtype) {
    std::vector<Output> outputs;
    for (const Term& term : terms) {
        outputs.push_back(as(term, dtype));
    }
    return outputs;
}

/// A vector is a row on the left and a column on the right.
Output TermGraph::matrixProduct(Output left, Output right) {
    Indices addedAxes;
    const auto asMatrix = [&](Output operand, Index axis) {
        if (fact(operand).shape.rank() != 1) {
            return operand;
        }
        addedAxes.push_back(axis);
        return apply("ExpandDims", {operand, Tensor::scalar(axis)});
    };
    const Output product = apply("BatchMatMulV2", {asMatrix(left, -2), asMatrix(right, -1)});
    return addedAxes.empty() ? product : apply("Squeeze", {product}, {{"squeeze_dims", addedAxes}});
}

}  // namespace tensorscope::expression
