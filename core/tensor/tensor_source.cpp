#include "core/tensor/tensor_source.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace tensorscope {
namespace {

class MemorySource final : public TensorSource {
public:
    explicit MemorySource(Tensor tensor) : TensorSource(tensor.dtype(), tensor.shape()), tensor_(std::move(tensor)) {}

    Tensor read() const override { return tensor_; }

private:
    Tensor tensor_;
};

}  // namespace

Tensor TensorSource::readRange(Index offset, Index count) const {
    return read().part(offset, {count});
}

void TensorSource::forEachPiece(Order order, Progress& progress, PieceVisitor visit) const {
    constexpr Index pieceCount = 1 << 16;
    const Tensor whole = read();
    const auto visitPieces = [&](Index begin, Index end) {
        for (Index piece = begin; piece < end; ++piece) {
            const Index offset = piece * pieceCount;
            const Index count = std::min(pieceCount, whole.count() - offset);
            visit(offset, whole.part(offset, {count}));
            progress.advance(count);
        }
    };
    const Index pieces = divideRoundingUp(whole.count(), pieceCount);
    if (order == Order::Concurrent) {
        parallelFor(pieces, pieceCount, visitPieces);
    } else {
        visitPieces(0, pieces);
    }
}

TensorSourcePointer sourceOf(Tensor tensor) {
    return std::make_shared<MemorySource>(std::move(tensor));
}

}  // namespace tensorscope
