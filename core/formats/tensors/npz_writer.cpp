// libzip pulls each member's bytes, while a TensorSource pushes them, so the few records of an uncompressed archive
// are written here. They always take the ZIP64 form, which suits every size.
#include "core/base/text_encoding.h"
#include "core/formats/bytes.h"
#include "core/formats/tensors/npy.h"

#include <isa-l/crc.h>

#include <unordered_set>

namespace tensorscope {
namespace {

constexpr std::size_t longestName = 65'000;
constexpr std::uint16_t zip64Version = 45;
constexpr std::uint32_t seeZip64 = 0xffffffff;

std::string u16(std::uint16_t value) {
    return bytesOfInteger(value);
}

std::string u32(std::uint32_t value) {
    return bytesOfInteger(value);
}

std::string u64(std::uint64_t value) {
    return bytesOfInteger(value);
}

struct Member {
    std::string name;
    Index offset = 0;
    Index size = 0;
    std::uint32_t crc = 0;

    std::string localHeader() const {
        const std::string extra = zip64Field(u64(size) + u64(size));
        return "PK\3\4" + commonFields(extra) + name + extra;
    }

    std::string directoryEntry() const {
        const std::string extra = zip64Field(u64(size) + u64(size) + u64(offset));
        const std::string commentDiskAndAttributes(10, '\0');
        return "PK\1\2" + u16(zip64Version) + commonFields(extra) + commentDiskAndAttributes + u32(seeZip64) + name +
               extra;
    }

private:
    static std::string zip64Field(const std::string& values) { return u16(1) + u16(values.size()) + values; }

    std::string commonFields(const std::string& extra) const {
        constexpr std::uint16_t nameIsUtf8 = 1 << 11;
        constexpr std::uint16_t uncompressed = 0;
        constexpr std::uint32_t startOf1980 = 0x0021'0000;
        return u16(zip64Version) + u16(nameIsUtf8) + u16(uncompressed) + u32(startOf1980) + u32(crc) + u32(seeZip64) +
               u32(seeZip64) + u16(name.size()) + u16(extra.size());
    }
};

void writeDirectory(OutputFile& file, const std::string& directory, std::size_t count) {
    const Index start = file.position();
    file.write(directory);
    // NumPy knows an empty archive only by the plain end record.
    if (count == 0) {
        return file.write("PK\5\6" + std::string(18, '\0'));
    }
    const Index end = file.position();
    const std::string totals = u16(zip64Version) + u16(zip64Version) + u32(0) + u32(0) + u64(count) + u64(count) +
                               u64(directory.size()) + u64(start);
    file.write("PK\6\6" + u64(totals.size()) + totals);
    file.write("PK\6\7" + u32(0) + u64(end) + u32(1));
    file.write("PK\5\6" + u32(0) + u32(seeZip64) + u32(seeZip64) + u32(seeZip64) + u16(0));
}

/// An unpacker would follow `..` out of its folder.
std::string memberNameFor(std::string_view tensorName) {
    std::string name(tensorName);
    for (std::size_t start = 0, end = 0; (end = name.find_first_of("/\\", start)) != std::string::npos;
         start = end + 1) {
        if (name.compare(start, end - start, "..") == 0) {
            name[end] = '_';
        }
    }
    return name;
}

Fit fitInNpz(const StoredTensor& tensor) {
    if (!isUtf8(tensor.name) || tensor.name.find('\0') != std::string::npos || tensor.name.size() > longestName) {
        return {DType::Invalid, "cannot have that name"};
    }
    Fit fit = fitInNpy(tensor);
    if (const std::string name = memberNameFor(tensor.name); fit.dtype != DType::Invalid && name != tensor.name) {
        fit.loss += fmt::format("{}gets the name '{}'", fit.loss.empty() ? "" : " and ", name);
    }
    return fit;
}

void writeNpz(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress) {
    std::string directory;
    std::unordered_set<std::string> names;
    for (const OutgoingTensor& tensor : tensors) {
        Member member{memberNameFor(tensor.name) + ".npy", file.position()};
        require(names.insert(member.name).second, "{}: two tensors would be named '{}'", file.path(), member.name);
        file.write(member.localHeader());
        encodeNpy(tensor, progress, [&](std::span<const std::byte> bytes) {
            member.crc =
                crc32_gzip_refl(member.crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
            member.size += std::ssize(bytes);
            file.write(bytes);
        });
        file.overwrite(member.offset, member.localHeader());
        directory += member.directoryEntry();
    }
    writeDirectory(file, directory, tensors.size());
}

}  // namespace

TensorWriter npzWriter() {
    return {{".npz", "NumPy archive", true}, fitInNpz, writeNpz};
}

}  // namespace tensorscope
