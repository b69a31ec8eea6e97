#include "core/base/result.h"
#include "core/edit/attribute_edits.h"
#include "core/edit/cells.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/tensor_edits.h"
#include "core/edit/variable_def_edits.h"
#include "core/formats/open.h"
#include "core/tensor/value_text.h"
#include "tests/support/file_size_limit.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"
#include "ui/widgets/value_grid.h"

#include <QClipboard>
#include <QDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QTimer>

#include <random>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

/// Opens a copy of a MetaGraph whose prediction is features @ [1, 2] + 0.5, at its kernel's values.
void openTrainer(User& user) {
    for (const QString ending : {".meta", ".index", ".data-00000-of-00001"}) {
        QFile::copy("tests/data/models/trainer" + ending, user.pathOf("m" + ending));
    }
    user.open(user.pathOf("m.meta"));
    user.showTab("Variables");
    user.clickRow(variables, "dense/kernel");
    user.showTab("Values");
}

void pick(User& user, const QString& command) {
    for (QAction* action : user.window().menuBar()->findChildren<QAction*>()) {
        if (action->text().remove('&') == command && action->isEnabled()) {
            action->trigger();
            return user.window().finishWork();
        }
    }
    throw std::runtime_error("no enabled command is called " + command.toStdString());
}

/// The window has buttons of the same texts as its dialogs'.
void answer(User& user, const QString& text) {
    for (QAbstractButton* button : QApplication::activeModalWidget()->findChildren<QAbstractButton*>()) {
        if (button->text().remove('&') == text) {
            button->click();
        }
    }
    user.window().finishWork();
}

void paste(User& user, const QString& text) {
    QApplication::clipboard()->setText(text);
    user.find<ValueGrid>("Values").setFocus();
    user.press(QKeySequence::Paste);
}

/// Without confirming it.
void fill(User& user, const QString& field, const QString& text) {
    user.find<QLineEdit>(field).setText(text);
    user.window().finishWork();
}

Snapshot modelOf(User& user) {
    return user.window().currentPage()->document().contents().model;
}

double firstValue(const Snapshot& model) {
    return model->stored->find("first")->source->read().toDouble(0);
}

QByteArray bytesOf(const QString& path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

QByteArray savedBytes(User& user) {
    Progress progress;
    saveModel(*modelOf(user), user.pathOf("copy.meta").toStdString(), progress);
    QByteArray bytes;
    for (const QString ending : {".meta", ".index", ".data-00000-of-00001"}) {
        bytes += bytesOf(user.pathOf("copy" + ending));
    }
    return bytes;
}

Snapshot randomEdit(const Snapshot& model, unsigned seed) {
    std::mt19937 random(seed);
    const Graph& graph = *model->metaGraphs[0].graph;
    const std::string node = graph[static_cast<NodeId>(random() % graph.size())].name;
    const std::string key = model->stored->tensors()[random() % model->stored->tensors().size()].name;
    const std::string fresh = "n" + std::to_string(seed);
    std::vector<EditableTensor> tensors = findEditable(model, std::array{key});
    switch (random() % 9) {
        case 0:
            return rename(model, planRenaming(*model, node, fresh));
        case 1:
            return rename(model, planRenaming(*model, key, fresh));
        case 2:
            return remove(model, std::array{node});
        case 3:
            return addTensor(model, fresh, Tensor::scalar(1.0F));
        case 4:
            return changeVariableDef(model, key, {.fields = {{"trainable", std::to_string(random() % 2)}}});
        case 5:
            return castTensors(model, tensors, DType::Float64);
        case 6:
            return setAttribute(model, node, "use_locking", random() % 2 == 0 ? "true" : "false");
        case 7:
            return takeWeights(model, reopen("tests/data/models/trainer")).model;
        default:
            tensors[0].source = withCells(tensors[0].source, Indices{0}, Tensor::scalar(static_cast<float>(seed)));
            return setTensors(model, tensors);
    }
}

}  // namespace

class EditingTest : public QObject {
    Q_OBJECT

private slots:
    void undoingRandomEditsGivesTheOriginalBack() {
        User user;
        openTrainer(user);
        Editor& editor = user.window().currentPage()->editor();
        const QByteArray original = savedBytes(user);
        constexpr unsigned count = 40;
        for (unsigned seed = 0; seed < count; ++seed) {
            editor.apply("Random", [seed](const Snapshot& model, Progress&) {
                return attempt([&] { return randomEdit(model, seed); }).value_or(model);
            });
        }
        user.window().finishWork();
        const QByteArray edited = savedBytes(user);
        QVERIFY(edited != original);
        for (const auto direction : {Editor::Direction::Undo, Editor::Direction::Redo}) {
            for (unsigned step = 0; step < count; ++step) {
                editor.travel(direction);
            }
            user.window().finishWork();
            QCOMPARE(editor.isModified(), direction == Editor::Direction::Redo);
            QVERIFY(savedBytes(user) == (editor.isModified() ? edited : original));
        }
    }

    void pastedCellsAreUndoneAndRun() {
        User user;
        openTrainer(user);
        paste(user, "7");
        QCOMPARE(user.value(0), "7");
        QVERIFY(user.window().windowTitle().contains("•"));
        paste(user, "seven");
        QVERIFY(user.message().contains("no number"));
        user.press(QKeySequence::Undo);
        QCOMPARE(user.value(0), "1");
        QVERIFY(!user.window().windowTitle().contains("•"));
        user.press(QKeySequence::Redo);
        user.choose("Source of batch", "Ones");
        user.click("Run");
        QCOMPARE(user.window().currentPage()->runner().state()->outputs.at(0).value.toDouble(), 9.5);
    }

    void expressionsAndInitializersGiveNewValues() {
        User user;
        openTrainer(user);
        pick(user, "Apply to Selected Cells…");
        user.type("Expression", "x * 10");
        pick(user, "Apply to Tensor…");
        user.type("Expression", "x + 1");
        QCOMPARE(modelOf(user)->stored->find("first")->source->read().toDouble(1), 3.0);
        QCOMPARE(firstValue(modelOf(user)), 11.0);
        pick(user, "Reinitialize…");
        fill(user, "Variables", "dense/*");
        fill(user, "Initializer", "zeros");
        user.click("Reinitialize");
        QCOMPARE(firstValue(modelOf(user)), 0.0);
        QCOMPARE(modelOf(user)->stored->find("second")->source->read().toDouble(), 0.0);
        pick(user, "New Tensor…");
        user.click("Add");
        QCOMPARE(modelOf(user)->stored->find("new_tensor")->source->shape().count(), 64);
    }

    void aDialogPreviewsOrRefuses() {
        User user;
        openTrainer(user);
        pick(user, "Remove…");
        QVERIFY(user.label("Preview").contains("needs it"));
        QVERIFY(!user.button("Remove").isEnabled());
        answer(user, "Cancel");
        pick(user, "Rename…");
        fill(user, "To", "weights");
        QCOMPARE(user.label("Preview"), "1 name will change.");
        user.click("Rename");
        QCOMPARE(user.window().currentPage()->probe().reading().name, "weights");
    }

    void savingAsksIfTheFileChangedAndClosingIfItIsUnsaved() {
        User user;
        openTrainer(user);
        paste(user, "7");
        user.press(QKeySequence::Save);
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 7.0);
        paste(user, "8");
        user.write("m.meta", "another");
        QVERIFY(!user.window().close());
        answer(user, "Save");
        QVERIFY(user.window().currentPage() != nullptr);
        user.click("Overwrite");
        QCOMPARE(user.window().currentPage(), nullptr);
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 8.0);
    }

    void anAnswerAboutAPageThatHasClosedDoesNothing() {
        User user;
        openTrainer(user);
        paste(user, "7");
        for (const auto role : {QMessageBox::DestructiveRole, QMessageBox::AcceptRole}) {
            QVERIFY(!user.window().close());
            const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
            for (QAbstractButton* button : box->buttons()) {
                if (box->buttonRole(button) == role) {
                    button->click();
                }
            }
        }
        user.window().finishWork();
        QCOMPARE(user.window().currentPage(), nullptr);
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 1.0);
    }

    void savingAsksBeforeAnAttachedCheckpointReplacesTheOwn() {
        User user;
        openTrainer(user);
        pick(user, "Attach Checkpoint…");
        user.answerDialog("tests/data/models/trainer.index");
        paste(user, "7");
        user.press(QKeySequence::Save);
        const auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
        QVERIFY(question != nullptr && question->text().contains("own checkpoint, " + user.pathOf("m,")));
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 1.0);
        answer(user, "Overwrite");
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 7.0);
        paste(user, "8");
        user.press(QKeySequence::Save);
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 8.0);
    }

    void savingAsTheOwnFileAsksAboutAnAttachedCheckpointToo() {
        User user;
        openTrainer(user);
        pick(user, "Attach Checkpoint…");
        user.answerDialog("tests/data/models/trainer.index");
        paste(user, "7");
        pick(user, "Save As…");
        // The file dialog's own question, which names only that file.
        QTimer::singleShot(0, QApplication::activeModalWidget(), [] {
            qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(QMessageBox::Yes)->click();
        });
        user.answerDialog(user.pathOf("m.meta"));
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 1.0);
        answer(user, "Overwrite");
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 7.0);
    }

    void aTypedCellUpdatesTheWatch() {
        User user;
        openTrainer(user);
        user.showTab("Watch");
        user.type("Expression", "sum(@dense/kernel)");
        QTest::keyClick(&user.find<ValueGrid>("Values"), Qt::Key_4);
        user.type("New value", "40");
        QCOMPARE(user.value(0), "40");
        QCOMPARE(user.column("Watched expressions", "Values"), QStringList{"42"});
        user.press(QKeySequence::Undo);
        QCOMPARE(user.column("Watched expressions", "Values"), QStringList{"3"});
    }

    void aStringIsEditedExactlyOrNotAtAll_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("refusal");
        QTest::newRow("text") << QByteArray(" caf\xc3\xa9 \\x00") << "";
        QTest::newRow("long") << QByteArray(2001, 'a') << "longer than 2,000 bytes";
        QTest::newRow("binary") << QByteArray("a\xff") << "not plain text";
        QTest::newRow("two lines") << QByteArray("a\nb") << "not plain text";
    }

    void aStringIsEditedExactlyOrNotAtAll() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, refusal);
        User user;
        user.open(user.write("s.pbtxt", "dtype: DT_STRING tensor_shape { dim { size: 1 } } string_val: '\\x" +
                                            bytes.toHex(' ').replace(" ", "\\x") + '\''));
        const auto stored = [&] { return elementText(modelOf(user)->stored->tensors()[0].source->read(), 0); };
        QTest::keyClick(&user.find<ValueGrid>("Values"), Qt::Key_F2);
        if (refusal.isEmpty()) {
            QTest::keyClick(&user.find<QLineEdit>("New value"), Qt::Key_End);
            QTest::keyClick(&user.find<QLineEdit>("New value"), Qt::Key_Z);
        } else {
            QVERIFY(user.tryFind<QLineEdit>("New value") == nullptr);
            QVERIFY(user.label("Current value").contains(refusal));
            QTest::keyClick(&user.find<ValueGrid>("Values"), Qt::Key_Z);
        }
        QTest::keyClick(&user.find<QLineEdit>("New value"), Qt::Key_Return);
        user.window().finishWork();
        QCOMPARE(stored(), refusal.isEmpty() ? bytes.toStdString() + 'z' : "z");
    }

    void copiedStringsArePastedExactly() {
        User user;
        user.open(user.write("s.pbtxt", R"(dtype: DT_STRING tensor_shape { dim { size: 6 } }
                                           string_val: ['a\xff\t\n%41', '=1', '', 'x', 'y', 'z'])"));
        user.type("Go to index", "0");
        user.press(Qt::SHIFT | Qt::Key_Down);
        user.press(Qt::SHIFT | Qt::Key_Down);
        user.press(QKeySequence::Copy);
        user.type("Go to index", "3");
        user.press(QKeySequence::Paste);
        const Tensor stored = modelOf(user)->stored->tensors()[0].source->read();
        QVERIFY(std::ranges::equal(stored.values<std::string>().first(3), stored.values<std::string>().last(3)));
    }

    void selectedRowsAreResetTogether() {
        User user;
        openTrainer(user);
        user.showTab("Variables");
        QTest::keySequence(&user.find<DataTable>(variables), QKeySequence::SelectAll);
        pick(user, "Reinitialize…");
        QCOMPARE(user.find<QLineEdit>("Variables").text(), "The 2 selected rows");
        answer(user, "Reinitialize");
        QCOMPARE(firstValue(modelOf(user)), 2.0);
        QCOMPARE(modelOf(user)->stored->find("second")->source->read().toDouble(), 1.0);
    }

    void aCheckpointIsCastAndTakesWeights() {
        User user;
        user.open("tests/data/models/trainer.index");
        pick(user, "Cast…");
        QCOMPARE(QApplication::activeModalWidget()->focusWidget(), &user.find<QLineEdit>("Tensors"));
        user.type("Tensors", "s*");
        QVERIFY(modelOf(user)->stored->find("second")->source->dtype() == DType::Float16);
        pick(user, "Reinitialize…");
        user.type("Variables", "first");
        QVERIFY(firstValue(modelOf(user)) != 1.0);
        pick(user, "Take Weights From…");
        user.answerDialog("tests/data/models/trainer.meta");
        QCOMPARE(user.label("Preview"), "1 tensor will come from trainer.meta.");
        QVERIFY(user.find<QPlainTextEdit>("Changes").toPlainText().contains("'second' stays"));
        answer(user, "Take");
        QCOMPARE(firstValue(modelOf(user)), 1.0);
    }

    void anOptimizerIsRemoved() {
        User user;
        user.open("tests/data/models/adam_module/saved_model.pb");
        pick(user, "Remove Optimizer State…");
        QVERIFY(user.label("Preview").startsWith("9 stored tensors and "));
        answer(user, "Remove");
        user.showTab("Variables");
        QCOMPARE(user.find<DataTable>(variables).rows().rowCount(), 4);
    }

    void anAttributeIsChangedAndAPartExtracted() {
        User user;
        openTrainer(user);
        user.showTab("Ops");
        user.clickRow(ops, "dense/MatMul");
        pick(user, "Change Attribute…");
        fill(user, "Attribute", "transpose_a");
        fill(user, "Value", "true");
        QVERIFY(user.label("Preview").startsWith("That would break node 'dense/MatMul'"));
        fill(user, "Attribute", "grad_a");
        user.type("Value", "true");
        pick(user, "Extract…");
        answer(user, "Save As…");
        user.answerDialog(user.pathOf("part.meta"));
        const Snapshot part = reopen(user.pathOf("part.meta"));
        const Graph& graph = *part->metaGraphs[0].graph;
        QVERIFY(graph[graph.find("dense/MatMul")].flag("grad_a"));
        QCOMPARE(graph.find("dense/bias"), noNode);
        QCOMPARE(part->stored->tensors().size(), 1U);
    }

    void editsSurviveASaveThatFails() {
        User user;
        openTrainer(user);
        paste(user, "7");
        {
            const FileSizeLimit limit(100);
            QVERIFY(!user.window().close());
            answer(user, "Save");
        }
        QVERIFY(user.message().contains("cannot be written"));
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 1.0);
        QVERIFY(user.window().windowTitle().contains("•"));
        user.press(QKeySequence::Save);
        QCOMPARE(firstValue(reopen(user.pathOf("m.meta"))), 7.0);
    }

    void saveAsAsksBeforeReplacingACheckpoint() {
        User user;
        openTrainer(user);
        for (const double value : {7, 8}) {
            paste(user, QString::number(value));
            pick(user, "Save As…");
            user.answerDialog(user.pathOf("weights.ckpt"));
            QCOMPARE(firstValue(reopen(user.pathOf("weights.ckpt"))), 7.0);
        }
        answer(user, "Overwrite");
        QCOMPARE(firstValue(reopen(user.pathOf("weights.ckpt"))), 8.0);
    }

    void theFormLinksNamesAndFlagsThoseThatTheGraphLacks() {
        User user;
        openTrainer(user);
        pick(user, "Edit VariableDef");
        QAction& link = *user.find<QLineEdit>("snapshot_name").actions().front();
        fill(user, "snapshot_name", "nothing:0");
        QCOMPARE(link.text(), "The graph has no such op");
        user.type("snapshot_name", "nothing:0");
        QVERIFY(user.message().contains("the graph has no 'nothing:0'"));
        QCOMPARE(user.find<QLineEdit>("snapshot_name").text(), "dense/kernel/read:0");
        user.choose("trainable", "false");
        QVERIFY(!modelOf(user)->metaGraphs[0].variableDefs[0].trainable);
        user.press(QKeySequence::Undo);
        QCOMPARE(user.find<QComboBox>("trainable").currentText(), "true");
        link.trigger();
        user.window().finishWork();
        QCOMPARE(user.label("Selection"), "dense/kernel/read");
    }

    void theFormKeepsWhatItDoesNotKnow() {
        User user;
        const QByteArray unknown("\x48\x4d\xa0\x06\x07");
        user.open(user.write("v.pb", "\x0a\x03w:0\x1a\x03r:0" + unknown));
        QCOMPARE(user.find<QComboBox>("aggregation").currentText(), "77");
        user.type("snapshot_name", "");
        user.choose("synchronization", "ON_READ");
        user.press(QKeySequence::Save);
        QCOMPARE(bytesOf(user.pathOf("v.pb")), "\x0a\x03w:0\x40\x03" + unknown);
    }

    void theFormSetsEveryFieldOfANewFileAndMerges() {
        User user;
        pick(user, "New VariableDef…");
        user.answerDialog(user.pathOf("v.pbtxt"));
        const std::vector<FieldText> wanted = fieldsOf(
            {"v:0", "first:0", "assign", "read:0", SaveSliceInfo{"whole", {4, 2}, {2, 0}, {2, 2}}, true, true, 2, 3});
        for (const auto& [field, text] : wanted) {
            (user.*(choicesFor(field).empty() ? &User::type : &User::choose))(field.c_str(), text.c_str());
        }
        user.press(QKeySequence::Save);
        QVERIFY(std::ranges::equal(fieldsOf(*reopen(user.pathOf("v.pbtxt"))->variableDef), wanted, {}, &FieldText::text,
                                   &FieldText::text));

        user.click("Merge From File…");
        user.answerDialog(user.write("other.pbtxt", "variable_name: 'other:0'"));
        QCOMPARE(user.find<QLineEdit>("variable_name").text(), "other:0");
        QCOMPARE(user.find<QLineEdit>("initializer_name").text(), "assign");
        for (const QString field : {"full_name", "full_shape", "var_offset", "var_shape"}) {
            user.type("save_slice_info_def." + field, "");
        }
        QVERIFY(!modelOf(user)->variableDef->saveSliceInfo);
    }

    void theFormCreatesADefForAVariable() {
        User user;
        Progress progress;
        saveModel(*reopen("tests/data/models/initializers.pb"), user.pathOf("m.meta").toStdString(), progress);
        user.open(user.pathOf("m.meta"));
        user.showTab("Variables");
        user.clickRow(variables, "he");
        user.showTab("VariableDef");
        user.click("Create VariableDef");
        QCOMPARE(user.find<QLineEdit>("initializer_name").text(), "he/Assign");
    }

    void freezingWritesAGraph() {
        User user;
        openTrainer(user);
        pick(user, "Freeze…");
        user.type("Outputs", "dense/prediction");
        user.answerDialog(user.pathOf("frozen.pb"));
        const GraphPointer graph = reopen(user.pathOf("frozen.pb"))->metaGraphs[0].graph;
        QCOMPARE((*graph)[graph->find("dense/kernel")].opName, "Const");
    }
};

QTEST_MAIN(EditingTest)
#include "editing_test.moc"
