#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tensorscope {

std::string indexFileName(const std::string& prefix);
std::string dataFileName(const std::string& prefix, int shard, int shardCount);

/// The prefix that a file of this name would belong to.
std::string prefixOfFile(std::string path);
/// The last number in a prefix's name; -1 if it has none.
std::int64_t stepOf(const std::string& prefix);
bool isDataFileName(const std::string& path);
/// Whether there is such a file, and it ends as an index or a V1 checkpoint does.
bool isTableFile(const std::string& path);

/// The V2 data files that exist, of any number of shards.
std::vector<std::string> dataFilesOf(const std::string& prefix);
/// The one file or all the shards of a V1 checkpoint, missing shards included. Empty if there is none.
std::vector<std::string> v1FilesOf(const std::string& prefix);

}  // namespace tensorscope
