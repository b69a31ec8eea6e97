#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tensorscope {

enum class WireType { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

struct WireField {
    int number = 0;
    WireType type = WireType::Varint;
    /// A varint's value, or else how many bytes the field claims.
    std::uint64_t value = 0;
    /// As many of those bytes as there are.
    std::string_view bytes = {};

    bool isCut() const { return type != WireType::Varint && bytes.size() < value; }
};

/// Walks the fields of a binary message, or of its beginning, without parsing what they hold.
class WireReader {
public:
    explicit WireReader(std::string_view message) : rest_(message) {}

    /// Nothing at the end, or where no field can be read.
    std::optional<WireField> next();
    /// What next() has not read.
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
};

/// The contents of each string or message field with that number.
std::vector<std::string_view> wireFields(std::string_view message, int number);
/// The first field with that number. An absent one is empty and zero, as a default is.
WireField wireField(std::string_view message, int number);

}  // namespace tensorscope
