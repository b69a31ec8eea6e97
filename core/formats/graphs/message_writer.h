#pragma once

#include "core/formats/graphs/file_message.h"

#include <string>

namespace tensorscope {

/// The contents of a file that holds `source` as a message of that format: a GraphDef is wrapped into a MetaGraphDef
/// and that into a SavedModel, whose only MetaGraphDef can be taken out again. Throws rather than lose anything.
std::string encodeMessage(const FileMessage& source, Format format, Encoding encoding);

/// The contents of a file that holds one TensorProto.
std::string encodeTensor(const TensorSource& tensor, Encoding encoding);

}  // namespace tensorscope
