#include "core/graph/wire.h"

#include <google/protobuf/io/coded_stream.h>

namespace tensorscope {

std::optional<WireField> WireReader::next() {
    constexpr std::size_t longestHeader = 15;
    google::protobuf::io::CodedInputStream header(reinterpret_cast<const std::uint8_t*>(rest_.data()),
                                                  static_cast<int>(std::min(rest_.size(), longestHeader)));
    const std::uint32_t tag = header.ReadTag();
    WireField field{.number = static_cast<int>(tag >> 3), .type = static_cast<WireType>(tag & 7)};
    const bool isFixed = field.type == WireType::Fixed32 || field.type == WireType::Fixed64;
    const bool hasVarint = field.type == WireType::Varint || field.type == WireType::Bytes;
    if (field.number == 0 || !(isFixed || (hasVarint && header.ReadVarint64(&field.value)))) {
        return std::nullopt;
    }
    if (isFixed) {
        field.value = field.type == WireType::Fixed32 ? 4 : 8;
    }
    rest_.remove_prefix(header.CurrentPosition());
    if (field.type != WireType::Varint) {
        field.bytes = rest_.substr(0, field.value);
        rest_.remove_prefix(field.bytes.size());
    }
    return field;
}

std::vector<std::string_view> wireFields(std::string_view message, int number) {
    std::vector<std::string_view> contents;
    for (WireReader reader(message); const auto field = reader.next();) {
        if (field->number == number && field->type == WireType::Bytes) {
            contents.push_back(field->bytes);
        }
    }
    return contents;
}

WireField wireField(std::string_view message, int number) {
    for (WireReader reader(message); const auto field = reader.next();) {
        if (field->number == number) {
            return *field;
        }
    }
    return {};
}

}  // namespace tensorscope
