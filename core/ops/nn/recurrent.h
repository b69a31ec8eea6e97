#pragma once

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"
#include "core/kernels/packed_product.h"

// What the fused LSTM and GRU ops share.
namespace tensorscope {

Tensor columnsOf(const Tensor& matrix, Index begin, Index count);
Tensor sideBySide(std::span<const Tensor> matrices);
Tensor sideBySide(const Tensor& left, const Tensor& right);

/// The rows [begin, end) of a matrix of weights, packed for many products.
class Weights {
public:
    Weights(const Tensor& matrix, Index begin, Index end);
    explicit Weights(const Tensor& matrix) : Weights(matrix, 0, matrix.dim(0)) {}

    /// The product along the last axis of `x`.
    Tensor appliedTo(const Tensor& x) const;

private:
    Index columns_;
    kernels::PackedMatrix packed_;
};

/// What `pack()` returns, kept from earlier runs if those inputs are constant.
template <class Pack>
const auto& packedWeights(KernelContext& c, std::initializer_list<int> inputs, const Pack& pack) {
    auto& kept = c.prepared([&] { return std::optional<decltype(pack())>(); });
    if (!kept || !std::ranges::all_of(inputs, [&](int input) { return c.isConstant(input); })) {
        kept = pack();
    }
    return *kept;
}

/// Two operations for each weight in those inputs, for each row of input X.
template <int X, int... Weights>
double costOfProducts(const InferContext& c) {
    return 2 * static_cast<double>(c.shape(X).slice(0, -1).count()) *
           static_cast<double>((c.shape(Weights).count() + ...));
}

}  // namespace tensorscope
