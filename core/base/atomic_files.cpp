#include "core/base/atomic_files.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/parallel.h"
#include "core/base/staging_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <list>
#include <optional>

namespace tensorscope {
namespace {

namespace fs = std::filesystem;

constexpr mode_t everyoneMayWrite = 0666;
constexpr std::size_t mostOpenFiles = 64;

void requireSuccess(int result, const fs::path& path) {
    if (result < 0) {
        fail("{}: cannot be written: {}", path.native(), std::generic_category().message(errno));
    }
}

/// Reports the failures of std::filesystem as ours.
void writing(const fs::path& path, Callback<void()> work) {
    require(!path.empty(), "the name of the file to write is empty");
    try {
        work();
    } catch (const fs::filesystem_error& error) {
        fail("{}: cannot be written: {}", path.native(), error.code().message());
    }
}

/// It begins as the model's files do, so that copying those by a pattern takes it along.
fs::path stagingPathFor(const fs::path& name) {
    constexpr std::size_t longestStart = 200;
    return name.parent_path() / (name.filename().native().substr(0, longestStart) + ".tensorscope-save");
}

/// `name` up to its first part that does not exist in `folder`.
fs::path outermostNew(const fs::path& folder, const fs::path& name) {
    fs::path start;
    for (auto part = name.begin(); part != name.end() && fs::exists(folder / start); ++part) {
        start /= *part;
    }
    return start;
}

}  // namespace

class AtomicFiles::Changes {
public:
    Changes(const fs::path& name, MissingFolder missing)
        : name_(name),
          spelledFolder_(fs::absolute(name).parent_path().lexically_normal()),
          folder_(fs::weakly_canonical(fs::absolute(name).parent_path())) {
        require(!fs::exists(folder_) || fs::is_directory(folder_), "{}: is a file, not a folder",
                name.parent_path().native());
        require(fs::exists(folder_) || missing == MissingFolder::Make,
                "{}: cannot be written: its folder does not exist", name.native());
        folder_ = folder_.has_filename() ? folder_ : folder_.parent_path();
        const fs::path start = outermostNew(folder_.root_path(), folder_.relative_path() / name.filename());
        stagingPath_ = stagingPathFor(folder_.root_path() / start);
        // The second is from a save that made the folder.
        for (const fs::path& leftover : {stagingPath_, stagingPathFor(folder_)}) {
            if (std::error_code ignored; fs::exists(leftover, ignored)) {
                const StagingFolder clearsUp(leftover);
            }
        }
    }

    const fs::path& name() const { return name_; }

    void write(const fs::path& path, const FileFiller& fill) {
        const fs::file_status old = fs::status(path);
        require(path.has_filename() && !fs::is_directory(old), "{}: is a folder, not a file", path.native());
        require(!fs::exists(old) || fs::is_regular_file(old), "{}: is not a regular file", path.native());
        if (fs::exists(old)) {
            requireSuccess(::access(path.c_str(), W_OK), path);
        }
        NewFile& fresh = create(path, note(path));
        if (fs::exists(old)) {
            ::fchmod(fresh.descriptor, static_cast<mode_t>(old.permissions()));
        }
        fill(fresh.file);
        fresh.file.flush();
        if (open_.size() == mostOpenFiles) {
            stageOpenFiles();
        }
    }

    void remove(const fs::path& path) {
        if (fs::is_regular_file(path)) {
            note(path);
        }
    }

    void commit() {
        stageOpenFiles();
        std::set<fs::path> outermost;
        for (const fs::path& name : changed_) {
            const fs::path target = home() / name;
            require(!fs::is_directory(target), "{}: is a folder, not a file", target.native());
            outermost.insert(outermostNew(home(), name));
        }
        staging().publish(outermost.size() == 1 ? outermost : changed_);
        staging_.reset();
    }

private:
    struct NewFile {
        NewFile(const fs::path& path, fs::path target, int opened, bool unnamed)
            : file(path, opened), name(std::move(target)), descriptor(opened), isUnnamed(unnamed) {}

        OutputFile file;
        fs::path name;
        int descriptor;
        bool isUnnamed;
    };

    /// The innermost folder that exists. Names are relative to it.
    fs::path home() const { return stagingPath_.parent_path(); }

    const StagingFolder& staging() { return staging_ ? *staging_ : staging_.emplace(stagingPath_); }

    fs::path note(const fs::path& path) {
        const fs::path inner = fs::absolute(path).lexically_normal().lexically_relative(spelledFolder_);
        require(!inner.empty() && *inner.begin() != "..", "{}: lies outside the model's folder", path.native());
        replaces_ |= fs::exists(path);
        return *changed_.insert((folder_ / inner).lexically_relative(home())).first;
    }

    /// A file without a name disappears by itself if the program is killed. Not every file system has them.
    NewFile& create(const fs::path& path, const fs::path& name) {
        constexpr int forWriting = O_WRONLY | O_CLOEXEC;
        const int unnamed =
            fs::exists("/proc/self/fd") ? ::open(home().c_str(), O_TMPFILE | forWriting, everyoneMayWrite) : -1;
        const int descriptor =
            unnamed >= 0 ? unnamed
                         : ::open(staging().placeFor(name).c_str(), O_CREAT | O_TRUNC | forWriting, everyoneMayWrite);
        requireSuccess(descriptor, path);
        return open_.emplace_back(path, name, descriptor, unnamed >= 0);
    }

    void stageOpenFiles() {
        for (const NewFile& fresh : open_) {
            // Otherwise a power cut could keep the new names and lose the new bytes.
            requireSuccess(replaces_ ? ::fsync(fresh.descriptor) : 0, fresh.file.path());
        }
        for (const NewFile& fresh : open_) {
            if (fresh.isUnnamed) {
                const std::string self = fmt::format("/proc/self/fd/{}", fresh.descriptor);
                const fs::path place = staging().placeFor(fresh.name);
                fs::remove(place);
                requireSuccess(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, place.c_str(), AT_SYMLINK_FOLLOW),
                               fresh.file.path());
            }
        }
        open_.clear();
    }

    fs::path name_;
    fs::path spelledFolder_;
    fs::path folder_;
    fs::path stagingPath_;
    std::set<fs::path> changed_;
    bool replaces_ = false;
    std::optional<StagingFolder> staging_;
    std::list<NewFile> open_;
};

AtomicFiles::AtomicFiles(const std::string& name, MissingFolder missing) {
    writing(name, [&] { changes_ = std::make_unique<Changes>(name, missing); });
}

AtomicFiles::~AtomicFiles() = default;

void AtomicFiles::write(const std::string& path, const FileFiller& fill) {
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
    writing(changes_->name(), [&] { changes_->commit(); });
}

std::unique_ptr<AtomicFiles> stageFile(const std::string& path, const FileFiller& fill) {
    // A symbolic link stays, and the file that it leads to is written.
    std::error_code error;
    const bool isLink = fs::is_symlink(path, error) && fs::is_regular_file(path, error);
    const std::string target = isLink ? fs::canonical(path, error).native() : path;
    auto files = std::make_unique<AtomicFiles>(target);
    files->write(target, fill);
    return files;
}

void writeAtomically(const std::string& path, const FileFiller& fill) {
    stageFile(path, fill)->commit();
}

void writeAtomically(const std::string& path, std::string_view contents) {
    writeAtomically(path, [&](OutputFile& file) { file.write(contents); });
}

}  // namespace tensorscope
