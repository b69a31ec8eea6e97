#pragma once

#include "core/base/callback.h"
#include "core/tensor/tensor.h"

#include <array>

namespace tensorscope::kernels {

inline constexpr int maxBlockOperands = 3;

/// A run of an elementwise result, with the matching elements of each operand laid out contiguously.
struct Block {
    Index start = 0;
    Index count = 0;
    std::array<const void*, maxBlockOperands> operands = {};

    template <class T>
    const T* values(int operand) const {
        return static_cast<const T*>(operands[operand]);
    }
};

/// Cuts `shape` into blocks and calls `work` on each, on all workers. The operands must broadcast to `shape`, and
/// one of strings or objects must have that very shape. `cost` is per element, as for parallelFor.
void forEachBlock(const Shape& shape, std::initializer_list<const Tensor*> operands, Index cost,
                  Callback<void(const Block&)> work);

}  // namespace tensorscope::kernels
