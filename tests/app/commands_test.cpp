#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

using namespace tensorscope;

namespace {

struct Outcome {
    int status;
    QString out;
    QString error;

    QJsonValue operator[](const char* key) const { return QJsonDocument::fromJson(out.toUtf8())[key]; }
};

QString compact(const QJsonValue& array) {
    return QJsonDocument(array.toArray()).toJson(QJsonDocument::Compact);
}

}  // namespace

/// Runs the real program, in a folder of its own and without a display.
class CommandsTest : public QObject {
    Q_OBJECT

private:
    /// `@` stands for the folder of the test data, and `$` for an expression's `@`.
    Outcome run(const QString& line, const char* locale = "C.UTF-8") const {
        QProcess process;
        process.setWorkingDirectory(folder_->path().c_str());
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_QPA_PLATFORM", "none");
        environment.insert("LC_ALL", locale);
        process.setProcessEnvironment(environment);
        process.start(
            TENSORSCOPE_PROGRAM,
            QProcess::splitCommand(line).replaceInStrings("@", dataPath("").c_str()).replaceInStrings("$", "@"));
        const bool ended = process.waitForFinished() && process.exitStatus() == QProcess::NormalExit;
        return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
    }

    std::optional<ScratchFolder> folder_;

private slots:
    void init() { folder_.emplace(); }

    void prints_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* line, const char* expected) { QTest::newRow(line) << line << expected; };
        row("--help", "convert");
        row("eval [1,2]*2", "[2 4]");
        row("eval -outer([1],[2])", "[[-2]]");
        row("eval $mul+$x @graphs/module --input x=ones*2", "[[6 8]]");
        row("eval $prediction @models/trainer.meta --input batch=$first[None,:,0]", "[[5.5]]");
        row("eval $dense/bias @models/trainer.meta --input batch=zeros --input batch:1=zeros --target train", "[0.49]");
        row("eval $dense/bias @models/trainer.meta --init", "[1] [1]");
        row("eval $y @graphs/two_tags --input y=[[7,8]]", "[[7 8]]");
        row("run --help", "--fetch NAME");
        row("help diff", "--rtol R");
        row("info @graphs/module", "/graphs/module --input x=VALUE");
        row("run @graphs/module --input ones --fetch mul", "[[2 3]]");
        row("run @graphs/module --input constant(value=2) --shape x=3,? --fetch mul", "float32 [3, 2] [[4 6]");
        row("info @models/trainer.meta --checkpoint @models/trainer", "/trainer.meta --checkpoint ");
        row("info @graphs/two_tags", "input word string [?]");
        row("info @models/trainer.meta", "batch:1 float32 [1, 1] feed it in place of the input pipeline");
        row("info @checkpoints/objects", "optimizer values");
        row("ops @graphs/training/model.ckpt.meta --shape x=5,2", "mul Mul float32 [5, 2]");
        row("ops @graphs/module --signature serving_default", "/TopKV2 TopKV2 float32 [?, 1]");
        row("vars @models/trainer.meta", "second dense/bias float32 [1] yes Ones");
        row("dump @models/trainer.meta dense/bias", "dense/bias float32 [1] [0.5]");
        row("run @graphs/two_tags --input word=green --fetch line", "line int64 [1] [1]");
        row("run @graphs/module --input x=ones --fetch mul", "[[2 3]]");
        row("run @models/mutable_table --signature again --input words=two --fetch LookupTableFindV2", "[2]");
        row("run @models/trainer.meta --init --fetch dense/bias", "float32 [1] [1]");
        row("run @models/trainer.meta --init --checkpoint @models/trainer --fetch dense/bias", "float32 [1] [0.5]");
    }

    void prints() {
        QFETCH(QString, line);
        QFETCH(QString, expected);
        const Outcome outcome = run(line);
        QCOMPARE(outcome.error, "");
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.out.simplified().contains(expected), qPrintable(outcome.out));
    }

    void refusesAndLeavesNoFile_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* line, const char* expected) { QTest::newRow(line) << line << expected; };
        row("rum model", "Did you mean 'run'");
        row("run", "FILE is required");
        row("info @graphs/module --bogus", "--bogus");
        row("info absent.pb", "absent.pb");
        row("ops @checkpoints/dtypes", "holds no graph");
        row("ops @graphs/module --shape x=1,3", "[?, 2] and [1, 3]");
        row("dump @models/trainer.meta secnod -o out.npz", "Did you mean 'second'?");
        row("dump @models/initializers.meta -o out.npz", "no stored tensors");
        row("run @graphs/module -o out.npz", "input 'x' (float32 [?, 2])");
        row("run @graphs/module --input x=[1,2,3] -o out.npz", "takes the shape [?, 2], but was given [3]");
        row("run @graphs/module --input image=ones", "The model takes 'x'");
        row("run @graphs/two_tags --input ones", "needs a name here");
        row("run @graphs/module --input ones -o out.npz --trace absent/t.json", "its folder does not exist");
        row("run @graphs/module --input ones --all -o out.npy --trace t.json --save-case c", "holds one tensor");
        row("run @models/initializers.meta --init --fetch noisy -o out.npz --trace t.json --save-case c",
            "without a seed");
        row("run @graphs/module --input ones -o out.npz --trace ./out.npz", "another option writes it too");
        row("eval 1+* -o out.npy", "column 3");
        row("eval $mul @graphs/module", "no value was given for the input 'x'");
        row("eval 1 --init", "needs a FILE");
        row("run @graphs/module --input x=absent.npy", "absent.npy");
        row("run @graphs/module --input x=ones --input x=zeros", "given twice");
        row("run @graphs/module --input x=ones -o out.txt", "out.txt");
        row("run @graphs/module --signature other", "choose one of 'serving_default'");
        row("run @graphs/module --repeat 0", "--repeat takes a whole number");
        row("run @models/initializers.meta --fetch source -o out.npz", "--init");
        row("run @models/trainer.meta --fetch loss", "batch");
        row("run @models/trainer.meta --input batch=ones", "input 'batch:1' (float32 [1, 1], in place of the input");
        row("edit @models/trainer.meta -o m.meta --set first=1 --remove first", "'dense/kernel' cannot be removed");
        row("edit @models/trainer -o m --add first=1", "named 'first' already");
        row("edit @models/trainer -o m --set first=x+*", "column 3");
        row("convert @models/trainer.meta m.pb --freeze --outputs dense/bias/Assign", "which writes the variable");
        row("test .", "no case.json");
        row("diff @models/trainer", "name a second file");
        row("diff @models/trainer @models/trainer --atol -1", "--atol takes a number from 0 up");
    }

    void refusesAndLeavesNoFile() {
        QFETCH(QString, line);
        QFETCH(QString, expected);
        const Outcome outcome = run(line);
        QVERIFY2(outcome.error.contains(expected), qPrintable(outcome.error));
        QCOMPARE(outcome.status, 2);
        QCOMPARE(outcome.out, "");
        QCOMPARE(folder_->names(), QStringList());
    }

    void reportsAsJson() {
        const Outcome info = run("info @graphs/module --json");
        QCOMPARE(info["format"], "saved_model");
        QCOMPARE(info["total"]["parameters"], 3);
        QCOMPARE(compact(run("ops @graphs/training/model.ckpt.meta --json")["nodes"][0]["outputs"]),
                 R"([{"dtype":"float32","shape":[null,2]}])");
        QCOMPARE(run("vars @models/trainer --stats --json")["variables"][0]["mean"], 1.5);
        const QJsonValue y = run("run @graphs/two_tags --input x=[[nan,-inf]] --fetch y --json")["outputs"][0];
        QCOMPARE(compact(y["values"]), R"([["nan","-inf"]])");
        QCOMPARE(y["nans"], 1);
    }

    void findingsGiveStatusOne() {
        folder_->write("a.csv", "1,2\n3,4\n");
        folder_->write("b.csv", "1,2\n3.5,4\n");
        const Outcome changed = run("diff a.csv b.csv --json");
        QCOMPARE(changed.status, 1);
        QCOMPARE(changed["changed"][0]["max_abs"], 0.5);
        QCOMPARE(compact(changed["changed"][0]["index"]), "[1,0]");
        QCOMPARE(run("diff a.csv b.csv --atol 0.5").status, 0);
        QCOMPARE(run("check @models/trainer.meta").status, 0);
        const Outcome lacking = run("check @models/trainer.meta --checkpoint @models/partitioned --json");
        QCOMPARE(lacking.status, 1);
        QVERIFY(lacking["problems"][0]["message"].toString().contains("the checkpoint has no tensor"));
    }

    void everyRepeatRunsTheTargetsAgain() {
        const QString train =
            "run @models/trainer.meta --input batch=zeros --input batch:1=zeros --json "
            "--fetch dense/bias --target train ";
        const Outcome repeated = run(train + "--repeat 3");
        QCOMPARE(repeated["seconds"].toArray().size(), 3);
        QCOMPARE(repeated["outputs"], run(train + "--target train --target train")["outputs"]);
        QVERIFY(qAbs(repeated["outputs"][0]["max"].toDouble() - 0.5 * 0.98 * 0.98 * 0.98) < 1e-6);
    }

    void allFetchesEveryTensorButHandles() {
        QCOMPARE(run("run @graphs/training/model.ckpt.meta --input x=ones --fetch y --all -o all.npz").status, 0);
        QStringList names;
        for (const QJsonValueRef tensor : run("vars all.npz --json")["variables"].toArray()) {
            names << tensor.toObject().value("name").toString();
        }
        names.sort();
        QCOMPARE(names.join(' '), "mul w/read x y y/ReadVariableOp");
    }

    void feedsFilesThatItWrote() {
        QCOMPARE(run("run @graphs/two_tags --input x=[[4,1]] --fetch x -o x.npy").status, 0);
        QCOMPARE(run("convert x.npy inputs.npz").status, 0);
        folder_->write("word.txt", "blue");
        const Outcome outcome = run("run @graphs/two_tags --inputs inputs.npz --input word=word.txt --json");
        QCOMPARE(compact(outcome["outputs"][0]["values"]), "[2]");
        QCOMPARE(compact(outcome["outputs"][1]["values"]), "[[8.5,3.5]]");
    }

    void editsInOrderAndCutsOutAPart() {
        QCOMPARE(run("edit @models/trainer.meta -o m.meta --reset dense/* --set first=x*2 --add n=$first[0] "
                     "--rename dense/*=head/*")
                     .status,
                 0);
        QVERIFY(run("eval $n m.meta").out.simplified().endsWith("float32 [1] [4]"));
        const Outcome part = run("convert m.meta part.pb --inputs head/MatMul --outputs head/prediction --json");
        QCOMPARE(compact(part["inputs"]), R"(["head/MatMul:0"])");
        QVERIFY(run("run part.pb --input head/MatMul=[[6]]").out.contains("[[7]]"));
    }

    void keepsTheCheckpointThatTheOriginalNeeds() {
        folder_->copyData("models/trainer");
        QCOMPARE(run("edit trainer.meta -o other.meta --set second=[7]").error, "");
        for (const char* line :
             {"convert trainer.meta trainer.pb --checkpoint other", "edit trainer.meta -o trainer.pb --set second=[7]",
              "edit trainer.meta -o trainer.pb --checkpoint other --rename loss=cost"}) {
            QVERIFY2(run(line).error.contains("its checkpoint would replace"), line);
        }
        QCOMPARE(run("convert trainer.meta trainer.pb").error, "");
        QVERIFY(run("dump trainer.meta second").out.contains("[0.5]"));
        QCOMPARE(run("convert trainer.meta third.pb --checkpoint other").error, "");
        QVERIFY(run("dump third.pb second").out.contains("[7]"));
    }

    void namesStayText_data() {
        QTest::addColumn<QString>("line");
        for (const char* line :
             {"info a.pbtxt", "ops a.pbtxt", "vars a.pbtxt --stats", "dump a.pbtxt", "check a.pbtxt",
              "diff a.pbtxt b.pbtxt", "diff a.pbtxt b.pbtxt --inputs x.csv", "run a.pbtxt --input 1 --all",
              "run a.pbtxt --input 1 --stop-on-nan", "run a.pbtxt --input 1 --activations",
              "run a.pbtxt --input 1 --profile", "run a.pbtxt", "run odd.pbtxt", "eval $\"\"\"w[2J\"\"\" a.pbtxt",
              "dump a.pbtxt -o x.npy w[2J", "edit a.pbtxt -o c.pbtxt --remove w[2J", "test ."}) {
            QTest::newRow(line) << line;
        }
    }

    void namesStayText() {
        QFETCH(QString, line);
        QString graph = R"(
            node { name: "x%1" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
            node { name: "w%1" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value {
                   tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: [1, nan] } } } }
            node { name: "sum%1" op: "AddV2" input: ["x%1", "w%1"] attr { key: "T" value { type: DT_FLOAT } } })";
        graph = graph.arg(R"(\033[2J\377)");
        folder_->write("a.pbtxt", graph.toStdString());
        folder_->write("b.pbtxt", graph.replace("nan", "2").toStdString());
        folder_->write("odd.pbtxt", "node { name: 'a' op: 'Odd\\033[2J\\377' }");
        folder_->write("x.csv", "1");
        folder_->write("case\033[2J/case.json", R"({"model": "absent"})");
        for (const char* option : {"", " --json"}) {
            const Outcome outcome = run(line + option);
            // Bytes that are not UTF-8 would arrive as the replacement character.
            const QString shown = outcome.out + outcome.error;
            QVERIFY2(shown.contains("[2J") && !shown.contains('\033') && !shown.contains(QChar::ReplacementCharacter),
                     qPrintable(shown));
            QVERIFY(!*option || outcome.status == 2 || QJsonDocument::fromJson(outcome.out.toUtf8()).isObject());
        }
    }

    void worksWithOtherScriptsAndADecimalComma() {
        const auto inGerman = [&](QString line) { return run(line.replace('%', "моя 模型"), "de_DE.UTF-8"); };
        QCOMPARE(inGerman(R"(convert @models/trainer.meta "%.pbtxt" --freeze --outputs dense/bias)").error, "");
        QCOMPARE(inGerman(R"(edit "%.pbtxt" -o "% 2.pbtxt" --set dense/bias=[0.75])").error, "");
        QCOMPARE(inGerman(R"(run "% 2.pbtxt" --save-case "%" -o "%.csv")").status, 0);
        QCOMPARE(folder_->read("моя 模型.csv"), "0.75\n");
        QCOMPARE(inGerman(R"(test "%")").out, "1 passed, 0 failed\n");
        QCOMPARE(inGerman(R"(diff "%.pbtxt" "% 2.pbtxt" --atol 0.2 --json)")["changed"][0]["max_abs"], 0.25);

        // The names of a table line up by the columns that they take in a terminal.
        QCOMPARE(inGerman(R"(vars "%.csv")").out, "Name      Dtype    Shape\nмоя 模型  float32  [1, 1]\n");

        QCOMPARE(inGerman(R"(screenshot "%.csv" -o "%.png" --size 900x400)").status, 0);
        QCOMPARE(run("screenshot \"моя 模型.csv\" -o plain.png --size 900x400").status, 0);
        QVERIFY(folder_->read("моя 模型.png") == folder_->read("plain.png"));
    }

    void followsAFolderOfCheckpoints() {
        for (const char* edit : {"9 --set second=[1]", "10 --set second=[4]", "11 --set second=[nan]"}) {
            QCOMPARE(run("edit @models/trainer.index -o model.ckpt-" + QString(edit)).error, "");
        }
        const Outcome outcome = run("diff . --json");
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome["first_nan"]["step"], 11);
        QCOMPARE(compact(outcome["first_nan"]["names"]), R"(["second"])");
        QVERIFY2(run("diff .").out.simplified().contains("second 9 1 10 4 3 11 0"), qPrintable(run("diff .").out));
    }

    void judgesCases_data() {
        QTest::addColumn<QString>("checks");
        QTest::addColumn<QString>("failure");
        const auto row = [](const char* checks, const char* failure) { QTest::newRow(checks) << checks << failure; };
        row(R"("expected": "expected.npz")", "");
        row(R"("expected": "expected.npz", "init": true)", "[expected] dense/bias: 1 of 1 values differ");
        row(R"("expected": "expected.npz", "init": true, "atol": 0.6)", "");
        row(R"("fetch": ["loss"], "error": ["QUEUE"])", "");
        row(R"("fetch": ["loss"], "error": ["<other>"])", "[error] the message holds none");
        row(R"("error": ["x"])", "[error] it succeeded");
        row(R"("variables": {"second": "float32[1]:9722f221"})", "");
        row(R"("variables": {"second": "float32[1]:00000000"})", "[variables] second");
        row(R"("shapes": {"dense/prediction:0": [null, 1]})", "");
        row(R"("shapes": {"dense/prediction:0": [2, 1]})", "[shapes]");
        row(R"("info": {"format": "meta_graph"})", "");
        row(R"("info": {"functions": 3})", "[info] functions: 0, expected 3");
        row(R"("rtol": "wide")", "case.json");
    }

    void judgesCases() {
        QFETCH(QString, checks);
        QFETCH(QString, failure);
        const QString model = dataPath("models/trainer.meta").c_str();
        folder_->write("case/case.json", QString(R"({"model": "%1", %2})").arg(model, checks).toStdString());
        QCOMPARE(run("dump @models/trainer.meta dense/bias -o case/expected.npz").status, 0);
        const Outcome outcome = run("test case --junit results.xml");
        QVERIFY2(outcome.out.contains(failure), qPrintable(outcome.out));
        QVERIFY2(outcome.out.endsWith(failure.isEmpty() ? "1 passed, 0 failed\n" : "0 passed, 1 failed\n"),
                 qPrintable(outcome.out));
        QCOMPARE(outcome.status, failure.isEmpty() ? 0 : 1);
        const QString xml = QString::fromStdString(folder_->read("results.xml"));
        QCOMPARE(xml.contains("<failure "), !failure.isEmpty());
        QVERIFY(!xml.contains("<other>"));
    }

    void stopsOnANan() {
        const QString line = "run @graphs/module --stop-on-nan --json --input x=";
        const Outcome healthy = run(line + "ones");
        QCOMPARE(healthy.status, 0);
        QVERIFY(healthy["first_non_finite"].isNull());
        const Outcome faulty = run(line + "[[1,3e38]] --fetch mul");
        QCOMPARE(faulty.status, 1);
        QVERIFY2(faulty["first_non_finite"].toString().endsWith("/mul"), qPrintable(faulty.out));
        QVERIFY(faulty["source"].isUndefined());
        QCOMPARE(compact(faulty["non_finite"]["index"]), "[0,1]");
    }

    void namesANonFiniteWeightByItsKey() {
        QCOMPARE(run("edit @models/trainer.meta -o bad.meta --set dense/bias=[nan]").error, "");
        const Outcome outcome = run("run bad.meta --input batch=ones --fetch prediction --stop-on-nan --json");
        QCOMPARE(outcome["source"], "second");
        QCOMPARE(outcome["source_variable"], "dense/bias");
        QCOMPARE(run("check bad.meta --json")["problems"][0]["name"], "second");
    }

    void profilesAndListsActivations() {
        const Outcome outcome =
            run("run @graphs/module --input x=ones --fetch mul --activations --trace t.json --json");
        QVERIFY2(outcome["profile"][0]["seconds"].toDouble() > 0, qPrintable(outcome.out + outcome.error));
        QCOMPARE(outcome["activations"][0]["mean"].toDouble(), 2.5);
        const QJsonDocument trace = QJsonDocument::fromJson(folder_->read("t.json").c_str());
        QCOMPARE(trace["traceEvents"][1]["name"], outcome["profile"][0]["name"]);
    }

    void savesACaseThatGuardsTheModel() {
        folder_->copyData("models/trainer");
        const QString line = "run trainer.meta --input batch:0=ones --input batch:1=[[5]] --fetch loss";
        const Outcome saved = run(line + " --target train --save-case cases/trained");
        QVERIFY2(saved.status == 0, qPrintable(saved.error));
        QCOMPARE(run("test cases").out, "1 passed, 0 failed\n");
        QCOMPARE(run(line + " -o cases/trained/expected.npz").status, 0);
        QCOMPARE(run("test cases").status, 1);
    }

    void theListOfOpsInTheDocsIsCurrent() {
        QFile page("docs/ops.md");
        QVERIFY(page.open(QFile::ReadOnly));
        QVERIFY2(page.readAll() == run("registry").out.toUtf8(), "run: build/tensorscope registry > docs/ops.md");
    }
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
