#include "core/base/progress.h"
#include "core/edit/tensor1d.h"
#include "core/expression/expression.h"
#include "core/expression/syntax.h"
#include "core/formats/open.h"
#include "core/ops/initializers/initializers.h"
#include "core/tensor/value_text.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

#include <QFile>

using namespace tensorscope;

namespace {

/// Its dtype, shape and values on one line.
QString described(const Tensor& tensor) {
    std::string text = fmt::format("{} {}", tensor.dtype(), tensor.shape());
    for (Index i = 0; i < tensor.count(); ++i) {
        text += " " + elementText(tensor, i, 5);
    }
    return QString::fromStdString(text);
}

Tensor valueOf(std::string_view text, const ExpressionContext& context = {}) {
    Progress progress;
    return evaluate(text, context, progress);
}

Snapshot modelAt(std::string_view path) {
    Progress progress;
    return openModel(dataPath(path), progress);
}

void addTextColumns() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("expected");
}

void row(const char* text, const char* expected) {
    QTest::newRow(text) << text << expected;
}

QByteArray contentsOf(const char* path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

}  // namespace

/// Expressions, and the initializers and vectors that come with them.
class LanguageTest : public QObject {
    Q_OBJECT

private:
    const ExpressionContext withMatrix_{.x = sourceOf(counting(DType::Float32, {2, 3}))};

private slots:
    void evaluates_data() {
        addTextColumns();
        row("3", "int32 [] 3");
        row("3000000000", "int64 [] 3000000000");
        row("[[1.5, 2], [3, -4e-1,]]", "float32 [2, 2] 1.5 2 3 -0.4");
        row("[true, False]", "bool [2] true false");
        row("[nan, -inf]", "float32 [2] nan -inf");
        row("[]", "int32 [0]");
        row("\"a\\\"\\x41\" + 'b'", "string [] a\"Ab");
        row("1 + 2 * 3 - 8 / 4", "float32 [] 5");
        row("-2 ** 2 + 2 ** 3 ** 2", "int32 [] 508");
        row("x[0] * 2 ** -2", "float32 [3] 0 0.25 0.5");
        row("[10 ** 20 == 1e20, 2 ** 62 * 4 > 0, 2 ** 62 + 2 ** 62 > 0]", "bool [3] true true true");
        row("2 ** 62 - 1 + 2 ** 62", "int64 [] 9223372036854775807");
        row("[-7 // 2, -7 % 2]", "int32 [2] -4 1");
        row("[1, 2] / 2", "float32 [2] 0.5 1");
        row("x * 0.5 + 1", "float32 [2, 3] 1 1.5 2 2.5 3 3.5");
        row("(x > 1) & ~(x == 4)", "bool [2, 3] false false true true false true");
        row("x @ [1, 0, 2]", "float32 [2] 4 13");
        row("ones(1, float64) * (1 / 3) == ones(1, float64) / 3", "bool [1] true");
        row("ones(1, uint8) + 2", "uint8 [1] 3");
        row("ones(1, uint8) + 300", "int32 [1] 301");
        row("Cast([-1], DstT=uint64) + ones(1, int8)", "float64 [1] 1.8447e+19");
        row("ones(1, uint64) + ones(1, uint8)", "uint64 [1] 2");
        row("Cast([-1], DstT=uint64) > -1", "bool [1] true");
        row("Cast([2 ** 62], DstT=uint64) < ones(2, int64) * 2 ** 62 + [0, 1]", "bool [2] false true");
        row("ones(1, uint8) / 2", "float32 [1] 0.5");
        row("ones(1, int64) * 0.5", "float64 [1] 0.5");
        row("ones(1, float16) + ones(1, bfloat16)", "float32 [1] 2");
        row("[x[0, 1], 7]", "float32 [2] 1 7");

        row("x[1]", "float32 [3] 3 4 5");
        row("x[-1, -1]", "float32 [] 5");
        row("x[0, 1:9]", "float32 [2] 1 2");
        row("x[::-1, ::2]", "float32 [2, 2] 3 5 0 2");
        row("x[..., None, 0]", "float32 [2, 1] 0 3");
        row("x[ArgMax(x[:, 0], 0), :Rank(x)]", "float32 [2] 3 4");
        row("x[x > 3]", "float32 [2] 4 5");
        row("x[:, [true, false, true]]", "float32 [2, 2] 0 2 3 5");
        row("x[:, [-1, 0]]", "float32 [2, 2] 2 0 5 3");
        row("x[[0, 1], [2, 0]]", "float32 [2] 2 3");
        row("[x, x + 6][1, :, [0, 2]]", "float32 [2, 2] 6 9 8 11");

        row("Size(x, out_type=int64)", "int64 [] 6");
        row("ConcatV2([x[0], [9]], 0)", "float32 [4] 0 1 2 9");
        row("Sum(x, reduction_indices=1, keep_dims=true)", "float32 [2, 1] 3 12");
        row("Maximum(x[0], 1)", "float32 [3] 1 1 2");
        row("Range(0, 1, 0.5)", "float32 [2] 0 0.5");
        row("LeakyRelu([-2, 2], alpha=0.5)", "float32 [2] -1 2");
        row("Cast([1.9], DstT=int8)", "int8 [1] 1");
        row("TopKV2(x[1], 2)", "float32 [2] 5 4");
        row("TopKV2(x[1], 2)[1]", "int32 [2] 2 1");
        row("MaxPool(x[None, ..., None], ksize=[1, 2, 2, 1], strides=[1, 1, 1, 1], padding='VALID')",
            "float32 [1, 1, 2, 1] 4 5");
        row("EnsureShape(x, shape=[None, 3])[0, 0]", "float32 [] 0");
        row("Const(value=[1, 2], dtype=float64)", "float64 [2] 1 2");

        row("[mean(x), std(x), min(x), max(x)]", "float32 [4] 2.5 1.7078 0 5");
        row("[sum(x - 1), sum_abs(x - 1), sum_sqr(x - 1)]", "float32 [3] 9 11 31");
        row("mean([1, 2])", "float32 [] 1.5");
        row("std(x, axis=0)", "float32 [3] 1.5 1.5 1.5");
        row("sum(x > 2)", "int64 [] 3");
        row("sum(ones(300, uint8))", "int64 [] 300");
        row("[sqr(-3), sqrt(4), abs(-1)]", "float64 [3] 9 2 1");
        row("abs(Complex(3.0, 4.0))", "float32 [] 5");
        row("outer([1, 2], x[1])", "float32 [2, 3] 3 4 5 6 8 10");
        row("[contains_nan(x / x), contains_nan(x), contains_nan([1])]", "bool [3] true false false");
        row("replace(x[0], 1, -1)", "float32 [3] 0 -1 2");
        row("replace([nan, 1], nan, 0)", "float32 [2] 0 1");
        row("zeros((1, 2), dtype=bool)", "bool [1, 2] false false");
        row("HeNormal([2], seed=1) == he_normal([2], 1)", "bool [2] true true");
    }

    void evaluates() {
        QFETCH(QString, text);
        QTEST(described(valueOf(text.toStdString(), withMatrix_)), "expected");
    }

    void anErrorPointsAtItsColumn_data() {
        addTextColumns();
        row(" ", "column 2: expected a value at the end");
        row("1 + * 2", "column 5: expected a value, not '*'");
        row("'é' 2", "column 5: expected an operator or the end, not '2'");
        row("[1, 2", "column 6: expected ',' or ']' at the end");
        row("1 + \"a", "column 5: this string lacks its closing quote");
        row("1 + 2x", "column 5: '2x' is no number");
        row("1 < 2 < 3", "column 7: comparisons do not chain");
        row("1 + [[1], 2]", "column 5: its rows differ in shape");
        row("x + [1, 2]", "column 3: ");
        row("x + 'a'", "column 3: float32 and string values cannot be combined");
        row("2 * meen(x)", "column 5: there is no function or op 'meen'. Did you mean 'mean'");
        row("2 * @w", "column 5: there is no file in which to find 'w'");
        row("x[0, 3]", "column 6: index 3 is outside axis 1 of the shape [2, 3]");
        row("x[0, 0, 0]", "column 2: 3 indices are too many");
        row("x[0.5:]", "column 3: a slice takes whole numbers");
        row("Size(x, type=int64)", "column 9: Size(input, T, out_type) has no 'type'");
        row("Size(x, out_type=int65)", "column 18: 'int65' is no dtype");
        row("Cast(x)", "column 1: Cast needs its argument 'DstT'");
        row("AddV2(Size(x), 0.5)", "column 16: it takes int32 values, which cannot hold 0.5");
        row("1 + GatherV2(x, [7], 0) * 2", "column 5: GatherV2: ");
        row("WriteFile('a', 'b')", "column 1: WriteFile has no output");
        row("ReadFile('CMakeLists.txt')", "column 1: ReadFile: ");
        row("ones", "column 1: ones needs its argument 'shape'");
        row("ones([-1])", "column 6: the shape comes first");
        row("he_normal([2], dtype=int32)", "makes only floats, not int32");
        row("identity([2])", "identity needs 2 axes");
        row("variance_scaling([2], mode=fan)", "column 28: mode is one of fan_in, fan_out, fan_avg");
    }

    void anErrorPointsAtItsColumn() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        VERIFY_ERROR(valueOf(text.toStdString(), withMatrix_), expected);
    }

    void nestingIsLimitedButLengthIsNot() {
        for (const char* opening : {"(", "[", "-", "abs(", "x[", "2**"}) {
            VERIFY_ERROR(valueOf(QString(opening).repeated(100000).toStdString()), "nested more than 100 levels");
        }
        QCOMPARE(described(valueOf("0" + QString("+1").repeated(2000).toStdString())), "int32 [] 2000");
    }

    void aTargetGivesTheDefaults() {
        const ExpressionContext target{.dtype = DType::Float64, .shape = {2}};
        QCOMPARE(described(valueOf("ones * 3", target)), "float64 [2] 3 3");
        QCOMPARE(described(valueOf("constant(value=[1, 2])", target)), "float64 [2] 1 2");
        QCOMPARE(described(valueOf("zeros([1], dtype=int8)", target)), "int8 [1] 0");
        QCOMPARE(valueOf("0.1", target).only<double>(), 0.1);
    }

    void namesTheTensorsOfAFile() {
        const ExpressionContext trainer{.model = modelAt("models/trainer.meta")};
        QCOMPARE(described(valueOf("@dense/kernel[:, 0]*2+@second", trainer)), "float32 [2] 2.5 4.5");
        QCOMPARE(described(valueOf("@\"bias:0\" - @bias/read", trainer)), "float32 [1] 0");
        VERIFY_ERROR(valueOf("1 + @frist", trainer), "Did you mean 'first'");
        VERIFY_ERROR(valueOf("@second-1", trainer), "needs a space");
        VERIFY_ERROR(valueOf("@he", {.model = modelAt("models/initializers.meta")}), "variable 'he' has no value");

        const ExpressionContext partitioned{.model = modelAt("models/partitioned.meta")};
        QCOMPARE(described(valueOf("[sum(@rows), sum(@rows/part_0), sum(@whole)]", partitioned)),
                 "float32 [3] 28 6 28");
    }

    void anyNameCanBeWritten() {
        for (const std::string name : {"a/b:0", "odd name", "\"q\\", "a+b", "\n\xff", ""}) {
            QCOMPARE(expression::parse(expression::referenceTo(name)).text, name);
        }
    }

    void loadsAFile() {
        const ScratchFolder folder;
        Tensor1D{1, 2}.save(folder.path("v.npy"));
        QCOMPARE(described(valueOf(fmt::format("load('{}') * 2", folder.path("v.npy")))), "float32 [2] 2 4");
    }

    void initializersAgreeWithKeras_data() {
        QTest::addColumn<Tensor>("expected");
        const Snapshot answers = modelAt("initializers.npz");
        QString all;
        for (const StoredTensor& answer : answers->stored->tensors()) {
            QTest::newRow(answer.name.c_str()) << answer.source->read();
            all += " " + QString::fromStdString(answer.name);
        }
        for (const std::string& name : initializerNames()) {
            QVERIFY2(all.contains(QString(" %1(").arg(name.c_str())), name.c_str());
        }
    }

    void initializersAgreeWithKeras() {
        QFETCH(Tensor, expected);
        QCOMPARE(differenceBetween(valueOf(QTest::currentDataTag()), expected), "");
    }

    void anInitializersShapeMayBeComputed() {
        TestGraph graph;
        const Output sizes = graph.placeholder(DType::Int32, {unknownSize}).asOutput();
        const std::vector<std::pair<Output, const char*>> made{
            {initializers::glorotNormal(3)(graph, sizes, DType::Float64), "glorot_normal(seed=3)"},
            {initializers::Orthogonal{2, 3}(graph, sizes, DType::Float64), "orthogonal(gain=2, seed=3)"},
            {initializers::Identity{}(graph, sizes, DType::Float64), "identity"},
        };
        for (const auto& [output, text] : made) {
            const Tensor got = graph.fetch(output, {{sizes, Tensor::vector<int>({2, 5})}});
            QCOMPARE(differenceBetween(got, valueOf(text, {.dtype = DType::Float64, .shape = {2, 5}})), "");
        }
    }

    void unseededInitializersDiffer() { QVERIFY(!identical(valueOf("he_normal([8])"), valueOf("he_normal([8])"))); }

    void vectorElements() {
        Tensor1D vector(3);
        vector.set(0, 2).addAt(0, 1).addAt(2, -1);
        QCOMPARE(vector.toText(), "3,0,-1\n");
        QCOMPARE(vector.get(2), -1);
        VERIFY_ERROR(vector.get(3), "index 3 is outside a vector of 3 values");
        VERIFY_ERROR(vector.set(-1, 0), "index -1");
    }

    void vectorArithmetic() {
        Tensor1D vector{2, 6};
        QVERIFY((vector += {1, 2}).equals({3, 8}));
        QVERIFY((vector -= {2, 2}).equals({1, 6}));
        QVERIFY((vector *= {4, 2}).equals({4, 12}));
        QVERIFY((vector /= {2, 3}).equals({2, 4}));
        QVERIFY((vector += 1).equals({3, 5}));
        QVERIFY((vector -= 2).equals({1, 3}));
        QVERIFY((vector *= 6).equals({6, 18}));
        QVERIFY((vector /= 3).equals({2, 6}));
        QVERIFY(vector.square().equals({4, 36}));
        QVERIFY(vector.sqrt().equals({2, 6}));
        QVERIFY((vector += vector).equals({4, 12}));
        VERIFY_ERROR(vector += Tensor1D(1), "have 2 and 1 values");
        QVERIFY(vector.equals({4, 12}));
    }

    void vectorTotals() {
        const Tensor1D vector{-1, 3, -1, 3};
        QCOMPARE(vector.sum(), 4);
        QCOMPARE(vector.sumAbs(), 8);
        QCOMPARE(vector.sumSqr(), 20);
        QCOMPARE(vector.mean(), 1);
        QCOMPARE(vector.standardDeviation(), 2);
        QVERIFY(std::isnan(Tensor1D().mean()));
        QCOMPARE(described(Tensor1D{1, 2}.outer({3, 4, 5})), "float32 [2, 3] 3 4 5 6 8 10");
    }

    void vectorRewriting() {
        Tensor1D vector{1, NAN, 1};
        QCOMPARE(vector.findNan().value(), 1);
        QVERIFY(vector.replace(1, 2).equals({2, NAN, 2}));
        QVERIFY(!vector.replace(NAN, 0).findNan());
        QVERIFY(vector.apply([](float value) { return value + 1; }).equals({3, 1, 3}));
        QVERIFY(vector.fill(7).equals({7, 7, 7}));
        QVERIFY(vector.randomize(5, -1, 1).equals(Tensor1D(valueOf("random_uniform([3], -1, 1, seed=5)"))));
    }

    void vectorComparison() {
        const Tensor1D vector{1, 2};
        QVERIFY(vector.equals({1, 2.25F}, 0.25F));
        QVERIFY(!vector.equals({1, 2.25F}, 0.2F));
        QVERIFY(!vector.equals({1, 2, 3}, 9));
    }

    void vectorsShareNoChanges() {
        const Tensor matrix = counting(DType::Float32, {2, 2});
        Tensor1D vector(matrix);
        Tensor1D second = vector;
        QVERIFY(vector.copy().values().data() != vector.values().data());
        QVERIFY(vector.copy().equals(vector));
        vector.set(0, 9);
        second *= 2;
        QCOMPARE(described(matrix), "float32 [2, 2] 0 1 2 3");
        QCOMPARE(described(vector.reshaped({1, 4})), "float32 [1, 4] 9 1 2 3");
        QVERIFY(!errorOf([&] { vector.reshaped({3}); }).isEmpty());
    }

    void vectorText() {
        const Tensor1D vector{1, 2, 3, 4, 5, 0.1F};
        const auto transposed = Tensor1D::Layout::Transposed;
        QCOMPARE(vector.toText(2), "1,2,3\n4,5,0.1\n");
        QCOMPARE(vector.toText(2, transposed), "1,4\n2,5\n3,0.1\n");
        QVERIFY(Tensor1D::fromText("1, 2\t3\r\n\n4 5;0.1").equals(vector));
        QVERIFY(Tensor1D::fromText(vector.toText(2, transposed), transposed).equals(vector));
        VERIFY_ERROR(Tensor1D::fromText("1,2\n3"), "row 2 has 1 values");
        VERIFY_ERROR(Tensor1D::fromText("1,x"), "'x' is not");
        VERIFY_ERROR(vector.toText(4), "do not make 4 rows");
    }

    void vectorFiles() {
        const ScratchFolder folder;
        const Tensor1D vector{0.1F, -2, 1e-9F};
        for (const char* name : {"v.t1d", "v.npy"}) {
            vector.save(folder.path(name));
            QVERIFY(Tensor1D::load(folder.path(name)).equals(vector));
        }
    }

    void theManualShowsTheExampleThatRuns() {
        QVERIFY(contentsOf("docs/library.md").contains("```cpp\n" + contentsOf("docs/examples/library.cpp") + "```"));
    }
};

QTEST_GUILESS_MAIN(LanguageTest)
#include "language_test.moc"
