#pragma once

#include "core/formats/graphs/file_message.h"
#include "proto/graph.pb.h"

namespace tensorscope {

/// A MetaGraph with only the graph, the library and the producer's version. Both messages lie within `file`.
/// `declaredOps` names the outputs of ops that we do not know.
MetaGraph readGraphDef(const FileMessagePointer& file, const tensorflow::LazyGraph& proto,
                       const tensorflow::OpList& declaredOps);

}  // namespace tensorscope
