#include "core/analysis/query.h"

#include "tests/support/checks.h"

#include <map>
#include <random>

using namespace tensorscope;

namespace {

using Field = SearchField;
using Row = std::map<Field, std::string>;

const std::vector<Row>& rows() {
    static const std::vector<Row> all{
        {{Field::Name, "conv1/Conv2D"},
         {Field::FullName, "call/net/conv1/Conv2D"},
         {Field::Op, "Conv2D"},
         {Field::DType, "float32"},
         {Field::Shape, "[?, 28, 28, 64]"},
         {Field::Attribute, "padding=SAME\nstrides=[1, 2, 2, 1]\n"},
         {Field::Input, "image\nkernel\n"}},
        {{Field::Name, "dense_3x3/MatMul"}, {Field::Op, "MatMul"}, {Field::DType, "uint8"}, {Field::Shape, "[?, 640]"}},
        {{Field::Name, "a+b"}, {Field::Op, "Mul"}, {Field::DType, "int8"}, {Field::Shape, "[]\n[3, 3, 64]\n"}},
    };
    return all;
}

/// The positions of the rows that match.
QString found(const std::string& text) {
    const Query query(text);
    QString positions;
    for (int index = 0; index < std::ssize(rows()); ++index) {
        Row row = rows()[index];
        positions += query.matches([&](Field field) { return row[field]; }) ? QString::number(index) : "";
    }
    return positions;
}

}  // namespace

class QueryTest : public QObject {
    Q_OBJECT

private slots:
    void finds_data() {
        QTest::addColumn<QString>("positions");
        const std::pair<const char*, const char*> cases[] = {
            {"", "012"},
            {"  op: - ", "012"},
            {"CONV same", "0"},
            {"conv valid", ""},
            {R"(^conv\d+/.*d$)", "0"},
            {"conv[12]|dense", "01"},
            {"mul", "12"},
            {"op:Mul", "2"},
            {"OP:conv2d|matmul", "01"},
            {"op:.*mul", "12"},
            {"-op:Mul", "01"},
            {"dtype:int8", "2"},
            {"name:float", ""},
            {"\"a+b\"", "2"},
            {"a+b", ""},
            {"conv1/Conv2D:0", "0"},
            {"call", ""},
            {"call/net/conv1", "0"},
            {"image", ""},
            {"input:^kernel", "0"},
            {"attr:padding=same", "0"},
            {"attr:padding=\"SAME\"", "0"},
            {"attr:strides=[1,2,2,1]", "0"},
            {"attr:strides=[1, 2, 1]", ""},
            {"attr:same.*strides", ""},
            {"shape:64", "02"},
            {"shape:28×28", "0"},
            {"shape:[None, 640]", "1"},
            {"shape:[-1,*]", "1"},
            {"shape:[]", "2"},
            {"[?, 28", "0"},
            {"[28, 28]", ""},
            {"3x3", "12"},
            {"shape:3x3", "2"},
        };
        for (const auto& [text, positions] : cases) {
            QTest::newRow(text) << QString(positions);
        }
    }

    void finds() {
        QFETCH(QString, positions);
        QCOMPARE(found(QTest::currentDataTag()), positions);
    }

    void aMistakeIsNamed() {
        VERIFY_ERROR(Query("relu conv("), "'conv(' is not a regular expression: missing )");
        VERIFY_ERROR(Query("*conv"), "no argument for repetition operator");
        VERIFY_ERROR(Query("op:a)(b"), "'a)(b' is not a regular expression");
        VERIFY_ERROR(Query("type:Conv2D"), "no filter 'type:', only name: op:");
    }

    void aTermAndItsNegationShareOutTheRows() {
        const std::vector<std::string> pieces{"op:", "shape:", "[", "]", "\"", "?", "3", "x",
                                              ",",   "=",      "(", ")", "\\", "*", "m", ":"};
        std::mt19937 random(1);
        int valid = 0;
        for (int trial = 0; trial < 300; ++trial) {
            std::string term;
            for (auto count = 1 + random() % 5; count > 0; --count) {
                term += pieces[random() % pieces.size()];
            }
            if (errorOf([&] { Query{term}; }).isEmpty() && !Query(term).isEmpty()) {
                QString both = found(term) + found('-' + term);
                std::sort(both.begin(), both.end());
                QCOMPARE(both, "012");
                ++valid;
            }
        }
        QVERIFY(valid > 50);
    }
};

QTEST_APPLESS_MAIN(QueryTest)
#include "query_test.moc"
