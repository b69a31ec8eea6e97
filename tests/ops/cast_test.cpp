#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace tensorscope;

class CastTest : public QObject {
    Q_OBJECT

private slots:
    void truncatingToBFloat16RoundsOnlyFloat64() {
        TestGraph g;
        const Attributes truncate{{"DstT", DType::BFloat16}, {"Truncate", true}};
        const Operation fromFloat = g.add("Cast", {g.scalar(89.426F)}, truncate);
        const Operation fromDouble = g.add("Cast", {g.scalar(89.426)}, truncate);
        QCOMPARE(g.fetch(fromFloat).toDouble(), 89.0);
        QCOMPARE(g.fetch(fromDouble).toDouble(), 89.5);
    }
};

QTEST_GUILESS_MAIN(CastTest)
#include "cast_test.moc"
