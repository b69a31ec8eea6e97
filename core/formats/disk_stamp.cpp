#include "core/formats/disk_stamp.h"

#include "core/base/paths.h"
#include "core/formats/checkpoint/file_names.h"
#include "core/formats/graphs/saved_model_folder.h"

#include <fmt/format.h>

namespace tensorscope {

std::string diskStamp(const std::string& path) {
    namespace fs = std::filesystem;
    const fs::path graph = isFolder(path) ? findSavedModelFile(path).value_or(path) : fs::path(path);
    std::vector<std::string> files{graph};
    for (const std::string& prefix : {path, checkpointPrefixFor(graph)}) {
        files.push_back(indexFileName(prefix));
        std::ranges::copy(dataFilesOf(prefix), std::back_inserter(files));
    }
    std::string stamp;
    for (const std::string& file : files) {
        if (std::error_code ignored; isFile(file)) {
            stamp += fmt::format("{} {} {}\n", file, fs::file_size(file, ignored),
                                 fs::last_write_time(file, ignored).time_since_epoch().count());
        }
    }
    return stamp;
}

}  // namespace tensorscope
