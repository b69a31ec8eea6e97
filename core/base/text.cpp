#include "core/base/text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

namespace tensorscope {
namespace {

bool isControl(utf8proc_int32_t code) {
    const bool changesDirection = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return changesDirection || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

/// The edits, ignoring case, that turn `typed` into `candidate` or into an ending of it that follows a slash.
std::size_t distance(std::string_view typed, std::string_view candidate, std::vector<std::size_t>& row) {
    row.resize(typed.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : candidate) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(typed[i - 1]));
            const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
            diagonal = row[i];
            row[i] = best;
        }
        if (letter == '/') {
            for (std::size_t i = 0; i < row.size(); ++i) {
                row[i] = std::min(row[i], i);
            }
        }
    }
    return row.back();
}

}  // namespace

std::string printable(std::string_view bytes) {
    if (std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
        return std::string(bytes);
    }
    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        utf8proc_int32_t code = 0;
        const auto length =
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
        if (length > 0 && !isControl(code)) {
            text += bytes.substr(0, length);
            bytes.remove_prefix(length);
        } else {
            text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
            bytes.remove_prefix(1);
        }
    }
    return text;
}

std::string didYouMean(std::string_view name, std::span<const std::string> candidates) {
    constexpr std::size_t maxSuggestions = 3;
    // Nobody typed a longer name, and the time grows with its length times that of all the candidates.
    constexpr std::size_t longestName = 300;
    if (name.size() > longestName) {
        return {};
    }
    const std::size_t maxDistance = 1 + name.size() / 3;
    std::vector<std::pair<std::size_t, const std::string*>> near;
    std::vector<std::size_t> row;
    for (const std::string& candidate : candidates) {
        if (const std::size_t edits = distance(name, candidate, row); edits <= maxDistance) {
            near.emplace_back(edits, &candidate);
        }
    }
    std::ranges::sort(near);
    std::string text;
    for (std::size_t i = 0; i < std::min(near.size(), maxSuggestions) && near[i].first <= near[0].first + 1; ++i) {
        text += fmt::format("{}'{}'", i == 0 ? " Did you mean " : " or ", *near[i].second);
    }
    return text.empty() ? text : text + "?";
}

std::string byteCountText(std::int64_t bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024; amount /= 1024) {
        ++unit;
    }
    return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, units.at(unit));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
        pieces.push_back(text.substr(0, end));
    }
    pieces.push_back(text);
    return pieces;
}

std::string_view trimmed(std::string_view text) {
    const auto isSpace = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
    while (!text.empty() && isSpace(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && isSpace(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

}  // namespace tensorscope
