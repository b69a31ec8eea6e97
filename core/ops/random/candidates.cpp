#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/ops/arguments.h"
#include "core/ops/random/streams.h"

#include <cmath>
#include <unordered_map>
#include <unordered_set>

// The samplers of negative classes, by which losses over very many classes are trained.

namespace tensorscope {
namespace {

constexpr std::uint64_t blocksPerCandidate = 512;
constexpr Index bytesPerSetEntry = 48;

struct UniformClasses {
    static Index draw(kernels::WordStream& words, Index range) {
        return static_cast<Index>(words.doubleWord() % range);
    }
    static double probability(double /*candidate*/, double range) { return 1 / range; }
};

struct ZipfClasses {
    static Index draw(kernels::WordStream& words, Index range) {
        const auto fromOne = static_cast<std::uint64_t>(std::exp(words.uniform() * std::log1p(range)));
        return static_cast<Index>((fromOne - 1) % range);
    }
    static double probability(double candidate, double range) {
        return std::log((candidate + 2) / (candidate + 1)) / std::log1p(range);
    }
};

Shape trueClassesShape(const InferContext& c) {
    return expectShape(c, 0, {unknownSize, c.node().integer("num_true")});
}

void inferCandidates(InferContext& c) {
    const Index count = c.node().integer("num_sampled");
    const Index range = c.node().integer("range_max");
    require(count > 0 && range > 0 && (count <= range || !c.node().flag("unique")),
            "{} candidates cannot be drawn from {} classes", count, range);
    c.setShape(0, {count});
    c.setShape(1, trueClassesShape(c));
    c.setShape(2, {count});
}

template <class Classes>
void runCandidates(KernelContext& c) {
    const Index range = c.node().integer("range_max");
    const bool isUnique = c.node().flag("unique");
    const std::span<Index> candidates = c.makeOutput(0).mutableValues<Index>();
    kernels::WordStream words(takeStream(c, blocksPerCandidate * candidates.size()));
    requireMemory(std::ssize(candidates) * bytesPerSetEntry);
    std::unordered_set<Index> seen;
    Index tries = 0;
    for (Index& candidate : candidates) {
        do {
            checkCancelled();
            candidate = Classes::draw(words, range);
            ++tries;
        } while (isUnique && !seen.insert(candidate).second);
    }
    const auto expectedCount = [&](Index candidate) {
        const double p = Classes::probability(static_cast<double>(candidate), static_cast<double>(range));
        const auto n = static_cast<double>(tries);
        return static_cast<float>(tries == std::ssize(candidates) ? n * p : -std::expm1(n * std::log1p(-p)));
    };
    std::ranges::transform(c.input(0).values<Index>(), c.makeOutput(1).mutableData<float>(), expectedCount);
    std::ranges::transform(candidates, c.makeOutput(2).mutableData<float>(), expectedCount);
}

void inferAccidentalHits(InferContext& c) {
    trueClassesShape(c);
    expectRank(c, 1, 1);
    setAllShapes(c, {unknownSize});
}

void runAccidentalHits(KernelContext& c) {
    std::unordered_map<Index, Index> positions;
    const std::span<const Index> candidates = c.input(1).values<Index>();
    for (Index i = 0; i < std::ssize(candidates); ++i) {
        positions[candidates[i]] = i;
    }
    const std::span<const Index> classes = c.input(0).values<Index>();
    Indices examples;
    Indices hits;
    for (Index i = 0; i < std::ssize(classes); ++i) {
        if (const auto found = positions.find(classes[i]); found != positions.end()) {
            examples.push_back(i / c.input(0).dim(1));
            hits.push_back(found->second);
        }
    }
    c.setOutput(0, indexVector(DType::Int32, examples));
    c.setOutput(1, Tensor::vector(hits));
    c.setOutput(2, Tensor::vector(std::vector(hits.size(), std::numeric_limits<float>::lowest())));
}

OpDef samplerRow(std::string_view name, std::string_view summary, void (*kernel)(KernelContext&)) {
    return {
        .name = name,
        .inputs = "true_classes: int64",
        .outputs = "sampled_candidates: int64, true_expected_count: float32, sampled_expected_count: float32",
        .attributes = "num_true: int, num_sampled: int, unique: bool, range_max: int, seed: int = 0, seed2: int = 0",
        .summary = summary,
        .infer = inferCandidates,
        .kernel = kernel,
        .effect = Effect::Stateful};
}

}  // namespace

void registerCandidateOps(OpRegistry& ops) {
    ops.add(
        samplerRow("UniformCandidateSampler", "Random classes, all equally likely.", runCandidates<UniformClasses>));
    ops.add(samplerRow("LogUniformCandidateSampler", "Random classes, the lower ones more likely, as in Zipf's law.",
                       runCandidates<ZipfClasses>));
    ops.add({.name = "ComputeAccidentalHits",
             .inputs = "true_classes: int64, sampled_candidates: int64",
             .outputs = "indices: int32, ids: int64, weights: float32",
             .attributes = "num_true: int, seed: int = 0, seed2: int = 0",
             .summary = "The sampled classes that are an example's true class.",
             .infer = inferAccidentalHits,
             .kernel = runAccidentalHits});
}

}  // namespace tensorscope
