#include "core/base/error.h"
#include "core/kernels/cast.h"
#include "core/ops/control/variants.h"
#include "core/ops/math/element_rows.h"

namespace tensorscope {
namespace {

constexpr ElementSignature complexPart{"input: T", "output: Tout", inferSameShape,
                                       "T: type = complex64, Tout: type = float32"};

/// A long sum of 16-bit floats is rounded once.
void runAddN(KernelContext& c) {
    const DType dtype = c.input(0).dtype();
    if (c.inputCount() > 2 && (dtype == DType::Float32 || dtype == DType::Float64)) {
        Tensors terms;
        for (int i = 0; i < c.inputCount(); ++i) {
            terms.push_back(c.input(i));
        }
        c.setOutput(0, kernels::applyInTurn(element::add, terms));
        return;
    }
    Tensor sum = kernels::cast(c.takeInput(0), widened(dtype));
    for (int i = 1; i < c.inputCount(); ++i) {
        Tensor term = kernels::cast(c.takeInput(i), widened(dtype));
        sum = dtype == DType::Variant ? addVariants(sum, term)
                                      : kernels::apply(element::add, std::move(sum), std::move(term));
    }
    c.setOutput(0, kernels::cast(sum, dtype));
}

/// The quotient of 16-bit floats is rounded to their precision before it is rounded to a whole number.
template <const kernels::ElementOp& op>
void runWholeDivision(KernelContext& c) {
    const DType dtype = c.input(0).dtype();
    if (dtype == DType::Float16 || dtype == DType::BFloat16) {
        const Tensor quotient = kernels::apply(element::divide, c.input(0), c.input(1));
        c.setOutput(0, kernels::apply(op, quotient, kernels::scalarOf(dtype, 1)));
    } else {
        runElementOp(c, op);
    }
}

void inferClip(InferContext& c) {
    for (const int bound : {1, 2}) {
        require(c.shape(bound).rank() <= 0 || compatible(c.shape(bound), c.shape(0)),
                "a bound must be a scalar or have the shape {}, but has the shape {}", c.shape(0), c.shape(bound));
    }
    inferSameShape(c);
}

void runClip(KernelContext& c) {
    c.setOutput(
        0, kernels::apply(element::maximum, kernels::apply(element::minimum, c.takeInput(0), c.input(2)), c.input(1)));
}

void addUnaryRows(OpRegistry& ops) {
    addElementRow<element::abs>(ops, "Abs", unary, "The absolute value.");
    addElementRow<element::negate>(ops, "Neg", unary, "The negative.");
    addElementRow<element::sign>(ops, "Sign", unary, "-1, 0 or 1, by the sign.");
    addElementRow<element::square>(ops, "Square", unary, "The square.");
    addElementRow<element::reciprocal>(ops, "Reciprocal", unary, "1 / x.");
    addElementRow<element::reciprocal>(ops, "Inv", unary, "1 / x.");
    addElementRow<element::sqrt>(ops, "Sqrt", unary, "The square root.");
    addElementRow<element::rsqrt>(ops, "Rsqrt", unary, "1 over the square root.");
    addElementRow<element::floor>(ops, "Floor", unary, "Rounds down.");
    addElementRow<element::ceil>(ops, "Ceil", unary, "Rounds up.");
    addElementRow<element::round>(ops, "Round", unary,
                                  "Rounds to the nearest whole number, and a tie to the even one.");
    addElementRow<element::round>(ops, "Rint", unary, "Rounds to the nearest whole number, and a tie to the even one.");
}

void addBinaryRows(OpRegistry& ops) {
    addElementRow<element::add>(ops, "Add", binary, "x + y. Strings are joined.");
    addElementRow<element::add>(ops, "AddV2", binary, "x + y.");
    addElementRow<element::subtract>(ops, "Sub", binary, "x - y.");
    addElementRow<element::multiply>(ops, "Mul", binary, "x * y.");
    addElementRow<element::multiplyNoNan>(ops, "MulNoNan", binary, "x * y, but 0 wherever y is 0.");
    addElementRow<element::divide>(ops, "Div", binary, "x / y. Integers round towards 0.");
    addElementRow<element::divide>(ops, "RealDiv", binary, "x / y.");
    addElementRow<element::divideNoNan>(ops, "DivNoNan", binary, "x / y, but 0 wherever y is 0.");
    addElementRow<element::xDivY>(ops, "Xdivy", binary, "x / y, but 0 wherever x is 0.");
    addElementRow(ops, "TruncateDiv", binary, "x / y, rounded towards 0.", runWholeDivision<element::truncateDivide>,
                  element::truncateDivide.floatLoop());
    addElementRow(ops, "FloorDiv", binary, "x / y, rounded down.", runWholeDivision<element::floorDivide>,
                  element::floorDivide.floatLoop());
    addElementRow<element::truncateModulo>(ops, "Mod", binary, "The remainder of x / y, with the sign of x.");
    addElementRow<element::truncateModulo>(ops, "TruncateMod", binary, "The remainder of x / y, with the sign of x.");
    addElementRow<element::floorModulo>(ops, "FloorMod", binary, "The remainder of x / y, with the sign of y.");
    addElementRow<element::pow>(ops, "Pow", binary, "x to the power y.");
    addElementRow<element::squaredDifference>(ops, "SquaredDifference", binary, "The square of x - y.");
    addElementRow<element::maximum>(ops, "Maximum", binary, "The larger of x and y.");
    addElementRow<element::minimum>(ops, "Minimum", binary, "The smaller of x and y.");
    addElementRow<element::nextAfter>(ops, "NextAfter",
                                      {"x1: T, x2: T", "output: T", inferBroadcast, "T: type = float32"},
                                      "The number next to x1 in the direction of x2.");
}

void addComplexRows(OpRegistry& ops) {
    addElementRow<element::real>(ops, "Real", complexPart, "The real part.");
    addElementRow<element::imaginary>(ops, "Imag", complexPart, "The imaginary part.");
    addElementRow<element::angle>(ops, "Angle", complexPart, "The argument of a complex number, in radians.");
    addElementRow<element::abs>(ops, "ComplexAbs", {"x: T", "y: Tout", inferSameShape, complexPart.attributes},
                                "The magnitude of a complex number.");
    addElementRow<element::conjugate>(ops, "Conj", {"input: T", "output: T", inferSameShape, "T: type = complex64"},
                                      "The complex conjugate.");
    addElementRow<element::complex>(
        ops, "Complex", {"real: T, imag: T", "out: Tout", inferBroadcast, "T: type = float32, Tout: type = complex64"},
        "Makes complex numbers from their two parts.");
}

}  // namespace

void registerArithmeticOps(OpRegistry& ops) {
    addUnaryRows(ops);
    addBinaryRows(ops);
    addComplexRows(ops);
    addElementRow(ops, "AddN", {"inputs: N*T", "sum: T", inferMergedShape, "N: int, T: type"},
                  "Adds tensors of one shape.", runAddN);
    addElementRow(ops, "AccumulateNV2", {"inputs: N*T", "sum: T", inferMergedShape, "N: int, T: type, shape: shape"},
                  "Adds tensors of one shape.", runAddN);
    addElementRow(ops, "ClipByValue", {"t: T, clip_value_min: T, clip_value_max: T", "output: T", inferClip},
                  "Moves each value into a range.", runClip);
}

}  // namespace tensorscope
