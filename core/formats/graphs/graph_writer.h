#pragma once

#include "core/formats/graphs/message_kind.h"

#include <filesystem>

namespace tensorscope {

/// Writes the model's message to `file`, and its checkpoint and assets where opening that file finds them,
/// all or nothing. With a SavedModel's own file name, it writes the whole folder.
void writeGraphFiles(const Model& model, const std::filesystem::path& file, Format format, Encoding encoding,
                     Progress& progress);

}  // namespace tensorscope
