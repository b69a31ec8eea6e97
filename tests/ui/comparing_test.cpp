#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/formats/tensors/tensor_files.h"
#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"

#include <cmath>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr auto differences = "Table of differences";

/// Saves the digit classifier's weights with `amount` added to one value of its second convolution.
QString saveChanged(const User& user, const QString& name, float amount) {
    Progress progress;
    Model model = *openModel(digits, progress);
    std::vector<StoredTensor> tensors(model.stored->tensors().begin(), model.stored->tensors().end());
    StoredTensor& kernel = *std::ranges::find(tensors, "conv2/kernel", &StoredTensor::objectPath);
    Tensor values = kernel.source->read();
    values.mutableData<float>()[1000] += amount;
    kernel.source = sourceOf(values);
    model.stored = std::make_shared<TensorStore>("changed", std::move(tensors));
    saveModel(model, user.pathOf(name).toStdString(), progress);
    return user.pathOf(name + ".index");
}

}  // namespace

class ComparingTest : public QObject {
    Q_OBJECT

private slots:
    void showsAChangedValueAndWhereRunsPart() {
        User user;
        user.open(digits);
        user.showTab("Compare");
        user.click("Compare With…");
        user.answerDialog(saveChanged(user, "tuned.ckpt", 2));
        QCOMPARE(user.column(differences, "Name"), QStringList{"conv2/kernel"});
        QCOMPARE(user.cell(differences, "conv2/kernel", "Largest"), "2");
        QTRY_VERIFY(user.label("The other minus this").startsWith("[2, 1, 6, 8] = "));
        QVERIFY(std::abs(user.label("The other minus this").section(' ', -1).toDouble() - 2) < 1e-6);

        user.click("Run Both");
        QVERIFY2(user.message("Verdict").endsWith("conv2/Conv2D."), qPrintable(user.message("Verdict")));
        QTRY_VERIFY(user.label("The other minus this").contains(" = "));
        user.click("Stored");
        user.type("Absolute tolerance", "2,5");
        QVERIFY(user.message("Verdict").startsWith("No differences"));
        user.type("Absolute tolerance", "much");
        QVERIFY(user.message("Verdict").contains("not 'much'"));
    }

    void aHiddenComparisonWaitsUntilItShows() {
        User user;
        user.open(saveChanged(user, "this.ckpt", 0));
        user.showTab("Compare");
        user.click("Compare With…");
        user.answerDialog(saveChanged(user, "other.ckpt", 2));
        QVERIFY(user.message("Verdict").startsWith("1 difference"));
        user.showTab("Overview");
        user.press(QKeySequence("Ctrl+R"));
        saveChanged(user, "other.ckpt", 0);
        user.showTab("Compare");
        QVERIFY(user.message("Verdict").startsWith("No differences"));
    }

    void aGraphWithoutOutputsCannotBeRun() {
        User user;
        const QString graph = user.write("a.pbtxt", "node { name: 'idle' op: 'NoOp' }");
        user.open(graph);
        user.showTab("Compare");
        user.click("Compare With…");
        user.answerDialog(graph);
        QVERIFY(!user.button("Run Both").isEnabled());
    }

    void sortingKeepsTheRowWhoseValuesShow() {
        User user;
        const auto save = [&](const QString& name, float value) {
            const std::vector<NamedTensor> tensors{{"a", Tensor::vector<float>({value})},
                                                   {"b", Tensor::vector<float>({2 * value})}};
            Progress progress;
            writeTensors(user.pathOf(name).toStdString(), tensors, OnLoss::Refuse, progress);
            return user.pathOf(name);
        };
        user.open(save("this.npz", 1));
        user.showTab("Compare");
        user.click("Compare With…");
        user.answerDialog(save("other.npz", 3));

        const QString second = user.column(differences, "Name").at(1);
        user.clickRow(differences, second);
        user.clickHeader(differences, "Name");
        user.clickHeader(differences, "Name");
        QCOMPARE(user.find<DataTable>(differences).currentIndex().siblingAtColumn(0).data().toString(), second);
    }

    void namesTheFirstStepWithANan() {
        User user;
        saveChanged(user, "model-100.ckpt", 0);
        saveChanged(user, "model-200.ckpt", 3);
        saveChanged(user, "model-300.ckpt", 20);
        saveChanged(user, "model-400.ckpt", NAN);
        user.open(user.write("checkpoint", R"(model_checkpoint_path: "model-400.ckpt")"));
        user.showTab("Compare");
        user.click("Training Steps");
        QCOMPARE(user.message("Verdict"), "The first NaN is at step 400, in conv2/kernel.");
        QCOMPARE(user.cell(differences, "conv2/kernel", "Largest change"), "17");
        QVERIFY(user.tryFind<QWidget>("Norm") != nullptr);
    }

    void linksAProblemToItsSubject() {
        User user;
        user.open(digits);
        user.showTab("Problems");
        QCOMPARE(user.find<DataTable>("Problems").rows().rowCount(), 0);
        Document& document = user.window().currentPage()->document();
        document.attachCheckpoint(saveChanged(user, "broken.ckpt", NAN).toStdString());
        user.window().finishWork();
        user.showTab("Problems (1)");
        QCOMPARE(user.cell("Problems", "conv2/kernel", "Problem"), "1 of its 1152 values is NaN");
        user.clickRow("Problems", "conv2/kernel");
        QCOMPARE(document.contents().weights.at(document.selected().index).label, "conv2/kernel");
    }
};

QTEST_MAIN(ComparingTest)
#include "comparing_test.moc"
