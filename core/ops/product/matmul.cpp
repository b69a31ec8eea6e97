#include "core/kernels/matmul.h"
#include "core/base/error.h"
#include "core/graph/op_registry.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/packed_product.h"
#include "core/ops/product/fused.h"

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

/// The input's last axes, as many as hold a column of the weights, are multiplied by them.
void inferDense(InferContext& c) {
    const Shape weights = c.shape(1).withRank(2);
    const Index depth = weights[c.node().flag("transpose_b") ? 1 : 0];
    int rank = c.shape(0).withRankAtLeast(1).rank() - 1;
    while (rank > 0 && c.shape(0).from(rank).count() < depth) {
        --rank;
    }
    require(c.shape(0).from(rank).count() == depth, "matrices of shapes {} and {} cannot be multiplied", c.shape(0),
            weights);
    fused::setResultShape(c, c.shape(0).slice(0, rank) + Shape{weights[c.node().flag("transpose_b") ? 0 : 1]});
}

void runDense(KernelContext& c) {
    struct Dense {
        kernels::PackedMatrix weights;
        kernels::ProductRows rows;
        kernels::Epilogue epilogue;
    };
    const Dense& dense = c.prepared([&] {
        const Tensor& weights = c.input(1);
        require(c.isConstant(1) && weights.count() > 0, "its weights must be constant");
        const kernels::MatrixView matrix =
            c.node().flag("transpose_b") ? kernels::MatrixView{0, weights.dim(1), weights.dim(0), 1, weights.dim(1)}
                                         : kernels::MatrixView{0, weights.dim(0), weights.dim(1), weights.dim(1)};
        return Dense{{weights, matrix, fused::affineOf(c.node())},
                     kernels::ProductRows::dense(c.input(0).count() / matrix.rows, matrix.rows, matrix.columns),
                     fused::epilogueOf(c.node())};
    });
    dense.weights.multiply(c.input(0), dense.rows, c.makeOutput(0), fused::withAddend(dense.epilogue, c));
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
    ops.add({.name = "_FusedDense",
             .inputs = fused::inputs,
             .outputs = fused::outputs,
             .attributes = "N: int, transpose_b: bool = false",
             .summary = "A product with constant weights, and the ops that follow it.",
             .infer = inferDense,
             .kernel = runDense});
}

}  // namespace tensorscope
