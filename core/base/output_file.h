#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tensorscope {

/// A file that is being written; AtomicFiles makes them. Small writes are gathered. Errors name the path.
class OutputFile {
public:
    /// Takes over the descriptor. `path` is the name that the file will have.
    OutputFile(std::string path, int descriptor);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    const std::string& path() const { return path_; }
    /// Where the next byte goes.
    std::int64_t position() const { return flushed_ + std::ssize(buffer_); }

    /// Throws if the disk plainly has no room for so many bytes, before time is spent on filling it.
    void requireRoomFor(std::int64_t bytes) const;
    void write(std::string_view bytes);
    void write(std::span<const std::byte> bytes);
    /// Replaces bytes that were already written.
    void overwrite(std::int64_t position, std::string_view bytes);
    void flush();

private:
    void writeAt(std::int64_t position, std::string_view bytes);

    std::string path_;
    int descriptor_;
    std::int64_t flushed_ = 0;
    std::string buffer_;
};

}  // namespace tensorscope
