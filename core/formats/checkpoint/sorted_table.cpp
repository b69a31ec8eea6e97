#include "core/formats/checkpoint/sorted_table.h"

#include "core/base/error.h"
#include "core/base/result.h"
#include "core/formats/bytes.h"
#include "core/formats/foreign.h"

#include <google/protobuf/io/coded_stream.h>
#include <leveldb/cache.h>
#include <leveldb/env.h>
#include <leveldb/options.h>
#include <leveldb/table.h>
#include <leveldb/table_builder.h>

namespace tensorscope {
namespace {

constexpr std::uint64_t magic = 0xdb4775248b80fb57;
constexpr std::int64_t footerSize = 48;
constexpr std::size_t blockSize = 256 << 10;
constexpr std::size_t cacheSize = 8 << 20;

std::string_view viewOf(const leveldb::Slice& slice) {
    return {slice.data(), slice.size()};
}

class FileAdapter final : public leveldb::RandomAccessFile {
public:
    explicit FileAdapter(const InputFile& file) : file_(file) {}

    leveldb::Status Read(std::uint64_t offset, std::size_t size, leveldb::Slice* result, char* buffer) const override {
        // A block is read with its trailer. LevelDB adds that to the stored size and does not notice an overflow.
        constexpr std::size_t trailerSize = 5;
        const std::span target = std::as_writable_bytes(std::span(buffer, size));
        if (size < trailerSize || !attempt([&] { file_.read(static_cast<std::int64_t>(offset), target); })) {
            return leveldb::Status::Corruption("a block lies outside the file");
        }
        *result = {buffer, size};
        return leveldb::Status::OK();
    }

private:
    const InputFile& file_;
};

struct StringFile final : leveldb::WritableFile {
    leveldb::Status Append(const leveldb::Slice& data) override {
        bytes += viewOf(data);
        return {};
    }
    leveldb::Status Close() override { return {}; }
    leveldb::Status Flush() override { return {}; }
    leveldb::Status Sync() override { return {}; }

    std::string bytes;
};

/// The footer has no checksum, and LevelDB would allocate whatever size it claims.
bool hasSaneFooter(const InputFile& file) {
    const std::string footer = file.read(file.size() - footerSize, footerSize);
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(footer.data()), footerSize);
    std::array<std::uint64_t, 4> offsetsAndSizes{};
    return std::ranges::all_of(offsetsAndSizes, [&](std::uint64_t& number) {
        return stream.ReadVarint64(&number) && number <= static_cast<std::uint64_t>(file.size());
    });
}

std::string causeOf(const leveldb::Status& status) {
    const std::string text = status.ToString();
    return text.substr(text.find(' ') + 1);
}

}  // namespace

struct SortedTable::Reader {
    explicit Reader(const InputFile& file) : adapter(file) {}

    std::unique_ptr<leveldb::Iterator> iterator(bool fillsCache) const {
        leveldb::ReadOptions options;
        options.verify_checksums = true;
        options.fill_cache = fillsCache;
        return std::unique_ptr<leveldb::Iterator>(table->NewIterator(options));
    }

    FileAdapter adapter;
    std::unique_ptr<leveldb::Cache> cache{leveldb::NewLRUCache(cacheSize)};
    std::unique_ptr<leveldb::Table> table;
};

bool SortedTable::recognizes(const InputFile& file) {
    return file.size() >= footerSize && file.read(file.size() - sizeof magic, sizeof magic) == bytesOfInteger(magic);
}

std::string SortedTable::encode(const std::map<std::string, std::string>& entries) {
    leveldb::Options options;
    options.block_size = blockSize;
    options.compression = leveldb::kNoCompression;
    StringFile file;
    leveldb::TableBuilder builder(options, &file);
    for (const auto& [key, value] : entries) {
        builder.Add(key, value);
    }
    builder.Finish();
    return std::move(file.bytes);
}

SortedTable::SortedTable(const std::string& path) : file_(path), reader_(std::make_unique<Reader>(file_)) {
    require(file_.size() > 0, "{}: is empty", path);
    if (!recognizes(file_) || !hasSaneFooter(file_)) {
        fail("{}: is {}", path,
             describeForeignFile(file_).value_or("cut short or damaged: it does not end with a checkpoint's footer"));
    }
    leveldb::Options options;
    options.paranoid_checks = true;
    options.block_cache = reader_->cache.get();
    leveldb::Table* table = nullptr;
    const leveldb::Status status = leveldb::Table::Open(options, &reader_->adapter, file_.size(), &table);
    reader_->table.reset(table);
    require(status.ok(), "{}: is damaged: {}", path, causeOf(status));
}

SortedTable::~SortedTable() = default;

std::string SortedTable::forEach(Callback<void(std::string_view, std::string_view)> visit) const {
    const auto entry = reader_->iterator(false);
    std::optional<std::string> previous;
    for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
        const std::string_view key = viewOf(entry->key());
        if (previous && key <= *previous) {
            return "its keys are out of order";
        }
        visit(key, viewOf(entry->value()));
        previous = key;
    }
    return entry->status().ok() ? "" : causeOf(entry->status());
}

std::string SortedTable::valueOf(std::string_view key) const {
    const auto entry = reader_->iterator(true);
    entry->Seek({key.data(), key.size()});
    require(entry->status().ok(), "{}", causeOf(entry->status()));
    require(entry->Valid() && viewOf(entry->key()) == key, "its entry is missing");
    return entry->value().ToString();
}

}  // namespace tensorscope
