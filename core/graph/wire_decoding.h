#pragma once

#include "core/graph/wire.h"

// Inline, for loops over many small messages: a call for each field takes longer than reading it.
namespace tensorscope {

/// Removes a varint from the front of the bytes. False if they begin with none.
[[gnu::always_inline]] inline bool takeVarint(std::string_view& bytes, std::uint64_t& value) {
    constexpr std::size_t longest = 10;
    value = 0;
    for (std::size_t i = 0; i < longest && i < bytes.size(); ++i) {
        const std::uint64_t byte = static_cast<std::uint8_t>(bytes[i]);
        value |= (byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            bytes.remove_prefix(i + 1);
            return true;
        }
    }
    return false;
}

/// Removes a field from the front of the message, which stays as it is if none can be read.
[[gnu::always_inline]] inline bool takeField(std::string_view& message, WireField& field) {
    std::string_view rest = message;
    std::uint64_t tag = 0;
    if (!takeVarint(rest, tag)) {
        return false;
    }
    field.number = static_cast<int>(static_cast<std::uint32_t>(tag) >> 3);
    field.type = static_cast<WireType>(tag & 7);
    const bool isFixed = field.type == WireType::Fixed32 || field.type == WireType::Fixed64;
    const bool hasVarint = field.type == WireType::Varint || field.type == WireType::Bytes;
    field.value = field.type == WireType::Fixed32 ? 4 : 8;
    if (field.number == 0 || !(hasVarint ? takeVarint(rest, field.value) : isFixed)) {
        return false;
    }
    field.bytes = rest.substr(0, field.type == WireType::Varint ? 0 : field.value);
    message = rest.substr(field.bytes.size());
    return true;
}

}  // namespace tensorscope
