#include "core/edit/name_pattern.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace tensorscope {

NamePattern::NamePattern(std::string_view text) {
    for (const std::string_view part : split(text, '*')) {
        parts_.emplace_back(part);
    }
}

std::optional<std::string> NamePattern::replaced(std::string_view name, const NamePattern& replacement) const {
    require(replacement.parts_.size() <= parts_.size(), "the new name has more * than the old one");
    const auto wildcards = wildcardsIn(name);
    if (!wildcards) {
        return std::nullopt;
    }
    std::string result = replacement.parts_.front();
    for (std::size_t i = 1; i < replacement.parts_.size(); ++i) {
        result.append((*wildcards)[i - 1]).append(replacement.parts_[i]);
    }
    return result;
}

std::optional<std::vector<std::string_view>> NamePattern::wildcardsIn(std::string_view name) const {
    if (hasWildcard() ? !name.starts_with(parts_.front()) : name != parts_.front()) {
        return std::nullopt;
    }
    name.remove_prefix(parts_.front().size());
    std::vector<std::string_view> wildcards;
    for (std::size_t i = 1; i < parts_.size(); ++i) {
        const bool isLast = i + 1 == parts_.size();
        if (isLast ? !name.ends_with(parts_[i]) : name.find(parts_[i]) == std::string_view::npos) {
            return std::nullopt;
        }
        wildcards.push_back(name.substr(0, isLast ? name.size() - parts_[i].size() : name.find(parts_[i])));
        name.remove_prefix(wildcards.back().size() + parts_[i].size());
    }
    return wildcards;
}

}  // namespace tensorscope
