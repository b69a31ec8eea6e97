#include "core/formats/checkpoint/bundle_values.h"

#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/formats/bytes.h"
#include "core/formats/crc32c.h"
#include "core/graph/wire.h"

#include <google/protobuf/io/coded_stream.h>

namespace tensorscope {
namespace {

constexpr std::size_t checksumSize = sizeof(std::uint32_t);
constexpr std::size_t longestVarint = 10;

/// Walks the bytes of a tensor whose elements have lengths.
class Cursor {
public:
    Cursor(const FileRegion& region, std::string_view bytes) : region_(region), rest_(bytes) {}

    std::uint64_t takeLength() {
        google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(rest_.data()),
                                                      static_cast<int>(std::min(rest_.size(), longestVarint)));
        std::uint64_t length = 0;
        requireFit(stream.ReadVarint64(&length));
        take(stream.CurrentPosition());
        return length;
    }

    std::string_view take(std::uint64_t size) {
        requireFit(size <= rest_.size());
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(size);
        return taken;
    }

    void finish() const { requireFit(rest_.empty()); }

private:
    void requireFit(bool fits) const {
        if (!fits) {
            region_.file->requireUnchanged();
            throw Error(region_.damageText("the lengths of its elements do not add up to its size"));
        }
    }

    const FileRegion& region_;
    std::string_view rest_;
};

/// A string's length is stored as a varint, but enters the checksum in this form.
std::string lengthAsSummed(std::uint64_t length, std::endian order) {
    return std::in_range<std::uint32_t>(length) ? bytesOfInteger(static_cast<std::uint32_t>(length), order)
                                                : bytesOfInteger(length, order);
}

Tensor readStrings(const Shape& shape, const FileRegion& region, std::endian order, std::uint32_t checksum) {
    const std::string bytes = region.readAll();
    Tensor strings(DType::String, shape);
    Cursor cursor(region, bytes);
    Crc32c sum;
    std::vector<std::uint64_t> lengths(strings.count());
    for (std::uint64_t& length : lengths) {
        length = cursor.takeLength();
        sum.add(lengthAsSummed(length, order));
    }
    sum.add(cursor.take(checksumSize));
    std::ranges::transform(lengths, strings.mutableData<std::string>(), [&](std::uint64_t length) {
        const std::string_view string = cursor.take(length);
        sum.add(string);
        return string;
    });
    cursor.finish();
    region.requireChecksum(sum.masked(), checksum);
    return strings;
}

std::uint32_t writeStrings(OutputFile& file, const Tensor& strings) {
    Crc32c sum;
    for (const std::string& string : strings.values<std::string>()) {
        std::array<std::uint8_t, longestVarint> varint{};
        auto* end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(string.size(), varint.data());
        file.write(std::as_bytes(std::span(varint.data(), end)));
        sum.add(lengthAsSummed(string.size(), std::endian::little));
    }
    const auto write = [&](std::string_view bytes) {
        file.write(bytes);
        sum.add(bytes);
    };
    write(bytesOfInteger(sum.masked()));
    std::ranges::for_each(strings.values<std::string>(), write);
    return sum.masked();
}

class StoredVariant final : public Object {
public:
    explicit StoredVariant(std::string_view typeName) : typeName_(printable(typeName)) {}
    std::string describe() const override { return "stored " + typeName_; }

private:
    std::string typeName_;
};

/// Variants, and dtypes that we do not know: their bytes can be verified and copied, but not understood.
class OpaqueTensor final : public TensorSource {
public:
    OpaqueTensor(DType dtype, const Shape& shape, FileRegion region, std::uint32_t checksum)
        : TensorSource(dtype, shape), region_(std::move(region)), checksum_(checksum) {}

    Tensor read() const override {
        return dtype() == DType::Variant ? variantsIn(region_.readAll())
                                         : unsupportedSource(dtype(), shape(), region_)->read();
    }

    std::string knownDamage() const override { return region_.knownDamage(); }

    std::uint32_t copyTo(OutputFile& file) const {
        const std::string bytes = region_.readAll();
        if (dtype() == DType::Variant) {
            variantsIn(bytes);
        } else {
            region_.requireChecksum(Crc32c().add(bytes).masked(), checksum_);
        }
        file.write(bytes);
        return checksum_;
    }

private:
    Tensor variantsIn(std::string_view bytes) const {
        constexpr int typeNameField = 1;
        Tensor variants(DType::Variant, shape());
        Cursor cursor(region_, bytes);
        Crc32c sum;
        for (ObjectPointer& variant : variants.mutableValues<ObjectPointer>()) {
            const std::uint64_t length = cursor.takeLength();
            const std::string_view message = cursor.take(length);
            sum.add(bytesOfInteger(length)).add(message).add(cursor.take(checksumSize));
            variant = std::make_shared<StoredVariant>(wireField(message, typeNameField).bytes);
        }
        cursor.finish();
        region_.requireChecksum(sum.masked(), checksum_);
        return variants;
    }

    FileRegion region_;
    std::uint32_t checksum_;
};

}  // namespace

TensorSourcePointer bundleValues(DType dtype, const Shape& shape, const FileRegion& region, std::endian order,
                                 std::uint32_t checksum) {
    if (std::string damage = region.knownDamage(); !damage.empty()) {
        return damagedSource(dtype, shape, std::move(damage));
    }
    if (isPlain(dtype)) {
        return std::make_shared<FileTensor>(dtype, shape, region, order, checksum);
    }
    require(shape.isComplete() && (sizeOf(dtype) == 0 || shape.count() <= region.size),
            "its {} bytes cannot hold {} {}", region.size, dtype, shape);
    if (dtype == DType::String) {
        return decodedSource(dtype, shape, [=] { return readStrings(shape, region, order, checksum); });
    }
    return std::make_shared<OpaqueTensor>(dtype, shape, region, checksum);
}

std::uint32_t writeBundleValues(OutputFile& file, const TensorSource& source, Progress& progress) {
    if (isPlain(source.dtype())) {
        Crc32c sum;
        source.forEachPiece(TensorSource::Order::Sequential, progress, [&](Index /*offset*/, const Tensor& piece) {
            sum.add(bytesOf(piece));
            file.write(bytesOf(piece));
        });
        return sum.masked();
    }
    progress.advance(source.shape().count());
    if (source.dtype() == DType::String) {
        return writeStrings(file, source.read());
    }
    return dynamic_cast<const OpaqueTensor&>(source).copyTo(file);
}

bool isWritableToBundle(const TensorSource& source) {
    return isPlain(source.dtype()) || source.dtype() == DType::String ||
           dynamic_cast<const OpaqueTensor*>(&source) != nullptr;
}

}  // namespace tensorscope
