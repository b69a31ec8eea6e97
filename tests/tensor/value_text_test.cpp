#include "core/tensor/value_text.h"
#include "core/tensor/half.h"
#include "tests/support/checks.h"
#include "tests/support/tensors.h"

#include <cmath>

using namespace tensorscope;

class ValueTextTest : public QObject {
    Q_OBJECT

private slots:
    void elementsHaveTheFewestDigits() {
        QCOMPARE(elementText(Tensor::scalar(0.1F), 0), "0.1");
        QCOMPARE(elementText(Tensor::scalar(toFloat16(0.1F)), 0), "0.1");
        QCOMPARE(elementText(Tensor::scalar(toBFloat16(3.14159F)), 0), "3.14");
        QCOMPARE(elementText(Tensor::scalar(2.0 / 3), 0, 3), "0.667");
        QCOMPARE(elementText(Tensor::scalar(-NAN), 0), "nan");
        QCOMPARE(elementText(Tensor::scalar(std::complex<float>(1, -2)), 0), "1-2j");
        QCOMPARE(elementText(Tensor::scalar(std::int8_t{-65}), 0), "-65");
        VERIFY_ERROR(elementText(Tensor::scalar(1), 1), "position 1");
    }

    void tensorsAreAlignedAndElided() {
        QCOMPARE(tensorText(counting(DType::Int32, {2, 2, 3})),
                 "[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]");
        QCOMPARE(tensorText(counting(DType::Int32, {10}), 5), "[0 1 2 ... 7 8 9]");
        QCOMPARE(tensorText(counting(DType::Int32, {2, 0})), "[]");
        QCOMPARE(tensorText(Tensor::vector<std::string>({"a", "\x1b"})), R"(["a" "\x1b"])");
    }

    void manyShortAxesAreCutOff() {
        QVERIFY(tensorText(Tensor::zeros(DType::Int8, Shape(Indices(10, 5)))).size() < 20'000);
    }
};

QTEST_GUILESS_MAIN(ValueTextTest)
#include "value_text_test.moc"
