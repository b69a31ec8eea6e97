#pragma once

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <span>
#include <string>

namespace tensorscope {

/// A file held open and read by position, from any thread. It is never mapped: training overwrites
/// checkpoints, and a mapped file that shrinks kills the process. Errors name the path.
class InputFile {
public:
    explicit InputFile(std::string path);
    ~InputFile();
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    const std::string& path() const { return path_; }
    /// The size when it was opened.
    std::int64_t size() const { return size_; }

    /// Fills all of `target`, or throws.
    void read(std::int64_t offset, std::span<std::byte> target) const;
    std::string read(std::int64_t offset, std::int64_t length) const;
    std::string readAll() const { return read(0, size_); }

    /// Throws if it was written to since it was opened. Call it after reading bytes that have no checksum.
    void requireUnchanged() const;

private:
    std::string path_;
    int descriptor_;
    std::int64_t size_ = 0;
    std::timespec modified_{};
};

}  // namespace tensorscope
