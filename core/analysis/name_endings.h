#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tensorscope {

/// Finds what a name became. A rename mostly changes a prefix, so the nearest name is the one with the longest
/// ending in common.
class NameEndings {
public:
    struct Match {
        std::size_t id;
        std::string name;
        std::size_t sharedLength;
    };

    void add(std::string_view name, std::size_t id) { ids_.emplace(reversed(name), id); }
    void remove(std::string_view name) { ids_.erase(reversed(name)); }
    std::size_t size() const { return ids_.size(); }

    /// Nothing if there are no names.
    std::optional<Match> nearest(std::string_view name) const;

private:
    static std::string reversed(std::string_view name) { return {name.rbegin(), name.rend()}; }

    std::map<std::string, std::size_t> ids_;
};

}  // namespace tensorscope
