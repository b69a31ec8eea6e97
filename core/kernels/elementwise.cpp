#include "core/kernels/elementwise.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/kernels/broadcast_blocks.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_size.h"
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

/// An operand that nothing else sees, and that can become the result; or null.
Tensor* spareOperand(DType dtype, const Shape& shape, Tensor& x, Tensor& y) {
    for (Tensor* operand : {&x, &y}) {
        if (operand->dtype() == dtype && operand->isSoleOwner() && operand->shape() == shape) {
            return operand;
        }
    }
    return nullptr;
}

/// A unary op is given its operand twice.
Tensor run(const ElementOp& op, const ElementOp::Instance& instance, const Shape& shape, Tensor& x, Tensor& y) {
    const DType dtype = instance.result == instance.operand ? x.dtype() : instance.result;
    if (Tensor* spare = spareOperand(dtype, shape, x, y)) {
        runInto(*spare, instance.loop, op.cost, x, y);
        return std::move(*spare);
    }
    Tensor result(dtype, shape);
    runInto(result, instance.loop, op.cost, x, y);
    return result;
}

/// Widens a few elements at a time, so that they never leave the cache.
Tensor runWidened(const ElementOp& op, const Shape& shape, Tensor& x, Tensor& y) {
    const DType wide = widened(storageOf(x.dtype()));
    const ElementOp::Instance* instance = op.find(wide);
    require(instance != nullptr, "{} values are not supported here", x.dtype());
    const bool narrows = instance->result == wide;
    const ElementLoop widen = castLoop(x.dtype(), wide);
    const ElementLoop narrow = castLoop(wide, x.dtype());
    const DType dtype = narrows ? x.dtype() : instance->result;
    const Tensor* spare = spareOperand(dtype, shape, x, y);
    Tensor result = spare != nullptr ? *spare : Tensor(dtype, shape);
    const Index size = sizeOf(x.dtype());
    const Index resultSize = sizeOf(result.dtype());
    forEachBlock(shape, {&x, &y}, 2 + op.cost, [&](const Block& block) {
        constexpr Index stretch = 256;
        alignas(64) std::array<std::array<std::byte, stretch * sizeof(Index)>, 2> wides;
        const int operands = block.operands[0] == block.operands[1] ? 1 : 2;
        for (Index done = 0; done < block.count; done += stretch) {
            const Index count = std::min(stretch, block.count - done);
            for (int i = 0; i < operands; ++i) {
                widen(wides[i].data(), block.values<std::byte>(i) + done * size, nullptr, count);
            }
            std::byte* out = result.mutableBytes() + (block.start + done) * resultSize;
            instance->loop(narrows ? wides[0].data() : out, wides[0].data(), wides[operands - 1].data(), count);
            if (narrows) {
                narrow(out, wides[0].data(), nullptr, count);
            }
        }
    });
    return result;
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
    return runWidened(op, x.shape(), x, x);
}

Tensor apply(const ElementOp& op, Tensor x, Tensor y) {
    require(x.dtype() == y.dtype(), "one operand is {} and the other {}", x.dtype(), y.dtype());
    const auto* instance = op.find(storageOf(x.dtype()));
    if (instance == nullptr) {
        return runWidened(op, broadcast(x.shape(), y.shape()), x, y);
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

Tensor applyInTurn(const ElementOp& op, std::span<const Tensor> operands) {
    Tensor result(operands[0].dtype(), operands[0].shape());
    for (const Tensor& operand : operands) {
        require(operand.dtype() == result.dtype() && operand.shape() == result.shape(),
                "one operand is {} {} and another {} {}", result.dtype(), result.shape(), operand.dtype(),
                operand.shape());
    }
    const ElementLoop loop = op.loopFor(result.dtype());
    const Index size = sizeOf(result.dtype());
    std::byte* out = result.mutableBytes();
    parallelFor(result.count(), op.cost * std::ssize(operands), [&](Index begin, Index end) {
        constexpr Index stretch = 256;
        for (Index at = begin; at < end; at += stretch) {
            const std::byte* soFar = operands[0].bytes();
            for (const Tensor& operand : operands.subspan(1)) {
                loop(out + at * size, soFar + at * size, operand.bytes() + at * size, std::min(stretch, end - at));
                soFar = out;
            }
        }
    });
    return result;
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
    const auto loop = dispatchToCopy(result.dtype(), []<class T>() { return &selectAs<T>; });
    forEachBlock(shape, {&condition, &first, &second}, 1,
                 [&](const Block& block) { loop(result.mutableBytes(), block); });
    return result;
}

Tensor scalarOf(DType dtype, double value) {
    return dtype == DType::Float32 ? Tensor::scalar(static_cast<float>(value)) : cast(Tensor::scalar(value), dtype);
}

}  // namespace tensorscope::kernels
