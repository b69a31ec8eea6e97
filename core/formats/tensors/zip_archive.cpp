#include "core/formats/tensors/zip_archive.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/result.h"

#include <zip.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace tensorscope {

/// Lets libzip read the file that we hold open, whatever has happened to its name since.
class ZipArchive::Source {
public:
    explicit Source(const InputFile& file) : file_(file) { zip_error_init(&error_); }

    static zip_int64_t serve(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
        return static_cast<Source*>(self)->serve(data, size, command);
    }

private:
    zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command) {
        switch (command) {
            case ZIP_SOURCE_SUPPORTS:
                return ZIP_SOURCE_SUPPORTS_SEEKABLE;
            case ZIP_SOURCE_READ:
                return read({static_cast<std::byte*>(data), std::min<std::size_t>(size, file_.size() - position_)});
            case ZIP_SOURCE_SEEK: {
                const zip_int64_t target = zip_source_seek_compute_offset(position_, file_.size(), data, size, &error_);
                position_ = target < 0 ? position_ : target;
                return target < 0 ? -1 : 0;
            }
            case ZIP_SOURCE_TELL:
                return position_;
            case ZIP_SOURCE_STAT:
                static_cast<zip_stat_t*>(data)->size = file_.size();
                static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
                return sizeof(zip_stat_t);
            case ZIP_SOURCE_ERROR:
                return zip_error_to_data(&error_, data, size);
            default:
                return 0;
        }
    }

    zip_int64_t read(std::span<std::byte> target) {
        if (!attempt([&] { file_.read(position_, target); })) {
            zip_error_set(&error_, ZIP_ER_EOF, 0);
            return -1;
        }
        position_ += std::ssize(target);
        return std::ssize(target);
    }

    const InputFile& file_;
    std::int64_t position_ = 0;
    zip_error_t error_{};
};

ZipArchive::ZipArchive(std::shared_ptr<const InputFile> file)
    : file_(std::move(file)), source_(std::make_unique<Source>(*file_)) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* source = zip_source_function_create(Source::serve, source_.get(), &error);
    archive_ = zip_open_from_source(source, ZIP_RDONLY, &error);
    if (archive_ == nullptr) {
        const std::string cause = zip_error_strerror(&error);
        zip_error_fini(&error);
        zip_source_free(source);
        fail("is cut short or damaged: its list of contents cannot be read ({})", cause);
    }
}

ZipArchive::~ZipArchive() {
    zip_discard(archive_);
}

std::int64_t ZipArchive::memberCount() const {
    return zip_get_num_entries(archive_, 0);
}

std::string ZipArchive::memberName(std::int64_t index) const {
    const std::lock_guard lock(mutex_);
    const char* name = zip_get_name(archive_, index, ZIP_FL_ENC_RAW);
    return name != nullptr ? name : "";
}

ZipMember::ZipMember(const ZipArchive& archive, std::int64_t index) : archive_(archive) {
    const std::lock_guard lock(archive_.mutex_);
    zip_stat_t status;
    if (zip_stat_index(archive_.archive_, index, 0, &status) == 0) {
        size_ = static_cast<std::int64_t>(status.size);
        member_ = zip_fopen_index(archive_.archive_, index, 0);
    }
    if (member_ == nullptr) {
        fail("cannot be unpacked ({})", zip_strerror(archive_.archive_));
    }
}

ZipMember::~ZipMember() {
    const std::lock_guard lock(archive_.mutex_);
    zip_fclose(member_);
}

void ZipMember::read(std::span<std::byte> target) {
    constexpr std::size_t mostAtOnce = 1 << 20;
    const auto readExactly = [&](void* data, std::size_t asked, std::size_t expected) {
        const std::lock_guard lock(archive_.mutex_);
        const zip_int64_t got = zip_fread(member_, data, asked);
        if (got < 0) {
            fail("is damaged ({})", zip_file_strerror(member_));
        }
        require(std::cmp_equal(got, expected), "is damaged: it does not have the {} bytes that the archive lists",
                size_);
        position_ += got;
    };
    require(std::ssize(target) <= size_ - position_, "is cut short: it ends after {} bytes", size_);
    while (!target.empty()) {
        checkCancelled();
        const std::size_t size = std::min(target.size(), mostAtOnce);
        readExactly(target.data(), size, size);
        target = target.subspan(size);
    }
    if (position_ == size_) {
        // libzip compares the checksum when it is asked for more.
        std::byte beyond{};
        readExactly(&beyond, 1, 0);
    }
}

void ZipMember::skip(std::int64_t count) {
    std::vector<std::byte> scratch(std::clamp<std::int64_t>(count, 0, 1 << 16));
    for (; count > 0; count -= std::ssize(scratch)) {
        read(std::span(scratch).first(std::min(count, std::ssize(scratch))));
    }
}

}  // namespace tensorscope
