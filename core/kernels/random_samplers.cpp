#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/random.h"

#include <Eigen/Core>

#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace tensorscope::kernels {
namespace {

/// The draws for one sample. A block gives two uniform or two normal values, and the second is used first.
class Draws {
public:
    /// Most samples need two blocks, which are faster made in bulk.
    Draws(const Philox& start, const Philox::Block& first, const Philox::Block& second)
        : start_(start), ready_{&first, &second} {}

    double uniform() {
        if (uniformsLeft_ == 0) {
            uniforms_ = nextPair();
            uniformsLeft_ = 2;
        }
        return uniforms_[--uniformsLeft_];
    }

    double normal() {
        if (normalsLeft_ == 0) {
            const auto [u, turns] = nextPair();
            const double radius = std::sqrt(-2 * std::log(std::max(u, 1e-7)));
            const double angle = 2 * std::numbers::pi * turns;
            normals_ = {radius * std::sin(angle), radius * std::cos(angle)};
            normalsLeft_ = 2;
        }
        return normals_[--normalsLeft_];
    }

private:
    std::array<double, 2> nextPair() {
        const Philox::Block block = drawn_ < ready_.size() ? *ready_[drawn_] : start_.skipped(drawn_).block();
        ++drawn_;
        return {unitDouble(block[0], block[1]), unitDouble(block[2], block[3])};
    }

    Philox start_;
    std::array<const Philox::Block*, 2> ready_;
    std::size_t drawn_ = 0;
    std::array<double, 2> uniforms_{};
    std::array<double, 2> normals_{};
    int uniformsLeft_ = 0;
    int normalsLeft_ = 0;
};

/// Marsaglia and Tsang's method, with their boost for a shape below 1.
double sampleGamma(Draws& draws, double alpha) {
    if (std::abs(alpha - 1) < std::numeric_limits<double>::epsilon()) {
        return -std::log(1 - draws.uniform());
    }
    const double d = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3);
    const double c = 1.0 / 3 / std::sqrt(d);
    while (true) {
        const double x = draws.normal();
        const double root = 1 + c * x;
        if (root <= 0) {
            continue;
        }
        const double v = root * root * root;
        const double u = draws.uniform();
        if (u < 1 - 0.0331 * (x * x) * (x * x) || std::log(u) < 0.5 * x * x + d * (1 - v + std::log(v))) {
            return alpha < 1 ? d * v * std::pow(draws.uniform(), 1 / alpha) : d * v;
        }
    }
}

/// Knuth's method.
double sampleSmallPoisson(Draws& draws, double rate) {
    const double limit = std::exp(-rate);
    double events = 0;
    for (double product = draws.uniform(); product > limit; product *= draws.uniform()) {
        ++events;
    }
    return events;
}

/// Hörmann's transformed rejection, under the names of his paper.
double sampleLargePoisson(Draws& draws, double rate) {
    const double b = 0.931 + 2.53 * std::sqrt(rate);
    const double a = -0.059 + 0.02483 * b;
    const double inverseAlpha = 1.1239 + 1.1328 / (b - 3.4);
    while (true) {
        const double u = draws.uniform() - 0.5;
        const double v = draws.uniform();
        const double us = 0.5 - std::abs(u);
        const double k = std::floor((2 * a / us + b) * u + rate + 0.43);
        if (us >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) {
            return k;
        }
        if (k < 0 || (us < 0.013 && v > us)) {
            continue;
        }
        int sign = 0;
        if (std::log(v * inverseAlpha / (a / (us * us) + b)) <= k * std::log(rate) - rate - lgamma_r(k + 1, &sign)) {
            return k;
        }
    }
}

double samplePoisson(Draws& draws, double rate) {
    if (rate < 10) {
        return sampleSmallPoisson(draws, rate);
    }
    return std::isfinite(rate) ? sampleLargePoisson(draws, rate) : rate;
}

/// The stream is laid out parameter by parameter, and the result sample by sample.
Tensor sampleEach(const Philox& stream, const Shape& shape, const Tensor& parameters,
                  double (*sample)(Draws&, double)) {
    Tensor result(DType::Float64, shape);
    double* values = result.mutableData<double>();
    const double* parameter = parameters.data<double>();
    const Index kinds = parameters.count();
    const Index count = result.count();
    parallelFor(count, 300, [&](Index begin, Index end) {
        constexpr Index batch = std::tuple_size_v<FirstBlocks>;
        const Index perKind = count / kinds;
        for (Index first = begin; first < end; first += batch) {
            const Philox start = stream.skipped(blocksPerValue * first);
            const FirstBlocks firsts = firstBlocksOfValues(start);
            const FirstBlocks seconds = firstBlocksOfValues(start.skipped(1));
            for (Index i = 0; i < std::min(batch, end - first); ++i) {
                const Index kind = (first + i) / perKind;
                Draws draws(start.skipped(blocksPerValue * i), firsts[i], seconds[i]);
                values[(first + i) % perKind * kinds + kind] = sample(draws, parameter[kind]);
            }
        }
    });
    return result;
}

double largestFinite(std::span<const double> values) {
    double largest = Eigen::ArrayXd::Map(values.data(), std::ssize(values)).maxCoeff<Eigen::PropagateNaN>();
    if (!std::isfinite(largest)) {
        largest = std::numeric_limits<double>::lowest();
        for (const double value : values) {
            largest = std::isfinite(value) ? std::max(largest, value) : largest;
        }
    }
    return largest;
}

/// Running sums of unnormalized probabilities. A logit that is not finite has none.
void accumulateWeights(std::span<const double> logits, std::span<double> sums) {
    const double largest = largestFinite(logits);
    parallelFor(std::ssize(sums), element::exp.cost, [&](Index begin, Index end) {
        std::transform(logits.data() + begin, logits.data() + end, &sums[begin],
                       [=](double logit) { return std::isfinite(logit) ? logit - largest : -INFINITY; });
        element::exp.loopFor(DType::Float64)(&sums[begin], &sums[begin], nullptr, end - begin);
    });
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
}

}  // namespace

Tensor randomGamma(const Philox& stream, const Shape& shape, const Tensor& alphas) {
    return sampleEach(stream, shape, alphas, sampleGamma);
}

Tensor randomPoisson(const Philox& stream, const Shape& shape, const Tensor& rates) {
    return sampleEach(stream, shape, rates, samplePoisson);
}

Tensor randomClasses(const Philox& stream, const Tensor& logits, Index count) {
    const Index classes = logits.dim(1);
    Tensor result(DType::Int64, {logits.dim(0), count});
    Index* samples = result.mutableData<Index>();
    parallelFor(result.count() == 0 ? 0 : logits.dim(0), 30 * (classes + count), [&](Index begin, Index end) {
        WordStream words(stream.skipped(begin * count / 2));
        if (begin * count % 2 != 0) {
            words.uniform();
        }
        Tensor memory(DType::Float64, {classes});
        const std::span sums = memory.mutableValues<double>();
        for (Index row = begin; row < end; ++row) {
            accumulateWeights(logits.values<double>().subspan(row * classes, classes), sums);
            for (Index i = 0; i < count; ++i) {
                samples[row * count + i] = std::ranges::upper_bound(sums, words.uniform() * sums.back()) - sums.begin();
            }
        }
    });
    return result;
}

Indices randomPermutation(const Philox& stream, Index size) {
    requireMemory(size * Index{sizeof(Index)});
    Indices order(size);
    std::iota(order.begin(), order.end(), 0);
    WordStream words(stream);
    for (Index i = 0; i + 1 < size; ++i) {
        std::swap(order[i], order[i + words.word() % (size - i)]);
    }
    return order;
}

}  // namespace tensorscope::kernels
