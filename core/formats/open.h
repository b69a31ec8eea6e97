#pragma once

#include "core/model/model.h"

#include <string>

namespace tensorscope {

class Progress;

/// Opens a file, a folder or a checkpoint prefix by its content, reading structure only.
/// An Error names the file, what it is and what is wrong with it.
Snapshot openModel(const std::string& path, Progress& progress);

/// The same model with the stored tensors of the checkpoint or tensor file at `path`.
Snapshot withCheckpoint(const Snapshot& model, const std::string& path, Progress& progress);

}  // namespace tensorscope
