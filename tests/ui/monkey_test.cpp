#include "tests/ui/support/user.h"
#include "ui/widgets/value_grid.h"

#include <QAbstractItemView>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QDesktopServices>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QMessageBox>
#include <QPointer>
#include <QPushButton>
#include <QThread>
#include <QTimer>

#include <filesystem>
#include <random>

using namespace tensorscope;
using namespace tensorscope::ui;
namespace fs = std::filesystem;

namespace {

constexpr std::array linkSchemes{"http", "https", "file"};
constexpr int patience = 30'000;

/// Its run ends only when it is cancelled.
constexpr auto endlessGraph = R"(
node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'shape' value { shape {} } } }
node { name: 'yes' op: 'Const' input: '^merge' attr { key: 'dtype' value { type: DT_BOOL } }
       attr { key: 'value' value { tensor { dtype: DT_BOOL bool_val: true } } } }
node { name: 'enter' op: 'Enter' input: 'x' attr { key: 'frame_name' value { s: 'f' } } }
node { name: 'merge' op: 'Merge' input: ['enter', 'next'] attr { key: 'N' value { i: 2 } } }
node { name: 'more' op: 'LoopCond' input: 'yes' }
node { name: 'switch' op: 'Switch' input: ['merge', 'more'] }
node { name: 'next' op: 'NextIteration' input: 'switch:1' }
node { name: 'exit' op: 'Exit' input: 'switch' }
node { name: '=<b>result</b>' op: 'Neg' input: 'exit' })";

/// Clicks and types at random, mostly without waiting for the work that this starts. It chooses only files in the
/// User's folder, and never explores a file dialog.
class Monkey {
public:
    explicit Monkey(unsigned seed) : random_(seed) {
        for (const char* folder :
             {"tests/data/models", "tests/data/graphs", "tests/data/checkpoints", "resources/samples"}) {
            fs::copy(folder, user_.pathOf("").toStdString(),
                     fs::copy_options::recursive | fs::copy_options::skip_existing);
        }
        user_.write("endless.pbtxt", endlessGraph);
        // Some of Qt's own menus wait for their answer in a loop of their own, which holds up step().
        rescue_.callOnTimeout([] {
            if (topmost() != nullptr && QThread::currentThread()->loopLevel() > 0) {
                topmost()->close();
            }
        });
        rescue_.start(20);
    }

    User& user() { return user_; }

    void step() {
        user_.window().show();
        if (QWidget* popup = QApplication::activePopupWidget()) {
            answerPopup(*popup);
        } else if (QWidget* dialog = QApplication::activeModalWidget()) {
            answerDialog(*dialog);
        } else if (ModelPage* page = user_.window().currentPage(); page == nullptr) {
            user_.window().open(someModel().toStdString());
            user_.window().finishWork();
        } else if (oneIn(30)) {
            press(QKeySequence("Ctrl+W"));
            user_.window().open(someModel().toStdString());
        } else {
            act(*page);
        }
        QTest::qWait(oneIn(4) ? 10 : 0);
    }

    /// Closes the tab or cancels, a few steps into a run that would never end.
    void interruptARun() {
        Progress progress;
        const QPointer<ModelPage> page =
            &user_.window().addPage(Scene::open(user_.pathOf("endless.pbtxt").toStdString(), progress));
        // A file that was still opening may come to the front meanwhile.
        const auto isUnderWay = [&] {
            closeDialogs();
            press(Qt::Key_F5);
            return user_.window().currentPage() != page || page->runner().task().isRunning();
        };
        QVERIFY(QTest::qWaitFor(isUnderWay, patience));
        QTest::qWait(below(30));
        press(oneIn(2) ? QKeySequence("Ctrl+W") : QKeySequence("Shift+F5"));
    }

    void closeEverything() {
        const auto isAllClosed = [&] {
            press(QKeySequence("Ctrl+W"));
            closeDialogs();
            return user_.window().currentPage() == nullptr;
        };
        QVERIFY(QTest::qWaitFor(isAllClosed, patience));
    }

private:
    int below(qsizetype count) { return static_cast<int>(random_() % count); }
    bool oneIn(int count) { return below(count) == 0; }
    template <class T>
    T pick(const QList<T>& list) {
        return list.isEmpty() ? T() : list[below(list.size())];
    }

    QString someModel() {
        return user_.pathOf(pick<QString>({"trainer.meta", "trainer.meta", "module", "two_tags", "digits",
                                           "mutable_table", "partitioned.meta", "initializers.pb", "training", "logs",
                                           "objects.index", "dtypes.index", "endless.pbtxt", "endless.pbtxt"}));
    }

    QString someText() {
        return pick<QString>({"", "0", "-1", "2.5", "nan", "1e39", "[2, 3]", "x * 2", "he_normal", "zeros([0])",
                              "dense", "@dense/kernel", "op:Mul", "(", "<b>=1", "float64"});
    }

    void closeDialogs() {
        for (QTest::qWait(1); QWidget* open = topmost(); QTest::qWait(1)) {
            auto* question = qobject_cast<QMessageBox*>(open);
            const QList<QAbstractButton*> buttons =
                question != nullptr ? question->buttons() : QList<QAbstractButton*>();
            const auto discard = std::ranges::find(buttons, "Discard", &QAbstractButton::text);
            discard != buttons.end() ? QTest::mouseClick(*discard, Qt::LeftButton) : void(open->close());
        }
        user_.window().show();
    }

    static QWidget* topmost() {
        QWidget* popup = QApplication::activePopupWidget();
        return popup != nullptr ? popup : QApplication::activeModalWidget();
    }

    void act(ModelPage& page) {
        const int choice = below(100);
        if (page.runner().task().isRunning() && choice < 20) {
            press(QKeySequence("Shift+F5"));
        } else if (choice < 7) {
            press(Qt::Key_F5);
        } else if (choice < 14) {
            pasteIntoAWeight(page);
        } else if (choice < 19) {
            press(oneIn(3) ? QKeySequence::Redo : QKeySequence::Undo);
        } else if (choice < 40) {
            pickCommand();
        } else {
            poke(user_.window());
        }
    }

    /// Chance alone would seldom edit anything.
    void pasteIntoAWeight(ModelPage& page) {
        if (const auto weights = std::ssize(page.document().contents().weights); weights > 0) {
            page.document().select({Item::Kind::Weight, below(weights)});
            page.showView(ModelPage::View::Tensor);
            const QPointer<QWidget> grid = &page.valueGrid();
            QTest::qWait(10);
            QApplication::clipboard()->setText(QString::number(below(9)));
            if (grid != nullptr && topmost() == nullptr) {
                QTest::keySequence(grid, QKeySequence::Paste);
            }
        }
    }

    void press(const QKeySequence& keys) {
        MainWindow& window = user_.window();
        window.activateWindow();
        QCoreApplication::processEvents();
        QTest::keySequence(window.focusWidget() != nullptr ? window.focusWidget() : &window, keys);
    }

    /// Opens a menu, whose entry the next step picks.
    void pickCommand() {
        QMenuBar& bar = *user_.window().menuBar();
        QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.actionGeometry(pick(bar.actions())).center());
    }

    void answerPopup(QWidget& popup) {
        if (auto* menu = qobject_cast<QMenu*>(&popup)) {
            QList<QAction*> actions = menu->actions();
            actions.removeIf([](const QAction* action) { return !action->isEnabled() || action->isSeparator(); });
            menu->setActiveAction(pick(actions));
            QTest::keyClick(menu, actions.isEmpty() || oneIn(10) ? Qt::Key_Escape : Qt::Key_Return);
        } else {
            QWidget* target = popup.focusWidget() != nullptr ? popup.focusWidget() : &popup;
            QTest::keyClick(target,
                            pick<Qt::Key>({Qt::Key_Down, Qt::Key_Down, Qt::Key_Up, Qt::Key_Return, Qt::Key_Escape}));
        }
    }

    void answerDialog(QWidget& dialog) {
        if (auto* files = qobject_cast<QFileDialog*>(&dialog)) {
            const QString fresh = user_.pathOf(QString("new%1").arg(++newFiles_)) +
                                  pick<QString>({"", ".pb", ".pbtxt", ".meta", ".npz", ".csv", ".ckpt", ".png"});
            auto* name = files->findChild<QLineEdit*>("fileNameEdit");
            name->setText(files->acceptMode() == QFileDialog::AcceptSave ? fresh : someModel());
            QTest::keyClick(name, oneIn(4) ? Qt::Key_Escape : Qt::Key_Return);
        } else if (oneIn(2) && qobject_cast<QFileDialog*>(dialog.parent()) == nullptr) {
            poke(dialog);
        } else {
            QTest::keyClick(&dialog, oneIn(4) ? Qt::Key_Escape : Qt::Key_Return);
        }
    }

    void poke(QWidget& root) {
        QList<QWidget*> widgets = root.findChildren<QWidget*>();
        widgets.removeIf([&](const QWidget* widget) {
            const bool isControl = widget->focusPolicy() != Qt::NoFocus || widget->inherits("QAbstractButton") ||
                                   widget->inherits("QHeaderView") || widget->inherits("QScrollBar");
            return !isControl || widget->window() != &root || !widget->isEnabled() || widget->visibleRegion().isEmpty();
        });
        // Tabs and rows lead to everything else.
        for (QWidget* widget : QList(widgets)) {
            widgets.insert(0, widget->inherits("QTabBar") || widget->inherits("QAbstractScrollArea") ? 3 : 0, widget);
        }
        if (QWidget* widget = pick(widgets)) {
            use(widget);
        }
    }

    /// A click may destroy the widget.
    void use(const QPointer<QWidget>& widget) {
        auto* area = qobject_cast<QAbstractScrollArea*>(widget);
        QWidget* surface = area != nullptr ? area->viewport() : widget.data();
        const QPoint point(below(surface->width() + 1), below(surface->height() / (oneIn(2) ? 1 : 4) + 1));
        QTest::mouseClick(surface, Qt::LeftButton, oneIn(8) ? Qt::ControlModifier : Qt::NoModifier, point);
        if (widget == nullptr || (topmost() != nullptr && topmost() != widget->window())) {
            return;
        }
        if (auto* edit = qobject_cast<QLineEdit*>(widget)) {
            edit->selectAll();
            QTest::keyClicks(edit, someText());
            QTest::keyClick(edit, Qt::Key_Return);
        } else if (oneIn(8)) {
            QContextMenuEvent rightClick(QContextMenuEvent::Mouse, point, surface->mapToGlobal(point));
            QCoreApplication::sendEvent(surface, &rightClick);
        } else if (oneIn(6)) {
            QTest::mouseDClick(surface, Qt::LeftButton, {}, point);
        } else if (oneIn(2)) {
            QApplication::clipboard()->setText(someText());
            QTest::keySequence(
                widget, pick<QKeySequence>({Qt::Key_Down, Qt::Key_Right, Qt::Key_End, Qt::Key_PageDown, Qt::Key_Return,
                                            Qt::Key_Plus, Qt::Key_7, QKeySequence::Copy, QKeySequence::Paste,
                                            QKeySequence::Paste, QKeySequence::SelectAll}));
        }
    }

    std::mt19937 random_;
    int newFiles_ = 0;
    User user_;
    QTimer rescue_;
};

}  // namespace

/// MONKEY_SEEDS says how many monkeys there are, from the seed MONKEY_FIRST on.
class MonkeyTest : public QObject {
    Q_OBJECT

public slots:
    void ignore(const QUrl& /*link*/) {}

private slots:
    void initTestCase() {
        for (const char* scheme : linkSchemes) {
            QDesktopServices::setUrlHandler(scheme, this, "ignore");
        }
    }

    void cleanupTestCase() {
        for (const char* scheme : linkSchemes) {
            QDesktopServices::unsetUrlHandler(scheme);
        }
    }

    void theWindowStillWorks_data() {
        QTest::addColumn<int>("seed");
        const int first = qEnvironmentVariableIntValue("MONKEY_FIRST");
        for (int seed = first; seed < first + std::max(qEnvironmentVariableIntValue("MONKEY_SEEDS"), 1); ++seed) {
            QTest::addRow("seed %d", seed) << seed;
        }
    }

    void theWindowStillWorks() {
        QFETCH(int, seed);
        Monkey monkey(seed);
        for (int step = 0; step < 300 && !QTest::currentTestFailed(); ++step) {
            step % 100 == 0 ? monkey.interruptARun() : monkey.step();
        }
        monkey.closeEverything();
        User& user = monkey.user();
        user.open(user.write("after.csv", "1,2\n3,4\n"));
        QVERIFY(user.window().currentPage() != nullptr);
        QVERIFY(user.window().currentPage()->document().contents().model->path.ends_with("after.csv"));
    }
};

QTEST_MAIN(MonkeyTest)
#include "monkey_test.moc"
