#include "core/base/paths.h"

#include <algorithm>
#include <filesystem>

namespace tensorscope {

namespace fs = std::filesystem;

bool isFile(const std::string& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

bool isFolder(const std::string& path) {
    std::error_code error;
    return fs::is_directory(path, error);
}

bool liesWithin(const std::string& path, const std::string& folder) {
    std::error_code error;
    const fs::path inside = fs::relative(path, folder, error);
    return !folder.empty() && !inside.empty() && *inside.begin() != ".." && path.find('\0') == std::string::npos;
}

std::string folderOf(const std::string& path) {
    const fs::path parent = fs::path(path).parent_path();
    return parent.empty() ? "." : parent;
}

std::vector<std::string> pathsIn(const std::string& folder) {
    std::vector<std::string> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error); entry != fs::directory_iterator();
         entry.increment(error)) {
        paths.push_back(folder / entry->path().filename());
    }
    std::ranges::sort(paths);
    return paths;
}

}  // namespace tensorscope
