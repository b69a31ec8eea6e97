#include "core/base/progress.h"
#include "core/formats/bytes.h"
#include "core/formats/stored_sources.h"
#include "core/formats/tensors/npy.h"
#include "core/formats/tensors/zip_archive.h"

namespace tensorscope {
namespace {

using ArchivePointer = std::shared_ptr<const ZipArchive>;

constexpr std::string_view arraySuffix = ".npy";

class NpzTensor final : public TensorSource {
public:
    NpzTensor(ArchivePointer archive, Index member, std::string subject, const NpyHeader& header)
        : TensorSource(header.dtype, header.shape),
          archive_(std::move(archive)),
          member_(member),
          subject_(std::move(subject)),
          header_(header) {}

    Tensor read() const override {
        return withSubject(subject_, [&] {
            ZipMember member(*archive_, member_);
            member.skip(header_.dataOffset);
            Tensor values = decodeNpyValues(header_, [&](std::span<std::byte> bytes) { member.read(bytes); });
            archive_->file().requireUnchanged();
            return values;
        });
    }

    Tensor readRange(Index offset, Index count) const override {
        const bool isNearStart = offset >= 0 && offset < pieceBytes && count >= 0 && count <= shape().count() - offset;
        if (!header_.isStreamable() || !isNearStart) {
            return cache_.readRange(*this, offset, count);
        }
        return withSubject(subject_, [&] {
            ZipMember member(*archive_, member_);
            member.skip(header_.dataOffset + offset * header_.itemSize);
            Tensor values(dtype(), {count});
            readValues(member, values);
            return values;
        });
    }

    /// A member can only be unpacked from its start, so the pieces come in order.
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override {
        const Index total = shape().count();
        if (!header_.isStreamable() || header_.dataSize <= pieceBytes) {
            return TensorSource::forEachPiece(order, progress, visit);
        }
        ZipMember member = withSubject(subject_, [&] { return ZipMember(*archive_, member_); });
        withSubject(subject_, [&] { member.skip(header_.dataOffset); });
        const Tensor buffer(dtype(), {pieceBytes / header_.itemSize});
        for (Index offset = 0; offset < total; offset += buffer.count()) {
            Tensor piece = buffer.part(0, {std::min(buffer.count(), total - offset)});
            withSubject(subject_, [&] { readValues(member, piece); });
            visit(offset, piece);
            progress.advance(piece.count());
        }
    }

private:
    void readValues(ZipMember& member, Tensor& values) const {
        member.read(mutableBytesOf(values));
        archive_->file().requireUnchanged();
        adoptStoredValues(values, header_.order);
    }

    ArchivePointer archive_;
    Index member_;
    std::string subject_;
    NpyHeader header_;
    RangeCache cache_;
};

TensorSourcePointer openArray(const ArchivePointer& archive, Index index, std::string_view name) {
    const std::string subject = fmt::format("{}: tensor '{}'", archive->file().path(), name);
    try {
        ZipMember member(*archive, index);
        const NpyHeader header = readNpyHeader([&](Index count) {
            std::string bytes(count, '\0');
            member.read(std::as_writable_bytes(std::span(bytes)));
            return bytes;
        });
        require(member.size() - header.dataOffset == header.dataSize, "is damaged: it has {} bytes, but {} {} needs {}",
                member.size() - header.dataOffset, header.dtype, header.shape, header.dataSize);
        return std::make_shared<NpzTensor>(archive, index, subject, header);
    } catch (const Error& error) {
        return damagedSource(DType::Invalid, Shape::unknown(), fmt::format("{}: {}", subject, error.what()));
    }
}

class NpzReader final : public FormatReader {
public:
    /// Keras and PyTorch files are ZIP archives too, so the first member must be an array.
    Match sniff(const InputFile& file) const override {
        constexpr std::size_t nameLengthOffset = 26;
        constexpr std::size_t nameOffset = 30;
        constexpr Index emptyArchiveSize = 22;
        const std::string head = headOf(file, nameOffset);
        if (head.starts_with("PK\5\6") && file.size() == emptyArchiveSize) {
            return Match::Certain;
        }
        if (!head.starts_with("PK\3\4") || head.size() < nameOffset) {
            return Match::No;
        }
        const Index nameEnd = Index{nameOffset} + readLittleEndian<std::uint16_t>(head, nameLengthOffset);
        return headOf(file, nameEnd).ends_with(arraySuffix) ? Match::Certain : Match::No;
    }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& progress) const override {
        const auto archive = withSubject(file->path(), [&] { return std::make_shared<const ZipArchive>(file); });
        progress.begin("Listing arrays", archive->memberCount());
        std::vector<StoredTensor> tensors;
        std::vector<std::string> notices;
        for (Index index = 0; index < archive->memberCount(); ++index) {
            std::string name = archive->memberName(index);
            if (name.ends_with(arraySuffix)) {
                name.resize(name.size() - arraySuffix.size());
                tensors.push_back({name, openArray(archive, index, name)});
            } else if (!name.ends_with('/')) {
                notices.push_back(fmt::format("{}: the member '{}' is not an array", file->path(), name));
            }
            progress.advance();
        }
        Model model = modelOfTensors(*file, "NumPy archive", std::move(tensors));
        model.notices = std::move(notices);
        return model;
    }
};

}  // namespace

const FormatReader& npzReader() {
    static const NpzReader reader;
    return reader;
}

}  // namespace tensorscope
