#pragma once

#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"

// What the fused LSTM and GRU ops share.
namespace tensorscope {

Tensor columnsOf(const Tensor& matrix, Index begin, Index count);
Tensor sideBySide(std::span<const Tensor> matrices);
Tensor sideBySide(const Tensor& left, const Tensor& right);

void setOutputs(KernelContext& c, std::span<const Tensor> outputs);

/// Two operations for each weight in those inputs, for each row of input X.
template <int X, int... Weights>
double costOfProducts(const InferContext& c) {
    return 2 * static_cast<double>(c.shape(X).slice(0, -1).count()) *
           static_cast<double>((c.shape(Weights).count() + ...));
}

}  // namespace tensorscope
