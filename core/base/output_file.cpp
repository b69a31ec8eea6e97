#include "core/base/output_file.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace tensorscope {
namespace {

constexpr std::size_t bufferSize = 128 << 10;

}  // namespace

OutputFile::OutputFile(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {
    // Passing a limit on file sizes is then an error like a full disk, and does not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
}

OutputFile::~OutputFile() {
    ::close(descriptor_);
}

void OutputFile::requireRoomFor(std::int64_t bytes) const {
    struct statvfs disk{};
    if (::fstatvfs(descriptor_, &disk) == 0 && disk.f_blocks > 0) {
        const auto room = static_cast<std::int64_t>(disk.f_bfree * disk.f_frsize);
        require(bytes <= room, "{}: cannot be written: it needs at least {}, but the disk has space for {}", path_,
                byteCountText(bytes), byteCountText(room));
    }
}

void OutputFile::write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > bufferSize) {
        flush();
    }
    if (bytes.size() < bufferSize) {
        buffer_ += bytes;
    } else {
        writeAt(flushed_, bytes);
        flushed_ += std::ssize(bytes);
    }
}

void OutputFile::write(std::span<const std::byte> bytes) {
    write(std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void OutputFile::overwrite(std::int64_t position, std::string_view bytes) {
    if (position >= flushed_) {
        buffer_.replace(position - flushed_, bytes.size(), bytes);
    } else {
        flush();
        writeAt(position, bytes);
    }
}

void OutputFile::flush() {
    writeAt(flushed_, buffer_);
    flushed_ += std::ssize(buffer_);
    buffer_.clear();
}

void OutputFile::writeAt(std::int64_t position, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), position);
        if (written >= 0) {
            position += written;
            bytes.remove_prefix(written);
        } else if (errno != EINTR) {
            fail("{}: cannot be written: {}", path_, std::generic_category().message(errno));
        }
    }
}

}  // namespace tensorscope
