#pragma once

#include "core/formats/graphs/file_message.h"
#include "proto/graph.pb.h"

namespace tensorscope {

/// Whether the entries of such a collection are VariableDefs.
bool holdsVariables(std::string_view collection);
VariableDef variableDefFromProto(const tensorflow::VariableDef& proto);

/// `proto` lies within `file`. `model` has its folder, and its checkpoint if there is one.
MetaGraph readMetaGraphDef(const FileMessagePointer& file, const tensorflow::LazyMetaGraph& proto, const Model& model);

}  // namespace tensorscope
