#pragma once

#include "core/formats/graphs/file_message.h"
#include "proto/graph.pb.h"

namespace tensorscope {

VariableDef variableDefFromProto(const tensorflow::VariableDef& proto);

/// `proto` lies within `file`. `model` has its folder, and its checkpoint if there is one.
MetaGraph readMetaGraphDef(const FileMessagePointer& file, const tensorflow::LazyMetaGraph& proto, const Model& model);

}  // namespace tensorscope
