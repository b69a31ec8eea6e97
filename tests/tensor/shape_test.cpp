#include "core/tensor/shape.h"
#include "tests/support/checks.h"

using namespace tensorscope;

class ShapeTest : public QObject {
    Q_OBJECT

private slots:
    void broadcasts_data() {
        QTest::addColumn<Shape>("a");
        QTest::addColumn<Shape>("b");
        QTest::addColumn<Shape>("expected");
        QTest::newRow("axes align at the end") << Shape{2, 1} << Shape{4, 1, 3} << Shape{4, 2, 3};
        QTest::newRow("an empty axis stays empty") << Shape{0} << Shape{1} << Shape{0};
        QTest::newRow("an unknown size beside 1 stays unknown") << Shape{-1} << Shape{1} << Shape{-1};
        QTest::newRow("an unknown size beside 3 must give 3") << Shape{-1} << Shape{3} << Shape{3};
        QTest::newRow("an unknown rank spreads") << Shape::unknown() << Shape{3} << Shape::unknown();
    }

    void broadcasts() {
        QFETCH(Shape, a);
        QFETCH(Shape, b);
        QFETCH(Shape, expected);
        QCOMPARE(broadcast(a, b), expected);
        QCOMPARE(broadcast(b, a), expected);
    }

    void conflictsQuoteBothShapes() {
        VERIFY_ERROR(broadcast({2, 4}, {7}), "[2, 4] and [7]");
        VERIFY_ERROR(merge({-1, 4}, {3, 5}), "[?, 4] and [3, 5]");
    }

    void mergeKeepsAllThatIsKnownAndEitherOnlyWhatIsShared() {
        QCOMPARE(merge({-1, 4}, {3, -1}), (Shape{3, 4}));
        QCOMPARE(merge(Shape::unknown(), {3}), Shape{3});
        QCOMPARE(either({2, 4}, {3, 4}), (Shape{-1, 4}));
        QCOMPARE(either({2}, {2, 1}), Shape::unknown());
    }

    void countsWithoutOverflow() {
        QCOMPARE((Shape{-1, 0}.count()), 0);
        QCOMPARE((Shape{-1, 2}.count()), unknownSize);
        VERIFY_ERROR((Shape{Index{1} << 40, Index{1} << 40}.count()), "too many elements");
    }

    void editsAxesFromEitherEnd() {
        Shape shape{2, 3};
        shape.insert(0, 7);
        shape.append(5);
        shape.erase(-2);
        QCOMPARE(shape, (Shape{7, 2, 5}));
        QCOMPARE(shape.slice(0, -1) + shape.from(-2), (Shape{7, 2, 2, 5}));
        VERIFY_ERROR(shape.set(3, 1), "axis 3");
        VERIFY_ERROR(Shape::ofRank(maxRank).append(1), "limit");
    }
};

QTEST_GUILESS_MAIN(ShapeTest)
#include "shape_test.moc"
