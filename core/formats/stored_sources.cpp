#include "core/formats/stored_sources.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/formats/bytes.h"
#include "core/model/unreadable_source.h"

#include <mutex>

namespace tensorscope {
namespace {

struct RecentValues {
    std::mutex mutex;
    const RangeCache* owner = nullptr;
    Tensor values;
};

RecentValues& recentValues() {
    static RecentValues recent;
    return recent;
}

class DecodedSource final : public TensorSource {
public:
    DecodedSource(DType dtype, const Shape& shape, std::function<Tensor()> decode)
        : TensorSource(dtype, shape), decode_(std::move(decode)) {}

    Tensor read() const override { return decode_(); }
    Tensor readRange(Index offset, Index count) const override { return cache_.readRange(*this, offset, count); }

private:
    std::function<Tensor()> decode_;
    RangeCache cache_;
};

}  // namespace

void adoptStoredValues(Tensor& values, std::endian order) {
    const std::span<std::byte> bytes = mutableBytesOf(values);
    const std::size_t wordSize = sizeOf(values.dtype()) / (isComplex(values.dtype()) ? 2 : 1);
    if (order != std::endian::native) {
        for (std::size_t word = 0; word < bytes.size(); word += wordSize) {
            std::ranges::reverse(bytes.subspan(word, wordSize));
        }
    }
    if (values.dtype() == DType::Bool) {
        std::ranges::replace_if(bytes, [](std::byte byte) { return byte > std::byte{1}; }, std::byte{1});
    }
}

Index storedSize(DType dtype, const Shape& shape) {
    require(shape.isComplete(), "the shape {} is incomplete", shape);
    return checkedMultiply(shape.count(), sizeOf(dtype));
}

std::string damageText(std::string_view path, std::string_view tensorName, std::string_view cause) {
    return fmt::format("{}: tensor '{}' is damaged: {}", path, tensorName, cause);
}

std::string FileRegion::damageText(std::string_view cause) const {
    return tensorscope::damageText(file->path(), tensorName, cause);
}

std::string FileRegion::knownDamage() const {
    if (size == 0 || (offset >= 0 && size > 0 && size <= file->size() - offset)) {
        return {};
    }
    return damageText(fmt::format("the file is cut short: it has {} bytes, but the tensor needs {} from byte {}",
                                  file->size(), size, offset));
}

void FileRegion::read(Index start, std::span<std::byte> target) const {
    try {
        file->read(offset + start, target);
    } catch (const Error& error) {
        fail("tensor '{}': {}", tensorName, error.what());
    }
}

std::string FileRegion::readAll() const {
    const std::string damage = knownDamage();
    require(damage.empty(), "{}", damage);
    requireMemory(size);
    std::string bytes(size, '\0');
    read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

void FileRegion::requireChecksum(std::uint32_t found, std::uint32_t stored) const {
    if (found != stored) {
        withSubject(fmt::format("tensor '{}'", tensorName), [&] { file->requireUnchanged(); });
        throw Error(damageText("its checksum does not match"));
    }
}

FileTensor::FileTensor(DType dtype, const Shape& shape, FileRegion region, std::endian order,
                       std::optional<std::uint32_t> checksum)
    : TensorSource(dtype, shape), region_(std::move(region)), order_(order), checksum_(checksum) {
    const Index needed = storedSize(dtype, shape);
    require(region_.size == needed, "it has {} bytes, but {} {} needs {}", region_.size, dtype, shape, needed);
}

Tensor FileTensor::read() const {
    requireIntact(*this);
    Tensor whole(dtype(), shape());
    readPieces(Order::Concurrent, whole, [](Index /*offset*/, const Tensor& /*piece*/) {});
    return whole;
}

Tensor FileTensor::readRange(Index offset, Index count) const {
    requireIntact(*this);
    require(offset >= 0 && count >= 0 && count <= shape().count() - offset,
            "{} elements from position {} lie outside a tensor of shape {}", count, offset, shape());
    if (count == shape().count()) {
        return read().reshaped({count});
    }
    Tensor values(dtype(), {count});
    region_.read(offset * sizeOf(dtype()), mutableBytesOf(values));
    region_.file->requireUnchanged();
    adoptStoredValues(values, order_);
    return values;
}

void FileTensor::forEachPiece(Order order, Progress& progress, PieceVisitor visit) const {
    requireIntact(*this);
    readPieces(order, Tensor(), [&](Index offset, const Tensor& piece) {
        visit(offset, piece);
        progress.advance(piece.count());
    });
}

void FileTensor::readPieces(Order order, const Tensor& whole, PieceVisitor visit) const {
    const Index perPiece = pieceBytes / sizeOf(dtype());
    Pass pass(*this, perPiece);
    const auto readSome = [&](Index begin, Index end) {
        const Tensor memory = whole ? whole : pass.makeBuffer();
        for (Index i = begin; i < end; ++i) {
            visit(i * perPiece, pass.read(i, memory, whole ? i * perPiece : 0));
        }
    };
    if (order == Order::Concurrent) {
        parallelFor(pass.pieceCount(), pieceBytes, readSome);
    } else {
        readSome(0, pass.pieceCount());
    }
    pass.verify();
}

FileTensor::Pass::Pass(const FileTensor& tensor, Index pieceLength)
    : tensor_(tensor),
      total_(tensor.shape().count()),
      pieceLength_(pieceLength),
      sums_(divideRoundingUp(total_, pieceLength)) {}

Tensor FileTensor::Pass::makeBuffer() const {
    return Tensor(tensor_.dtype(), {std::min(pieceLength_, total_)});
}

Tensor FileTensor::Pass::read(Index piece, const Tensor& memory, Index at) {
    const Index offset = piece * pieceLength_;
    Tensor values = memory.part(at, {std::min(pieceLength_, total_ - offset)});
    tensor_.region_.read(offset * sizeOf(values.dtype()), mutableBytesOf(values));
    if (tensor_.checksum_) {
        sums_[piece].add(bytesOf(values));
    }
    adoptStoredValues(values, tensor_.order_);
    return values;
}

void FileTensor::Pass::verify() const {
    const FileRegion& region = tensor_.region_;
    if (!tensor_.checksum_) {
        return region.file->requireUnchanged();
    }
    const Index pieceSize = pieceLength_ * sizeOf(tensor_.dtype());
    Crc32c sum;
    sum.addPieces(sums_, pieceSize, region.size - (pieceCount() - 1) * pieceSize);
    region.requireChecksum(sum.masked(), *tensor_.checksum_);
}

RangeCache::~RangeCache() {
    RecentValues& recent = recentValues();
    const std::lock_guard lock(recent.mutex);
    if (recent.owner == this) {
        recent.owner = nullptr;
        recent.values = {};
    }
}

Tensor RangeCache::readRange(const TensorSource& source, Index offset, Index count) const {
    RecentValues& recent = recentValues();
    std::unique_lock lock(recent.mutex);
    if (recent.owner != this) {
        lock.unlock();
        Tensor values = source.read();
        lock.lock();
        recent.owner = this;
        recent.values = std::move(values);
    }
    return recent.values.part(offset, {count});
}

TensorSourcePointer decodedSource(DType dtype, const Shape& shape, std::function<Tensor()> decode) {
    return std::make_shared<DecodedSource>(dtype, shape, std::move(decode));
}

TensorSourcePointer damagedSource(DType dtype, const Shape& shape, std::string message) {
    return std::make_shared<UnreadableSource>(dtype, shape, std::move(message));
}

TensorSourcePointer unsupportedSource(DType dtype, const Shape& shape, const FileRegion& region) {
    const std::string message = fmt::format("{}: tensor '{}' has {} values, which Tensorscope cannot read",
                                            region.file->path(), region.tensorName, dtype);
    return decodedSource(dtype, shape, [message]() -> Tensor { throw Error(message); });
}

void requireIntact(const TensorSource& source) {
    const std::string damage = source.knownDamage();
    require(damage.empty(), "{}", damage);
}

}  // namespace tensorscope
