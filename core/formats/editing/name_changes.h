#pragma once

#include <map>
#include <string>
#include <unordered_set>

namespace tensorscope {

/// Lets a string_view be looked up without a copy.
struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
};

using NameSet = std::unordered_set<std::string, NameHash, std::equal_to<>>;
/// From each old name to its new one.
using Renaming = std::map<std::string, std::string, std::less<>>;

inline std::string renamed(std::string_view name, const Renaming& renaming) {
    const auto found = renaming.find(name);
    return found == renaming.end() ? std::string(name) : found->second;
}

}  // namespace tensorscope
