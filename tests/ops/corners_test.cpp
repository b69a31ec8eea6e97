#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace tensorscope;

/// Answers of TensorFlow that random cases reach too seldom to guard.
class CornersTest : public QObject {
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

    void utf16KeepsALoneSurrogateWhenErrorsAreIgnored() {
        TestGraph g;
        const Operation text =
            g.add("UnicodeEncode",
                  {g.constant(Tensor::vector<std::int32_t>({0xD800})), g.constant(Tensor::vector<Index>({0, 1}))},
                  {{"output_encoding", std::string("UTF-16-BE")}, {"errors", std::string("ignore")}});
        QCOMPARE(g.fetch(text).only<std::string>(), std::string("\xd8\0", 2));
    }

    void aNegativeLengthFromTheEndIsRefusedInCharacters() {
        TestGraph g;
        const Operation part =
            g.add("Substr", {g.constant(Tensor::vector<std::string>({"abcdefg"})), g.scalar(-5), g.scalar(-1)},
                  {{"unit", std::string("UTF8_CHAR")}});
        VERIFY_ERROR(g.fetch(part), "cannot both be negative");
    }

    void anEmptyBoolTensorIsFormattedAsNothing() {
        TestGraph g;
        const Operation text =
            g.add("StringFormat", {g.constant(Tensor(DType::Bool, {2, 0}))}, {{"template", std::string("<%s>")}});
        QCOMPARE(g.fetch(text).only<std::string>(), "<>");
    }
};

QTEST_GUILESS_MAIN(CornersTest)
#include "corners_test.moc"
