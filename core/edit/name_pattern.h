#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope {

/// A name in which each `*` stands for any text.
class NamePattern {
public:
    explicit NamePattern(std::string_view text);

    bool hasWildcard() const { return parts_.size() > 1; }
    bool matches(std::string_view name) const { return wildcardsIn(name).has_value(); }
    /// `replacement`, with what each `*` stands for in `name` in place of its own; nothing if `name` does not match.
    std::optional<std::string> replaced(std::string_view name, const NamePattern& replacement) const;

private:
    /// Each is as short as can be.
    std::optional<std::vector<std::string_view>> wildcardsIn(std::string_view name) const;

    /// The texts between the wildcards.
    std::vector<std::string> parts_;
};

}  // namespace tensorscope
