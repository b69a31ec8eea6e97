#pragma once

#include "core/base/output_file.h"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tensorscope {

class InputFile;

using FileFiller = std::function<void(OutputFile&)>;

/// Changes one file or several, all or nothing. At every moment, and so after an error, a full disk or a kill,
/// all the paths give their old contents or all give their new ones, to any program. Files that are open keep
/// their old contents. Without commit(), nothing is changed and nothing is left behind.
class AtomicFiles {
public:
    enum class MissingFolder { Refuse, Make };

    /// `name` is the file, or what the files' names begin with. All paths must lie in its folder, at any depth; what
    /// else is there stays. It clears up after a save under that name which was killed.
    explicit AtomicFiles(const std::string& name, MissingFolder missing = MissingFolder::Refuse);
    ~AtomicFiles();
    AtomicFiles(const AtomicFiles&) = delete;
    AtomicFiles& operator=(const AtomicFiles&) = delete;

    void write(const std::string& path, const FileFiller& fill);
    void write(const std::string& path, std::string_view contents);
    void copy(const std::string& path, const InputFile& source);
    /// Does nothing if there is no such file, or if `path` is also written.
    void remove(const std::string& path);

    /// Nothing may follow it.
    void commit();

private:
    class Changes;
    std::unique_ptr<Changes> changes_;
};

/// Fills one file, which takes its place when the caller commits it.
[[nodiscard]] std::unique_ptr<AtomicFiles> stageFile(const std::string& path, const FileFiller& fill);

/// One file, all or nothing.
void writeAtomically(const std::string& path, const FileFiller& fill);
void writeAtomically(const std::string& path, std::string_view contents);

}  // namespace tensorscope
