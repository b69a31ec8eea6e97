#pragma once

#include <QStringList>
#include <QTemporaryDir>

#include <string>
#include <string_view>

namespace tensorscope {

/// A folder that lasts as long as a test.
class ScratchFolder {
public:
    std::string path(std::string_view name = {}) const;

    /// Makes the folders on the way, and gives the file's path. A file that exists is overwritten in place.
    std::string write(std::string_view name, std::string_view contents) const;
    std::string read(std::string_view name) const;
    /// Copies every file whose path below tests/data starts with `prefix`.
    void copyData(std::string_view prefix) const;
    void flipBit(std::string_view name, std::size_t position) const;

    /// Every file, link and folder at any depth, hidden ones too, sorted.
    QStringList names() const;

private:
    QTemporaryDir folder_;
};

}  // namespace tensorscope
