#include "core/kernels/elementwise.h"

#include "core/base/error.h"
#include "core/kernels/broadcast_blocks.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"

namespace tensorscope::kernels {
namespace {

/// Up to here an op on equal shapes runs without any ado.
constexpr Index smallCount = 1024;

/// Blocks cannot repeat strings and objects, so those are broadcast beforehand.
Tensor readyForBlocks(const Tensor& operand, const Shape& shape) {
    return isPlain(operand.dtype()) || operand.shape() == shape ? operand : broadcastTo(operand, shape);
}

void runInto(Tensor& result, ElementLoop loop, Index cost, const Tensor& x, const Tensor& y) {
    std::byte* out = result.mutableBytes();
    if (result.count() <= smallCount && x.count() == result.count() && y.count() == result.count()) {
        loop(out, x.bytes(), y.bytes(), result.count());
        return;
    }
    const int size = sizeOf(result.dtype());
    forEachBlock(result.shape(), {&x, &y}, cost, [&](const Block& block) {
        loop(out + block.start * size, block.operands[0], block.operands[1], block.count);
    });
}

/// A unary op is given its operand twice. An operand that nothing else sees becomes the result.
Tensor run(const ElementOp& op, const ElementOp::Instance& instance, const Shape& shape, Tensor& x, Tensor& y) {
    const DType dtype = instance.result == instance.operand ? x.dtype() : instance.result;
    for (Tensor* operand : {&x, &y}) {
        if (operand->dtype() == dtype && operand->isSoleOwner() && operand->shape() == shape) {
            runInto(*operand, instance.loop, op.cost, x, y);
            return std::move(*operand);
        }
    }
    Tensor result(dtype, shape);
    runInto(result, instance.loop, op.cost, x, y);
    return result;
}

DType wideTypeFor(const ElementOp& op, DType dtype) {
    const DType wide = widened(storageOf(dtype));
    require(op.find(wide) != nullptr, "{} values are not supported here", dtype);
    return wide;
}

Tensor narrowed(const Tensor& result, DType wide, DType narrow) {
    return result.dtype() == wide ? cast(result, narrow) : result;
}

template <class T>
void selectAs(std::byte* result, const Block& block) {
    T* out = reinterpret_cast<T*>(result) + block.start;
    const auto* condition = block.values<std::uint8_t>(0);
    const T* ifTrue = block.values<T>(1);
    const T* ifFalse = block.values<T>(2);
    const Index count = block.count;
#pragma GCC ivdep
    for (Index i = 0; i < count; ++i) {
        const T first = ifTrue[i];
        const T second = ifFalse[i];
        out[i] = condition[i] != 0 ? first : second;
    }
}

auto selectLoopFor(DType dtype) {
    if (!isPlain(dtype)) {
        return dtype == DType::String ? selectAs<std::string> : selectAs<ObjectPointer>;
    }
    switch (sizeOf(dtype)) {
        case 1:
            return selectAs<std::uint8_t>;
        case 2:
            return selectAs<std::uint16_t>;
        case 4:
            return selectAs<std::uint32_t>;
        case 8:
            return selectAs<std::uint64_t>;
        default:
            return selectAs<std::complex<double>>;
    }
}

}  // namespace

const ElementOp::Instance* ElementOp::find(DType dtype) const {
    const auto found = std::ranges::find(instances, dtype, &Instance::operand);
    return found != instances.end() && found->loop != nullptr ? &*found : nullptr;
}

ElementLoop ElementOp::loopFor(DType dtype) const {
    const Instance* instance = find(dtype);
    require(instance != nullptr, "{} values are not supported here", dtype);
    return instance->loop;
}

ElementLoop ElementOp::floatLoop() const {
    const Instance* instance = find(DType::Float32);
    return instance != nullptr && instance->result == DType::Float32 ? instance->loop : nullptr;
}

Tensor apply(const ElementOp& op, Tensor x) {
    if (const auto* instance = op.find(storageOf(x.dtype()))) {
        return run(op, *instance, x.shape(), x, x);
    }
    const DType wide = wideTypeFor(op, x.dtype());
    return narrowed(apply(op, cast(x, wide)), wide, x.dtype());
}

Tensor apply(const ElementOp& op, Tensor x, Tensor y) {
    require(x.dtype() == y.dtype(), "one operand is {} and the other {}", x.dtype(), y.dtype());
    const auto* instance = op.find(storageOf(x.dtype()));
    if (instance == nullptr) {
        const DType wide = wideTypeFor(op, x.dtype());
        return narrowed(apply(op, cast(x, wide), cast(y, wide)), wide, x.dtype());
    }
    if (x.shape() == y.shape()) {
        return run(op, *instance, x.shape(), x, y);
    }
    const Shape shape = broadcast(x.shape(), y.shape());
    if (!isPlain(x.dtype())) {
        x = readyForBlocks(x, shape);
        y = readyForBlocks(y, shape);
    }
    return run(op, *instance, shape, x, y);
}

Tensor select(const Tensor& condition, const Tensor& ifTrue, const Tensor& ifFalse) {
    require(condition.dtype() == DType::Bool && ifTrue.dtype() == ifFalse.dtype(),
            "a {} condition cannot choose between {} and {}", condition.dtype(), ifTrue.dtype(), ifFalse.dtype());
    const Shape shape = broadcast(condition.shape(), broadcast(ifTrue.shape(), ifFalse.shape()));
    if (condition.count() == 1) {
        const Tensor& chosen = condition.only<bool>() ? ifTrue : ifFalse;
        return chosen.shape() == shape ? chosen : broadcastTo(chosen, shape);
    }
    const Tensor first = readyForBlocks(ifTrue, shape);
    const Tensor second = readyForBlocks(ifFalse, shape);
    Tensor result(ifTrue.dtype(), shape);
    const auto loop = selectLoopFor(result.dtype());
    forEachBlock(shape, {&condition, &first, &second}, 1,
                 [&](const Block& block) { loop(result.mutableBytes(), block); });
    return result;
}

Tensor scalarOf(DType dtype, double value) {
    return dtype == DType::Float32 ? Tensor::scalar(static_cast<float>(value)) : cast(Tensor::scalar(value), dtype);
}

}  // namespace tensorscope::kernels
