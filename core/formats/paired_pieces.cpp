#include "core/formats/paired_pieces.h"

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/formats/checkpoint/bundle.h"
#include "core/formats/stored_sources.h"

namespace tensorscope {
namespace {

/// Up to here, holding a tensor whole is better than reading it twice.
constexpr Index mostHeldValues = Index{1} << 24;

const FileTensor* asFileTensor(const TensorSource& source) {
    const auto* bundled = dynamic_cast<const BundleTensor*>(&source);
    return dynamic_cast<const FileTensor*>(bundled != nullptr ? &bundled->values() : &source);
}

void readTogether(const FileTensor& a, const FileTensor& b, Progress& progress, PairVisitor visit) {
    const Index length = pieceBytes / std::max(sizeOf(a.dtype()), sizeOf(b.dtype()));
    FileTensor::Pass passA(a, length);
    FileTensor::Pass passB(b, length);
    parallelFor(passA.pieceCount(), pieceBytes, [&](Index begin, Index end) {
        const Tensor bufferA = passA.makeBuffer();
        const Tensor bufferB = passB.makeBuffer();
        for (Index i = begin; i < end; ++i) {
            const Tensor piece = passA.read(i, bufferA);
            visit(i * length, piece, passB.read(i, bufferB));
            progress.advance(piece.count());
        }
    });
    passA.verify();
    passB.verify();
}

}  // namespace

void forEachPairOfPieces(const TensorSource& a, const TensorSource& b, Progress& progress, PairVisitor visit) {
    using Order = TensorSource::Order;
    requireIntact(a);
    requireIntact(b);
    if (asFileTensor(a) != nullptr && asFileTensor(b) != nullptr) {
        return readTogether(*asFileTensor(a), *asFileTensor(b), progress, visit);
    }
    if (b.shape().count() <= mostHeldValues) {
        const Tensor whole = b.read();
        return a.forEachPiece(Order::Concurrent, progress, [&](Index offset, const Tensor& piece) {
            visit(offset, piece, whole.part(offset, {piece.count()}));
        });
    }
    // A range has no checksum, so that takes a pass of its own.
    Progress uncounted;
    b.forEachPiece(Order::Concurrent, uncounted, [&](Index /*offset*/, const Tensor& /*piece*/) { progress.check(); });
    a.forEachPiece(Order::Sequential, progress, [&](Index offset, const Tensor& piece) {
        visit(offset, piece, b.readRange(offset, piece.count()));
    });
}

}  // namespace tensorscope
