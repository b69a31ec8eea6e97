#include "tests/ui/support/fixtures.h"
#include "tests/ui/support/user.h"
#include "ui/shell/desktop_appearance.h"
#include "ui/widgets/graph_canvas.h"

#include <QAbstractItemModelTester>
#include <QAccessible>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QDialog>
#include <QLineEdit>
#include <QMenu>
#include <QTextDocument>
#include <QTreeView>

using namespace tensorscope;
using namespace tensorscope::ui;

namespace {

constexpr auto offer = "Offer to reload";

/// An input, and a Relu of each name after it.
QByteArray chain(const QList<QByteArray>& names) {
    QByteArray text = "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }";
    QByteArray last = "x";
    for (const QByteArray& name : names) {
        text += "node { name: '" + name + "' op: 'Relu' input: '" + std::exchange(last, name) +
                "' attr { key: 'T' value { type: DT_FLOAT } } }";
    }
    return text;
}

/// Shows each view, and each panel, in turn.
void visitAll(User& user, const std::function<void()>& look) {
    for (const char* keys :
         {"Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+6", "F7", "F8", "Alt+2", "Alt+3"}) {
        user.press(QKeySequence(keys));
        look();
    }
}

void chooseFromContextMenu(User& user, QWidget& widget, const QString& entry) {
    QContextMenuEvent event(QContextMenuEvent::Mouse, {30, 10}, widget.mapToGlobal(QPoint(30, 10)));
    QCoreApplication::sendEvent(&widget, &event);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    QVERIFY(menu != nullptr);
    const QList<QAction*> actions = menu->actions();
    const auto action = std::ranges::find(actions, entry, &QAction::iconText);
    QVERIFY2(action != actions.end() && (*action)->isEnabled(), qPrintable(entry));
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
    user.window().finishWork();
}

QString plainTextOf(const QString& toolTip) {
    QTextDocument document;
    document.setHtml(toolTip);
    return Qt::mightBeRichText(toolTip) ? document.toPlainText() : toolTip;
}

}  // namespace

class WindowTest : public QObject {
    Q_OBJECT

private slots:
    void aNewUserSeesTheNetworkFirst() {
        User user;
        user.preferences().setOpensOnGraph(Preferences(user.pathOf("new.ini")).opensOnGraph());
        user.open(digits);
        QVERIFY(user.find<GraphCanvas>("Graph drawing").picture() != nullptr);
    }

    void theSearchStepsThroughItsMatchesInEveryPane() {
        User user;
        user.open(digits);
        user.type(searchBox, "attr:padding op:Conv2D");
        QCOMPARE(user.label("Selection"), "conv1/Conv2D");
        user.press(QKeySequence("F3"));
        QCOMPARE(user.find<DataTable>(ops).currentIndex().data(), "conv2/Conv2D");
        chooseFromContextMenu(user, *user.find<QTreeView>("Outline").viewport(), "Show in Graph");
        QVERIFY(user.find<GraphCanvas>("Graph drawing").accessibleDescription().contains("conv2"));
        user.press(QKeySequence::Back);
        QVERIFY(user.find<GraphCanvas>("Graph drawing").accessibleDescription().contains("conv1"));
        QCOMPARE(user.find<QTreeView>("Outline").currentIndex().data(), "conv1/Conv2D");

        user.type(searchBox, "shape:3x3x8");
        QCOMPARE(user.label("Selection"), "conv2/kernel");
    }

    void aFilterSaysWhatIsWrongWithIt() {
        User user;
        user.open(digits);
        user.showTab("Ops");
        user.type("Filter ops", "op:Relu -hidden");
        QCOMPARE(user.column(ops, "Name"), (QStringList{"conv1/Relu", "conv2/Relu"}));
        user.type("Filter ops", "relu(");
        QVERIFY(user.label("Mistake in the search").startsWith("'relu(' is not a regular expression"));
        QTest::keyClick(&user.find<QLineEdit>("Filter ops"), Qt::Key_Escape);
        QVERIFY(user.tryFind<QLabel>("Mistake in the search") == nullptr);
        QVERIFY(user.column(ops, "Name").contains("hidden/Relu"));
    }

    void aReloadKeepsTheSelectionAndItsHistory() {
        User user;
        user.open(user.write("a.pbtxt", chain({"one", "two"})));
        user.showTab("Ops");
        user.clickRow(ops, "one");
        user.clickRow(ops, "two");
        user.write("a.pbtxt", chain({"new", "one", "two"}));
        QTRY_COMPARE(user.message(offer), "a.pbtxt has changed on disk.");
        user.click("Reload");
        QCOMPARE(user.column(ops, "Name"), (QStringList{"x", "new", "one", "two"}));
        QCOMPARE(user.label("Selection"), "two");
        user.click("Back");
        QCOMPARE(user.label("Selection"), "one");
        QVERIFY(user.message(offer).isEmpty() && !user.window().currentPage()->editor().isModified());

        user.write("a.pbtxt", "node { name: ");
        user.press(QKeySequence("Ctrl+R"));
        QVERIFY(user.message().contains("a.pbtxt"));
        QCOMPARE(user.column(ops, "Name").size(), 4);

        user.write("a.pbtxt", "1,2\n3,4\n");
        user.press(QKeySequence("Ctrl+R"));
        QVERIFY(user.message().contains("another kind of file"));
        QCOMPARE(user.column(ops, "Name").size(), 4);
    }

    void aReloadDropsTheShapesAndOverridesThatNoLongerFit() {
        User user;
        const auto write = [&](const QByteArray& width) {
            const QByteArray shape =
                "attr { key: 'shape' value { shape { dim { size: -1 } dim { size: " + width + " } } } }";
            return user.write("a.pbtxt", chain({"one", "two"}).replace("'Placeholder'", "'Placeholder' " + shape));
        };
        user.open(write("2"));
        user.type("Shape of x", "[2, 2]");
        user.choose("Source of x", "Ones");
        user.showTab("Ops");
        user.clickRow(ops, "one");
        user.press(QKeySequence("F9"));
        user.press(QKeySequence("Ctrl+R"));
        user.click("Run");
        QCOMPARE(user.find<QLineEdit>("Shape of x").text(), "[2, 2]");
        QCOMPARE(user.cell("Outputs", "two", "Values"), "0, 0, 0, 0");

        write("3");
        user.press(QKeySequence("Ctrl+R"));
        user.click("Run");
        QCOMPARE(user.find<QLineEdit>("Shape of x").text(), "[?, 3]");
        QCOMPARE(user.cell("Outputs", "two", "Values"), "1, 1, 1");
    }

    void aReloadAsksBeforeItLosesEdits() {
        User user;
        user.open(user.write("a.csv", "1,2\n3,4\n"));
        Editor& editor = user.window().currentPage()->editor();
        editor.apply("Copy", [](const Snapshot& model, Progress&) { return std::make_shared<Model>(*model); });
        user.write("a.csv", "5,6\n7,8\n");
        user.press(QKeySequence("Ctrl+R"));
        QVERIFY(user.message(offer).contains("discards the edits") && editor.isModified());
        QCOMPARE(user.value(0), "1");
        user.click("Discard Edits and Reload");
        QCOMPARE(user.value(0), "5");
        QVERIFY(!editor.isModified() && editor.next(Editor::Direction::Undo).isEmpty());
    }

    void theLayoutIsRemembered() {
        User user;
        user.open(digits);
        QSplitterHandle* edge = user.window()
                                    .currentPage()
                                    ->panes()
                                    .findChild<QSplitter*>(QString(), Qt::FindDirectChildrenOnly)
                                    ->handle(1);
        const int before = user.find<QTreeView>("Outline").width();
        QTest::mousePress(edge, Qt::LeftButton);
        QTest::mouseMove(edge, edge->rect().center() + QPoint(60, 0));
        QTest::mouseRelease(edge, Qt::LeftButton);
        const int dragged = user.find<QTreeView>("Outline").width();
        QVERIFY(dragged > before + 50);
        user.press(QKeySequence("Ctrl+Shift+B"));
        user.press(QKeySequence("Ctrl+W"));
        user.open(initializersSample);
        QCOMPARE(user.find<QTreeView>("Outline").width(), dragged);
        QVERIFY(user.tryFind<DataTable>("Properties") == nullptr);
        QTRY_VERIFY(!Preferences(user.pathOf("preferences.ini")).isShown(Pane::Properties));
    }

    void theThemeFollowsTheDesktopUnlessOneIsChosen() {
        User user;
        user.open(digits);
        DesktopAppearance desktop;
        const auto isDarkAfter = [&](unsigned scheme) {
            desktop.follow("org.freedesktop.appearance", "color-scheme", QDBusVariant(scheme));
            return user.find<QTreeView>("Outline").grab().toImage().pixelColor(1, 1).lightness() < 128;
        };
        applyTheme(Appearance::System);
        QVERIFY(isDarkAfter(1));
        QVERIFY(!isDarkAfter(0));
        applyTheme(Appearance::Light);
        QVERIFY(!isDarkAfter(1));
    }

    void aChangeOfThemeAndBackLeavesNoTrace() {
        User user;
        user.open(digits);
        user.showTab("Variables");
        const auto pictureIn = [&](Appearance appearance) {
            applyTheme(appearance);
            user.window().finishWork();
            return user.window().grab().toImage();
        };
        const QImage before = pictureIn(Appearance::Light);
        QVERIFY(pictureIn(Appearance::Dark) != before);
        QCOMPARE(pictureIn(Appearance::Light), before);
    }

    void tabReachesEveryControlAndEachHasAName() {
        User user;
        user.open(digits);
        user.click("Run");
        user.type(searchBox, "conv2/Relu");
        visitAll(user, [&] {
            QSet<const QWidget*> reached;
            user.find<QLineEdit>(searchBox).setFocus();
            for (int pane = 0; !reached.contains(user.window().focusWidget());) {
                reached << user.window().focusWidget();
                const int next = user.window().currentPage()->panes().positionOf(user.window().focusWidget());
                QVERIFY(next < 0 || std::exchange(pane, next) <= next);
                QTest::keyClick(user.window().focusWidget(), Qt::Key_Tab);
            }
            for (QWidget* widget : user.window().findChildren<QWidget*>()) {
                if (widget->isVisible() && widget->isEnabled() && (widget->focusPolicy() & Qt::TabFocus) != 0 &&
                    widget->focusProxy() == nullptr) {
                    const QString name = !widget->accessibleName().isEmpty()
                                             ? widget->accessibleName()
                                             : QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
                    QVERIFY2(!name.isEmpty(), typeid(*widget).name());
                    QVERIFY2(reached.contains(widget), qPrintable(name));
                }
            }
        });
    }

    void noTwoCommandsShareAKey() {
        User user;
        user.open(digits);
        QSet<QKeySequence> taken;
        for (const QMenu* menu : user.window().findChildren<QMenu*>()) {
            for (const QAction* action : menu->actions()) {
                for (const QKeySequence& keys : action->shortcuts()) {
                    QVERIFY2(!taken.contains(keys), qPrintable(keys.toString()));
                    taken << keys;
                }
            }
        }
        QVERIFY(taken.contains(QKeySequence::Find) && taken.contains(Qt::Key_F5));
    }

    void everyViewsModelStaysConsistent() {
        User user;
        user.open(user.write("a.pbtxt", chain({"a/one", "a/two"})));
        QSet<const QAbstractItemModel*> watched;
        visitAll(user, [&] {
            for (const QAbstractItemView* view : user.window().findChildren<QAbstractItemView*>()) {
                if (QAbstractItemModel* model = view->model(); model != nullptr && !watched.contains(model)) {
                    watched << model;
                    new QAbstractItemModelTester(model, model);
                }
            }
        });
        user.write("a.pbtxt", chain({"b"}));
        user.press(QKeySequence("Ctrl+R"));
        user.press(QKeySequence("F5"));
        visitAll(user, [] {});
        QVERIFY(watched.size() >= 10);
    }

    void contextMenusCopyAndClose() {
        User user;
        user.open(digits);
        user.showTab("Ops");
        user.clickRow(ops, "conv1/Relu");
        chooseFromContextMenu(user, *user.find<DataTable>(ops).viewport(), "Copy Rows");
        QVERIFY(QApplication::clipboard()->text().startsWith("conv1/Relu\tRelu\tconv1/BiasAdd\t"));
        chooseFromContextMenu(user, *user.find<QTreeView>("Outline").viewport(), "Copy Name");
        QCOMPARE(QApplication::clipboard()->text(), "conv1/Relu");
        chooseFromContextMenu(user, user.find<QTabBar>("Open models"), "Close Model");
        QVERIFY(user.window().currentPage() == nullptr);
    }

    void namesStayTextEverywhere() {
        const QString name = "<b>x&amp;[*]";
        User user;
        user.open(user.write(name, chain({name.toUtf8(), "end"})));
        user.type(searchBox, '"' + name + '"');
        int seen = 0;
        visitAll(user, [&] {
            for (const QWidget* widget : user.window().findChildren<QWidget*>()) {
                const auto* label = qobject_cast<const QLabel*>(widget);
                if (label != nullptr && label->text().contains(name)) {
                    QVERIFY(label->textFormat() == Qt::PlainText && label->buddy() == nullptr);
                    ++seen;
                }
                QVERIFY2(!plainTextOf(widget->toolTip()).contains("x&["), qPrintable(widget->toolTip()));
            }
        });
        QVERIFY(seen >= 10);
        QCOMPARE(plainTextOf(user.find<QTreeView>("Outline").currentIndex().data(Qt::ToolTipRole).toString()),
                 name + "\nRelu");
        QCOMPARE(user.window().windowHandle()->title(), name + " – Tensorscope");
        const QTabBar& tabs = user.find<QTabBar>("Open models");
        QVERIFY(QKeySequence::mnemonic(tabs.tabText(0)).isEmpty() && plainTextOf(tabs.tabToolTip(0)).endsWith(name));
        QCOMPARE(std::ranges::count(user.window().findChildren<QAction*>(), user.pathOf(name), &QAction::iconText), 1);
    }

    void anInputOfUnknownRankGetsTheShapeThatItsOpAsksFor() {
        User user;
        const QByteArray product = R"(
            node { name: 'w' op: 'Const' attr { key: 'dtype' value { type: DT_FLOAT } } attr { key: 'value' value {
                   tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } dim { size: 5 } } float_val: 1 } } } }
            node { name: 'y' op: 'MatMul' input: ['x', 'w'] attr { key: 'T' value { type: DT_FLOAT } }
                   attr { key: 'transpose_b' value { b: true } } })";
        user.open(user.write("a.pbtxt", chain({}) + product));
        QCOMPARE(user.find<QLineEdit>("Shape of x").text(), "[?, 5]");
        user.choose("Source of x", "Ones");
        user.click("Run");
        QCOMPARE(user.cell("Outputs", "y", "Values"), "5, 5");

        user.write("a.pbtxt", chain({"new"}) + product);
        user.press(QKeySequence("Ctrl+R"));
        QCOMPARE(user.find<QLineEdit>("Shape of x").text(), "[?, 5]");
    }

    void aWatchHasItsOwnHeading() {
        User user;
        user.open(digits);
        user.showTab("Watch");
        user.type("Expression", "@conv1/bias * 2");
        user.clickRow("Watched expressions", "@conv1/bias * 2");
        QCOMPARE(user.label("Selection"), "@conv1/bias * 2");
    }

    void theAboutBoxCreditsTheLibraries() {
        User user;
        const QList<QAction*> actions = user.window().findChildren<QAction*>();
        (*std::ranges::find(actions, "About Tensorscope", &QAction::iconText))->trigger();
        QCOMPARE(std::ranges::count(QApplication::activeModalWidget()->findChildren<QLabel*>(), "Eigen", &QLabel::text),
                 1);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
