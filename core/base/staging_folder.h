#pragma once

#include <filesystem>
#include <set>

namespace tensorscope {

/// A folder from which new files replace those beside it, all at once. Names are relative to the folder that holds it.
/// It throws what std::filesystem throws.
class StagingFolder {
public:
    /// Waits while another save has this folder, and first finishes or undoes one that was killed.
    explicit StagingFolder(std::filesystem::path path);
    ~StagingFolder();
    StagingFolder(const StagingFolder&) = delete;
    StagingFolder& operator=(const StagingFolder&) = delete;

    /// Where to make the new file of that name.
    std::filesystem::path placeFor(const std::filesystem::path& name) const;
    /// The names are files, or one folder that does not exist yet. A file for which nothing was staged is removed.
    void publish(const std::set<std::filesystem::path>& names) const;

private:
    std::filesystem::path targetOf(const std::filesystem::path& name) const { return path_.parent_path() / name; }
    std::filesystem::path linkTextOf(const std::filesystem::path& name) const;
    bool lock();
    bool keepOld(const std::set<std::filesystem::path>& names) const;
    void replaceWithLink(const std::filesystem::path& path, const std::filesystem::path& text) const;
    void settle() const;

    std::filesystem::path path_;
    int descriptor_ = -1;
};

}  // namespace tensorscope
