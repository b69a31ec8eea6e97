#include "core/analysis/statistics.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/formats/stored_sources.h"
#include "tests/support/checks.h"
#include "tests/support/tensors.h"

#include <cmath>
#include <random>

using namespace tensorscope;

class StatisticsTest : public QObject {
    Q_OBJECT

private slots:
    void coversEveryDType() {
        for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32, DType::Float64, DType::Int8,
                                  DType::QUInt8, DType::UInt64, DType::Complex64}) {
            const Statistics found = statisticsOf(counting(dtype, {5}));
            QCOMPARE((std::array{found.min, found.max, found.mean}), (std::array{0.0, 4.0, 2.0}));
            QCOMPARE(found.deviation, std::sqrt(2.0));
            QCOMPARE(found.zeros, 1);
        }
        QCOMPARE(statisticsOf(counting(DType::Bool, {4})).mean, 0.75);
        QCOMPARE(statisticsOf(Tensor::scalar(std::complex<float>(3, -4))).max, 5);
        QCOMPARE(statisticsOf(Tensor::scalar<std::string>("7")).finite, 0);
    }

    void remembersOnlyTheSourcesThatLive() {
        Progress progress;
        for (const float value : {1.0F, 2.0F, 3.0F}) {
            const std::array sources{sourceOf(Tensor::vector(std::vector(20'000, value)))};
            QCOMPARE(statisticsOfEach(sources, progress)[0]->mean, double{value});
            QCOMPARE(statisticsOfEach(sources, progress)[0]->max, double{value});
        }
    }

    void setsNonFiniteValuesApart() {
        const Statistics found = statisticsOf(Tensor::vector<float>({NAN, -0.0F, INFINITY, 4, -INFINITY}));
        QCOMPARE((Indices{found.finite, found.zeros, found.nans, found.infinities}), (Indices{2, 1, 1, 2}));
        QCOMPARE((std::array{found.max, found.mean, found.deviation}), (std::array{4.0, 2.0, 2.0}));
        QVERIFY(std::isnan(statisticsOf(Tensor::scalar(NAN)).min));
        QVERIFY(std::isnan(statisticsOf(counting(DType::Float32, {0})).mean));
    }

    void staysAccurate_data() {
        QTest::addColumn<double>("centre");
        QTest::addColumn<double>("spread");
        QTest::newRow("far from zero") << 1e12 << 1.0;
        QTest::newRow("sums and squares overflow") << 1e308 << 5e307;
        QTest::newRow("squares vanish") << 3e-200 << 1e-200;
        QTest::newRow("a constant has no spread") << 0.1 << 0.0;
    }

    void staysAccurate() {
        QFETCH(double, centre);
        QFETCH(double, spread);
        std::vector<double> values(100'000, centre - spread);
        std::fill(values.begin(), values.begin() + 50'000, centre + spread);
        const Statistics found = statisticsOf(Tensor::vector(values));
        QCOMPARE(found.mean / centre, 1.0);
        QVERIFY(std::abs(found.deviation - spread) <= 1e-7 * spread);
    }

    void doesNotDependOnTheThreads() {
        std::vector<float> values(700'000);
        std::mt19937 random(1);
        std::ranges::generate(values, [&] { return static_cast<float>(random()) / 1e3F; });
        setThreadCount(1);
        const Statistics alone = statisticsOf(Tensor::vector(values));
        setThreadCount(3);
        const Statistics shared = statisticsOf(Tensor::vector(values));
        QVERIFY(alone.mean == shared.mean && alone.deviation == shared.deviation);
    }

    void aDamagedTensorFailsAlone() {
        Progress progress;
        const std::vector sources{damagedSource(DType::Invalid, Shape::unknown(), "lost"),
                                  sourceOf(counting(DType::Int32, {2'000'001}))};
        const auto results = statisticsOfEach(sources, progress);
        QCOMPARE(results[0].error().message, "lost");
        QCOMPARE(results[1]->mean, 1e6);
        QCOMPARE(progress.status().done, progress.status().total);
    }

    void countsIntoBins() {
        Progress progress;
        const auto source = sourceOf(Tensor::vector<double>({0, 1, 1, 3, NAN, -1e308, 1e308}));
        QCOMPARE(histogramOf(*source, 0, 3, 3, progress).counts, (Indices{1, 2, 1}));
        QCOMPARE(histogramOf(*source, 1, 1, 3, progress).counts, (Indices{0, 2, 0}));
        QCOMPARE(histogramOf(*source, -1e308, 1e308, 3, progress).counts, (Indices{1, 4, 1}));
        QCOMPARE(histogramOf(*source, NAN, NAN, 2, progress).counts, (Indices{0, 0}));
    }
};

QTEST_GUILESS_MAIN(StatisticsTest)
#include "statistics_test.moc"
