#include "core/kernels/matmul.h"
#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"

namespace tensorscope {
namespace {

bool isBatched(const Node& node) {
    return node.op->name.starts_with("Batch");
}

kernels::Transposes transposesOf(const Node& node) {
    return isBatched(node) ? kernels::Transposes{node.flag("adj_x"), node.flag("adj_y")}
                           : kernels::Transposes{node.flag("transpose_a"), node.flag("transpose_b")};
}

void inferMatMul(InferContext& c) {
    c.setShape(0, kernels::matmulShape(c.shape(0).withRank(2), c.shape(1).withRank(2), transposesOf(c.node())));
}

void inferBatchMatMul(InferContext& c) {
    c.setShape(0, kernels::matmulShape(c.shape(0), c.shape(1), transposesOf(c.node())));
}

/// The first version does not broadcast.
void inferOldBatchMatMul(InferContext& c) {
    const Shape batch = merge(c.shape(0).slice(0, -2), c.shape(1).slice(0, -2));
    const auto matrices = [&](int input) { return batch + c.shape(input).from(-2).withRank(2); };
    c.setShape(0, kernels::matmulShape(matrices(0), matrices(1), transposesOf(c.node())));
}

double costMatMul(const InferContext& c) {
    return 2 * costPerOutputElement(c) * static_cast<double>(c.shape(0)[transposesOf(c.node()).left ? -2 : -1]);
}

void runMatMul(KernelContext& c) {
    const kernels::Transposes transposes = transposesOf(c.node());
    const auto operand = [&](int input, bool isTransposed) {
        const Tensor values = kernels::cast(c.input(input), widened(c.outputType(0)));
        const bool isAdjoint = isTransposed && isBatched(c.node()) && isComplex(values.dtype());
        return isAdjoint ? kernels::apply(kernels::element::conjugate, values) : values;
    };
    c.setOutput(0, kernels::matmul(operand(0, transposes.left), operand(1, transposes.right), transposes));
}

}  // namespace

void registerMatMulOps(OpRegistry& ops) {
    const auto add = [&](OpDef row) {
        row.cost = costMatMul;
        row.kernel = runMatMul;
        row.widens = true;
        ops.add(row);
    };
    add({.name = "MatMul",
         .inputs = "a: T, b: T",
         .outputs = "product: T",
         .attributes = "transpose_a: bool = false, transpose_b: bool = false, T: type, grad_a: bool = false, grad_b: "
                       "bool = false",
         .summary = "The product of two matrices.",
         .infer = inferMatMul});
    add({.name = "SparseMatMul",
         .inputs = "a: Ta, b: Tb",
         .outputs = "product: float32",
         .attributes = "transpose_a: bool = false, transpose_b: bool = false, a_is_sparse: bool = false, b_is_sparse: "
                       "bool = false, Ta: type = float32, Tb: type = float32",
         .summary = "The product of two matrices that may hold many zeros.",
         .infer = inferMatMul});
    constexpr std::string_view batchAttributes =
        "T: type, adj_x: bool = false, adj_y: bool = false, grad_x: bool = false, grad_y: bool = false";
    add({.name = "BatchMatMul",
         .inputs = "x: T, y: T",
         .outputs = "output: T",
         .attributes = batchAttributes,
         .summary = "Matrix products over the last two axes.",
         .infer = inferOldBatchMatMul});
    add({.name = "BatchMatMulV2",
         .inputs = "x: T, y: T",
         .outputs = "output: T",
         .attributes = batchAttributes,
         .summary = "Matrix products over the last two axes; the others broadcast.",
         .infer = inferBatchMatMul});
    add({.name = "BatchMatMulV3",
         .inputs = "x: Ta, y: Tb",
         .outputs = "output: Tout",
         .attributes = "Ta: type, Tb: type, Tout: type, adj_x: bool = false, adj_y: bool = false, grad_x: bool = "
                       "false, grad_y: bool = false",
         .summary = "Broadcast matrix products of any dtypes.",
         .infer = inferBatchMatMul});
}

}  // namespace tensorscope
