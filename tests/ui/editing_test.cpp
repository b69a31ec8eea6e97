#include "core/base/result.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/tensor_edits.h"
#include "core/edit/variable_def_edits.h"
#include "core/formats/open.h"
#include "tests/ui/support/user.h"
#include "ui/widgets/value_grid.h"

#include <QClipboard>
#include <QDialog>
#include <QMenuBar>

#include <random>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr auto variables = "Table of variables";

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

Snapshot reopen(const QString& path) {
    Progress progress;
    return openModel(path.toStdString(), progress);
}

double firstValue(const Snapshot& model) {
    return model->stored->find("first")->source->read().toDouble(0);
}

QByteArray savedBytes(User& user) {
    Progress progress;
    saveModel(*modelOf(user), user.pathOf("copy.meta").toStdString(), progress);
    QByteArray bytes;
    for (const QString ending : {".meta", ".index", ".data-00000-of-00001"}) {
        QFile file(user.pathOf("copy" + ending));
        bytes += file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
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
    switch (random() % 6) {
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
        default:
            tensors[0].source = sourceOf(withCells(tensors[0], Indices{0}, Tensor::scalar(static_cast<int>(seed))));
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
        constexpr unsigned count = 16;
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

    void theFormFlagsNamesThatTheGraphLacks() {
        User user;
        openTrainer(user);
        pick(user, "Edit VariableDef…");
        const QAction& link = *user.find<QLineEdit>("snapshot_name").actions().front();
        fill(user, "snapshot_name", "nothing:0");
        QCOMPARE(link.text(), "The graph has no such op");
        QVERIFY(!user.button("Apply").isEnabled());
        fill(user, "snapshot_name", "dense/kernel/read:0");
        QCOMPARE(link.text(), "Show this op");
        fill(user, "trainable", "false");
        user.click("Apply");
        QVERIFY(!modelOf(user)->metaGraphs[0].variableDefs[0].trainable);
    }

    void theFormKeepsWhatItDoesNotKnow() {
        User user;
        const QByteArray unknown("\x48\x4d\xa0\x06\x07");
        user.open(user.write("v.pb", "\x0a\x03w:0\x1a\x03r:0" + unknown));
        pick(user, "Edit VariableDef…");
        QCOMPARE(user.find<QLineEdit>("aggregation").text(), "77");
        fill(user, "snapshot_name", "");
        fill(user, "synchronization", "ON_READ");
        user.click("Apply");
        user.press(QKeySequence::Save);
        QFile file(user.pathOf("v.pb"));
        QVERIFY(file.open(QFile::ReadOnly));
        QCOMPARE(file.readAll(), "\x0a\x03w:0\x40\x03" + unknown);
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
