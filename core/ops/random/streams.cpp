#include "core/ops/random/streams.h"

#include "core/graph/state.h"
#include "core/kernels/random.h"
#include "core/ops/arguments.h"
#include "core/ops/state/variable_access.h"

#include <utility>

namespace tensorscope {
namespace {

using kernels::Philox;

constexpr std::int32_t philoxAlgorithm = 1;
constexpr std::int32_t automaticAlgorithm = 3;
/// A generator's variable starts with the counter's two halves and the key.
constexpr Index generatorSize = 3;

Philox scrambled(std::uint64_t first, std::uint64_t second) {
    const Philox::Block mix = Philox{Philox::joined(0x3ec8f720, 0x02461e29), first, second}.block();
    return {Philox::joined(mix[0], mix[1]), 0, Philox::joined(mix[2], mix[3])};
}

std::uint64_t seedOf(const Node& node, std::string_view attribute) {
    return node.findAttribute(attribute) != nullptr ? node.integer(attribute) : 0;
}

Philox takeFromAttributes(KernelContext& c, std::uint64_t blocks) {
    const Node& node = c.node();
    const std::uint64_t seed = seedOf(node, "seed");
    const std::uint64_t seed2 = seedOf(node, "seed2");
    const Philox start = seed == 0 && seed2 == 0 ? scrambled(c.state().entropy(), std::hash<std::string>{}(node.name))
                                                 : Philox{seed, 0, seed2};
    // Nodes of different functions may share a name, so the seeds are part of the counter's.
    std::uint64_t& used = c.state().randomCounter(fmt::format("{} {} {}", node.name, seed, seed2));
    return start.skipped(std::exchange(used, used + blocks));
}

Philox takeFromGenerator(KernelContext& c, std::uint64_t blocks) {
    Tensor& variable = modifyVariable(c, 0, DType::Int64);
    require(variable.rank() == 1 && variable.count() >= generatorSize,
            "a generator's state must be a vector of at least {} values, but its shape is {}", generatorSize,
            variable.shape());
    auto* words = reinterpret_cast<std::uint64_t*>(variable.mutableBytes());
    const Philox start{words[2], words[0], words[1]};
    const Philox next = start.skipped(blocks);
    words[0] = next.counterLow;
    words[1] = next.counterHigh;
    return start;
}

void inferKeyCounter(InferContext& c) {
    checkStreamInputs(c);
    inferScalars(c);
    c.setShape(0, {1});
    c.setShape(1, {2});
}

void runKeyCounter(KernelContext& c) {
    const Philox stream = takeStream(c, 0);
    c.setOutput(0, Tensor::vector<std::uint64_t>({stream.key}));
    c.setOutput(1, Tensor::vector<std::uint64_t>({stream.counterLow, stream.counterHigh}));
    if (c.outputCount() > 2) {
        c.setOutput(2, Tensor::scalar(philoxAlgorithm));
    }
}

void inferSkip(InferContext& c) {
    checkStreamInputs(c);
    if (c.outputCount() > 0) {
        c.setShape(0, {generatorSize});
    }
}

void runSkip(KernelContext& c) {
    const Philox start = takeStream(c, kernels::blocksPerValue * c.input(2).toIndex());
    if (c.outputCount() > 0) {
        const Tensor words = Tensor::vector<std::uint64_t>({start.counterLow, start.counterHigh, start.key});
        c.setOutput(0, words.reinterpreted(DType::Int64, words.shape()));
    }
}

OpDef keyCounterRow(std::string_view name, std::string_view outputs) {
    return {.name = name,
            .inputs = "seed: Tseed",
            .outputs = outputs,
            .attributes = "Tseed: type = int64",
            .summary = "The start of the random stream that a seed stands for.",
            .infer = inferKeyCounter,
            .kernel = runKeyCounter};
}

}  // namespace

int inputNamed(const Node& node, std::string_view name) {
    const std::vector<Argument>& arguments = node.op->inputArguments;
    const auto found = std::ranges::find(arguments, name, &Argument::name);
    return found == arguments.end() ? -1 : static_cast<int>(found - arguments.begin());
}

void checkStreamInputs(const InferContext& c) {
    for (int i = 0; i < c.inputCount(); ++i) {
        const std::string_view name = c.node().op->inputArguments[i].name;
        if (name == "seed" || name == "key") {
            expectShape(c, i, {name == "seed" ? 2 : 1});
        } else if (name == "counter") {
            const Index size = expectRank(c, i, 1)[0];
            require(size == unknownSize || size >= 2, "the counter must have two values, but has {}", size);
        } else if (name == "alg" || name == "algorithm") {
            const Index algorithm = c.index(i).value_or(philoxAlgorithm);
            require(algorithm == philoxAlgorithm || algorithm == automaticAlgorithm,
                    "algorithm {} is not supported, only Philox ({})", algorithm, philoxAlgorithm);
        }
    }
}

Philox takeStream(KernelContext& c, std::uint64_t blocks) {
    if (const int input = inputNamed(c.node(), "seed"); input >= 0) {
        const Indices seed = c.input(input).toIndices();
        return scrambled(seed[0], seed[1]);
    }
    if (const int input = inputNamed(c.node(), "key"); input >= 0) {
        const auto* counter = c.input(input + 1).data<std::uint64_t>();
        return {c.input(input).only<std::uint64_t>(), counter[0], counter[1]};
    }
    return inputNamed(c.node(), "resource") >= 0 ? takeFromGenerator(c, blocks) : takeFromAttributes(c, blocks);
}

void registerRandomStreamOps(OpRegistry& ops) {
    ops.add(keyCounterRow("StatelessRandomGetKeyCounter", "key: uint64, counter: uint64"));
    ops.add(keyCounterRow("StatelessRandomGetKeyCounterAlg", "key: uint64, counter: uint64, alg: int32"));
    ops.add({.name = "StatelessRandomGetAlg",
             .outputs = "alg: int32",
             .summary = "The number of the random algorithm in use, which is Philox.",
             .infer = inferScalars,
             .kernel = [](KernelContext& c) { c.setOutput(0, Tensor::scalar(philoxAlgorithm)); }});
    ops.add({.name = "RngSkip",
             .inputs = "resource: resource, algorithm: int64, delta: int64",
             .summary = "Moves a generator on, as if it had made that many values.",
             .infer = inferSkip,
             .kernel = runSkip,
             .effect = Effect::WritesVariables});
    ops.add({.name = "RngReadAndSkip",
             .inputs = "resource: resource, alg: int32, delta: uint64",
             .outputs = "value: int64",
             .summary = "Gives a generator's state, and moves it on as if it had made that many values.",
             .infer = inferSkip,
             .kernel = runSkip,
             .effect = Effect::WritesVariables});
}

}  // namespace tensorscope
