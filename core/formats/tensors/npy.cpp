#include "core/formats/tensors/npy.h"

#include "core/base/checked_math.h"
#include "core/base/parse_number.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/base/text_encoding.h"
#include "core/formats/bytes.h"
#include "core/formats/stored_sources.h"
#include "core/kernels/strided.h"

#include <numeric>
#include <utility>

namespace tensorscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr Index longestHeader = 1 << 20;
constexpr Index mostPadding = Index{4} << 30;
constexpr std::size_t dataAlignment = 64;

struct TypeCode {
    std::string_view code;
    DType dtype;
};

constexpr std::array<TypeCode, 14> typeCodes{{
    {"b1", DType::Bool},
    {"i1", DType::Int8},
    {"i2", DType::Int16},
    {"i4", DType::Int32},
    {"i8", DType::Int64},
    {"u1", DType::UInt8},
    {"u2", DType::UInt16},
    {"u4", DType::UInt32},
    {"u8", DType::UInt64},
    {"f2", DType::Float16},
    {"f4", DType::Float32},
    {"f8", DType::Float64},
    {"c8", DType::Complex64},
    {"c16", DType::Complex128},
}};

Index sizeFromText(std::string_view text) {
    // Python 2 marks long integers with an L.
    const Index size = parseNumber<Index>(text.substr(0, text.size() - (text.ends_with('L') ? 1 : 0))).value_or(-1);
    require(size >= 0, "its header is damaged: '{}' is not a size", printable(text));
    return size;
}

/// The header is a Python dictionary. This gives its text from the start of one key's value.
std::string_view valueOf(std::string_view dictionary, std::string_view key) {
    const std::size_t start = std::min(dictionary.find(fmt::format("'{}'", key)),  //
                                       dictionary.find(fmt::format("\"{}\"", key)));
    const std::size_t colon = dictionary.find(':', start);
    require(colon != std::string_view::npos, "its header is damaged: it has no '{}'", key);
    return trimmed(dictionary.substr(colon + 1));
}

Shape parseShape(std::string_view text) {
    const std::size_t end = text.find(')');
    require(text.starts_with('(') && end != std::string_view::npos, "its header is damaged: the shape is no tuple");
    Indices sizes;
    for (const std::string_view size : split(text.substr(1, end - 1), ',')) {
        if (!trimmed(size).empty()) {
            sizes.push_back(sizeFromText(trimmed(size)));
        }
    }
    return Shape(sizes);
}

void parseType(std::string_view text, NpyHeader& header) {
    require(!text.starts_with('['), "holds records with named fields, which are not a tensor");
    require(text.starts_with('\'') || text.starts_with('"'), "its header is damaged: the type is no text");
    std::string_view code = text.substr(1, text.find(text[0], 1) - 1);
    header.order = code.starts_with('>') ? std::endian::big : std::endian::little;
    code.remove_prefix(code.find_first_of("<>|=") == 0 ? 1 : 0);
    require(!code.starts_with('O'), "holds pickled Python objects, which are refused because loading them runs code");

    header.isUnicode = code.starts_with('U');
    if (header.isUnicode || code.starts_with('S')) {
        header.dtype = DType::String;
        header.itemSize = checkedMultiply(sizeFromText(code.substr(1)), header.isUnicode ? 4 : 1);
        return;
    }
    const auto found = std::ranges::find(typeCodes, code, &TypeCode::code);
    require(found != typeCodes.end(), "holds NumPy's type '{}', which no tensor has", printable(code.substr(0, 20)));
    header.dtype = found->dtype;
    header.itemSize = sizeOf(header.dtype);
}

/// The length in bytes of the first `count` characters of valid UTF-8.
std::size_t utf8Length(std::string_view text, Index count) {
    std::size_t length = 0;
    for (; count > 0; --count) {
        length += std::max(1, std::countl_one(static_cast<unsigned char>(text[length])));
    }
    return length;
}

Tensor decodeStrings(const NpyHeader& header, const Shape& shape, Callback<void(std::span<std::byte>)> read) {
    Tensor bytes(DType::UInt8, {header.dataSize});
    read(mutableBytesOf(bytes));
    std::string_view rest(reinterpret_cast<const char*>(bytes.bytes()), bytes.count());
    std::optional<std::string> converted;
    if (header.isUnicode) {
        converted = toUtf8(rest, header.order == std::endian::big ? "UCS-4BE" : "UCS-4LE");
        require(converted.has_value(), "its strings are not valid Unicode");
        rest = *converted;
    }
    Tensor strings(DType::String, shape);
    for (std::string& string : strings.mutableValues<std::string>()) {
        const std::size_t length = header.isUnicode ? utf8Length(rest, header.itemSize / 4) : header.itemSize;
        const std::string_view padded = rest.substr(0, length);
        string = padded.substr(0, padded.find_last_not_of('\0') + 1);
        rest.remove_prefix(length);
    }
    return strings;
}

std::string headerFor(std::string_view type, const Shape& shape) {
    std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                                   fmt::join(shape.sizes(), ", "), shape.rank() == 1 ? "," : "");
    const std::string start = std::string(magic) + '\1' + '\0';
    const std::size_t used = start.size() + sizeof(std::uint16_t) + text.size() + 1;
    text.append((dataAlignment - used % dataAlignment) % dataAlignment, ' ').push_back('\n');
    return start + bytesOfInteger(static_cast<std::uint16_t>(text.size())) + text;
}

/// Every string is padded to the length of the longest.
Index widthFor(const Tensor& strings) {
    Index width = 1;
    for (const std::string& string : strings.values<std::string>()) {
        width = std::max(width, std::ssize(string));
    }
    return width;
}

Fit fitOfStrings(const Tensor& strings) {
    const Index width = widthFor(strings);
    Index padding = 0;
    bool endsInZero = false;
    for (const std::string& string : strings.values<std::string>()) {
        padding += width - std::ssize(string);
        endsInZero = endsInZero || string.ends_with('\0');
    }
    if (padding > mostPadding) {
        return {DType::Invalid, fmt::format("would need {} of padding", byteCountText(padding))};
    }
    return {DType::String, endsInZero ? "loses the zero bytes at the ends of its strings" : ""};
}

class NpyReader final : public FormatReader {
public:
    Match sniff(const InputFile& file) const override {
        return headOf(file, std::ssize(magic)) == magic ? Match::Certain : Match::No;
    }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& /*progress*/) const override {
        Index position = 0;
        const NpyHeader header = withSubject(file->path(), [&] {
            return readNpyHeader([&](Index count) {
                require(count <= file->size() - position, "is cut short: it ends inside its header");
                return file->read(std::exchange(position, position + count), count);
            });
        });
        const FileRegion region{file, stemOf(*file), header.dataOffset, header.dataSize};
        require(region.knownDamage().empty(), "{}", region.knownDamage());
        TensorSourcePointer source;
        if (header.isStreamable()) {
            source = std::make_shared<FileTensor>(header.dtype, header.shape, region, header.order);
        } else {
            source = decodedSource(header.dtype, header.shape, [header, region] {
                Tensor values = withSubject(region.file->path(), [&] {
                    return decodeNpyValues(header, [&](std::span<std::byte> bytes) { region.read(0, bytes); });
                });
                region.file->requireUnchanged();
                return values;
            });
        }
        return modelOfTensors(*file, "NumPy array", {{region.tensorName, source}});
    }
};

void writeNpy(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress) {
    encodeNpy(tensors.front(), progress, [&](std::span<const std::byte> bytes) { file.write(bytes); });
}

}  // namespace

NpyHeader readNpyHeader(Callback<std::string(Index)> nextBytes) {
    const std::string start = nextBytes(std::ssize(magic) + 2);
    require(start.starts_with(magic), "is not a NumPy array");
    const int version = static_cast<unsigned char>(start[magic.size()]);
    require(version >= 1 && version <= 3, "has version {} of NumPy's format, and only 1 to 3 are known", version);
    const std::string lengthBytes = nextBytes(version == 1 ? 2 : 4);
    const Index length = readLittleEndian<std::uint32_t>(lengthBytes + '\0' + '\0', 0);
    require(length <= longestHeader, "its header is damaged: it claims {} bytes", length);
    const std::string dictionary = nextBytes(length);

    NpyHeader header;
    parseType(valueOf(dictionary, "descr"), header);
    header.shape = parseShape(valueOf(dictionary, "shape"));
    header.isColumnMajor = valueOf(dictionary, "fortran_order").starts_with("True") && header.shape.rank() > 1;
    header.dataOffset = std::ssize(start) + std::ssize(lengthBytes) + length;
    header.dataSize = checkedMultiply(header.shape.count(), header.itemSize);
    return header;
}

Tensor decodeNpyValues(const NpyHeader& header, Callback<void(std::span<std::byte>)> read) {
    Indices sizes(header.shape.begin(), header.shape.end());
    if (header.isColumnMajor) {
        std::ranges::reverse(sizes);
    }
    Tensor values;
    if (header.dtype == DType::String) {
        values = decodeStrings(header, Shape(sizes), read);
    } else {
        values = Tensor(header.dtype, Shape(sizes));
        read(mutableBytesOf(values));
        adoptStoredValues(values, header.order);
    }
    Indices reversedAxes(sizes.size());
    std::iota(reversedAxes.rbegin(), reversedAxes.rend(), 0);
    return header.isColumnMajor ? kernels::transpose(values, reversedAxes) : values;
}

Fit fitInNpy(const StoredTensor& tensor) {
    const DType dtype = tensor.source->dtype();
    if (dtype == DType::BFloat16) {
        return {DType::Float32, "is widened to float32"};
    }
    return dtype == DType::String ? fitOfStrings(tensor.source->read()) : fitWithoutQuantized(dtype);
}

void encodeNpy(const OutgoingTensor& tensor, Progress& progress, Callback<void(std::span<const std::byte>)> emit) {
    const auto emitText = [&](std::string_view text) { emit(std::as_bytes(std::span(text))); };
    if (tensor.dtype != DType::String) {
        const std::string_view code = std::ranges::find(typeCodes, tensor.dtype, &TypeCode::dtype)->code;
        emitText(headerFor(fmt::format("{}{}", sizeOf(tensor.dtype) == 1 ? '|' : '<', code), tensor.source.shape()));
        tensor.forEachPiece(progress, [&](Index /*offset*/, const Tensor& piece) { emit(bytesOf(piece)); });
        return;
    }
    const Tensor strings = tensor.source.read();
    const Index width = widthFor(strings);
    emitText(headerFor(fmt::format("|S{}", width), strings.shape()));
    const std::string padding(width, '\0');
    for (const std::string& string : strings.values<std::string>()) {
        emitText(string);
        emitText(std::string_view(padding).substr(string.size()));
        progress.advance();
    }
}

const FormatReader& npyReader() {
    static const NpyReader reader;
    return reader;
}

TensorWriter npyWriter() {
    return {{".npy", "NumPy array"}, fitInNpy, writeNpy};
}

}  // namespace tensorscope
