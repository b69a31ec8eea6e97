#include "core/kernels/element_program.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/strided.h"

namespace tensorscope::kernels {
namespace {

constexpr Index largestBlock = 1024;

}  // namespace

ElementProgram::ElementProgram(std::span<const Instruction> instructions, std::span<const Shape> inputs,
                               const Shape& output)
    : shape_(output),
      count_(output.count()),
      blockSize_(largestBlock),
      instructions_(instructions.begin(), instructions.end()) {
    require(!instructions.empty() && inputs.size() + instructions.size() <= mostProgramValues,
            "it has {} inputs and {} steps, which is out of range", inputs.size(), instructions.size());
    for (const Shape& input : inputs) {
        const Input& pattern = inputs_.emplace_back(patternOf(input, output));
        // In blocks of whole periods, a repeated vector is laid out only once.
        if (pattern.repeats > 1 && pattern.period > 1 && pattern.period <= largestBlock) {
            blockSize_ = largestBlock / pattern.period * pattern.period;
        }
        registers_.push_back(pattern.repeats > 1 || pattern.outer * pattern.period < count_ ? registerCount_++ : -1);
    }
    blockSize_ = std::clamp<Index>(count_, 1, blockSize_);

    const int inputCount = static_cast<int>(inputs.size());
    std::vector<int> free;
    for (auto each = instructions.begin(); each != instructions.end(); ++each) {
        for (const int value : {each->x, each->y}) {
            require(value >= 0 && value < std::ssize(registers_), "it reads the value {} before computing it", value);
            const auto reads = [&](const Instruction& later) { return later.x == value || later.y == value; };
            if (value >= inputCount && std::none_of(each + 1, instructions.end(), reads) &&
                std::ranges::find(free, registers_[value]) == free.end()) {
                free.push_back(registers_[value]);
            }
        }
        if (free.empty()) {
            free.push_back(registerCount_++);
        }
        registers_.push_back(free.back());
        free.pop_back();
    }
}

ElementProgram::Input ElementProgram::patternOf(const Shape& input, const Shape& output) {
    Input pattern;
    Index leadingRepeats = 1;
    for (int axis = -1; axis >= -output.rank(); --axis) {
        const Index size = output[axis];
        if (size == 1) {
            continue;
        }
        if (axis < -input.rank() || input[axis] == 1) {
            (pattern.outer == 1 ? pattern.repeats : leadingRepeats) *= size;
        } else if (leadingRepeats > 1) {
            return {.period = output.count(), .isIrregular = true};
        } else {
            (pattern.repeats == 1 ? pattern.period : pattern.outer) *= size;
        }
    }
    return pattern;
}

void ElementProgram::gather(const float* values, const Input& pattern, Index start, Index count, float* block) {
    if (pattern.outer == 1 && pattern.period == 1) {
        std::fill_n(block, count, *values);
        return;
    }
    const Index span = pattern.repeats * pattern.period;
    for (Index done = 0; done < count;) {
        const Index position = start + done;
        const float* source = values + position / span % pattern.outer * pattern.period;
        const Index end = done + std::min(count - done, span - position % span);
        if (pattern.period == 1) {
            std::fill(block + done, block + end, *source);
            done = end;
        }
        for (Index phase = position % pattern.period; done < end; phase = 0) {
            const Index run = std::min(end - done, pattern.period - phase);
            std::copy_n(source + phase, run, block + done);
            done += run;
        }
    }
}

void ElementProgram::runBlocks(const float* const* inputs, float* output, Index begin, Index end) const {
    thread_local std::vector<float> scratch;
    scratch.resize(std::max<std::size_t>(scratch.size(), registerCount_ * blockSize_));
    const auto registerOf = [&](std::size_t value) { return scratch.data() + registers_[value] * blockSize_; };
    std::array<const float*, mostProgramValues> values;
    for (Index block = begin; block < end; ++block) {
        const Index start = block * blockSize_;
        const Index count = std::min(blockSize_, count_ - start);
        std::size_t value = 0;
        for (; value < inputs_.size(); ++value) {
            const Input& pattern = inputs_[value];
            if (registers_[value] < 0) {
                values[value] = inputs[value] + start;
            } else if (block == begin || pattern.outer > 1 || blockSize_ % pattern.period != 0) {
                gather(inputs[value], pattern, start, count, registerOf(value));
                values[value] = registerOf(value);
            }
        }
        for (const Instruction& instruction : instructions_) {
            float* result = &instruction == &instructions_.back() ? output + start : registerOf(value);
            instruction.loop(result, values[instruction.x], values[instruction.y], count);
            values[value++] = result;
        }
    }
}

void ElementProgram::run(Callback<const Tensor&(int)> input, Tensor& output) const {
    std::array<const float*, mostProgramValues> inputs;
    Tensors broadcasts;
    for (int i = 0; i < std::ssize(inputs_); ++i) {
        inputs[i] =
            (inputs_[i].isIrregular ? broadcasts.emplace_back(broadcastTo(input(i), shape_)) : input(i)).data<float>();
    }
    float* const results = output.mutableData<float>();
    parallelFor(divideRoundingUp(count_, blockSize_), blockSize_ * std::ssize(instructions_),
                [&](Index begin, Index end) { runBlocks(inputs.data(), results, begin, end); });
}

}  // namespace tensorscope::kernels
