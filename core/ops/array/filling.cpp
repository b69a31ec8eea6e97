// Ops that make a tensor from a few numbers.
#include "core/kernels/cast.h"
#include "core/kernels/progression.h"
#include "core/kernels/rows.h"
#include "core/ops/arguments.h"
#include "core/ops/array/range.h"
#include "core/ops/control/variants.h"
#include "core/tensor/dispatch.h"

namespace tensorscope {
namespace {

void inferGivenShape(InferContext& c) {
    c.setShape(0, c.valueAsShape(0));
}

void inferFill(InferContext& c) {
    require(!c.shape(1).isComplete() || c.shape(1).count() == 1, "the value must be a scalar, but its shape is {}",
            c.shape(1));
    inferGivenShape(c);
}

void runFill(KernelContext& c) {
    c.setOutput(0, filled(c.outputShape(0), c.input(1)));
}

void runZeros(KernelContext& c) {
    c.setOutput(0, Tensor::zeros(c.outputType(0), c.outputShape(0)));
}

void runOnes(KernelContext& c) {
    c.setOutput(0, filled(c.outputShape(0), kernels::cast(Tensor::scalar<std::int32_t>(1), c.outputType(0))));
}

void inferRange(InferContext& c) {
    Tensors bounds;
    for (int i = 0; i < 3; ++i) {
        if (const Tensor* value = c.value(i)) {
            bounds.push_back(kernels::cast(*value, widened(value->dtype())));
        }
    }
    const auto length = [&]<class T>() {
        const T start = bounds[0].only<T>();
        const T limit = bounds[1].only<T>();
        const T delta = bounds[2].only<T>();
        const Index count = rangeLength(start, limit, delta);
        require(delta > 0 ? start <= limit : start >= limit, "steps of {} never lead from {} to {}", delta, start,
                limit);
        return count;
    };
    c.setShape(0, {bounds.size() == 3 ? dispatch(wideRealTypes, bounds[0].dtype(), length) : unknownSize});
}

void runRange(KernelContext& c) {
    kernels::fillWithSteps(c.makeOutput(0), c.input(0), c.input(2));
}

void inferLinSpace(InferContext& c) {
    expectScalarsFrom(c, 0);
    const Index count = sizeInput(c, 2, "the number of values");
    require(count != 0, "the number of values cannot be 0");
    c.setShape(0, {count});
}

void runLinSpace(KernelContext& c) {
    Tensor& output = c.makeOutput(0);
    dispatch(floatTypes, output.dtype(), [&]<class T>() {
        const std::span<T> values = output.mutableValues<T>();
        const T start = c.input(0).only<T>();
        const T stop = c.input(1).only<T>();
        kernels::fillWithSteps(output, c.input(0), Tensor::scalar((stop - start) / static_cast<T>(output.count() - 1)));
        values.back() = stop;
        values.front() = start;
    });
}

void inferOneHot(InferContext& c) {
    const Index axis = c.node().integer("axis");
    require(axis >= -1, "the axis cannot be {}", axis);
    expectScalarsFrom(c, 2);
    Shape shape = c.shape(0);
    shape.insert(axis, sizeInput(c, 1, "the depth"));
    c.setShape(0, shape);
}

Tensor oneHot(const KernelContext& c, Indices hot, const Shape& shape, int axis) {
    const Index depth = shape[axis];
    const Index inner = shape.count(axis + 1, shape.rank());
    const auto isInside = [&](Index position) { return position >= 0 && position < depth; };
    // Where rows are short and many, it is faster to copy each from a table of all, whose last has no hot value.
    if (inner == 1 && depth < 32 && std::ssize(hot) > 32) {
        const Tensor table = oneHot(c, countingIndices(depth + 1), {depth + 1, depth}, 1);
        std::ranges::replace_if(hot, std::not_fn(isInside), depth);
        return kernels::takeRows(table, {.rows = depth + 1, .length = depth}, hot, shape);
    }
    for (Index i = 0, block = 0; i < std::ssize(hot); block += depth * inner) {
        for (Index column = 0; column < inner; ++column, ++i) {
            hot[i] = isInside(hot[i]) ? block + hot[i] * inner + column : kernels::noRow;
        }
    }
    Tensor output = filled(shape, c.input(3));
    kernels::combineRows(output, hot, 1, c.input(2), kernels::Combine::Assign);
    return output;
}

void runOneHot(KernelContext& c) {
    const Shape& shape = c.outputShape(0);
    c.setOutput(0, oneHot(c, c.input(0).toIndices(), shape, shape.axis(c.node().integer("axis"))));
}

OpDef likeRow(std::string_view name, std::string_view summary, void (*kernel)(KernelContext&)) {
    return {.name = name,
            .inputs = "x: T",
            .outputs = "y: T",
            .attributes = "T: type",
            .summary = summary,
            .infer = inferSameShape,
            .kernel = kernel};
}

}  // namespace

void registerFillingOps(OpRegistry& ops) {
    ops.add({.name = "Fill",
             .inputs = "dims: index_type, value: T",
             .outputs = "output: T",
             .attributes = "T: type, index_type: type = int32",
             .summary = "A tensor of the given shape, full of one value.",
             .infer = inferFill,
             .kernel = runFill,
             .moves = "value"});
    ops.add({.name = "Empty",
             .inputs = "shape: int32",
             .outputs = "output: dtype",
             .attributes = "dtype: type, init: bool = false",
             .summary = "A tensor of the given shape to be filled in later; it starts as zeros.",
             .infer = inferGivenShape,
             .kernel = runZeros});
    ops.add(likeRow("ZerosLike", "Zeros in the shape of the input.",
                    [](KernelContext& c) { c.setOutput(0, zerosLikeVariant(c.input(0))); }));
    ops.add(likeRow("OnesLike", "Ones in the shape of the input.", runOnes));
    ops.add({.name = "Range",
             .inputs = "start: Tidx, limit: Tidx, delta: Tidx",
             .outputs = "output: Tidx",
             .attributes = "Tidx: type = int32",
             .summary = "The numbers from a start, in equal steps, up to but without a limit.",
             .infer = inferRange,
             .kernel = runRange,
             .widens = true});
    ops.add({.name = "LinSpace",
             .inputs = "start: T, stop: T, num: Tidx",
             .outputs = "output: T",
             .attributes = "T: type, Tidx: type = int32",
             .summary = "A given number of evenly spaced values, both ends included.",
             .infer = inferLinSpace,
             .kernel = runLinSpace,
             .widens = true});
    ops.add({.name = "OneHot",
             .inputs = "indices: TI, depth: int32, on_value: T, off_value: T",
             .outputs = "output: T",
             .attributes = "axis: int = -1, T: type, TI: type = int64",
             .summary = "Turns each index into a vector that has one value there and another elsewhere.",
             .infer = inferOneHot,
             .kernel = runOneHot});
}

}  // namespace tensorscope
