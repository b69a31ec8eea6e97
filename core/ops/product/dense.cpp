#include "core/graph/op_registry.h"
#include "core/kernels/packed_product.h"
#include "core/ops/control/tensor_list.h"
#include "core/ops/product/fused.h"
#include "core/ops/product/shared_weights.h"

namespace tensorscope {
namespace {

/// The input's last axes, as many as hold a column of the weights, are multiplied by them.
void inferDense(InferContext& c) {
    const Shape weights = c.shape(1).withRank(2);
    const bool isTransposed = c.node().flag("transpose_b");
    const Index depth = weights[isTransposed ? 1 : 0];
    const Shape input = c.node().flag("takes_matrix") ? c.shape(0).withRank(2) : c.shape(0).withRankAtLeast(1);
    int rank = input.rank() - 1;
    while (rank > 0 && !c.node().flag("takes_matrix") && input.from(rank).count() < depth) {
        --rank;
    }
    require(input.from(rank).count() == depth, "matrices of shapes {} and {} cannot be multiplied", input, weights);
    fused::setResultShape(c, input.slice(0, rank) + Shape{weights[isTransposed ? 0 : 1]});
}

class Dense {
public:
    explicit Dense(const KernelContext& c) : epilogue_(fused::epilogueOf(c.node())) {
        const Tensor& weights = c.input(1);
        require(c.isConstant(1) && weights.count() > 0, "its weights must be constant");
        const kernels::MatrixView matrix =
            c.node().flag("transpose_b") ? kernels::MatrixView{0, weights.dim(1), weights.dim(0), 1, weights.dim(1)}
                                         : kernels::MatrixView{0, weights.dim(0), weights.dim(1), weights.dim(1)};
        weights_ = sharedWeightsAs<kernels::PackedMatrix>(
            c, [&] { return std::make_shared<kernels::PackedMatrix>(weights, matrix, fused::affineOf(c.node())); });
        rows_ = kernels::ProductRows::dense(0, matrix.rows, matrix.columns);
    }

    void multiply(const Tensor& input, Tensor& output, const KernelContext& c) {
        kernels::ProductRows::Axis& rows = rows_.axes.back();
        rows.size = input.count() / rows.inputStride;
        weights_->multiply(input, rows_, output, fused::withAddend(epilogue_, c));
    }

private:
    std::shared_ptr<const kernels::PackedMatrix> weights_;
    kernels::ProductRows rows_;
    kernels::Epilogue epilogue_;
};

void runDense(KernelContext& c) {
    c.prepared([&] { return Dense(c); }).multiply(c.input(0), c.makeOutput(0), c);
}

/// One item of a list is too few rows to make reading the weights pay. So once items are asked for in order, this
/// multiplies many at a time, where they lie side by side as the rows of the tensor that the list was made from.
class DenseOfItems {
public:
    explicit DenseOfItems(const KernelContext& c) : dense_(c) {}

    Tensor next(KernelContext& c) {
        const Tensor& item = c.input(0);
        const Index index = c.input(3).toIndex();
        const Shape& shape = c.outputShape(0);
        if (used_ == items_.size() || items_[used_].bytes() != item.bytes()) {
            items_ = {item};
            used_ = 0;
            if (index == lastIndex_ + 1) {
                addNeighbours(objectIn<TensorList>(c.input(2)).elements().stored(), index);
            }
            const Index count = std::ssize(items_);
            products_ = Tensor(DType::Float32, {count * shape.count()});
            dense_.multiply(Tensor::borrow(DType::Float32, {count * item.count()}, item.bytes(), nullptr), products_,
                            c);
        }
        lastIndex_ = index;
        items_[used_] = {};
        return products_.part(static_cast<Index>(used_++) * shape.count(), shape);
    }

private:
    static constexpr Index mostRows = 96;

    void addNeighbours(const Tensors& list, Index index) {
        const Shape shape = items_.front().shape();
        const Index end = std::min(std::ssize(list), index + mostRows / std::max<Index>(shape.slice(0, -1).count(), 1));
        for (Index next = std::max<Index>(index + 1, 0); next < end; ++next) {
            const Tensor& last = items_.back();
            if (list[next].bytes() != last.bytes() + last.byteCount() || list[next].shape() != shape ||
                list[next].dtype() != DType::Float32) {
                return;
            }
            items_.push_back(list[next]);
        }
    }

    Dense dense_;
    /// Holding them keeps their values as they were multiplied. Each product is used once.
    Tensors items_;
    Tensor products_;
    std::size_t used_ = 0;
    Index lastIndex_ = -2;
};

void runDenseOfItem(KernelContext& c) {
    c.setOutput(0, c.prepared([&] { return DenseOfItems(c); }).next(c));
}

}  // namespace

void registerDenseOps(OpRegistry& ops) {
    constexpr std::string_view attributes = "N: int, transpose_b: bool = false, takes_matrix: bool = false";
    ops.add({.name = "_FusedDense",
             .inputs = fused::inputs,
             .outputs = fused::outputs,
             .attributes = attributes,
             .summary = "A product with constant weights, and the ops that follow it.",
             .infer = inferDense,
             .kernel = runDense});
    ops.add({.name = "_FusedDenseOfItem",
             .inputs = "item: float32, weights: float32, list: variant, index: int32",
             .outputs = fused::outputs,
             .attributes = attributes,
             .summary = "Such a product of one item of a list, computed together with the next ones.",
             .infer = inferDense,
             .kernel = runDenseOfItem});
}

}  // namespace tensorscope
