#pragma once

#include "core/model/model.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tensorscope {

class AtomicFiles;
class Progress;

struct CheckpointLocation {
    std::string prefix;
    /// Every prefix in the folder, by rising step, if a folder or its state file was named and there are several.
    std::vector<std::string> choices = {};
    /// Says so if the state file could not be followed.
    std::string notice = {};
};

/// The V1 or V2 checkpoint that `path` stands for: its prefix, its index, a data file or shard, a `checkpoint`
/// state file, or a folder, where the state file chooses the step, or else the highest one is taken.
/// Nothing if `path` is none of these. Throws if it plainly is a part of a checkpoint whose rest is missing.
/// It is cheap, and a data file can hold any bytes, so ask it before sniffing a file.
std::optional<CheckpointLocation> findCheckpoint(const std::string& path);

/// Whether a V1 or V2 checkpoint has exactly this prefix.
bool isCheckpointPrefix(const std::string& prefix);

/// Reads the index only, into a Model of Format::Checkpoint. Damaged tensors are listed too, and fail when read.
Model readCheckpoint(const CheckpointLocation& location, Progress& progress);

/// Adds a V2 checkpoint to `files`, and removes the data files of an older one with that prefix. Tensors that come
/// from a checkpoint keep their partitions and all that we do not understand. Throws rather than lose anything.
void writeCheckpoint(AtomicFiles& files, const std::string& prefix, std::span<const StoredTensor> tensors,
                     Progress& progress);

}  // namespace tensorscope
