#pragma once

#include "core/edit/extraction.h"

namespace tensorscope {

/// Writes a GraphDef; or where `path` names a `.meta` or a folder, a MetaGraph with the part's signature and a saver
/// for its variables.
void savePart(const ExtractedGraph& part, const std::string& path, Progress& progress);

}  // namespace tensorscope
