#pragma once

#include <map>
#include <set>
#include <string>

namespace tensorscope {

using NameSet = std::set<std::string, std::less<>>;
/// From each old name to its new one.
using Renaming = std::map<std::string, std::string, std::less<>>;

inline std::string renamed(std::string_view name, const Renaming& renaming) {
    const auto found = renaming.find(name);
    return found == renaming.end() ? std::string(name) : found->second;
}

}  // namespace tensorscope
