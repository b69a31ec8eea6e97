#include "tests/support/scratch_folder.h"

#include "core/base/input_file.h"
#include "tests/support/checks.h"

#include <filesystem>
#include <fstream>

namespace tensorscope {

namespace fs = std::filesystem;

std::string ScratchFolder::path(std::string_view name) const {
    return fs::path(folder_.path().toStdString()) / name;
}

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
}

std::string ScratchFolder::read(std::string_view name) const {
    return InputFile(path(name)).readAll();
}

void ScratchFolder::copyData(std::string_view prefix) const {
    const fs::path start = dataPath(prefix);
    for (const fs::path& file : fs::directory_iterator(start.parent_path())) {
        if (file.native().starts_with(start.native())) {
            write(file.filename().native(), InputFile(file).readAll());
        }
    }
}

void ScratchFolder::flipBit(std::string_view name, std::size_t position) const {
    std::string bytes = read(name);
    bytes.at(position) ^= 1;
    write(name, bytes);
}

QStringList ScratchFolder::names() const {
    QStringList names;
    for (const fs::path& entry : fs::recursive_directory_iterator(path())) {
        names << QString::fromStdString(entry.lexically_relative(path()));
    }
    names.sort();
    return names;
}

}  // namespace tensorscope
