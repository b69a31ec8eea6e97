#pragma once

#include "core/formats/reader.h"

namespace tensorscope {

bool isEventFile(const InputFile& file);

/// Where a binary GraphDef or MetaGraphDef lies in an event file.
struct LoggedGraph {
    Format format = Format::Graph;
    Index offset = 0;
    Index size = 0;
};

/// The last GraphDef that was logged, else the last MetaGraphDef, as in TensorBoard. Throws if there is neither,
/// or its checksum is wrong.
LoggedGraph findLoggedGraph(const InputFile& file, Progress& progress);

}  // namespace tensorscope
