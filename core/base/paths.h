#pragma once

#include <string>
#include <vector>

namespace tensorscope {

/// None of these throws: what cannot be looked at is not there.
bool isFile(const std::string& path);
bool isFolder(const std::string& path);

/// Links are followed first, so that none leads out of the folder.
bool liesWithin(const std::string& path, const std::string& folder);

/// The folder that holds `path`; "." for a bare name.
std::string folderOf(const std::string& path);

/// The paths in a folder, sorted. An empty name means the working folder.
std::vector<std::string> pathsIn(const std::string& folder);

}  // namespace tensorscope
