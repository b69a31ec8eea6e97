#include "core/kernels/cast.h"
#include "core/kernels/counting.h"
#include "core/kernels/element_steps.h"
#include "core/kernels/linear_algebra.h"
#include "core/kernels/matmul.h"
#include "core/kernels/normalization.h"
#include "core/kernels/order.h"
#include "core/kernels/pooling.h"
#include "core/kernels/reduce.h"
#include "core/kernels/scan.h"
#include "core/kernels/strided.h"
#include "core/ops/building.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

#include <numbers>

using namespace tensorscope;
using namespace tensorscope::kernels;
using namespace std::string_literals;

/// The ways that kernels take only for float32 or for large tensors, against plain ones.
class FastPathsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{7};

    Index draw(Index low, Index high) { return std::uniform_int_distribution<Index>(low, high)(random_); }

    Tensor wholeNumbers(const Shape& shape, Index limit, DType dtype) {
        Indices values(shape.count());
        std::ranges::generate(values, [&] { return draw(0, limit); });
        return cast(Tensor::of(shape, values), dtype);
    }

    WindowAxis anyAxis(Index input) {
        WindowAxis axis{.input = input, .size = draw(1, 5), .stride = draw(1, 3)};
        axis.padBefore = draw(0, axis.size - 1);
        axis.output = (input + axis.padBefore - 1) / axis.stride + 1;
        return axis;
    }

    /// The positions in the input that lie under one output position.
    static Indices positionsUnder(const Window& window, Index channels, Index output) {
        const auto& [batch, depth, height, width] = window;
        const Index pixel = output / channels;
        Indices positions;
        for (Index tap = 0; tap < window.taps(); ++tap) {
            const Index y = height.source(pixel / width.output % height.output, tap / width.size);
            const Index x = width.source(pixel % width.output, tap % width.size);
            if (height.contains(y) && width.contains(x)) {
                const Index row = pixel / window.outputPixels() * height.input + y;
                positions.push_back((row * width.input + x) * channels + output % channels);
            }
        }
        return positions;
    }

private slots:
    void float32FunctionsAgreeWithFloat64() {
        std::vector<float> points = {0, 0.5, 1, 2, 3, 8, 89, INFINITY, NAN};
        for (float x = 1e-20F; x < 1e30F; x *= x > 0.01 && x < 100 ? 1.003F : 3) {
            points.push_back(x);
        }
        for (const float x : std::vector(points)) {
            points.push_back(-x);
        }
        const Tensor x = Tensor::vector(points);
        // The gamma functions have zeros that they reach by cancellation.
        const std::vector<std::tuple<std::string, const ElementOp*, double>> functions = {
            {"asin", &element::asin, 0},   {"acos", &element::acos, 0},        {"atan", &element::atan, 0},
            {"sinh", &element::sinh, 0},   {"cosh", &element::cosh, 0},        {"asinh", &element::asinh, 0},
            {"acosh", &element::acosh, 0}, {"atanh", &element::atanh, 0},      {"round", &element::roundTiesAway, 0},
            {"tanh", &element::tanh, 0},   {"lgamma", &element::lgamma, 3e-7}, {"digamma", &element::digamma, 1e-6},
            {"ndtri", &element::ndtri, 0}, {"i0e", &element::besselI0e, 0},    {"i1e", &element::besselI1e, 0},
            {"rsqrt", &element::rsqrt, 0}};
        for (const auto& [name, op, slack] : functions) {
            const Tensor got = apply(*op, x);
            const Tensor expected = cast(apply(*op, cast(x, DType::Float64)), DType::Float32);
            for (Index i = 0; i < x.count(); ++i) {
                const double a = got.toDouble(i);
                const double b = expected.toDouble(i);
                const bool agrees = std::isfinite(b) ? std::abs(a - b) <= 1e-6 * std::abs(b) + slack
                                                     : a == b || (std::isnan(a) && std::isnan(b));
                QVERIFY2(agrees, fmt::format("{}({}) is {}, not {}", name, points[i], a, b).c_str());
            }
        }
    }

    void float64FunctionsAgreeWithTheLibrary() {
        std::vector<double> points = {0, 1, std::numbers::pi, std::numbers::pi / 2, 710, INFINITY, NAN};
        for (double x = 1e-200; x < 1e200; x *= x > 0.01 && x < 1e7 ? 1.003 : 3) {
            points.insert(points.end(), {x, -x});
        }
        const std::vector<std::pair<const ElementOp*, double (*)(double)>> functions = {
            {&element::exp, std::exp}, {&element::log, std::log}, {&element::sin, std::sin}, {&element::cos, std::cos}};
        for (const auto& [op, exact] : functions) {
            const Tensor got = apply(*op, Tensor::vector(points));
            for (Index i = 0; i < got.count(); ++i) {
                const double a = got.toDouble(i);
                const double b = exact(points[i]);
                const bool agrees = std::isfinite(b) ? std::abs(a - b) <= 5e-16 * std::abs(b) + 3e-308
                                                     : a == b || (std::isnan(a) && std::isnan(b));
                QVERIFY2(agrees, fmt::format("{} gives {}, not {}", points[i], a, b).c_str());
            }
        }
    }

    void narrowTypesAreComputedAsIfWidened() {
        for (const DType dtype : {DType::Float16, DType::BFloat16, DType::UInt8, DType::Int16, DType::UInt32}) {
            const Tensor x = wholeNumbers({70, 301}, 200, dtype);
            const Tensor y = wholeNumbers({draw(0, 1) == 0 ? 1 : 70, 301}, 200, dtype);
            for (const ElementOp* op : {&element::multiply, &element::subtract, &element::maximum, &element::less}) {
                const Tensor got = apply(*op, x, y);
                const Tensor wide = apply(*op, cast(x, widened(dtype)), cast(y, widened(dtype)));
                QCOMPARE(differenceBetween(got, cast(wide, op == &element::less ? DType::Bool : dtype), 0), ""s);
                QCOMPARE(differenceBetween(kernels::apply(*op, x.clone(), y), got, 0), ""s);
            }
        }
    }

    void stepsInOnePassEqualSeparateOnes() {
        const Tensor x = wholeNumbers({40'001}, 255, DType::UInt8);
        const Tensor factor = Tensor::scalar(0.3F);
        const Tensor separate = apply(element::floor, apply(element::multiply, cast(x, DType::Float32), factor));
        const Tensor joined =
            applySteps(x, DType::Float32, {{element::multiply, factor}, {element::floor}}, DType::Int16);
        QCOMPARE(differenceBetween(joined, cast(separate, DType::Int16), 0), ""s);
    }

    void transposesMoveEveryElement() {
        for (int round = 0; round < 40; ++round) {
            Indices sizes = {draw(1, 3), draw(1, 12), draw(1, 80), draw(1, 70)};
            Indices order = countingIndices(4);
            std::ranges::shuffle(sizes, random_);
            std::ranges::shuffle(order, random_);
            const std::array dtypes{DType::UInt8, DType::Float16, DType::Float32, DType::Int64};
            const Tensor x = wholeNumbers(Shape(sizes), 255, dtypes[round % 4]);
            const Tensor y = transpose(x, order);
            const Indices strides = x.shape().strides();
            for (Index i = 0; i < y.count(); i += 7) {
                Index origin = 0;
                for (Index axis = 3, rest = i; axis >= 0; rest /= y.dim(axis--)) {
                    origin += rest % y.dim(axis) * strides[order[axis]];
                }
                QCOMPARE(y.toDouble(i), x.toDouble(origin));
            }
        }
    }

    void ordersAreThoseOfAStableSort() {
        for (const DType dtype : {DType::Float32, DType::Int64}) {
            const Tensor x = wholeNumbers({3000}, 500, dtype);
            Indices expected = countingIndices(x.count());
            std::ranges::stable_sort(expected, std::greater(), [&](Index i) { return x.toDouble(i); });
            for (const Index count : {1, 2, 40, 3000}) {
                QCOMPARE(extremePositions(x, count, Extreme::Largest),
                         Indices(expected.begin(), expected.begin() + count));
            }
        }
        const Tensor rows =
            apply(element::multiply, wholeNumbers({3000, 2}, 60, DType::Int64), Tensor::scalar<Index>(-99'991));
        Indices expected = countingIndices(rows.dim(0));
        std::ranges::stable_sort(expected, {},
                                 [&](Index i) { return std::pair(rows.toDouble(2 * i), rows.toDouble(2 * i + 1)); });
        QCOMPARE(sortedRows(rows), expected);
    }

    void largeFactorsMultiplyBack() {
        for (const Index side : {17, 75, 130}) {
            const Tensor a = cast(randomTensor(random_, {2, side, side}), DType::Float64);
            const Tensor b = cast(randomTensor(random_, {2, side, 9}), DType::Float64);
            QCOMPARE(differenceBetween(matmul(a, solve(a, b)), b, 1e-8), ""s);
            const Tensor definite = matmul(a, a, {.right = true});
            const Tensor root = cholesky(definite);
            QCOMPARE(differenceBetween(matmul(root, root, {.right = true}), definite, 1e-8), ""s);
            QCOMPARE(differenceBetween(matmul(root, solveTriangular(root, b, true)), b, 1e-8), ""s);
            const Tensor exact = singularValueDecomposition(a, SingularVectors::None, Precision::Double)[0];
            for (const SingularVectors vectors : {SingularVectors::None, SingularVectors::Thin}) {
                QCOMPARE(differenceBetween(singularValueDecomposition(a, vectors, Precision::Single)[0], exact, 1e-7),
                         ""s);
            }
        }
    }

    void singularVectorsAreOrthonormalHoweverNearlySingular() {
        for (const double least : {1.0, 1e-3, 3e-5, 1e-8, 0.0}) {
            constexpr Index side = 24;
            const auto rotation = [&] {
                return qrFactors(cast(randomTensor(random_, {side, side}), DType::Float64), false)[0];
            };
            std::vector<double> scales(side, 1);
            scales[3] = scales[9] = least;
            const Tensor a = matmul(kernels::apply(element::multiply, rotation(), Tensor::vector(scales)), rotation());
            const Tensors parts = singularValueDecomposition(a, SingularVectors::Thin, Precision::Single);
            const Tensor scaled = kernels::apply(element::multiply, parts[1], parts[0]);
            QCOMPARE(differenceBetween(matmul(scaled, parts[2], {.right = true}), a, 1e-6), ""s);
            QCOMPARE(differenceBetween(matmul(parts[1], parts[1], {.left = true}),
                                       matmul(parts[2], parts[2], {.left = true}), 1e-6),
                     ""s);
        }
    }

    void narrowDivisionsAgreeWithWideOnes() {
        constexpr Index count = 5000;
        Indices dividends(count);
        Indices divisors(count);
        for (Index i = 0; i < count; ++i) {
            dividends[i] = draw(-INT32_MAX, INT32_MAX) >> draw(0, 30);
            divisors[i] = (draw(1, INT32_MAX) >> draw(0, 30) | 1) * (i % 2 == 0 ? 1 : -1);
        }
        const auto agree = [&](const ElementOp& op, DType narrow, DType wide) {
            const Tensor x = cast(Tensor::vector(dividends), narrow);
            const Tensor y = cast(Tensor::vector(divisors), narrow);
            return differenceBetween(kernels::apply(op, x, y),
                                     cast(kernels::apply(op, cast(x, wide), cast(y, wide)), narrow), 0);
        };
        for (const ElementOp* op : {&element::divide, &element::floorDivide, &element::floorModulo}) {
            QCOMPARE(agree(*op, DType::Int32, DType::Int64), ""s);
        }
        QCOMPARE(agree(element::truncateModulo, DType::Float32, DType::Float64), ""s);
    }

    void complexExponentialsAgreeWithTheLibrary() {
        std::vector<std::complex<double>> points{{85, 1}, {-INFINITY, 2}, {1, 1e9}};
        while (points.size() < 300) {
            points.emplace_back(static_cast<double>(draw(-90, 90)) / 8, static_cast<double>(draw(-900, 900)) / 8);
        }
        for (const DType dtype : {DType::Complex64, DType::Complex128}) {
            const Tensor got =
                cast(kernels::apply(element::exp, cast(Tensor::vector(points), dtype)), DType::Complex128);
            for (std::size_t i = 0; i < points.size(); ++i) {
                const std::complex<double> exact = std::exp(points[i]);
                QVERIFY(std::abs(got.values<std::complex<double>>()[i] - exact) <= 1e-6 * std::abs(exact));
            }
        }
    }

    void squaresAreSummedAsIfMadeFirst() {
        for (const Indices& axes : {Indices{-1}, Indices{0, 2}, Indices{1}}) {
            const Tensor x = randomTensor(random_, {3, 2, draw(4000, 9000)});
            const Tensor expected = reduce(Reduction::Sum, kernels::apply(element::square, x), axes, true);
            QCOMPARE(differenceBetween(sumOfSquares(x, axes, true), expected), ""s);
        }
    }

    void localDampingFollowsItsDefinition() {
        for (const float beta : {0.5F, 0.75F}) {
            const Index length = draw(20, 70);
            const Tensor x = randomTensor(random_, {90, length});
            const std::span<const float> values = x.values<float>();
            std::vector<float> expected(values.size());
            for (Index i = 0; i < x.count(); ++i) {
                const Index rowStart = i / length * length;
                float squares = 0;
                for (Index j = std::max(i - 2, rowStart); j < std::min(i + 3, rowStart + length); ++j) {
                    squares += values[j] * values[j];
                }
                expected[i] = values[i] / std::pow(2 + 0.25F * squares, beta);
            }
            QCOMPARE(differenceBetween(dampLocally(x, {2, 0.25F, 2, beta}), Tensor::of(x.shape(), expected)), ""s);
        }
    }

    void poolingAndItsGradientsFollowTheirDefinitions() {
        for (int round = 0; round < 24; ++round) {
            const Index channels = std::array{3, 16, 43}[round % 3];
            const Window window{draw(1, 2), {}, anyAxis(draw(30, 50)), anyAxis(draw(1, 30))};
            const Tensor x = wholeNumbers({window.batch, window.inputPixels(), channels}, 9, DType::Float32);
            const Tensor gradient = randomTensor(random_, {window.batch, window.outputPixels(), channels});
            const std::span<const float> values = x.values<float>();
            std::vector<float> maxima, averages, toMaxima(x.count()), toAll(x.count());
            Indices places;
            for (const float given : gradient.values<float>()) {
                const Indices under = positionsUnder(window, channels, std::ssize(places));
                places.push_back(*std::ranges::max_element(under, {}, [&](Index i) { return values[i]; }));
                maxima.push_back(values[places.back()]);
                toMaxima[places.back()] += given;
                averages.push_back(0);
                for (const Index i : under) {
                    averages.back() += values[i] / static_cast<float>(under.size());
                    toAll[i] += given / static_cast<float>(under.size());
                }
            }
            Tensor pooled(DType::Float32, gradient.shape());
            maxPool(pooled, x, window);
            QCOMPARE(differenceBetween(pooled, Tensor::of(pooled.shape(), maxima), 0), ""s);
            averagePool(pooled, x, window);
            QCOMPARE(differenceBetween(pooled, Tensor::of(pooled.shape(), averages)), ""s);
            QCOMPARE(locateMaxima(pooled, x, window), places);
            Tensor spread = x.clone();
            spreadToMaxima(spread, x, gradient, window);
            QCOMPARE(differenceBetween(spread, Tensor::of(x.shape(), toMaxima), 0), ""s);
            spreadAverages(spread, gradient, window);
            QCOMPARE(differenceBetween(spread, Tensor::of(x.shape(), toAll)), ""s);
        }
    }

    void channelsAreSummedAsIfInSeparatePasses() {
        const Tensor x = wholeNumbers({5, 19, 67, 19}, 9, DType::Float32);
        const Tensor weights = wholeNumbers(x.shape(), 9, DType::Float32);
        const Tensor mean = wholeNumbers({19}, 9, DType::Float32);
        for (const int axis : {1, 3}) {
            const Indices others{0, 2, 4 - axis};
            const Tensor deviations =
                kernels::apply(element::subtract, x, axis == 1 ? mean.reshaped({19, 1, 1}) : mean);
            const Tensor weighted = kernels::apply(element::multiply, weights, deviations);
            const ChannelSums sums = sumChannels(weights, x, axis, mean);
            QCOMPARE(differenceBetween(sums.ofWeights, reduce(Reduction::Sum, weights, others), 0), ""s);
            QCOMPARE(differenceBetween(sums.ofWeightedDeviations, reduce(Reduction::Sum, weighted, others), 0), ""s);
        }
    }

    void rowsAreNormalizedAsIfInSeparatePasses() {
        for (const Index length : {2, 64, 301}) {
            const Tensor x = wholeNumbers({150, length}, 99, DType::Float32);
            const Tensor scale = randomTensor(random_, {150});
            const Tensor offset = randomTensor(random_, {150});
            const Tensor mean = reduce(Reduction::Mean, x, Indices{1});
            const Tensor squares = kernels::apply(element::squaredDifference, x, mean.reshaped({150, 1}));
            const Tensor variance = reduce(Reduction::Mean, squares, Indices{1});
            const Tensor deviation = apply(element::sqrt, kernels::apply(element::add, variance, Tensor::scalar(3.F)));
            Tensor expected(x.dtype(), x.shape());
            scaleChannels(expected, x, 0, {mean, kernels::apply(element::divide, scale, deviation), offset});
            Tensor got(x.dtype(), x.shape());
            const Moments moments = normalizeRows(got, x, scale, offset, 3);
            QCOMPARE(differenceBetween(got, expected), ""s);
            QCOMPARE(differenceBetween(moments.mean, mean), ""s);
            QCOMPARE(differenceBetween(moments.variance, variance), ""s);
        }
    }

    void narrowTypesAreReducedAsIfWidened() {
        for (const Shape& shape : {Shape{900, 50, 1}, Shape{3, 9000, 1}, Shape{2, 3000, 7}, Shape{2, 140, 1100}}) {
            for (const DType dtype : {DType::Float16, DType::Int8, DType::UInt32}) {
                const Tensor x = wholeNumbers(shape, 7, dtype);
                const Tensor wide = reduce(Reduction::Sum, cast(x, widened(dtype)), Indices{1});
                QCOMPARE(differenceBetween(reduce(Reduction::Sum, x, Indices{1}), cast(wide, dtype), 0), ""s);
            }
        }
    }

    void extremesAreFoundAlongRowsAsDownColumns() {
        for (const DType dtype : {DType::Float32, DType::Float64, DType::Int32, DType::UInt64}) {
            for (const Index length : {3, 16, 75}) {
                Tensor x = wholeNumbers({200, length}, 30, dtype);
                if (isFloating(dtype)) {
                    x = kernels::apply(element::divide, x, wholeNumbers(x.shape(), 30, dtype));
                    x = select(wholeNumbers(x.shape(), 4, DType::Bool), x, scalarOf(dtype, NAN));
                }
                for (const Reduction extreme : {Reduction::Max, Reduction::Min}) {
                    QCOMPARE(positionsOf(extreme, x, 1).toIndices(),
                             positionsOf(extreme, transpose(x, Indices{1, 0}), 0).toIndices());
                }
            }
        }
    }

    void aPartitionIsAStableSort() {
        const Tensor numbers = wholeNumbers({70001}, 4, DType::Int32);
        const std::span<const std::int32_t> values = numbers.values<std::int32_t>();
        Indices expected = countingIndices(numbers.count());
        std::ranges::stable_sort(expected, {}, [&](Index i) { return values[i]; });
        const Partition partition = partitionByValue(numbers, 6);
        QCOMPARE(partition.positions.toIndices(), expected);
        QCOMPARE(partition.starts[1], std::ranges::count(values, 0));
        QCOMPARE(partition.starts[5], numbers.count());
        VERIFY_ERROR(partitionByValue(numbers, 4), "is not in [0, 4)");
    }
};

QTEST_GUILESS_MAIN(FastPathsTest)
#include "fast_paths_test.moc"
