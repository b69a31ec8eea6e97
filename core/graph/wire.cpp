#include "core/graph/wire.h"

#include "core/graph/wire_decoding.h"

namespace tensorscope {

std::optional<WireField> WireReader::next() {
    WireField field;
    return takeField(rest_, field) ? std::optional(field) : std::nullopt;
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
