#pragma once

#include "core/formats/graphs/file_message.h"
#include "core/formats/reader.h"

#include <span>

namespace tensorscope {

/// The readers of files that hold one message, binary or text, and of TensorBoard's event files.
/// A MetaGraphDef or a SavedModel brings its checkpoint.
std::span<const FormatReader* const> graphFileReaders();

/// Gives a model, which has its format, folder and checkpoint, all that its message says.
void readMessage(Model& model, const FileMessagePointer& file);

}  // namespace tensorscope
