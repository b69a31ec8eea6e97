// New files are written into a hidden staging folder beside their targets. One file is then renamed into place.
// Several cannot be renamed at once, so they pass through a switch, a symbolic link in the staging folder:
//
//   1. `old/N` becomes a second name for each old file, and `switch` points to `old`.
//   2. Each target is replaced by a link to `switch/N`. It still gives its old contents, or is still missing.
//   3. `switch` is pointed to `new`. This one rename changes every target.
//   4. Each `new/N` is renamed over its link.
//
// A kill between any two calls leaves a whole model, at worst with some of its files as links.
#include "core/base/atomic_files.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/parallel.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <vector>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr mode_t everyoneMayWrite = 0666;

void requireSuccess(int result, const fs::path& path) {
    if (result < 0) {
        fail("{}: cannot be written: {}", path.native(), std::generic_category().message(errno));
    }
}

/// Reports the failures of std::filesystem as ours.
void writing(const fs::path& path, Callback<void()> work) {
    try {
        work();
    } catch (const fs::filesystem_error& error) {
        fail("{}: cannot be written: {}", path.native(), error.code().message());
    }
}

fs::path folderOf(const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path).parent_path());
}

fs::path nearestExisting(fs::path folder) {
    while (!fs::exists(folder)) {
        folder = folder.parent_path();
    }
    return folder;
}

void saveToDisk(const fs::path& file, const fs::path& target) {
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
    requireSuccess(descriptor, target);
    const OutputFile closer(target, descriptor);
    requireSuccess(::fsync(descriptor), target);
}

}  // namespace

class AtomicFiles::Changes {
public:
    ~Changes() {
        std::error_code ignored;
        if (!staging_.empty() && !linksRemain_) {
            fs::remove_all(staging_, ignored);
        }
        std::for_each(madeFolders_.rbegin(), madeFolders_.rend(), [](const fs::path& made) { ::rmdir(made.c_str()); });
    }

    void addFolder(const fs::path& path) {
        require(!fs::exists(path) || fs::is_directory(path), "{}: is a file, not a folder", path.native());
        folders_.push_back(fs::weakly_canonical(fs::absolute(path)) / "");
    }

    void write(const fs::path& path, const FileFiller& fill) {
        const fs::path folder = folderOf(path);
        const fs::file_status old = fs::status(path);
        requireWritable(path, folder, old);
        Change& change = changeOf(path);

        // A file without a name disappears by itself if the program is killed. Not every file system has them.
        const int unnamed = fs::exists("/proc/self/fd") ? ::open(nearestExisting(folder).c_str(),
                                                                 O_TMPFILE | O_WRONLY | O_CLOEXEC, everyoneMayWrite)
                                                        : -1;
        const int descriptor = unnamed >= 0 ? unnamed
                                            : ::open(staged("new", change).c_str(),
                                                     O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, everyoneMayWrite);
        requireSuccess(descriptor, path);
        OutputFile file(path, descriptor);
        if (fs::exists(old)) {
            ::fchmod(descriptor, static_cast<mode_t>(old.permissions()));
        }
        fill(file);
        file.flush();
        if (unnamed >= 0) {
            const std::string self = fmt::format("/proc/self/fd/{}", descriptor);
            const fs::path name = staged("new", change);
            fs::remove(name);
            requireSuccess(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW), path);
        }
        change.isWritten = true;
    }

    void remove(const fs::path& path) {
        if (fs::is_regular_file(path)) {
            changeOf(path);
        }
    }

    void commit() {
        const bool replaces = std::ranges::any_of(changes_, [](const Change& change) { return change.existed; });
        for (const Change& change : changes_) {
            // Otherwise a power cut could keep the new names and lose the new bytes.
            if (change.isWritten && replaces) {
                saveToDisk(staged("new", change), change.path);
            }
            makeFolder(folderOf(change.path));
        }
        std::ranges::for_each(folders_, [this](const fs::path& folder) { makeFolder(folder.parent_path()); });
        if (changes_.size() > 1 && prepareSwitch()) {
            throwSwitch();
        }
        for (const Change& change : changes_) {
            requireSuccess(putInPlace(change, "new", change.isWritten), change.path);
        }
        linksRemain_ = false;
        madeFolders_.clear();
    }

    fs::path firstPath() const { return changes_.empty() ? fs::path() : changes_.front().path; }

private:
    struct Change {
        fs::path path;
        /// What its files in the staging folder are called.
        std::string number;
        bool existed = false;
        /// Else it is removed.
        bool isWritten = false;
    };

    void requireWritable(const fs::path& path, const fs::path& folder, const fs::file_status& old) const {
        require(path.has_filename() && !fs::is_directory(old), "{}: is a folder, not a file", path.native());
        require(!fs::exists(old) || fs::is_regular_file(old), "{}: is not a regular file", path.native());
        if (fs::exists(old)) {
            requireSuccess(::access(path.c_str(), W_OK), path);
        }
        const auto holdsIt = [&](const fs::path& added) { return (folder / "").native().starts_with(added.native()); };
        require(fs::is_directory(folder) || std::ranges::any_of(folders_, holdsIt),
                "{}: cannot be written: its folder does not exist", path.native());
    }

    Change& changeOf(const fs::path& path) {
        const auto [known, isNew] = positions_.emplace(folderOf(path) / path.filename(), changes_.size());
        if (isNew) {
            changes_.push_back({path, std::to_string(known->second), fs::exists(path)});
        }
        return changes_[known->second];
    }

    const fs::path& staging() {
        if (staging_.empty()) {
            std::string name = nearestExisting(folderOf(firstPath())) / ".tensorscope-XXXXXX";
            requireSuccess(::mkdtemp(name.data()) != nullptr ? 0 : -1, firstPath());
            staging_ = name;
            fs::create_directory(staging_ / "new");
        }
        return staging_;
    }

    fs::path staged(const char* part, const Change& change) { return staging() / part / change.number; }

    void makeFolder(const fs::path& folder) {
        if (!fs::exists(folder)) {
            makeFolder(folder.parent_path());
            fs::create_directory(folder);
            madeFolders_.push_back(folder);
        }
    }

    /// Makes everything that takes room, so that a full disk shows before any target is touched.
    /// False on a file system without links, such as FAT, where the files can only be renamed in turn.
    bool prepareSwitch() {
        try {
            fs::permissions(staging(), fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
            fs::create_directory(staging_ / "old");
            fs::create_directory(staging_ / "links");
            fs::create_directory_symlink("old", staging_ / "switch");
            fs::create_directory_symlink("new", staging_ / "thrown");
            for (const Change& change : changes_) {
                if (change.existed && fs::is_symlink(change.path)) {
                    fs::create_symlink(fs::canonical(change.path), staged("old", change));
                } else if (change.existed) {
                    fs::create_hard_link(change.path, staged("old", change));
                }
                fs::create_symlink(staged("switch", change).lexically_relative(folderOf(change.path)),
                                   staged("links", change));
            }
            return true;
        } catch (const fs::filesystem_error& error) {
            if (error.code() == std::errc::operation_not_permitted || error.code() == std::errc::not_supported ||
                error.code() == std::errc::function_not_supported) {
                return false;
            }
            throw;
        }
    }

    void throwSwitch() {
        linksRemain_ = true;
        auto next = changes_.begin();
        try {
            for (; next != changes_.end(); ++next) {
                requireSuccess(putInPlace(*next, "links", true), next->path);
            }
            fs::rename(staging_ / "thrown", staging_ / "switch");
        } catch (...) {
            const auto isLeft = [this](const Change& change) { return putInPlace(change, "old", change.existed) < 0; };
            linksRemain_ = std::count_if(changes_.begin(), next, isLeft) > 0;
            throw;
        }
    }

    int putInPlace(const Change& change, const char* part, bool exists) {
        return exists ? ::rename(staged(part, change).c_str(), change.path.c_str()) : ::unlink(change.path.c_str());
    }

    std::vector<Change> changes_;
    std::map<fs::path, std::size_t> positions_;
    /// Each ends with a separator.
    std::vector<fs::path> folders_;
    std::vector<fs::path> madeFolders_;
    fs::path staging_;
    /// Some target leads into the staging folder, which must therefore stay.
    bool linksRemain_ = false;
};

AtomicFiles::AtomicFiles() : changes_(std::make_unique<Changes>()) {}

AtomicFiles::~AtomicFiles() = default;

void AtomicFiles::addFolder(const std::string& path) {
    writing(path, [&] { changes_->addFolder(path); });
}

void AtomicFiles::write(const std::string& path, const FileFiller& fill) {
    require(!path.empty(), "the name of the file to write is empty");
    writing(path, [&] { changes_->write(path, fill); });
}

void AtomicFiles::write(const std::string& path, std::string_view contents) {
    write(path, [&](OutputFile& file) { file.write(contents); });
}

void AtomicFiles::copy(const std::string& path, const InputFile& source) {
    write(path, [&](OutputFile& file) {
        constexpr std::int64_t pieceSize = 1 << 20;
        for (std::int64_t offset = 0; offset < source.size(); offset += pieceSize) {
            checkCancelled();
            file.write(source.read(offset, std::min(pieceSize, source.size() - offset)));
        }
        source.requireUnchanged();
    });
}

void AtomicFiles::remove(const std::string& path) {
    writing(path, [&] { changes_->remove(path); });
}

void AtomicFiles::commit() {
    writing(changes_->firstPath(), [&] { changes_->commit(); });
    changes_ = std::make_unique<Changes>();
}

void writeAtomically(const std::string& path, const FileFiller& fill) {
    // A symbolic link stays, and the file that it leads to is written.
    std::error_code error;
    const bool isLink = fs::is_symlink(path, error) && fs::is_regular_file(path, error);
    AtomicFiles files;
    files.write(isLink ? fs::canonical(path, error).native() : path, fill);
    files.commit();
}

void writeAtomically(const std::string& path, std::string_view contents) {
    writeAtomically(path, [&](OutputFile& file) { file.write(contents); });
}

}  // namespace tensorscope
