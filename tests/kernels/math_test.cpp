#include "core/base/parallel.h"
#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/fourier.h"
#include "core/kernels/linear_algebra.h"
#include "core/kernels/matmul.h"
#include "core/kernels/reduce.h"
#include "core/kernels/strided.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

#include <numbers>

namespace tensorscope {

using namespace kernels;

/// What the small recorded cases cannot reach: large tensors, threads, and the ends of the number range.
class MathTest : public QObject {
    Q_OBJECT

private slots:
    void broadcastsAcrossBlocks_data() {
        QTest::addColumn<Shape>("left");
        QTest::addColumn<Shape>("right");
        QTest::newRow("a scalar") << Shape{70001} << Shape{};
        QTest::newRow("a short bias") << Shape{20011, 3} << Shape{3};
        QTest::newRow("a long bias") << Shape{23, 2500} << Shape{2500};
        QTest::newRow("a column") << Shape{23, 1} << Shape{23, 2500};
        QTest::newRow("an outer product") << Shape{700, 1} << Shape{1, 90};
        QTest::newRow("alternating axes") << Shape{5, 1, 7, 1, 300} << Shape{3, 1, 11, 1};
    }

    void broadcastsAcrossBlocks() {
        QFETCH(Shape, left);
        QFETCH(Shape, right);
        const Tensor x = randomTensor(random_, left);
        const Tensor y = randomTensor(random_, right);
        const Shape shape = broadcast(left, right);
        const Tensor expected = kernels::apply(element::subtract, broadcastTo(x, shape), broadcastTo(y, shape));
        QCOMPARE(differenceBetween(kernels::apply(element::subtract, x, y), expected, 0), "");
        QCOMPARE(differenceBetween(kernels::apply(element::subtract, x.clone(), y.clone()), expected, 0), "");
    }

    void leavesSharedOperandsAlone() {
        const Tensor x = Tensor::vector<float>({1, 2});
        kernels::apply(element::add, x, x);
        QCOMPARE(x.values<float>()[1], 2.f);
    }

    void floatFunctionsAreAccurateEverywhere() {
        std::vector<float> points{NAN, INFINITY, -INFINITY, 0, 1e30f, -1e30f, 88.72f, 88.73f};
        for (float x = -87; x < 88; x += 0.0137f) {
            points.push_back(x);
        }
        const Tensor x = Tensor::vector(points);
        for (const ElementOp* op : {&element::exp, &element::sigmoid, &element::softplus, &element::erfc,
                                    &element::tanh, &element::log, &element::log1p, &element::atan, &element::expm1}) {
            const Tensor got = kernels::apply(*op, x);
            const Tensor exact = cast(kernels::apply(*op, cast(x, DType::Float64)), DType::Float32);
            for (Index i = 0; i < x.count(); ++i) {
                const double a = got.toDouble(i);
                const double b = exact.toDouble(i);
                QVERIFY2(a == b || (std::isnan(a) && std::isnan(b)) ||
                             (std::isfinite(b) && std::abs(a - b) <= 5e-6 * std::abs(b) + 1e-36),
                         fmt::format("at {}: {} for {}", points[i], a, b).c_str());
            }
        }
    }

    void besselFunctionsAreFiniteAsFarAsTheExponential() {
        const Tensor x = Tensor::scalar(-88.5F);
        QCOMPARE(kernels::apply(element::besselI0, x).only<float>(), static_cast<float>(std::cyl_bessel_i(0, 88.5)));
        QCOMPARE(kernels::apply(element::besselI1, x).only<float>(), static_cast<float>(-std::cyl_bessel_i(1, 88.5)));
    }

    void resultDoesNotDependOnPosition() {
        const Tensor x = randomTensor(random_, {67});
        const Tensor whole = kernels::apply(element::sigmoid, x);
        for (Index i = 0; i < x.count(); ++i) {
            QVERIFY(kernels::apply(element::sigmoid, x.part(i, {})).only<float>() == whole.values<float>()[i]);
        }
    }

    void integerDivisionNeverTraps() {
        const Tensor lowest = Tensor::scalar(std::numeric_limits<std::int32_t>::min());
        QCOMPARE(kernels::apply(element::floorDivide, lowest, Tensor::scalar(-1)).toIndex(), lowest.toIndex());
        QCOMPARE(kernels::apply(element::floorModulo, lowest, Tensor::scalar(-1)).toIndex(), 0);
        VERIFY_ERROR(kernels::apply(element::truncateModulo, lowest, Tensor::scalar(0)), "division by zero");
    }

    void longSumsAreAccurateAndRepeatable_data() {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<Indices>("axes");
        QTest::newRow("one run") << Shape{3000017} << Indices{0};
        QTest::newRow("narrow rows") << Shape{2, 300007, 3} << Indices{1};
        QTest::newRow("wide rows") << Shape{1031, 1100} << Indices{0};
        QTest::newRow("both ends") << Shape{301, 5, 1, 703} << Indices{0, -1};
    }

    void longSumsAreAccurateAndRepeatable() {
        QFETCH(Shape, shape);
        QFETCH(Indices, axes);
        const Tensor tenths = broadcastTo(Tensor::scalar(0.1f), shape);
        const Tensor means = reduce(Reduction::Mean, tenths, axes);
        QCOMPARE(differenceBetween(means, broadcastTo(Tensor::scalar(0.1f), means.shape()), 1e-6), "");

        const Tensor x = randomTensor(random_, shape);
        const Tensor shared = reduce(Reduction::Sum, x, axes);
        const int threads = threadCount();
        setThreadCount(1);
        const Tensor alone = reduce(Reduction::Sum, x, axes);
        setThreadCount(threads);
        QCOMPARE(differenceBetween(shared, alone, 0), "");
    }

    void transformsAnImpulseOfAnyLength() {
        for (const Index length : {2, 7, 400, 512, 100003}) {
            Tensor impulses = Tensor::zeros(DType::Float64, {3, length});
            impulses.mutableData<double>()[2 * length + 1] = 1;
            const Tensor spectra = planFourier(Fourier::RealForward, DType::Complex128, -1, length)(impulses);
            const Index highest = length / 2;
            const double angle = -2 * std::numbers::pi * static_cast<double>(highest) / static_cast<double>(length);
            QVERIFY(std::abs(spectra.values<std::complex<double>>().back() - std::polar(1.0, angle)) < 1e-12);
            const Tensor restored = planFourier(Fourier::RealInverse, DType::Complex128, -1, length)(spectra);
            QCOMPARE(differenceBetween(restored, impulses, 1e-12), "");
        }
    }

    void trianglesOfAnySizeAreSolvedFromTheirOwnHalf() {
        for (const DType dtype : {DType::Float32, DType::Float64, DType::Complex128}) {
            for (const auto [side, columns] : {std::array<Index, 2>{1, 1}, {13, 37}, {530, 3}}) {
                Tensor lower = randomTensor(random_, {side, side});
                Tensor padded = lower.clone();
                for (Index i = 0; i < side * side; ++i) {
                    const Index pastDiagonal = i % side - i / side;
                    float& value = lower.mutableData<float>()[i];
                    value = pastDiagonal > 0 ? 0 : pastDiagonal == 0 ? value + 30 : value;
                    padded.mutableData<float>()[i] = pastDiagonal > 0 ? NAN : value;
                }
                const Tensor x = cast(randomTensor(random_, {side, columns}), dtype);
                for (const bool isLower : {true, false}) {
                    const auto turned = [&](const Tensor& m) { return cast(isLower ? m : adjointOf(m), dtype); };
                    const Tensor solved = solveTriangular(turned(padded), matmul(turned(lower), x), isLower);
                    QCOMPARE(differenceInParts(solved, x, 1e-4), "");
                }
            }
        }
    }

    void largeEigenvectorsMultiplyBack() {
        constexpr Index side = 101;
        const Tensor pairs = cast(randomTensor(random_, {side, side, 2}), DType::Float64);
        const Tensor complex = pairs.reinterpreted(DType::Complex128, {side, side});
        for (const Tensor& half : {pairs.part(0, {side, side}), complex}) {
            const Tensor matrix = kernels::apply(element::add, half, adjointOf(half));
            const Tensors eigen = selfAdjointEigen(matrix, true);
            const Tensor scaled = kernels::apply(element::multiply, eigen[1], eigen[0]);
            QCOMPARE(differenceInParts(matmul(scaled, adjointOf(eigen[1])), matrix, 1e-10), "");
            QCOMPARE(differenceInParts(eigen[0], selfAdjointEigen(matrix, false)[0], 1e-10), "");
        }
    }

private:
    /// Real numbers are compared as complex ones too.
    static std::string differenceInParts(const Tensor& got, const Tensor& expected, double tolerance) {
        const auto partsOf = [](const Tensor& numbers) {
            return cast(numbers, DType::Complex128).reinterpreted(DType::Float64, numbers.shape() + Shape{2});
        };
        return differenceBetween(partsOf(got), partsOf(expected), tolerance);
    }

    std::mt19937 random_{1};
};

}  // namespace tensorscope

QTEST_APPLESS_MAIN(tensorscope::MathTest)
#include "math_test.moc"
