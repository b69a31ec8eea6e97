#pragma once

#include "core/model/network.h"

#include <span>
#include <string>

namespace tensorscope {

class Progress;

struct OpenedModel {
    Snapshot model;
    /// Null for a model without a graph.
    NetworkPointer network;
};

/// With no tags, the graph is defaultMetaGraph(). `checkpoint` may be empty.
OpenedModel openWithNetwork(const std::string& path, const std::string& checkpoint, std::span<const std::string> tags,
                            Progress& progress);

}  // namespace tensorscope
