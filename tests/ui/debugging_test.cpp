#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"
#include "ui/views/graph_view.h"

#include <QSpinBox>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr auto activations = "Table of activations";
constexpr auto finding = "Message about activations";
constexpr auto timings = "Table of timings";

/// From 1, it takes the exponential until that overflows.
constexpr auto growingLoop = R"(
    node { name: "start" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 1 } } } }
    node { name: "enter" op: "Enter" input: "start"
           attr { key: "T" value { type: DT_FLOAT } } attr { key: "frame_name" value { s: "loop" } } }
    node { name: "merge" op: "Merge" input: ["enter", "next"]
           attr { key: "T" value { type: DT_FLOAT } } attr { key: "N" value { i: 2 } } }
    node { name: "finite" op: "IsFinite" input: "merge" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "goes_on" op: "LoopCond" input: "finite" }
    node { name: "switch" op: "Switch" input: ["merge", "goes_on"] attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "grow" op: "Exp" input: "switch:1" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "next" op: "NextIteration" input: "grow" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "exit" op: "Exit" input: "switch" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "end" op: "Neg" input: "exit" attr { key: "T" value { type: DT_FLOAT } } })";

/// From 1, it doubles up to 128.
constexpr auto doublingLoop = R"(
    node { name: "start" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 1 } } } }
    node { name: "loop" op: "While" input: "start" attr { key: "T" value { list { type: DT_FLOAT } } }
           attr { key: "cond" value { func { name: "goes_on" } } } attr { key: "body" value { func { name: "body" } } } }
    library {
      function {
        signature { name: "goes_on" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_BOOL } }
        node_def { name: "limit" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
                   attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 100 } } } }
        node_def { name: "small" op: "Less" input: ["x", "limit:output:0"] attr { key: "T" value { type: DT_FLOAT } } }
        ret { key: "y" value: "small:z:0" } }
      function {
        signature { name: "body" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
        node_def { name: "twice" op: "AddV2" input: ["x", "x"] attr { key: "T" value { type: DT_FLOAT } } }
        ret { key: "y" value: "twice:z:0" } } })";

QString drawing(User& user) {
    return QString::fromStdString(user.window().currentPage()->graph()->svg());
}

}  // namespace

class DebuggingTest : public QObject {
    Q_OBJECT

private slots:
    void findsAFaultPlantedByAnOverride() {
        User user;
        user.open(digits);
        user.click("Run");
        user.press(QKeySequence("F6"));
        QCOMPARE(user.message(finding), "No NaN or infinity reaches an output.");
        const QString healthy = user.cell("Outputs", "probabilities", "Values");

        user.clickRow(activations, "hidden/Relu");
        user.press(QKeySequence("F9"));
        QVERIFY(user.cell("Outputs", "probabilities", "Values") != healthy);
        const QString overridden = "StatefulPartitionedCall/StatefulPartitionedCall/hidden/Relu";
        user.choose("Source of " + overridden, "Typed");
        user.type("Value of " + overridden, "[[" + QStringList(32, "3e38").join(',') + "]]");
        user.click("Find NaN");
        QVERIFY2(user.message(finding).startsWith("'scores/MatMul' (MatMul) makes"), qPrintable(user.message(finding)));
        QCOMPARE(user.label("Step"), "scores/MatMul (MatMul)");
        user.showTab("Graph");
        user.choose("Colour by", "Colour: Path of the NaN");
        QVERIFY(drawing(user).contains(">begins<") && drawing(user).contains(">spreads<"));
        user.choose("Colour by", "Colour: Share of zeros");
        QVERIFY(drawing(user).contains("%<"));
    }

    void stepsThroughALoop() {
        User user;
        user.open(user.write("loop.pbtxt", growingLoop));
        user.press(QKeySequence("F6"));
        QVERIFY2(user.message(finding).contains("'grow' (Exp) makes inf at [] in iteration 3"),
                 qPrintable(user.message(finding)));
        QCOMPARE(user.column(activations, "Tensor"), (QStringList{"finite", "grow", "end"}));
        QVERIFY(user.label("Value at the step").endsWith("inf"));
        user.find<QSpinBox>("Iteration").setValue(0);
        user.window().finishWork();
        QVERIFY2(user.label("Value at the step").contains("2.718"), qPrintable(user.label("Value at the step")));
        user.press(QKeySequence("F11"));
        QCOMPARE(user.label("Step"), "end (Neg)");
    }

    void overridesATensorInALoopsFunction() {
        User user;
        user.open(user.write("loop.pbtxt", doublingLoop));
        user.press(QKeySequence("F7"));
        QCOMPARE(user.column(activations, "Tensor"), (QStringList{"loop/small", "loop/twice"}));
        user.clickRow(activations, "loop/twice");
        user.clickRow(activations, "loop/small");
        user.press(QKeySequence("F9"));
        QCOMPARE(user.cell("Outputs", "loop", "Values"), "1");
        user.press(QKeySequence("F9"));
        QCOMPARE(user.cell("Outputs", "loop", "Values"), "128");
    }

    void profilesAndSavesATrace() {
        User user;
        user.open(digits);
        user.press(QKeySequence("F8"));
        QCOMPARE(user.cell(timings, "conv2/Conv2D", "FLOPs"), "452 K");
        user.choose("Grouping", "By op type");
        QCOMPARE(user.cell(timings, "BiasAdd", "Runs"), "4");
        user.cancelNext("Writing");
        user.click("Save Trace…");
        user.answerDialog(user.pathOf("trace.json"));
        QVERIFY(!QFile::exists(user.pathOf("trace.json")));
        QVERIFY(user.message("Message about timings").startsWith("A warm run"));
        user.click("Save Trace…");
        user.answerDialog(user.pathOf("trace.json"));
        QVERIFY(QFile::exists(user.pathOf("trace.json")));
        user.showTab("Graph");
        QVERIFY(!drawing(user).contains(" µs<"));
        user.choose("Colour by", "Colour: Time");
        QVERIFY(drawing(user).contains(" µs<"));
        user.press(QKeySequence("F8"));
        user.showTab("Graph");
        QCOMPARE(user.find<QComboBox>("Colour by").currentText(), "Colour: Time");
    }

    void savesACase() {
        User user;
        user.open(digits);
        user.showTab("Debug");
        user.click("Save Case…");
        user.answerDialog(user.pathOf(""));
        QVERIFY2(user.message(finding).startsWith("Saved the case"), qPrintable(user.message(finding)));
        QVERIFY(QFile::exists(user.pathOf("expected.npz")));
    }
};

QTEST_MAIN(DebuggingTest)
#include "debugging_test.moc"
