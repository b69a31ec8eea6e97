#pragma once

#include "core/analysis/non_finite.h"

namespace tensorscope {

/// Where some NaNs and infinities begin.
struct Origin {
    /// The stored weight or input that has them; empty if the culprit makes them.
    std::string source;
    /// Unset until an op computes with the source.
    std::optional<Culprit> culprit;
    /// Culprits are numbered as they run, and a source that has none yet comes after all.
    Index order;
};

/// The way from an Origin to a tensor, as a list that runs backwards.
struct Trail {
    std::shared_ptr<const Origin> origin;
    /// Empty at a source.
    std::string op = {};
    std::shared_ptr<const Trail> previous = {};
    int length = 0;
};
using TrailPointer = std::shared_ptr<const Trail>;

/// The elements of a tensor that have one Origin.
struct Strand {
    TrailPointer trail;
    std::vector<bool> elements;
};

struct TracedTensor {
    Tensor value;
    /// None if it is finite.
    std::vector<Strand> strands;
};

/// All the elements that are not finite, as one strand.
Strand wholeStrand(const Tensor& tensor, TrailPointer trail);

/// The better suspect where the elements do not tell: the earlier, but last of all a negative infinity, which is
/// usually a mask. Either may be null.
TrailPointer likelier(const TrailPointer& a, const TrailPointer& b);

/// Divides the NaNs and infinities of one of a node's outputs among the strands of its inputs, by running it again
/// with all but one origin healed. A strand without a trail is what the node makes by itself.
std::vector<Strand> shareBlame(const Node& node, std::span<const TracedTensor> inputs, int index, const Tensor& output);

}  // namespace tensorscope
