#include "core/base/input_file.h"

#include "core/base/error.h"
#include "core/base/memory.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tensorscope {
namespace {

std::string lastSystemError() {
    return std::generic_category().message(errno);
}

/// Every shard of a checkpoint stays open, and there can be more than the 1024 that a process usually starts with.
bool allowMoreOpenFiles() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) {
        return false;
    }
    limit.rlim_cur = limit.rlim_max;
    return ::setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

int openForReading(const std::string& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor < 0 && errno == EMFILE && allowMoreOpenFiles() ? openForReading(path) : descriptor;
}

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)), descriptor_(openForReading(path_)) {
    if (descriptor_ < 0) {
        fail("{}: cannot be opened: {}", path_, lastSystemError());
    }
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(descriptor_);
        fail("{}: is not a regular file", path_);
    }
    size_ = status.st_size;
    modified_ = status.st_mtim;
}

InputFile::~InputFile() {
    ::close(descriptor_);
}

void InputFile::read(std::int64_t offset, std::span<std::byte> target) const {
    while (!target.empty()) {
        const ssize_t got = ::pread(descriptor_, target.data(), target.size(), offset);
        if (got < 0 && errno == EINTR) {
            continue;
        }
        if (got < 0) {
            fail("{}: cannot be read: {}", path_, lastSystemError());
        }
        require(got > 0, "{}: is cut short: it ends before byte {}", path_, offset + std::ssize(target));
        offset += got;
        target = target.subspan(got);
    }
}

std::string InputFile::read(std::int64_t offset, std::int64_t length) const {
    require(offset >= 0 && length >= 0 && length <= size_ - offset,
            "{}: is cut short or damaged: it has {} bytes, but {} are needed from byte {}", path_, size_, length,
            offset);
    requireMemory(length);
    std::string bytes(length, '\0');
    read(offset, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

void InputFile::requireUnchanged() const {
    struct stat status{};
    require(::fstat(descriptor_, &status) == 0 && status.st_size == size_ &&
                status.st_mtim.tv_sec == modified_.tv_sec && status.st_mtim.tv_nsec == modified_.tv_nsec,
            "{}: has changed since it was opened; open it again", path_);
}

}  // namespace tensorscope
