#pragma once

#include "core/base/callback.h"
#include "core/base/input_file.h"

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace tensorscope {

/// LevelDB's table format, which holds a V2 index or a whole V1 checkpoint. Every block's checksum is verified.
/// It may be read from any thread.
class SortedTable {
public:
    /// Whether the file ends as a table does.
    static bool recognizes(const InputFile& file);
    static std::string encode(const std::map<std::string, std::string>& entries);

    explicit SortedTable(const std::string& path);
    ~SortedTable();
    SortedTable(const SortedTable&) = delete;
    SortedTable& operator=(const SortedTable&) = delete;

    const InputFile& file() const { return file_; }

    /// Visits the entries of all intact blocks in order. Returns what is wrong with the others, if anything.
    std::string forEach(Callback<void(std::string_view key, std::string_view value)> visit) const;
    /// Throws, giving the cause alone, if the key is absent or its block is damaged.
    std::string valueOf(std::string_view key) const;

private:
    struct Reader;

    InputFile file_;
    std::unique_ptr<Reader> reader_;
};

}  // namespace tensorscope
