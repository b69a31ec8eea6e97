#pragma once

#include "core/model/network.h"

namespace tensorscope {

class Progress;

/// Which part of a network to make a graph of.
struct Extraction {
    /// Each becomes a placeholder, and each output a node, under the endpoint's name.
    EntryPoint entry;
    /// Variables become constants. Otherwise they stay, and the result has a checkpoint of their values.
    bool freezes = true;
    /// Variables take their initializers' values, not the checkpoint's.
    bool initializes = false;
};

struct ExtractedGraph {
    /// A GraphDef.
    Snapshot model;
    /// Its inputs and outputs, with the names that their tensors have in it.
    Signature signature;
};

/// The entry point with that key, but with `outputs` if any are named, and also cut at `inputs`.
EntryPoint chooseEndpoints(const Network& network, std::string_view signature, std::span<const std::string> inputs,
                           std::span<const std::string> outputs);

/// One GraphDef with all that the outputs need, calls inlined. It fills its own tables, and needs no init op.
ExtractedGraph extract(const Network& network, const Extraction& extraction, Progress& progress);

}  // namespace tensorscope
