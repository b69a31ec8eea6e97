#include "core/model/session.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"

#include <QComboBox>
#include <QProgressBar>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

/// It goes round for ever unless `start` is 0.
constexpr auto endlessLoop = R"(
    versions { producer: 100 }
    node { name: "start" op: "Placeholder"
           attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape {} } } }
    node { name: "enter" op: "Enter" input: "start"
           attr { key: "T" value { type: DT_FLOAT } } attr { key: "frame_name" value { s: "loop" } } }
    node { name: "merge" op: "Merge" input: ["enter", "next"]
           attr { key: "T" value { type: DT_FLOAT } } attr { key: "N" value { i: 2 } } }
    node { name: "nonzero" op: "Cast" input: "merge"
           attr { key: "SrcT" value { type: DT_FLOAT } } attr { key: "DstT" value { type: DT_BOOL } } }
    node { name: "goes_on" op: "LoopCond" input: "nonzero" }
    node { name: "switch" op: "Switch" input: ["merge", "goes_on"] attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "next" op: "NextIteration" input: "switch:1" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "exit" op: "Exit" input: "switch" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "end" op: "Exp" input: "exit" attr { key: "T" value { type: DT_FLOAT } } })";

constexpr auto pipeline = R"(
    node { name: "queue" op: "FIFOQueueV2" attr { key: "component_types" value { list { type: DT_FLOAT } } } }
    node { name: "batch" op: "QueueDequeueV2" input: "queue"
           attr { key: "component_types" value { list { type: DT_FLOAT } } } }
    node { name: "squares" op: "Square" input: "batch" attr { key: "T" value { type: DT_FLOAT } } })";

constexpr auto soundAndKey = R"(
    node { name: "key" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
    node { name: "length" op: "StringLength" input: "key" }
    node { name: "wav" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
    node { name: "decoded" op: "DecodeWav" input: "wav" }
    node { name: "negated" op: "Neg" input: "decoded" attr { key: "T" value { type: DT_FLOAT } } })";

}  // namespace

class RunningTest : public QObject {
    Q_OBJECT

private slots:
    void opensInitializesRunsAndShowsAnOpsValue() {
        User user;
        user.open(initializersSample);
        user.click("Initialize Variables");
        user.choose("Source of x", "Typed");
        user.type("Value of x", "[1, 2, 6]");
        user.click("Run");
        QCOMPARE(user.message("Run error"), "");
        user.showTab("Ops");
        user.clickRow(ops, "line/mul");
        user.showTab("Values");
        QCOMPARE((QStringList{user.value(0), user.value(1), user.value(2)}), (QStringList{"0.5", "1", "3"}));
        QCOMPARE(user.label("Mean"), "1.5");
    }

    void theSampleRunsOnItsExampleWithOneClick() {
        User user;
        user.click("Digit classifier");
        QCOMPARE(user.find<QComboBox>("Source of image").currentText(), "File");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "digit", "Values"), "7");
        user.clickRow("Outputs", "probabilities");
        QCOMPARE(user.column("Largest values", "Index").first(), "[0, 7]");
        user.showTab("Table");
        QVERIFY(user.value(0, 7).toDouble() > 0.9);
    }

    void aLongRunIsCancelledAndTheNextOneWorks() {
        User user;
        user.open(user.write("loop.pbtxt", endlessLoop));
        user.choose("Source of start", "Ones");
        QTest::mouseClick(&user.button("Run"), Qt::LeftButton);
        QTRY_VERIFY(user.tryFind<QProgressBar>("Progress") != nullptr);
        QVERIFY(!user.button("Run").isEnabled());
        user.click("Cancel");
        QCOMPARE(user.label("Run status"), "Cancelled");

        user.choose("Source of start", "Zeros");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "end", "Values"), "1");
    }

    void closingAModelStopsItsRun() {
        User user;
        user.open(user.write("loop.pbtxt", endlessLoop));
        user.choose("Source of start", "Ones");
        QTest::mouseClick(&user.button("Run"), Qt::LeftButton);
        QTRY_VERIFY(user.tryFind<QProgressBar>("Progress") != nullptr);
        user.press(QKeySequence("Ctrl+W"));
        QVERIFY(user.window().currentPage() == nullptr);
    }

    void aTrainOpMovesTheVariables() {
        User user;
        user.open(initializersSample);
        user.click("Initialize Variables");
        user.choose("Source of x", "Ones");
        user.type(searchBox, "train NoOp");
        user.clickRow("Outline", "train");
        user.showTab("Variables");
        QCOMPARE(user.cell(variables, "line/slope", "Mean"), "0.5");
        // At x = 1 the line gives 0.5 for 3, so both gradients are -5, and the rate is 1/8.
        user.click("Run as Target");
        QCOMPARE(user.cell(variables, "line/slope", "Mean"), "1.125");
        QCOMPARE(user.cell(variables, "line/offset", "Mean"), "0.625");
    }

    void runsOnlyToTheSelectedOp() {
        User user;
        user.open(digits);
        user.showTab("Ops");
        user.clickRow(ops, "conv1/Relu");
        user.press(QKeySequence("Ctrl+F5"));
        QCOMPARE(user.column("Outputs", "Output"), QStringList{"conv1/Relu"});
        QCOMPARE(user.cell("Outputs", "conv1/Relu", "Type"), "float32 [1, 28, 28, 8]");
    }

    void aGivenShapeUpdatesTheOthersAndFeedsTheRun() {
        User user;
        user.open(digits);
        user.showTab("Ops");
        QCOMPARE(user.cell(ops, "conv1/Conv2D", "Shape"), "[?, 28, 28, 8]");
        QCOMPARE(user.cell(ops, "conv1/Conv2D", "FLOPs"), "113 K");
        user.type("Shape of image", "5 x 28 x 28 x 1");
        QCOMPARE(user.cell(ops, "conv1/Conv2D", "Shape"), "[5, 28, 28, 8]");
        QCOMPARE(user.cell(ops, "conv1/Conv2D", "FLOPs"), "564 K");
        user.choose("Source of image", "Random");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "digit", "Type"), "int64 [5]");

        user.type("Shape of image", "[5, 9]");
        QVERIFY(user.message("Run error").contains("[?, 28, 28, 1]"));
        QCOMPARE(user.cell(ops, "conv1/Conv2D", "Shape"), "[5, 28, 28, 8]");
    }

    void aPipelinesTensorIsOfferedAsAnInput() {
        User user;
        user.open(user.write("pipeline.pbtxt", pipeline));
        user.choose("Source of batch", "Typed");
        user.type("Value of batch", "[3, 4]");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "squares", "Values"), "9, 16");
    }

    void anInputThatIsDecodedAsksForAFile() {
        User user;
        user.open(user.write("sound.pbtxt", soundAndKey));
        QCOMPARE(user.find<QComboBox>("Source of key").currentText(), "Random");
        QCOMPARE(user.find<QComboBox>("Source of wav").currentText(), "File");
        user.click("Run");
        QVERIFY(user.message("Run error").contains("'wav' needs a file"));
    }

    void aGraphWithoutOutputsIsRehearsedWithoutATarget() {
        User user;
        user.open(user.write("idle.pbtxt", "node { name: 'idle' op: 'NoOp' }"));
        Progress progress;
        bool isEmpty = false;
        user.window().currentPage()->runner().rehearsal()(
            progress, [&](Session&, const Job& job) { isEmpty = job.fetches.empty() && job.targets.empty(); });
        QVERIFY(isEmpty);
    }

    void aRunThatFailsSaysWhy() {
        User user;
        user.open(initializersSample);
        user.click("Run");
        QVERIFY(user.message("Run error").contains("not initialized"));
        user.click("Initialize Variables");
        user.choose("Source of x", "Typed");
        user.type("Value of x", "[[1], [2]]");
        user.click("Run");
        QVERIFY(user.message("Run error").contains("[2, 1]"));
    }
};

QTEST_MAIN(RunningTest)
#include "running_test.moc"
