#include "core/formats/tensors/number_text.h"

#include "core/base/text.h"
#include "core/base/text_encoding.h"
#include "core/formats/reader.h"

#include <charconv>
#include <cmath>

namespace tensorscope {

std::optional<float> parseFloat(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    float value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (end != text.end() || error == std::errc::invalid_argument) {
        return std::nullopt;
    }
    if (error == std::errc::result_out_of_range) {
        double wide = 1;
        std::from_chars(text.begin(), text.end(), wide);
        return std::abs(wide) < 1 ? std::optional(static_cast<float>(wide)) : std::nullopt;
    }
    return value;
}

std::string readText(const InputFile& file, std::int64_t size) {
    std::string bytes = headOf(file, size);
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
        return toUtf8(bytes, "UTF-16").value_or(bytes);
    }
    bytes.erase(0, bytes.size() - withoutByteOrderMark(bytes).size());
    return bytes;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 40;
    return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

}  // namespace tensorscope
