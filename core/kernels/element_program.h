#pragma once

#include "core/base/callback.h"
#include "core/kernels/element_loop.h"
#include "core/tensor/tensor.h"

namespace tensorscope::kernels {

/// Several float32 elementwise ops, run one after the other on blocks that stay in the first-level cache.
class ElementProgram {
public:
    /// Values are numbered: first the inputs, then each instruction's result. The last one is the output.
    struct Instruction {
        ElementLoop loop;
        int x;
        /// The same as x for a unary op.
        int y;
    };

    /// The inputs broadcast to `output`.
    ElementProgram(std::span<const Instruction> instructions, std::span<const Shape> inputs, const Shape& output);

    /// `output` may share the memory of an input that has its shape.
    void run(Callback<const Tensor&(int)> input, Tensor& output) const;

private:
    /// Output element i reads input element (i / (repeats * period)) % outer * period + i % period.
    struct Input {
        Index outer = 1;
        Index repeats = 1;
        Index period = 1;
        /// It follows no such pattern, and is first broadcast in full.
        bool isIrregular = false;
    };

    static Input patternOf(const Shape& input, const Shape& output);
    static void gather(const float* values, const Input& pattern, Index start, Index count, float* block);
    void runBlocks(const float* const* inputs, float* output, Index begin, Index end) const;

    Shape shape_;
    Index count_;
    Index blockSize_;
    std::vector<Input> inputs_;
    std::vector<Instruction> instructions_;
    /// For each value, the block of scratch memory that holds it.
    std::vector<int> registers_;
    int registerCount_ = 0;
};

/// Larger programs gain nothing, and these bounds let a run keep its tables on the stack.
inline constexpr int mostProgramInstructions = 32;
inline constexpr int mostProgramValues = 3 * mostProgramInstructions;

}  // namespace tensorscope::kernels
