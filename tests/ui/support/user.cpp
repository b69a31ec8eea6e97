#include "tests/ui/support/user.h"

#include "ui/widgets/value_grid.h"

#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>

namespace tensorscope::ui {
namespace {

void need(bool condition, const QString& what) {
    if (!condition) {
        throw std::runtime_error("there is no " + what.toStdString());
    }
}

void dropOffscreenWarnings() {
    static const QtMessageHandler next =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
            if (!text.startsWith("This plugin does not support")) {
                next(type, context, text);
            }
        });
}

int columnTitled(const QAbstractItemModel& model, const QString& title) {
    int column = 0;
    while (column < model.columnCount() && model.headerData(column, Qt::Horizontal) != title) {
        ++column;
    }
    need(column < model.columnCount(), "column " + title);
    return column;
}

}  // namespace

User::User() : preferences_(folder_.filePath("preferences.ini")), window_(preferences_) {
    dropOffscreenWarnings();
    preferences_.setOpensOnGraph(false);
    applyTheme(Appearance::Light);
    window_.resize(1440, 900);
    window_.show();
}

QString User::write(const QString& name, const QByteArray& contents) const {
    QDir().mkpath(QFileInfo(pathOf(name)).path());
    QFile file(pathOf(name));
    need(file.open(QIODevice::WriteOnly) && file.write(contents) == contents.size(), "room for " + name);
    return file.fileName();
}

QAbstractButton& User::button(const QString& text) const {
    for (QAbstractButton* candidate : window_.findChildren<QAbstractButton*>()) {
        if (candidate->isVisible() && candidate->text() == text) {
            return *candidate;
        }
    }
    return find<QAbstractButton>(text);
}

void User::open(const QString& path) {
    press(QKeySequence::Open);
    answerDialog(path);
}

void User::answerDialog(const QString& path) {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    need(dialog != nullptr, "file dialog");
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setText(QFileInfo(path).absoluteFilePath());
    QTest::keyClick(name, Qt::Key_Return);
    need(qobject_cast<QFileDialog*>(QApplication::activeModalWidget()) == nullptr, "way to choose " + path);
    window_.finishWork();
}

void User::press(const QKeySequence& keys) {
    // With no window manager, nothing hands the keys back after a dialog or a menu.
    window_.activateWindow();
    need(QTest::qWaitFor([&] { return QApplication::focusWindow() == window_.windowHandle(); }), "active window");
    QTest::keySequence(window_.focusWidget() != nullptr ? window_.focusWidget() : &window_, keys);
    window_.finishWork();
}

void User::click(const QString& buttonText) {
    need(button(buttonText).isEnabled(), "enabled " + buttonText);
    QTest::mouseClick(&button(buttonText), Qt::LeftButton);
    window_.finishWork();
}

void User::choose(const QString& comboBox, const QString& entry) {
    QComboBox& box = find<QComboBox>(comboBox);
    need(box.findText(entry) >= 0, "entry " + entry);
    QTest::keyClick(&box, Qt::Key_F4);
    box.view()->setCurrentIndex(box.model()->index(box.findText(entry), 0));
    QTest::keyClick(box.view(), Qt::Key_Return);
    window_.finishWork();
}

void User::showTab(const QString& title) {
    for (QTabBar* bar : window_.findChildren<QTabBar*>()) {
        for (int index = 0; index < bar->count() && bar->isVisible(); ++index) {
            if (bar->tabText(index) == title) {
                QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
                return window_.finishWork();
            }
        }
    }
    need(false, "tab " + title);
}

void User::type(const QString& lineEdit, const QString& text) {
    QLineEdit& edit = find<QLineEdit>(lineEdit);
    edit.selectAll();
    QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
    QTest::keyClick(&edit, Qt::Key_Return);
    window_.finishWork();
}

void User::clickRow(const QString& view, const QString& text) {
    QAbstractItemView& rows = find<QAbstractItemView>(view);
    const QAbstractItemModel& model = *rows.model();
    for (int column = 0; column < model.columnCount(); ++column) {
        const QModelIndexList found =
            model.match(model.index(0, column), Qt::DisplayRole, text, 1, Qt::MatchExactly | Qt::MatchRecursive);
        if (!found.isEmpty()) {
            rows.scrollTo(found.front());
            QTest::mouseClick(rows.viewport(), Qt::LeftButton, {}, rows.visualRect(found.front()).center());
            return window_.finishWork();
        }
    }
    need(false, "row " + text + " in " + view);
}

void User::clickHeader(const QString& table, const QString& title) {
    QHeaderView& header = *find<DataTable>(table).horizontalHeader();
    const int section = columnTitled(*header.model(), title);
    const QPoint middle(header.sectionViewportPosition(section) + header.sectionSize(section) / 2, header.height() / 2);
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, middle);
    window_.finishWork();
}

void User::cancelNext(const QString& title) {
    Workers& workers = window_.currentPage()->document().workers();
    QObject::connect(&workers, &Workers::changed, &workers, [&workers, title, isDone = false]() mutable {
        if (Task* task = workers.foreground(); !isDone && task != nullptr && task->title() == title) {
            task->cancel();
            isDone = true;
        }
    });
}

QString User::message(const QString& banner) const {
    const Banner* shown = tryFind<Banner>(banner);
    return shown != nullptr ? shown->message() : QString();
}

QStringList User::column(const QString& table, const QString& title) const {
    const TableModel& model = find<DataTable>(table).rows();
    QStringList texts;
    for (int row = 0; row < model.rowCount(); ++row) {
        texts << model.index(row, columnTitled(model, title)).data().toString();
    }
    return texts;
}

QString User::cell(const QString& table, const QString& row, const QString& title) const {
    const qsizetype position = column(table, find<DataTable>(table).rows().table().columns().at(0).title).indexOf(row);
    need(position >= 0, "row " + row + " in " + table);
    return column(table, title)[position];
}

QString User::value(Index row, Index column) const {
    return find<ValueGrid>("Values").textAt({row, column});
}

}  // namespace tensorscope::ui
