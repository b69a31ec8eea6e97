#include "core/kernels/cast.h"

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/kernels/element_ops.h"

namespace tensorscope {
namespace {

/// 0 for a dtype that is no floating-point type.
int fractionBitsOf(DType dtype) {
    switch (dtype) {
        case DType::BFloat16:
            return 7;
        case DType::Float16:
            return 10;
        case DType::Float32:
        case DType::Complex64:
            return 23;
        case DType::Float64:
        case DType::Complex128:
            return 52;
        default:
            return 0;
    }
}

/// Clears the bits that `target` has no room for, so that the cast does not round.
Tensor truncatedFor(DType target, const Tensor& tensor) {
    const int kept = fractionBitsOf(target);
    const int held = fractionBitsOf(tensor.dtype());
    // TensorFlow rounds this pair whatever the attribute says.
    const bool alwaysRounds = tensor.dtype() == DType::Float64 && target == DType::BFloat16;
    if (kept == 0 || held <= kept || sizeOf(tensor.dtype()) < 4 || alwaysRounds) {
        return tensor;
    }
    const DType word = held == fractionBitsOf(DType::Float32) ? DType::Int32 : DType::Int64;
    const Tensor words = tensor.reinterpreted(word, {tensor.byteCount() / sizeOf(word)});
    const Tensor mask = Tensor::ofIndices(word, {}, Indices{Index{-1} << (held - kept)});
    return kernels::apply(kernels::element::bitwiseAnd, words, mask).reinterpreted(tensor.dtype(), tensor.shape());
}

void inferCast(InferContext& c) {
    inferSameShape(c);
    // A partly known shape often changes its integer type on the way to a Reshape. A run has no partial values.
    const DType target = c.output(0).dtype;
    if (c.calls() != nullptr && c.fact(0).isPartial && (target == DType::Int32 || target == DType::Int64)) {
        const Indices values = c.fact(0).value.toIndices();
        if (std::ranges::all_of(values, [](Index value) { return std::in_range<std::int32_t>(value); })) {
            c.setIndices(0, c.shape(0), values);
        }
    }
}

void runCast(KernelContext& c) {
    const DType target = c.outputType(0);
    const bool truncates = c.prepared([&] { return c.node().flag("Truncate"); });
    c.setOutput(0, kernels::cast(truncates ? truncatedFor(target, c.input(0)) : c.input(0), target));
}

}  // namespace

void registerCastOps(OpRegistry& ops) {
    ops.add({.name = "Cast",
             .inputs = "x: SrcT",
             .outputs = "y: DstT",
             .attributes = "SrcT: type, DstT: type, Truncate: bool = false",
             .summary = "Converts each value to another dtype.",
             .infer = inferCast,
             .kernel = runCast});
}

}  // namespace tensorscope
