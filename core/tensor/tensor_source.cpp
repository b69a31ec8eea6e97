#include "core/tensor/tensor_source.h"

#include "core/tensor/ranges.h"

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
    const Tensor whole = read();
    forEachRange(whole.count(), order, progress,
                 [&](Index offset, Index count) { visit(offset, whole.part(offset, {count})); });
}

TensorSourcePointer sourceOf(Tensor tensor) {
    return std::make_shared<MemorySource>(std::move(tensor));
}

}  // namespace tensorscope
