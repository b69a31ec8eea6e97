#pragma once

#include "core/graph/node.h"

#include <string>
#include <vector>

namespace tensorscope {

/// A tensor that a user feeds or fetches.
struct Endpoint {
    /// A signature's name for it, else the tensor's.
    std::string name;
    /// Has noNode when a signature names a tensor that the graph lacks.
    Output tensor;
    DType dtype = DType::Invalid;
    Shape shape = Shape::unknown();
    /// An input that a run may leave out.
    bool hasDefault = false;
    /// An input that stands for what a queue or dataset would deliver.
    bool replacesPipeline = false;
    /// The shape that the file noted for an input. It may be stale, so it only guides what we suggest.
    Shape notedShape = Shape::unknown();
};

/// A way to run a graph: a signature, or the likely inputs and outputs of a graph that has none.
struct EntryPoint {
    /// The signature's key; empty for the likely inputs and outputs.
    std::string key;
    std::vector<Endpoint> inputs;
    std::vector<Endpoint> outputs;
};

/// The shape, or where even its rank is unknown, the noted one.
const Shape& likelyShape(const Endpoint& endpoint);

/// The tensors of those endpoints that the graph has.
std::vector<Output> tensorsOf(std::span<const Endpoint> endpoints);

}  // namespace tensorscope
