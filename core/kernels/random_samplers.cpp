#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/random.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace tensorscope::kernels {
namespace {

/// The draws for one sample. A block gives two uniform or two normal values, and the second is used first.
class Draws {
public:
    explicit Draws(const Philox& start) : words_(start) {}

    double uniform() {
        if (uniformsLeft_ == 0) {
            uniforms_ = {words_.uniform(), words_.uniform()};
            uniformsLeft_ = 2;
        }
        return uniforms_[--uniformsLeft_];
    }

    double normal() {
        if (normalsLeft_ == 0) {
            const double radius = std::sqrt(-2 * std::log(std::max(words_.uniform(), 1e-7)));
            const double angle = 2 * std::numbers::pi * words_.uniform();
            normals_ = {radius * std::sin(angle), radius * std::cos(angle)};
            normalsLeft_ = 2;
        }
        return normals_[--normalsLeft_];
    }

private:
    WordStream words_;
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
    parallelFor(result.count(), 300, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            Draws draws(stream.skipped(blocksPerValue * (i % kinds * (result.count() / kinds) + i / kinds)));
            values[i] = sample(draws, parameter[i % kinds]);
        }
    });
    return result;
}

/// Running sums of unnormalized probabilities. A logit that is not finite has none.
void accumulateWeights(std::span<const double> logits, std::span<double> sums) {
    double largest = std::numeric_limits<double>::lowest();
    for (const double logit : logits) {
        largest = std::isfinite(logit) ? std::max(largest, logit) : largest;
    }
    std::ranges::transform(logits, sums.begin(),
                           [=](double logit) { return std::isfinite(logit) ? logit - largest : -INFINITY; });
    element::exp.loopFor(DType::Float64)(sums.data(), sums.data(), nullptr, std::ssize(sums));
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
        std::vector<double> sums(classes);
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
