#pragma once

#include "core/base/input_file.h"

#include <memory>
#include <mutex>
#include <string>

struct zip;
struct zip_file;

namespace tensorscope {

/// A ZIP file, read through libzip from any thread. Errors give the cause alone.
class ZipArchive {
public:
    explicit ZipArchive(std::shared_ptr<const InputFile> file);
    ~ZipArchive();
    ZipArchive(const ZipArchive&) = delete;
    ZipArchive& operator=(const ZipArchive&) = delete;

    const InputFile& file() const { return *file_; }
    std::int64_t memberCount() const;
    std::string memberName(std::int64_t index) const;

private:
    friend class ZipMember;
    class Source;

    std::shared_ptr<const InputFile> file_;
    std::unique_ptr<Source> source_;
    zip* archive_ = nullptr;
    mutable std::mutex mutex_;
};

/// One member's bytes, from the start.
class ZipMember {
public:
    ZipMember(const ZipArchive& archive, std::int64_t index);
    ~ZipMember();
    ZipMember(const ZipMember&) = delete;
    ZipMember& operator=(const ZipMember&) = delete;

    std::int64_t size() const { return size_; }
    /// Fills all of `target`. The read that reaches the member's end verifies its checksum.
    void read(std::span<std::byte> target);
    void skip(std::int64_t count);

private:
    const ZipArchive& archive_;
    zip_file* member_ = nullptr;
    std::int64_t size_ = 0;
    std::int64_t position_ = 0;
};

}  // namespace tensorscope
