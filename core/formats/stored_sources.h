#pragma once

#include "core/base/input_file.h"
#include "core/formats/crc32c.h"
#include "core/tensor/tensor_source.h"

#include <bit>
#include <functional>
#include <optional>

namespace tensorscope {

/// A piece of this size stays in the second-level cache while it is read, summed and visited.
inline constexpr Index pieceBytes = 128 << 10;

/// Turns plain values as a file has them into values that we can compute with.
void adoptStoredValues(Tensor& values, std::endian order);

/// The bytes that a file needs for so many plain values. Throws if the shape is incomplete or absurd.
Index storedSize(DType dtype, const Shape& shape);

std::string damageText(std::string_view path, std::string_view tensorName, std::string_view cause);

/// Where a tensor's bytes lie.
struct FileRegion {
    std::shared_ptr<const InputFile> file;
    std::string tensorName;
    Index offset = 0;
    Index size = 0;

    std::string damageText(std::string_view cause) const;
    /// Why the region is not all in the file; else empty.
    std::string knownDamage() const;
    void read(Index start, std::span<std::byte> target) const;
    std::string readAll() const;
    void requireChecksum(std::uint32_t found, std::uint32_t stored) const;
};

/// Plain row-major values in a file, read straight to where they are needed.
class FileTensor : public TensorSource {
public:
    /// One pass over the values, in pieces of equal length that any threads may read in any order.
    class Pass {
    public:
        Pass(const FileTensor& tensor, Index pieceLength);

        Index pieceCount() const { return std::ssize(sums_); }
        /// Memory for any one piece.
        Tensor makeBuffer() const;
        /// Reads a piece into `memory` from position `at`, and gives that part of it.
        Tensor read(Index piece, const Tensor& memory, Index at = 0);
        /// Once every piece was read, throws unless the checksum matches.
        void verify() const;

    private:
        const FileTensor& tensor_;
        Index total_;
        Index pieceLength_;
        std::vector<Crc32c> sums_;
    };

    /// `checksum` is a masked CRC-32C. Throws unless the region has the size for that dtype and shape.
    FileTensor(DType dtype, const Shape& shape, FileRegion region, std::endian order = std::endian::little,
               std::optional<std::uint32_t> checksum = std::nullopt);

    Tensor read() const override;
    Tensor readRange(Index offset, Index count) const override;
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override;
    std::string knownDamage() const override { return region_.knownDamage(); }

private:
    /// Reads into `whole` if there is one, else into a buffer for each worker.
    void readPieces(Order order, const Tensor& whole, PieceVisitor visit) const;

    FileRegion region_;
    std::endian order_;
    std::optional<std::uint32_t> checksum_;
};

/// The values of another source, for a subclass that adds what its file says about them.
class ForwardingSource : public TensorSource {
public:
    explicit ForwardingSource(TensorSourcePointer values)
        : TensorSource(values->dtype(), values->shape()), values_(std::move(values)) {}

    const TensorSource& values() const { return *values_; }

    Tensor read() const override { return values_->read(); }
    Tensor readRange(Index offset, Index count) const override { return values_->readRange(offset, count); }
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override {
        values_->forEachPiece(order, progress, visit);
    }
    std::string knownDamage() const override { return values_->knownDamage(); }

private:
    TensorSourcePointer values_;
};

/// Serves readRange for a source that can only be read whole. A table asks for many ranges in a row, so the values
/// that were last read in this way, by any source, stay in memory.
class RangeCache {
public:
    ~RangeCache();
    Tensor readRange(const TensorSource& source, Index offset, Index count) const;
};

/// Values that can only be decoded whole.
TensorSourcePointer decodedSource(DType dtype, const Shape& shape, std::function<Tensor()> decode);

/// A tensor that is listed, but whose every read fails with `message`.
TensorSourcePointer damagedSource(DType dtype, const Shape& shape, std::string message);

/// A tensor of a dtype that no Tensor can have, such as an 8-bit float.
TensorSourcePointer unsupportedSource(DType dtype, const Shape& shape, const FileRegion& region);

/// Throws the source's known damage, if it has any.
void requireIntact(const TensorSource& source);

}  // namespace tensorscope
