#include "core/kernels/element_steps.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/strided.h"

namespace tensorscope::kernels {
namespace {

constexpr Index blockElements = 512;

Tensor applyOneByOne(Tensor tensor, std::initializer_list<ElementStep> steps) {
    for (const auto& [op, operand] : steps) {
        tensor = operand ? apply(op, std::move(tensor), operand) : apply(op, std::move(tensor));
    }
    return tensor;
}

}  // namespace

Tensor applySteps(const Tensor& tensor, DType working, std::initializer_list<ElementStep> steps, DType result) {
    if (tensor.count() <= blockElements ||
        std::ranges::any_of(steps, [](const ElementStep& step) { return step.operand && step.operand.rank() > 0; })) {
        return cast(applyOneByOne(cast(tensor, working), steps), result);
    }
    std::vector<std::pair<ElementLoop, Tensor>> loops;
    for (const auto& [op, operand] : steps) {
        require(!operand || operand.dtype() == working, "one operand is {} and the other {}", working, operand.dtype());
        loops.emplace_back(op.loopFor(working), operand ? broadcastTo(operand, {blockElements}) : operand);
    }
    const ElementLoop enter = castLoop(tensor.dtype(), working);
    const ElementLoop leave = castLoop(working, result);
    const Index givenSize = sizeOf(tensor.dtype());
    const Index resultSize = sizeOf(result);
    Tensor output(result, tensor.shape());
    parallelFor(tensor.count(), 2 + std::ssize(loops), [&](Index begin, Index end) {
        alignas(64) std::array<std::byte, blockElements * sizeof(double)> values;
        for (Index first = begin; first < end; first += blockElements) {
            const Index count = std::min(blockElements, end - first);
            const std::byte* in = tensor.bytes() + first * givenSize;
            if (tensor.dtype() != working) {
                enter(values.data(), std::exchange(in, values.data()), nullptr, count);
            }
            for (const auto& [loop, operand] : loops) {
                loop(values.data(), std::exchange(in, values.data()), operand.bytes(), count);
            }
            leave(output.mutableBytes() + first * resultSize, in, nullptr, count);
        }
    });
    return output;
}

}  // namespace tensorscope::kernels
