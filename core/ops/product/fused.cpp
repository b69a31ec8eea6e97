#include "core/ops/product/fused.h"

#include "core/base/error.h"

namespace tensorscope::fused {
namespace {

/// A file's own nodes may carry any annotation, under these names too.
bool has(const Node& node, const char* attribute) {
    return node.op->name.starts_with('_') && node.attributes.find(attribute) != nullptr;
}

bool hasAddend(const Node& node) {
    return has(node, "N") && node.integer("N") > 0;
}

}  // namespace

kernels::ChannelAffine affineOf(const Node& node) {
    const auto vector = [&](const char* name) { return has(node, name) ? node.tensor(name)->read() : Tensor(); };
    return {vector(scale), vector(bias)};
}

kernels::Epilogue epilogueOf(const Node& node) {
    if (!has(node, range)) {
        return {};
    }
    return {.low = node.reals(range).front(), .high = node.reals(range).back()};
}

kernels::Epilogue withAddend(kernels::Epilogue epilogue, const KernelContext& c) {
    epilogue.addend = hasAddend(c.node()) ? &c.input(2) : nullptr;
    return epilogue;
}

void setResultShape(InferContext& c, const Shape& product) {
    const Shape result = has(c.node(), shape) ? c.node().shape(shape) : product;
    require(result.count() == product.count(), "shape {} cannot become {}", product, result);
    require(!hasAddend(c.node()) || c.shape(2).count() == result.count(), "its addend does not fit shape {}", result);
    c.setShape(0, result);
}

}  // namespace tensorscope::fused
