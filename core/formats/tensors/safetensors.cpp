#include "core/formats/tensors/safetensors.h"

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/base/text_encoding.h"
#include "core/formats/bytes.h"
#include "core/formats/stored_sources.h"
#include "core/formats/tensors/tensor_format.h"

#include <nlohmann/json.hpp>

namespace tensorscope {
namespace {

using Json = nlohmann::json;

constexpr Index lengthSize = sizeof(std::uint64_t);
constexpr Index longestHeader = 100'000'000;  // the format's own limit
constexpr std::string_view metadataKey = "__metadata__";

struct TypeName {
    std::string_view name;
    DType dtype;
};

constexpr std::array<TypeName, 16> typeNames{{
    {"BOOL", DType::Bool},
    {"I8", DType::Int8},
    {"I16", DType::Int16},
    {"I32", DType::Int32},
    {"I64", DType::Int64},
    {"U8", DType::UInt8},
    {"U16", DType::UInt16},
    {"U32", DType::UInt32},
    {"U64", DType::UInt64},
    {"F16", DType::Float16},
    {"BF16", DType::BFloat16},
    {"F32", DType::Float32},
    {"F64", DType::Float64},
    {"C64", DType::Complex64},
    {"F8_E5M2", DType{24}},
    {"F8_E4M3", DType{25}},
}};

/// A tensor that carries its file's metadata, as JSON, to the next .safetensors that it is written to.
struct Carrier {
    std::shared_ptr<const std::string> metadata;
};

class SafeTensor final : public FileTensor, public Carrier {
public:
    SafeTensor(DType dtype, const Shape& shape, FileRegion region, std::shared_ptr<const std::string> json)
        : FileTensor(dtype, shape, std::move(region)), Carrier{std::move(json)} {}
};

class EditedSafeTensor final : public ForwardingSource, public Carrier {
public:
    EditedSafeTensor(TensorSourcePointer edited, const Carrier& original)
        : ForwardingSource(std::move(edited)), Carrier(original) {}
};

/// Null unless it has some metadata.
const Carrier* asCarrier(const TensorSource& source) {
    const auto* carrier = dynamic_cast<const Carrier*>(&source);
    return carrier != nullptr && !carrier->metadata->empty() ? carrier : nullptr;
}

Indices sizesIn(const Json& entry, const char* key) {
    const auto list = entry.find(key);
    require(list != entry.end() && list->is_array(), "it has no list '{}'", key);
    Indices sizes;
    for (const Json& size : *list) {
        require(size.is_number_unsigned() && size.get<Index>() >= 0, "its '{}' must hold whole numbers from 0 on", key);
        sizes.push_back(size.get<Index>());
    }
    return sizes;
}

/// Sets the region's offset and size.
TensorSourcePointer sourceOfEntry(const Json& entry, FileRegion& region,
                                  const std::shared_ptr<const std::string>& metadata) {
    const Shape shape(sizesIn(entry, "shape"));
    const Indices bounds = sizesIn(entry, "data_offsets");
    require(bounds.size() == 2 && bounds[0] <= bounds[1], "its 'data_offsets' are not a start and an end");
    region.offset = checkedAdd(region.offset, bounds[0]);
    region.size = bounds[1] - bounds[0];

    const auto type = entry.find("dtype");
    require(type != entry.end() && type->is_string(), "it has no 'dtype'");
    const auto& name = type->get_ref<const std::string&>();
    const auto known = std::ranges::find(typeNames, name, &TypeName::name);
    require(known != typeNames.end(), "its dtype '{}' is unknown", printable(name));
    if (!isPlain(known->dtype)) {
        return unsupportedSource(known->dtype, shape, region);
    }
    return std::make_shared<SafeTensor>(known->dtype, shape, region, metadata);
}

std::string metadataIn(const Json& header) {
    const auto found = header.find(metadataKey);
    const bool isFlat = found != header.end() && std::ranges::all_of(*found, &Json::is_primitive);
    return isFlat ? found->dump() : "";
}

/// The parser has no limit of its own, and takes 50 bytes of memory for each bracket.
bool nestsTooDeep(std::string_view json) {
    constexpr int deepestNesting = 100;
    int depth = 0;
    bool isInString = false;
    for (std::size_t i = 0; i < json.size() && depth <= deepestNesting && depth >= 0; ++i) {
        const char letter = json[i];
        isInString ^= letter == '"';
        i += letter == '\\' ? 1 : 0;
        depth += isInString ? 0 : (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    }
    return depth > deepestNesting;
}

class SafetensorsReader final : public FormatReader {
public:
    Match sniff(const InputFile& file) const override {
        const std::string head = headOf(file, lengthSize + 2);
        const bool opensObject = head.size() == lengthSize + 2 && head[lengthSize] == '{' &&
                                 std::string_view("\"} \r\n\t").find(head.back()) != std::string_view::npos;
        return opensObject && readLittleEndian<std::uint32_t>(head, 4) == 0 ? Match::Certain : Match::No;
    }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& /*progress*/) const override {
        const auto length = readLittleEndian<Index>(file->read(0, lengthSize), 0);
        require(length <= longestHeader, "{}: is a safetensors file whose header is past the limit of 100 MB",
                file->path());
        const std::string text = file->read(lengthSize, length);
        require(!nestsTooDeep(text), "{}: is a damaged safetensors file: its header nests too deep", file->path());
        const Json header = Json::parse(text, nullptr, /*allow_exceptions=*/false);
        require(header.is_object(), "{}: is a damaged safetensors file: its header is not valid JSON", file->path());
        const auto metadata = std::make_shared<const std::string>(metadataIn(header));

        std::multimap<Index, StoredTensor> byOffset;
        for (const auto& [name, entry] : header.get_ref<const Json::object_t&>()) {
            if (name == metadataKey) {
                continue;
            }
            FileRegion region{file, name, lengthSize + length};
            TensorSourcePointer source;
            try {
                source = sourceOfEntry(entry, region, metadata);
            } catch (const Error& error) {
                source = damagedSource(DType::Invalid, Shape::unknown(), region.damageText(error.what()));
            }
            byOffset.emplace(region.offset, StoredTensor{name, source});
        }
        std::vector<StoredTensor> tensors;
        for (auto& [offset, tensor] : byOffset) {
            tensors.push_back(std::move(tensor));
        }
        return modelOfTensors(*file, "Safetensors", std::move(tensors));
    }
};

Fit fitInSafetensors(const StoredTensor& tensor) {
    if (!isUtf8(tensor.name) || tensor.name == metadataKey) {
        return {DType::Invalid, "cannot have that name"};
    }
    const DType dtype = tensor.source->dtype();
    return dtype == DType::String || dtype == DType::Complex128 ? Fit{} : fitWithoutQuantized(dtype);
}

std::string headerFor(std::span<const OutgoingTensor* const> tensors) {
    std::vector<std::string> entries;
    if (const Carrier* origin = tensors.empty() ? nullptr : asCarrier(tensors.front()->source)) {
        entries.push_back(fmt::format(R"("{}":{})", metadataKey, *origin->metadata));
    }
    Index offset = 0;
    for (const OutgoingTensor* tensor : tensors) {
        const Shape& shape = tensor->source.shape();
        const Index end = checkedAdd(offset, storedSize(tensor->dtype, shape));
        entries.push_back(fmt::format(R"({}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                                      Json(tensor->name).dump(),
                                      std::ranges::find(typeNames, tensor->dtype, &TypeName::dtype)->name,
                                      fmt::join(shape.sizes(), ","), offset, end));
        offset = end;
    }
    std::string header = fmt::format("{{{}}}", fmt::join(entries, ","));
    header.resize(divideRoundingUp(std::ssize(header), lengthSize) * lengthSize, ' ');
    return header;
}

void writeSafetensors(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress) {
    // The format allows no gaps, so only with the widest elements first is every tensor aligned.
    std::vector<const OutgoingTensor*> ordered;
    for (const OutgoingTensor& tensor : tensors) {
        ordered.push_back(&tensor);
    }
    std::ranges::sort(ordered, {}, [](const auto* tensor) { return std::pair(-sizeOf(tensor->dtype), tensor); });

    const std::string header = headerFor(ordered);
    require(std::ssize(header) <= longestHeader, "{}: the names and shapes take {}, more than the format allows",
            file.path(), byteCountText(std::ssize(header)));
    file.write(bytesOfInteger<std::uint64_t>(header.size()) + header);
    for (const OutgoingTensor* tensor : ordered) {
        tensor->forEachPiece(progress, [&](Index /*offset*/, const Tensor& piece) { file.write(bytesOf(piece)); });
    }
}

}  // namespace

void passOnMetadata(const TensorStore& before, std::span<StoredTensor> edited) {
    const Carrier* original = before.tensors().empty() ? nullptr : asCarrier(*before.tensors().front().source);
    for (StoredTensor& tensor : original != nullptr ? edited : std::span<StoredTensor>()) {
        if (const Carrier* own = asCarrier(*tensor.source); own == nullptr || own->metadata != original->metadata) {
            tensor.source = std::make_shared<EditedSafeTensor>(tensor.source, *original);
        }
    }
}

const FormatReader& safetensorsReader() {
    static const SafetensorsReader reader;
    return reader;
}

TensorWriter safetensorsWriter() {
    return {{".safetensors", "Safetensors", true}, fitInSafetensors, writeSafetensors};
}

}  // namespace tensorscope
