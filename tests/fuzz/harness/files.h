#pragma once

#include "core/model/model.h"
#include "tests/support/scratch_folder.h"

namespace tensorscope::fuzz {

/// One folder for the whole process, emptied by each call.
const ScratchFolder& emptyFolder();

/// The contents of a file below tests/data.
std::string fixture(std::string_view relative);

/// The bytes of `model` when it is saved under that name.
std::string savedAs(const Model& model, std::string_view name);

/// Reads, sums up and prints a tensor in each way that the views do.
void readEveryWay(const TensorSource& source, Progress& progress);

}  // namespace tensorscope::fuzz
