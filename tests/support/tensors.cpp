#include "tests/support/tensors.h"

#include "core/base/progress.h"
#include "core/kernels/cast.h"

#include <numeric>

namespace tensorscope {

Tensor counting(DType dtype, const Shape& shape) {
    Tensor numbers(DType::Int64, shape);
    std::iota(numbers.mutableData<Index>(), numbers.mutableData<Index>() + numbers.count(), 0);
    return kernels::cast(numbers, dtype);
}

bool identical(const Tensor& a, const Tensor& b) {
    if (a.dtype() != b.dtype() || a.shape() != b.shape()) {
        return false;
    }
    return isPlain(a.dtype()) ? std::equal(a.bytes(), a.bytes() + a.byteCount(), b.bytes())
                              : std::ranges::equal(a.values<std::string>(), b.values<std::string>());
}

bool readsAs(const TensorSource& source, const Tensor& expected) {
    const auto streams = [&](TensorSource::Order order) {
        Progress progress;
        Tensor gathered = Tensor::zeros(source.dtype(), source.shape());
        source.forEachPiece(order, progress, [&](Index offset, const Tensor& piece) {
            copyElements(gathered, offset, piece, 0, piece.count());
        });
        return identical(gathered, expected) && progress.status().done == expected.count();
    };
    const Index third = expected.count() / 3;
    return identical(source.read(), expected) &&
           identical(source.readRange(third, third), expected.part(third, {third})) &&
           streams(TensorSource::Order::Sequential) && streams(TensorSource::Order::Concurrent);
}

}  // namespace tensorscope
