#include "tests/ui/support/user.h"

#include <QApplication>
#include <QLineEdit>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr auto watched = "Watched expressions";

}  // namespace

class WatchTest : public QObject {
    Q_OBJECT

private slots:
    void rowsFollowEachRunAndOpenInTheTensorView() {
        User user;
        user.open("resources/samples/initializers.meta");
        user.click("Initialize Variables");
        user.choose("Source of x", "Typed");
        user.type("Value of x", "[1, 2, 3] * 2");
        user.showTab("Watch");
        user.type("Expression", "@line/mul + 1");
        QCOMPARE(user.column(watched, "Values"), QStringList{"Run the model to see this value."});
        user.press(Qt::Key_F5);
        QCOMPARE(user.column(watched, "Values"), QStringList{"2, 3, 4"});
        user.clickRow(watched, "@line/mul + 1");
        QCOMPARE(user.value(2), "4");

        user.showTab("Run");
        user.type("Value of x", "[0, 0, 8]");
        user.click("Run");
        QCOMPARE(user.value(2), "5");
    }

    void mistakesShowTheirColumnAndCanBeChanged() {
        User user;
        user.open("tests/data/models/trainer.index");
        user.type("Expression", "1 + * 2");
        QVERIFY(user.label("Mistake in the expression").startsWith("Column 5"));
        QCOMPARE(user.find<QLineEdit>("Expression").cursorPosition(), 4);

        user.type("Expression", "sum(@first)");
        user.type("Expression", "2 * @third");
        QCOMPARE(user.cell(watched, "sum(@first)", "Values"), "3");
        QVERIFY(user.cell(watched, "2 * @third", "Values").startsWith("Column 5"));
        user.clickRow(watched, "2 * @third");
        user.click("Change");
        QCOMPARE(user.find<QLineEdit>("Expression").text(), "2 * @third");
        user.clickRow(watched, "sum(@first)");
        user.click("Remove");
        QCOMPARE(user.column(watched, "Expression"), QStringList());
    }

    void completesFunctionsAndTensors() {
        User user;
        user.open("tests/data/models/trainer.meta");
        user.showTab("Watch");
        auto& line = user.find<QLineEdit>("Expression");
        for (const char* start : {"sum_s", "@kern"}) {
            QTest::keyClicks(&line, start);
            user.window().finishWork();
            QWidget* popup = QApplication::activePopupWidget();
            QVERIFY(popup != nullptr);
            QTest::keyClick(popup, Qt::Key_Down);
            QTest::keyClick(popup, Qt::Key_Return);
        }
        QCOMPARE(line.text(), "sum_sqr(@dense/kernel");
    }
};

QTEST_MAIN(WatchTest)
#include "watch_test.moc"
