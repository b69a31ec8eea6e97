// One name is renamed into place. Several cannot be, so they pass through a switch, which is a symbolic link:
//
//   1. `old/` gets a second name for each old file, as `new/` has each new one. `switch` points to `old`.
//   2. Each target becomes a link through `switch`. It still gives its old contents, or is still missing.
//   3. `switch` is pointed to `new`. This one rename changes every target.
//   4. Settling replaces each link by the file that it gives.
//
// Settling needs only what is on the disk, so it also undoes a failure, and clears up after a kill.
#include "core/base/staging_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

fs::path withItsFolder(const fs::path& file) {
    fs::create_directories(file.parent_path());
    return file;
}

/// All that lies below `folder`, relative to it, and before its own folder. No link is followed, since a leftover may
/// come with a stranger's model.
std::vector<fs::path> namesBelow(const fs::path& folder) {
    std::vector<fs::path> names;
    if (fs::is_directory(fs::symlink_status(folder))) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            names.push_back(entry.path().lexically_relative(folder));
        }
    }
    std::ranges::reverse(names);
    return names;
}

/// Empty unless it is a link.
fs::path linkTextAt(const fs::path& path) {
    std::error_code ignored;
    return fs::read_symlink(path, ignored);
}

}  // namespace

StagingFolder::StagingFolder(fs::path path) : path_(std::move(path)) {
    try {
        while (!lock()) {
            ::close(descriptor_);
        }
        settle();
    } catch (...) {
        ::close(descriptor_);
        throw;
    }
}

StagingFolder::~StagingFolder() {
    try {
        settle();
        fs::remove(path_);
    } catch (const std::exception&) {
        // The links still give a whole model, and the next save tries again.
    }
    ::close(descriptor_);
}

fs::path StagingFolder::placeFor(const fs::path& name) const {
    return withItsFolder(path_ / "new" / name);
}

void StagingFolder::publish(const std::set<fs::path>& names) const {
    if (names.size() > 1 && keepOld(names)) {
        for (const fs::path& name : names) {
            replaceWithLink(withItsFolder(targetOf(name)), linkTextOf(name));
        }
        return replaceWithLink(path_ / "switch", "new");
    }
    for (const fs::path& name : names) {
        if (fs::exists(path_ / "new" / name)) {
            fs::rename(path_ / "new" / name, withItsFolder(targetOf(name)));
        } else {
            fs::remove(targetOf(name));
        }
    }
}

/// It is relative, so that a copy of the model's folder is whole too.
fs::path StagingFolder::linkTextOf(const fs::path& name) const {
    return (path_ / "switch" / name).lexically_relative(fs::weakly_canonical(targetOf(name).parent_path()));
}

/// False if the save that had the folder has removed it.
bool StagingFolder::lock() {
    descriptor_ = -1;
    const bool isNew = fs::create_directory(path_);
    descriptor_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor_ < 0 && errno != ENOENT) {
        throw fs::filesystem_error("open", path_, {errno, std::generic_category()});
    }
    ::flock(descriptor_, LOCK_EX);
    struct stat held{};
    struct stat named{};
    if (::fstat(descriptor_, &held) != 0 || ::lstat(path_.c_str(), &named) != 0 || held.st_ino != named.st_ino) {
        return false;
    }
    if (!isNew && held.st_uid != ::geteuid()) {
        throw fs::filesystem_error("open", path_, std::make_error_code(std::errc::permission_denied));
    }
    return true;
}

/// False on a file system without links, such as FAT, where the files can only be renamed in turn.
bool StagingFolder::keepOld(const std::set<fs::path>& names) const try {
    fs::create_directory_symlink("old", path_ / "switch");
    for (const fs::path& name : names) {
        if (const fs::path target = targetOf(name); fs::exists(target) && fs::is_symlink(target)) {
            fs::create_symlink(fs::canonical(target), withItsFolder(path_ / "old" / name));
        } else if (fs::exists(target)) {
            fs::create_hard_link(target, withItsFolder(path_ / "old" / name));
        }
    }
    return true;
} catch (const fs::filesystem_error& error) {
    if (error.code() != std::errc::operation_not_permitted && error.code() != std::errc::not_supported &&
        error.code() != std::errc::function_not_supported) {
        throw;
    }
    return false;
}

void StagingFolder::replaceWithLink(const fs::path& path, const fs::path& text) const {
    fs::create_symlink(text, path_ / "link");
    fs::rename(path_ / "link", path);
}

/// Leaves the folder empty.
void StagingFolder::settle() const {
    const bool isThrown = linkTextAt(path_ / "switch") == "new";
    const fs::path kept = path_ / (isThrown ? "new" : "old");
    const auto isLinked = [&](const fs::path& name) { return linkTextAt(targetOf(name)) == linkTextOf(name); };
    for (const fs::path& name : namesBelow(kept)) {
        if (isLinked(name)) {
            fs::rename(kept / name, targetOf(name));
        }
    }
    const fs::path dropped = path_ / (isThrown ? "old" : "new");
    for (const fs::path& name : namesBelow(dropped)) {
        if (isLinked(name)) {
            fs::remove(targetOf(name));
        } else if (fs::is_directory(dropped / name)) {
            ::rmdir(targetOf(name).c_str());  // only if nothing is left in it
        }
    }
    for (const char* part : {"link", "switch", "old", "new"}) {
        fs::remove_all(path_ / part);
    }
}

}  // namespace tensorscope
