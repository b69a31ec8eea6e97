#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"
#include "ui/widgets/value_grid.h"

#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QTextDocument>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

/// The last of the values repeats to fill the shape.
QByteArray constant(const QByteArray& dims, const QByteArray& values) {
    return "node { name: 'c' op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'value' value { "
           "tensor { dtype: DT_FLOAT tensor_shape { " +
           dims + " } float_val: " + values + " } } } }";
}

}  // namespace

class BrowsingTest : public QObject {
    Q_OBJECT

private slots:
    void theDefaultViewIsTheNetworkAndTheRestIsOneClickAway() {
        User user;
        user.open(digits);
        QCOMPARE(user.cell("By op type", "Conv2D", "Ops"), "2");
        user.showTab("Ops");
        QCOMPARE(user.cell(ops, "conv1/Conv2D", "Inputs"), "serving_default_image, conv1/kernel");
        QVERIFY(!user.column(ops, "Type").contains("ReadVariableOp"));

        user.clickRow("Outline", "Raw graph");
        QVERIFY(user.column(ops, "Type").contains("StatefulPartitionedCall"));
        QVERIFY(!user.column(ops, "Type").contains("Conv2D"));

        const QComboBox& graphs = user.find<QComboBox>("Graph");
        user.choose("Graph", graphs.itemText(graphs.findText("__inference_classify", Qt::MatchStartsWith)));
        QVERIFY(user.column(ops, "Name").contains("conv1/Conv2D/ReadVariableOp"));
    }

    void tablesFilterAndSort() {
        User user;
        user.open(digits);
        user.showTab("Variables");
        user.type("Filter variables", "KERNEL conv");
        user.clickHeader(variables, "Shape");
        QCOMPARE(user.column(variables, "Name"), (QStringList{"conv1/kernel", "conv2/kernel"}));
        user.clickHeader(variables, "Shape");
        QCOMPARE(user.column(variables, "Name"), (QStringList{"conv2/kernel", "conv1/kernel"}));
    }

    void linksBackAndForwardMoveOneSelection() {
        User user;
        user.open(digits);
        user.showTab("Ops");
        const auto selected = [&] {
            return user.find<DataTable>(ops).currentIndex().siblingAtColumn(0).data().toString();
        };
        user.clickRow(ops, "conv1/Relu");
        user.clickRow("Properties", "conv1/BiasAdd");
        QCOMPARE(selected(), "conv1/BiasAdd");
        QCOMPARE(user.find<QAbstractItemView>("Outline").currentIndex().data(), "BiasAdd");
        user.clickRow("Outline", "Raw graph");
        user.click("Back");
        user.click("Back");
        QCOMPARE(selected(), "conv1/Relu");
        user.click("Forward");
        QCOMPARE(selected(), "conv1/BiasAdd");
    }

    void aVariableShowsItsInitializerAndItsDef() {
        User user;
        user.open(initializersSample);
        user.showTab("Variables");
        QVERIFY(user.cell(variables, "truncated_normal", "Initializer").startsWith("Truncated normal"));
        user.clickRow(variables, "ones");
        user.showTab("VariableDef");
        QCOMPARE(user.find<QLineEdit>("initializer_name").text(), "ones/Assign");
        QCOMPARE(user.find<QComboBox>("aggregation").currentText(), "NONE");
    }

    void aSliceIsChosenAboveRankTwo() {
        User user;
        user.open(user.write("c.pbtxt", constant("dim { size: 2 } dim { size: 2 } dim { size: 3 }",
                                                 "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]")));
        user.clickRow("Outline", "Raw graph");
        user.clickRow(ops, "c");
        user.showTab("Values");
        QCOMPARE(user.value(1, 2), "5");
        QTest::keyClick(&user.find<QDoubleSpinBox>("Index along axis 0"), Qt::Key_Up);
        user.window().finishWork();
        QCOMPARE(user.value(1, 2), "11");
        user.choose("Row axis", "Axis 0 (2)");

        ValueGrid& grid = user.find<ValueGrid>("Values");
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, grid.rectOf({0, 1}).center());
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, Qt::ShiftModifier, grid.rectOf({1, 2}).center());
        user.press(QKeySequence::Copy);
        QCOMPARE(QGuiApplication::clipboard()->text(), "1\t2\n7\t8");
    }

    void aWideFilterIsNotTakenForABatch() {
        User user;
        user.open(user.write("c.pbtxt",
                             constant("dim { size: 3 } dim { size: 39 } dim { size: 2 } dim { size: 8 }", "[1, 2]")));
        user.clickRow("Outline", "Raw graph");
        user.clickRow(ops, "c");
        user.showTab("Values");
        QCOMPARE(user.find<QComboBox>("Row axis").currentText(), "Axis 0 (3)");
    }

    void theLastOfAHundredMillionValuesIsOneKeyAway() {
        User user;
        user.open(user.write("c.pbtxt", constant("dim { size: 100000000 }", "[1, 2.5]")));
        user.clickRow("Outline", "Raw graph");
        user.clickRow(ops, "c");
        user.showTab("Values");
        user.showTab("Table");
        QCOMPARE(user.label("Current value"), "[0] = 1");
        user.find<ValueGrid>("Values").setFocus();
        user.press(QKeySequence("Ctrl+End"));
        QCOMPARE(user.label("Current value"), "[99999999] = 2.5");
    }

    void textFromAModelIsNeverMarkup() {
        const QString name = "<b>x</b>&amp;";
        User user;
        user.open(user.write("<i>a.pbtxt", "node { name: '" + name.toUtf8() + "' op: '<u>Odd' }"));
        user.clickRow("Outline", "Raw graph");
        user.clickRow(ops, name);
        int labelsWithModelText = 0;
        for (const QLabel* label : user.window().findChildren<QLabel*>()) {
            if (label->text().contains('<')) {
                QCOMPARE(label->textFormat(), Qt::PlainText);
                ++labelsWithModelText;
            }
        }
        QVERIFY(labelsWithModelText >= 3);
        QTextDocument toolTip;
        toolTip.setHtml(user.find<DataTable>(ops).rows().index(0, 0).data(Qt::ToolTipRole).toString());
        QCOMPARE(toolTip.toPlainText(), name);
        toolTip.setHtml(user.find<QTabBar>("Open models").tabToolTip(0));
        QVERIFY(toolTip.toPlainText().endsWith("<i>a.pbtxt"));
    }
};

QTEST_MAIN(BrowsingTest)
#include "browsing_test.moc"
