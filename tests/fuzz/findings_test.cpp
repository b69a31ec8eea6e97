#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "tests/fuzz/harness/targets.h"
#include "tests/support/checks.h"

using namespace tensorscope;

class FindingsTest : public QObject {
    Q_OBJECT

private slots:
    /// Each file once crashed or hung the target that its folder is named after.
    void findingIsHarmless_data() {
        QTest::addColumn<QString>("path");
        for (const std::string& folder : pathsIn(dataPath("findings"))) {
            for (const std::string& path : pathsIn(folder)) {
                QTest::newRow(path.c_str()) << QString::fromStdString(path);
            }
        }
    }

    void findingIsHarmless() {
        QFETCH(QString, path);
        const fuzz::Target target = fuzz::targetNamed(path.section('/', -2, -2).toStdString());
        QVERIFY_THROWS_NO_EXCEPTION(fuzz::feed(target, InputFile(path.toStdString()).readAll()));
    }

    void seedsGetThroughTheirTarget_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"tensor_files", "checkpoints", "graph_files", "typed_values", "runs"}) {
            QTest::newRow(name) << name;
        }
    }

    /// A harness that refused its own seeds would find nothing.
    void seedsGetThroughTheirTarget() {
        QFETCH(QString, name);
        const fuzz::Target target = fuzz::targetNamed(name.toStdString());
        const std::vector<std::string> seeds = target.seeds();
        const auto first = std::span(seeds).first(std::min<std::size_t>(seeds.size(), 12));
        const auto used = std::ranges::count_if(
            first, [&](const std::string& seed) { return feed(target, seed, std::chrono::minutes(1)); });
        QCOMPARE_GT(2 * used, std::ssize(first));
    }
};

QTEST_GUILESS_MAIN(FindingsTest)
#include "findings_test.moc"
