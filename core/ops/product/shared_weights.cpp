#include "core/ops/product/shared_weights.h"

#include "core/base/weak_cache.h"
#include "core/ops/product/fused.h"

namespace tensorscope {
namespace {

/// Smaller weights are packed sooner than they are looked up.
constexpr Index fewestWeights = 1 << 12;

/// The weights' address stands for their values, since whoever holds the packed ones holds those too.
std::string keyOf(const KernelContext& c) {
    const Node& node = c.node();
    std::string key =
        fmt::format("{} {} {} {}", node.op->name, fmt::ptr(c.input(1).bytes()), c.input(1).shape(), c.input(0).shape());
    for (const Attribute& attribute : node.attributes.all()) {
        key += attribute.name.starts_with('_') ? ""
                                               : fmt::format(" {}={}", attribute.name, attributeText(attribute.value));
    }
    const kernels::ChannelAffine affine = fused::affineOf(node);
    for (const Tensor& vector : {affine.scale, affine.bias}) {
        key += fmt::format(" {}:", vector.count());
        key.append(reinterpret_cast<const char*>(vector.bytes()), vector.count() * sizeof(float));
    }
    return key;
}

}  // namespace

std::shared_ptr<const void> sharedWeights(const KernelContext& c, Callback<std::shared_ptr<const void>()> pack) {
    if (!c.isConstant(1) || c.input(1).count() < fewestWeights || !c.node().op->name.starts_with('_')) {
        return pack();
    }
    using Weak = std::weak_ptr<const void>;
    static WeakCache<std::string, Weak> packed;
    std::string key = keyOf(c);
    if (std::shared_ptr<const void> found = packed.find(key).value_or(Weak()).lock()) {
        return found;
    }
    const auto both = std::make_shared<std::pair<Tensor, std::shared_ptr<const void>>>(c.input(1), pack());
    std::shared_ptr<const void> weights(both, both->second.get());
    packed.add(std::move(key), weights, weights);
    return weights;
}

}  // namespace tensorscope
