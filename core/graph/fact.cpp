#include "core/graph/fact.h"

#include <cstring>

namespace tensorscope {
namespace {

bool sameValue(const Tensor& a, const Tensor& b) {
    if (!a || !b) {
        return !a && !b;
    }
    if (a.dtype() != b.dtype() || a.shape() != b.shape()) {
        return false;
    }
    if (a.bytes() == b.bytes()) {
        return true;
    }
    if (a.dtype() == DType::String) {
        return std::ranges::equal(a.values<std::string>(), b.values<std::string>());
    }
    return isPlain(a.dtype()) && (a.count() == 0 || std::memcmp(a.bytes(), b.bytes(), a.byteCount()) == 0);
}

}  // namespace

Fact Fact::of(const Tensor& value) {
    return {value.dtype(), value.shape(), value};
}

Fact either(const Fact& a, const Fact& b) {
    Fact common{a.dtype == DType::Invalid ? b.dtype : a.dtype, either(a.shape, b.shape)};
    if (a.isPartial == b.isPartial && sameValue(a.value, b.value)) {
        common.value = a.value;
        common.isPartial = a.isPartial;
    }
    if (a.content && b.content) {
        common.content = std::make_shared<Fact>(either(*a.content, *b.content));
    }
    return common;
}

bool sameFact(const Fact& a, const Fact& b) {
    const bool sameContent = a.content && b.content ? sameFact(*a.content, *b.content) : a.content == b.content;
    return a.dtype == b.dtype && a.shape == b.shape && a.isPartial == b.isPartial && sameValue(a.value, b.value) &&
           sameContent;
}

}  // namespace tensorscope
