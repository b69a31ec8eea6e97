#include "core/base/error.h"
#include "core/kernels/reduce.h"
#include "core/ops/math/element_rows.h"

namespace tensorscope {
namespace {

enum class Broadcasts { Yes, Perhaps, No };

Broadcasts whetherBroadcast(const Shape& a, const Shape& b) {
    if (!a.hasRank() || !b.hasRank()) {
        return Broadcasts::Perhaps;
    }
    Broadcasts answer = Broadcasts::Yes;
    for (int axis = -1; axis >= -std::min(a.rank(), b.rank()); --axis) {
        if (a[axis] == 1 || b[axis] == 1) {
            continue;
        }
        if (a[axis] == unknownSize || b[axis] == unknownSize) {
            answer = Broadcasts::Perhaps;
        } else if (a[axis] != b[axis]) {
            return Broadcasts::No;
        }
    }
    return answer;
}

/// Where it is no error, shapes that do not broadcast give a single "unequal".
void inferEquality(InferContext& c) {
    const Broadcasts broadcasts = whetherBroadcast(c.shape(0), c.shape(1));
    if (broadcasts == Broadcasts::Yes || c.node().flag("incompatible_shape_error")) {
        inferBroadcast(c);
    } else if (broadcasts == Broadcasts::No) {
        c.setShape(0, {});
    }
}

template <bool wantsEqual>
void runEquality(KernelContext& c) {
    if (whetherBroadcast(c.input(0).shape(), c.input(1).shape()) == Broadcasts::No) {
        c.setOutput(0, Tensor::scalar(!wantsEqual));
    } else {
        runElementOp(c, wantsEqual ? element::equal : element::notEqual);
    }
}

void runApproximateEqual(KernelContext& c) {
    const Tensor distance = kernels::apply(element::abs, kernels::apply(element::subtract, c.input(0), c.input(1)));
    c.setOutput(0, kernels::apply(element::lessEqual, distance,
                                  kernels::scalarOf(distance.dtype(), c.node().real("tolerance"))));
}

void inferSelect(InferContext& c) {
    const Shape& condition = c.shape(0);
    Shape shape = merge(c.shape(1), c.shape(2));
    if (condition.rank() == 1) {
        shape = shape.withRankAtLeast(1);
        require(compatible(condition, {shape[0]}), "a condition of shape {} cannot choose rows of shape {}", condition,
                shape);
        shape.set(0, mergeSizes(shape[0], condition[0]));
    } else if (condition.rank() > 1) {
        shape = merge(shape, condition);
    }
    c.setShape(0, shape);
}

void runSelect(KernelContext& c) {
    Shape conditionShape = c.input(0).shape();
    while (conditionShape.rank() < c.input(1).rank()) {
        conditionShape.append(1);
    }
    c.setOutput(0, kernels::select(c.input(0).reshaped(conditionShape), c.input(1), c.input(2)));
}

void runSelectV2(KernelContext& c) {
    c.setOutput(0, kernels::select(c.input(0), c.input(1), c.input(2)));
}

void runCheckNumerics(KernelContext& c) {
    const auto holdsAny = [&](const kernels::ElementOp& kind) {
        return kernels::reduceAll(kernels::Reduction::Max, kernels::apply(kind, c.input(0))).only<bool>();
    };
    const bool hasNan = holdsAny(element::isNan);
    const bool hasInf = holdsAny(element::isInf);
    if (hasNan || hasInf) {
        fail("{}: the tensor has {} values", c.node().text("message"),
             hasNan && hasInf ? "Inf and NaN" : (hasNan ? "NaN" : "Inf"));
    }
    c.setOutput(0, c.takeInput(0));
}

constexpr ElementSignature test{"x: T", "y: bool", inferSameShape};
constexpr ElementSignature comparison{"x: T, y: T", "z: bool", inferBroadcast};
constexpr ElementSignature connective{"x: bool, y: bool", "z: bool", inferBroadcast, ""};
constexpr ElementSignature equality{"x: T, y: T", "z: bool", inferEquality,
                                    "T: type, incompatible_shape_error: bool = true"};

void addComparisonRows(OpRegistry& ops) {
    addElementRow(ops, "Equal", equality, "x == y.", runEquality<true>);
    addElementRow(ops, "NotEqual", equality, "x != y.", runEquality<false>);
    addElementRow(ops, "ApproximateEqual",
                  {"x: T, y: T", "z: bool", inferMergedShape, "T: type, tolerance: float = 1e-05"},
                  "Whether x and y differ by no more than a tolerance.", runApproximateEqual);
    addElementRow<element::less>(ops, "Less", comparison, "x < y.");
    addElementRow<element::lessEqual>(ops, "LessEqual", comparison, "x <= y.");
    addElementRow<element::greater>(ops, "Greater", comparison, "x > y.");
    addElementRow<element::greaterEqual>(ops, "GreaterEqual", comparison, "x >= y.");
    addElementRow<element::isNan>(ops, "IsNan", test, "Which values are NaN.");
    addElementRow<element::isInf>(ops, "IsInf", test, "Which values are infinite.");
    addElementRow<element::isFinite>(ops, "IsFinite", test, "Which values are neither NaN nor infinite.");
}

void addBitRows(OpRegistry& ops) {
    addElementRow<element::logicalNot>(ops, "LogicalNot", {"x: bool", "y: bool", inferSameShape, ""}, "Not x.");
    addElementRow<element::logicalAnd>(ops, "LogicalAnd", connective, "x and y.");
    addElementRow<element::logicalOr>(ops, "LogicalOr", connective, "x or y.");
    addElementRow<element::invert>(ops, "Invert", unary, "Flips every bit.");
    addElementRow<element::bitwiseAnd>(ops, "BitwiseAnd", binary, "The bits that are set in both.");
    addElementRow<element::bitwiseOr>(ops, "BitwiseOr", binary, "The bits that are set in either.");
    addElementRow<element::bitwiseXor>(ops, "BitwiseXor", binary, "The bits that are set in just one.");
    addElementRow<element::leftShift>(ops, "LeftShift", binary, "Shifts the bits of x up by y places.");
    addElementRow<element::rightShift>(ops, "RightShift", binary,
                                       "Shifts the bits of x down by y places, keeping its sign.");
    addElementRow<element::populationCount>(ops, "PopulationCount", {"x: T", "y: uint8", inferSameShape},
                                            "How many bits are set.");
}

}  // namespace

void registerLogicOps(OpRegistry& ops) {
    addComparisonRows(ops);
    addBitRows(ops);
    addElementRow(ops, "Select", {"condition: bool, t: T, e: T", "output: T", inferSelect},
                  "Takes each element, or each row, from one of two tensors.", runSelect);
    addElementRow(ops, "SelectV2", {"condition: bool, t: T, e: T", "output: T", inferBroadcast},
                  "Takes each element from one of two tensors, with broadcasting.", runSelectV2);
    ops.addEach({"CheckNumerics", "CheckNumericsV2"},
                {.inputs = "tensor: T",
                 .outputs = "output: T",
                 .attributes = "T: type, message: string",
                 .summary = "Passes its input on, or fails if that holds a NaN or an infinity.",
                 .infer = inferSameShape,
                 .kernel = runCheckNumerics,
                 .effect = Effect::Stateful});
}

}  // namespace tensorscope
