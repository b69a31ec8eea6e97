#pragma once

#include "ui/state/editor.h"

#include <QComboBox>
#include <QLineEdit>
#include <QScrollArea>

#include <map>

namespace tensorscope::ui {

/// The fields of the selection's VariableDef. A change to one is an edit at once.
class VariableDefForm : public QScrollArea {
public:
    VariableDefForm(Document& document, Editor& editor);

private:
    QWidget* makeFields();
    QWidget* makeInput(const std::string& field);
    void linkToOp(QLineEdit& line);
    void setField(const std::string& field, const QString& text);
    void askToMerge();
    void create();
    void refresh();

    Document& document_;
    Editor& editor_;
    /// By their fields.
    std::map<std::string, QLineEdit*> lines_;
    std::map<std::string, QComboBox*> boxes_;
    QWidget* fields_ = nullptr;
    QWidget* invitation_ = nullptr;
    /// Whose fields are shown.
    std::string variableName_;
};

}  // namespace tensorscope::ui
