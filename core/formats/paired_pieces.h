#pragma once

#include "core/tensor/tensor_source.h"

namespace tensorscope {

/// Receives a flat position, and the values of both tensors from there as vectors of one length.
using PairVisitor = Callback<void(Index, const Tensor&, const Tensor&)>;

/// TensorSource::forEachPiece for two tensors of one shape: it may call `visit` from several threads at once, and
/// verifies both checksums. Two tensors that lie in files as they do in memory are read once, on all workers.
void forEachPairOfPieces(const TensorSource& a, const TensorSource& b, Progress& progress, PairVisitor visit);

}  // namespace tensorscope
