#include "core/formats/checkpoint/file_names.h"

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/formats/checkpoint/sorted_table.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view indexSuffix = ".index";
constexpr std::string_view dataSuffix = ".data";
/// A shard's number and the number of shards. A state file has question marks for the first.
constexpr std::string_view shardSuffix = "-#####-of-#####";

bool hasShardSuffix(std::string_view path) {
    const auto matches = [](unsigned char letter, char wanted) {
        return wanted == '#' ? std::isdigit(letter) != 0 || letter == '?' : letter == wanted;
    };
    return path.size() > shardSuffix.size() &&
           std::ranges::equal(path.substr(path.size() - shardSuffix.size()), shardSuffix, matches);
}

std::string shardName(const std::string& base, int shard, int shardCount) {
    return fmt::format("{}-{:05}-of-{:05}", base, shard, shardCount);
}

std::vector<std::string> existingShards(const std::string& base) {
    const std::string name = fs::path(base).filename();
    std::vector<std::string> shards;
    for (const std::string& path : pathsIn(fs::path(base).parent_path())) {
        const std::string found = fs::path(path).filename();
        if (found.size() == name.size() + shardSuffix.size() && found.starts_with(name) && hasShardSuffix(found)) {
            shards.push_back(base + found.substr(name.size()));
        }
    }
    return shards;
}

}  // namespace

std::string indexFileName(const std::string& prefix) {
    return prefix + std::string(indexSuffix);
}

std::string dataFileName(const std::string& prefix, int shard, int shardCount) {
    return shardName(prefix + std::string(dataSuffix), shard, shardCount);
}

std::string prefixOfFile(std::string path) {
    if (isDataFileName(path)) {
        path.resize(path.size() - shardSuffix.size() - dataSuffix.size());
    } else if (hasShardSuffix(path)) {
        path.resize(path.size() - shardSuffix.size());
    } else if (path.ends_with(indexSuffix)) {
        path.resize(path.size() - indexSuffix.size());
    }
    return path;
}

bool isDataFileName(const std::string& path) {
    return hasShardSuffix(path) && path.substr(0, path.size() - shardSuffix.size()).ends_with(dataSuffix);
}

bool isTableFile(const std::string& path) try {
    return isFile(path) && SortedTable::recognizes(InputFile(path));
} catch (const Error&) {
    return false;
}

std::vector<std::string> dataFilesOf(const std::string& prefix) {
    return existingShards(prefix + std::string(dataSuffix));
}

std::vector<std::string> v1FilesOf(const std::string& prefix) {
    if (isTableFile(prefix)) {
        return {prefix};
    }
    const std::vector<std::string> existing = existingShards(prefix);
    const auto intact = std::ranges::find_if(existing, isTableFile);
    if (intact == existing.end()) {
        return {};
    }
    const int count = std::atoi(intact->c_str() + intact->rfind('-') + 1);
    std::vector<std::string> shards;
    for (int shard = 0; shard < count; ++shard) {
        shards.push_back(shardName(prefix, shard, count));
    }
    return shards;
}

std::int64_t stepOf(const std::string& prefix) {
    constexpr std::string_view digits = "0123456789";
    const std::string name = fs::path(prefix).filename();
    const std::size_t start = name.find_last_not_of(digits, name.find_last_of(digits)) + 1;
    std::int64_t step = -1;
    std::from_chars(name.data() + start, name.data() + name.size(), step);
    return step;
}

}  // namespace tensorscope
