#include "core/formats/open.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"

#include <QComboBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QMimeData>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

/// A checkpoint for the line of the initializers sample.
void writeLine(const User& user, const QString& prefix, float slope) {
    Model model;
    model.format = Format::Checkpoint;
    model.stored =
        std::make_shared<TensorStore>("", std::vector<StoredTensor>{{"line/offset", sourceOf(Tensor::scalar(1.0F))},
                                                                    {"line/slope", sourceOf(Tensor::scalar(slope))}});
    Progress progress;
    QDir().mkpath(QFileInfo(user.pathOf(prefix)).path());
    saveModel(model, user.pathOf(prefix).toStdString(), progress);
}

}  // namespace

class FilesTest : public QObject {
    Q_OBJECT

private slots:
    void badInputLeavesTheOpenModelAlone_data() {
        QTest::addColumn<QByteArray>("contents");
        QTest::newRow("empty") << QByteArray();
        QTest::newRow("a web page") << QByteArray("<!DOCTYPE html><html><body>Not found</body></html>");
        QTest::newRow("cut") << QByteArray("node { name: \"x\" op: ");
    }

    void badInputLeavesTheOpenModelAlone() {
        QFETCH(QByteArray, contents);
        User user;
        user.open(digits);
        const ModelPage* page = user.window().currentPage();
        user.open(user.write("bad.pb", contents));
        QVERIFY(user.message().contains("bad.pb"));
        QCOMPARE(user.window().currentPage(), page);
        QCOMPARE(user.find<QTabBar>("Open models").count(), 1);
    }

    void droppedFilesGetATabEachAndAreRemembered() {
        User user;
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(user.write("a&b.csv", "1,2\n3,4\n")),
                       QUrl::fromLocalFile(user.write("c.csv", "5,6\n"))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&user.window(), &enter);
        QCoreApplication::sendEvent(&user.window(), &drop);
        user.window().finishWork();
        QCOMPARE(user.value(0, 1), "6");
        user.showTab("a&&b.csv");
        QCOMPARE(user.value(1, 0), "3");

        user.press(QKeySequence("Ctrl+W"));
        user.press(QKeySequence("Ctrl+W"));
        user.click("a&b.csv");
        QCOMPARE(user.value(1, 1), "4");
    }

    void exportsATensorAndAllWeights() {
        User user;
        user.open(digits);
        user.click("Run");
        user.clickRow("Outputs", "digit");
        user.press(QKeySequence("Ctrl+E"));
        user.answerDialog(user.pathOf("answer"));
        QCOMPARE(reopen(user.pathOf("answer.npy"))->stored->tensors()[0].source->read().toIndex(), 7);

        user.press(QKeySequence("Ctrl+Shift+E"));
        user.answerDialog(user.pathOf("all.npz"));
        QCOMPARE(reopen(user.pathOf("all.npz"))->stored->tensors().size(), reopen(digits)->stored->tensors().size());
    }

    void theWindowStaysWhileAFileIsWritten() {
        User user;
        user.open(digits);
        user.press(QKeySequence("Ctrl+Shift+E"));
        auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        QVERIFY(dialog != nullptr);
        dialog->hide();
        emit dialog->fileSelected(user.pathOf("all.npz"));
        QVERIFY(!user.window().close());
        user.window().finishWork();
        QVERIFY(QFile::exists(user.pathOf("all.npz")) && user.window().close());
    }

    void savesAsTextAndReportsWhatCannotBeSaved() {
        User user;
        user.open(initializersSample);
        user.press(QKeySequence("Ctrl+Shift+S"));
        user.answerDialog(user.pathOf("copy.pbtxt"));
        QCOMPARE(reopen(user.pathOf("copy.pbtxt"))->metaGraphs.at(0).variableDefs.size(), 10);

        user.press(QKeySequence("Ctrl+Shift+S"));
        user.answerDialog(user.pathOf("weights.npy"));
        QVERIFY(!user.message().isEmpty() && !user.message().startsWith("Wrote"));
        QVERIFY(!QFile::exists(user.pathOf("weights.npy")));
    }

    void attachesACheckpoint() {
        User user;
        writeLine(user, "line.ckpt", 4);
        user.open(initializersSample);
        user.click("Attach Checkpoint…");
        user.answerDialog(user.pathOf("line.ckpt.index"));
        user.choose("Source of x", "Ones");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "loss", "Values"), "4");
    }

    void anAttachedCheckpointOutlastsAReload() {
        User user;
        QVERIFY(QFile::copy(initializersSample, user.pathOf("own.ckpt.meta")));
        writeLine(user, "own.ckpt", 3);
        writeLine(user, "other.ckpt", 4);
        user.open(user.pathOf("own.ckpt.meta"));
        user.showTab("Variables");
        QCOMPARE(user.cell(variables, "line/slope", "Mean"), "3");
        user.window().currentPage()->document().attachCheckpoint(user.pathOf("other.ckpt").toStdString());
        user.window().finishWork();
        for (const float slope : {5.0F, 6.0F}) {
            writeLine(user, "other.ckpt", slope);
            QTRY_COMPARE(user.message("Offer to reload"), "other.ckpt has changed on disk.");
            user.click("Reload");
            QCOMPARE(user.cell(variables, "line/slope", "Mean"), QString::number(slope));
        }
    }

    void stepsThroughAFoldersCheckpointsAndOpensTheGraphBeside() {
        User user;
        writeLine(user, "run/step-1.ckpt", 4);
        writeLine(user, "run/step-2.ckpt", 5);
        user.write("run/checkpoint", "model_checkpoint_path: \"step-2.ckpt\"\n");
        user.open(user.pathOf("run/checkpoint"));
        user.clickRow("Largest tensors", "line/slope");
        QCOMPARE(user.label("First values"), "5");
        user.choose("Checkpoint", "step-1.ckpt");
        QCOMPARE(user.label("First values"), "4");

        QVERIFY(QFile::copy(initializersSample, user.pathOf("run/step-1.ckpt.meta")));
        user.open(user.pathOf("run/step-1.ckpt.index"));
        user.click("Open Its Graph");
        user.showTab("Variables");
        QCOMPARE(user.cell(variables, "line/slope", "Mean"), "4");
    }

    void aReloadFindsNewStepsAndLeavesOneThatIsGone() {
        User user;
        writeLine(user, "run/step-1.ckpt", 4);
        user.open(user.write("run/checkpoint", "model_checkpoint_path: \"step-1.ckpt\"\n"));
        user.clickRow("Largest tensors", "line/slope");
        writeLine(user, "run/step-2.ckpt", 5);
        user.write("run/checkpoint", "model_checkpoint_path: \"step-2.ckpt\"\n");
        user.press(QKeySequence("Ctrl+R"));
        QCOMPARE(user.find<QComboBox>("Checkpoint").count(), 2);
        QCOMPARE(user.label("First values"), "4");

        QVERIFY(QFile::remove(user.pathOf("run/step-1.ckpt.index")));
        QVERIFY(QFile::remove(user.pathOf("run/step-1.ckpt.data-00000-of-00001")));
        user.press(QKeySequence("Ctrl+R"));
        QCOMPARE(user.label("First values"), "5");
        QVERIFY(user.window().currentPage()->editor().path().ends_with("step-2.ckpt"));
    }

    void savingWritesEachStepToItsOwnFiles() {
        User user;
        writeLine(user, "run/step-1.ckpt", 4);
        writeLine(user, "run/step-2.ckpt", 5);
        user.open(user.write("run/checkpoint", "model_checkpoint_path: \"step-2.ckpt\"\n"));
        Editor& editor = user.window().currentPage()->editor();
        editor.apply("Copy", [](const Snapshot& model, Progress&) { return std::make_shared<Model>(*model); });
        user.window().finishWork();
        user.choose("Checkpoint", "step-1.ckpt");
        user.press(QKeySequence::Save);
        QVERIFY(user.message().startsWith("Wrote") && user.message().endsWith("step-1.ckpt"));
        QCOMPARE(reopen(user.pathOf("run/step-2.ckpt"))->stored->find("line/slope")->source->read().toDouble(), 5.0);
        editor.travel(Editor::Direction::Undo);
        user.window().finishWork();
        QVERIFY(editor.isModified() && editor.path().ends_with("step-2.ckpt"));
    }

    void choosesAmongTagSets() {
        const auto graph = [](const QByteArray& tag) {
            return "meta_graphs { meta_info_def { tags: '" + tag + "' } graph_def { node { name: 'for_" + tag +
                   "' op: 'NoOp' } } }";
        };
        User user;
        user.open(
            user.write("two/saved_model.pbtxt", "saved_model_schema_version: 1 " + graph("train") + graph("serve")));
        user.clickRow("Outline", "Raw graph");
        QCOMPARE(user.column(ops, "Name"), QStringList{"for_serve"});
        user.showTab("Overview");
        user.choose("Tag set", "Tags: train");
        user.clickRow("Outline", "Raw graph");
        QCOMPARE(user.column(ops, "Name"), QStringList{"for_train"});
    }

    void aCancelBetweenBatchesStopsTheStatistics() {
        User user;
        writeLine(user, "line.ckpt", 4);
        user.open(user.pathOf("line.ckpt.index"));
        user.cancelNext("Reading the variables");
        user.showTab("Variables");
        QCOMPARE(user.cell(variables, "line/slope", "Mean"), "…");
        user.showTab("Overview");
        user.showTab("Variables");
        QCOMPARE(user.cell(variables, "line/slope", "Mean"), "4");
    }

    void aDamagedTensorIsMarkedAndTheRestShow() {
        User user;
        writeLine(user, "line.ckpt", 4);
        QFile data(user.pathOf("line.ckpt.data-00000-of-00001"));
        QVERIFY(data.open(QIODevice::ReadWrite) && data.write("junk") == 4 && data.flush());
        user.open(user.pathOf("line.ckpt.index"));
        user.showTab("Variables");
        QCOMPARE(user.column(variables, "Mean"), (QStringList{"", "4"}));
        QCOMPARE(user.find<DataTable>(variables).rows().table().cell(0, 0).note, "unreadable");
    }
};

QTEST_MAIN(FilesTest)
#include "files_test.moc"
