#include "core/model/entry_point.h"

namespace tensorscope {

const Shape& likelyShape(const Endpoint& endpoint) {
    return endpoint.shape.hasRank() ? endpoint.shape : endpoint.notedShape;
}

std::vector<Output> tensorsOf(std::span<const Endpoint> endpoints) {
    std::vector<Output> tensors;
    for (const Endpoint& endpoint : endpoints) {
        if (endpoint.tensor.node != noNode) {
            tensors.push_back(endpoint.tensor);
        }
    }
    return tensors;
}

}  // namespace tensorscope
