#include "core/ops/product/shared_weights.h"

#include "core/ops/product/fused.h"

#include <mutex>
#include <unordered_map>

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

class Packed {
public:
    std::shared_ptr<const void> find(const std::string& key) {
        const std::lock_guard lock(mutex_);
        const auto found = entries_.find(key);
        return found == entries_.end() ? nullptr : found->second.lock();
    }

    void add(std::string key, const std::shared_ptr<const void>& weights) {
        const std::lock_guard lock(mutex_);
        if (entries_.size() >= nextSweep_) {
            std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
            nextSweep_ = 2 * entries_.size() + 1;
        }
        entries_[std::move(key)] = weights;
    }

private:
    std::mutex mutex_;
    std::unordered_map<std::string, std::weak_ptr<const void>> entries_;
    std::size_t nextSweep_ = 0;
};

}  // namespace

std::shared_ptr<const void> sharedWeights(const KernelContext& c, Callback<std::shared_ptr<const void>()> pack) {
    if (!c.isConstant(1) || c.input(1).count() < fewestWeights || !c.node().op->name.starts_with('_')) {
        return pack();
    }
    static Packed packed;
    std::string key = keyOf(c);
    if (std::shared_ptr<const void> found = packed.find(key)) {
        return found;
    }
    const auto both = std::make_shared<std::pair<Tensor, std::shared_ptr<const void>>>(c.input(1), pack());
    std::shared_ptr<const void> weights(both, both->second.get());
    packed.add(std::move(key), weights);
    return weights;
}

}  // namespace tensorscope
