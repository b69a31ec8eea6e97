#pragma once

#include "ui/shell/main_window.h"
#include "ui/widgets/data_table.h"

#include <QTemporaryDir>
#include <QTest>

#include <stdexcept>

namespace tensorscope::ui {

/// Works a real window with clicks and keys, and reads what it shows. Each step waits for the work that it
/// starts. Controls are found by their accessible names, and a step that cannot be done throws.
class User {
public:
    User();

    MainWindow& window() { return window_; }
    /// Unlike a new user's, they open models on the overview.
    Preferences& preferences() { return preferences_; }
    /// In a folder that goes with this User.
    QString pathOf(const QString& name) const { return folder_.filePath(name); }
    QString write(const QString& name, const QByteArray& contents) const;

    /// Null if no such control is visible.
    template <class Widget>
    Widget* tryFind(const QString& name) const {
        for (QWidget* widget : window_.findChildren<QWidget*>()) {
            if (widget->isVisible() && widget->accessibleName() == name && dynamic_cast<Widget*>(widget) != nullptr) {
                return dynamic_cast<Widget*>(widget);
            }
        }
        return nullptr;
    }
    template <class Widget>
    Widget& find(const QString& name) const {
        Widget* widget = tryFind<Widget>(name);
        return widget != nullptr ? *widget
                                 : throw std::runtime_error("nothing visible is called " + name.toStdString());
    }
    QAbstractButton& button(const QString& text) const;

    void open(const QString& path);
    /// Types a path into the file dialog that is open.
    void answerDialog(const QString& path);
    void press(const QKeySequence& keys);
    void click(const QString& buttonText);
    void choose(const QString& comboBox, const QString& entry);
    void showTab(const QString& title);
    /// Replaces a line edit's text, and presses Enter.
    void type(const QString& lineEdit, const QString& text);
    /// The first row, at any depth, with a cell of that text.
    void clickRow(const QString& view, const QString& text);
    void clickHeader(const QString& table, const QString& title);
    /// Cancels the next work of that title as it starts, long before the Cancel button would show.
    void cancelNext(const QString& title);

    QString label(const QString& name) const { return find<QLabel>(name).text(); }
    /// The text of a banner; empty while it is hidden.
    QString message(const QString& banner = "Message") const;
    QStringList column(const QString& table, const QString& title) const;
    /// From the row whose first cell is `row`.
    QString cell(const QString& table, const QString& row, const QString& title) const;
    /// From the table of values.
    QString value(Index row, Index column = 0) const;

private:
    QTemporaryDir folder_;
    Preferences preferences_;
    MainWindow window_;
};

}  // namespace tensorscope::ui
