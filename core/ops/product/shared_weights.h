#pragma once

#include "core/base/callback.h"
#include "core/graph/kernel_context.h"

namespace tensorscope {

/// What `pack` makes of a product's constant weights, in input 1. While one Plan holds it, others that have the same
/// weights, attributes and input shape get it too, so that fetching another tensor packs nothing again.
std::shared_ptr<const void> sharedWeights(const KernelContext& c, Callback<std::shared_ptr<const void>()> pack);

template <class Packed>
std::shared_ptr<const Packed> sharedWeightsAs(const KernelContext& c, auto pack) {
    return std::static_pointer_cast<const Packed>(
        sharedWeights(c, [&] { return std::shared_ptr<const void>(pack()); }));
}

}  // namespace tensorscope
