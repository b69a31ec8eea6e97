#include "ui/views/variable_def_form.h"

#include "core/edit/variable_def_edits.h"
#include "core/formats/open.h"
#include "ui/state/edit_targets.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/parts.h"

#include <QAction>
#include <QGridLayout>

namespace tensorscope::ui {
namespace {

constexpr int gridWidth = 6;

/// Names take a row each, choices half of one, and a slice's lists a third.
int columnsFor(const std::string& field) {
    return field.ends_with("_name") ? gridWidth : choicesFor(field).empty() ? gridWidth / 3 : gridWidth / 2;
}

QWidget* makeCommand(QObject& owner, const QString& text, const std::function<void()>& act) {
    auto* action = new QAction(text, &owner);
    QObject::connect(action, &QAction::triggered, &owner, act);
    QToolButton* button = makeButton(action);
    return makeFrame("", makeRow({button, nullptr}, 0, {0, 6, 0, 0}));
}

}  // namespace

VariableDefForm::VariableDefForm(Document& document, Editor& editor) : document_(document), editor_(editor) {
    setAccessibleName("VariableDef form");
    fields_ = makeFields();
    invitation_ = makeFrame("", makeColumn({makeParagraph("No collection describes this variable.", "muted"),
                                            makeCommand(*this, "Create VariableDef", [this] { create(); })}));
    setWidget(makeFrame("surface", makeColumn({fields_, invitation_, nullptr}, 0, {12, 4, 12, 10})));
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    connect(&document, &Document::selectionChanged, this, &VariableDefForm::refresh);
    connect(&editor, &Editor::refused, this, &VariableDefForm::refresh);
    refresh();
}

QWidget* VariableDefForm::makeFields() {
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setSpacing(6);
    int place = 0;
    for (const FieldText& each : fieldsOf({})) {
        const int columns = columnsFor(each.field);
        const QString label = columns == gridWidth ? shown(each.field) : shown(each.field).section('.', -1);
        QWidget* input = makeInput(each.field);
        input->setAccessibleName(shown(each.field));
        input->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addLayout(makeColumn({makeLabel(label, "muted"), input}, 2), place / gridWidth, place % gridWidth, 1,
                        columns);
        place += columns;
    }
    for (int column = 0; column < gridWidth; ++column) {
        grid->setColumnStretch(column, 1);
    }
    grid->addWidget(makeCommand(*this, "Merge From File…", [this] { askToMerge(); }), place / gridWidth, 0, 1,
                    gridWidth);
    return makeFrame("", grid);
}

QWidget* VariableDefForm::makeInput(const std::string& field) {
    if (!choicesFor(field).empty()) {
        QComboBox* box = boxes_[field] = makeComboBox({});
        connect(box, &QComboBox::textActivated, this, [this, field](const QString& text) { setField(field, text); });
        return box;
    }
    QLineEdit* line = lines_[field] = new QLineEdit;
    line->setPlaceholderText("not set");
    connect(line, &QLineEdit::editingFinished, this, [this, field, line] {
        line->setModified(false);
        setField(field, line->text().trimmed());
    });
    // From then on, Undo is that of the model and not of the line.
    connect(line, &QLineEdit::returnPressed, this, qOverload<>(&QWidget::setFocus));
    if (field.find('.') == std::string::npos && document_.contents().network) {
        linkToOp(*line);
    }
    return line;
}

/// A button in the line leads to its op, or warns that the graph has none of that name.
void VariableDefForm::linkToOp(QLineEdit& line) {
    QAction* link = line.addAction(QIcon(), QLineEdit::TrailingPosition);
    const auto find = [this, &line] {
        return document_.contents().network->graph().findTensor(line.text().trimmed().toStdString());
    };
    const auto follow = [link, find, &line] {
        const bool isFound = find().has_value();
        link->setVisible(!line.text().isEmpty());
        link->setIcon(isFound ? themedIcon("forward", Tone::Accent) : themedIcon("warning", Tone::Danger));
        link->setText(isFound ? "Show this op" : "The graph has no such op");
    };
    connect(&line, &QLineEdit::textChanged, link, follow);
    connect(&document_, &Document::contentsChanged, link, follow);
    connect(link, &QAction::triggered, this, [this, find] {
        if (const std::optional<Output> tensor = find()) {
            document_.select(document_.scene().opItem(*tensor));
        }
    });
    follow();
}

void VariableDefForm::setField(const std::string& field, const QString& text) {
    const VariableDef* def = selectedVariableDef(document_);
    const std::vector<FieldText> present = fieldsOf(def != nullptr ? *def : VariableDef{});
    if (def == nullptr || QString::fromStdString(std::ranges::find(present, field, &FieldText::field)->text) == text) {
        return;
    }
    editor_.apply(
        (text.isEmpty() ? "Clear " : "Set ") + shown(field),
        [name = variableName_, change = FieldText{field, text.toStdString()}](const Snapshot& model, Progress&) {
            return changeVariableDef(model, name, {.fields = {change}});
        });
}

void VariableDefForm::askToMerge() {
    askForFile(this, "Merge a VariableDef", [this, name = variableName_](const std::string& path) {
        editor_.apply("Merge VariableDef", [name, path](const Snapshot& model, Progress& progress) {
            return changeVariableDef(model, name, {.mergeFrom = openModel(path, progress)});
        });
    });
}

void VariableDefForm::create() {
    const std::string name = document_.contents().network->graph()[selectedVariable(document_)->node].name;
    editor_.apply("Create VariableDef",
                  [name](const Snapshot& model, Progress&) { return createVariableDef(model, name); });
}

void VariableDefForm::refresh() {
    const VariableDef* def = selectedVariableDef(document_);
    const VariableDef shownDef = def != nullptr ? *def : VariableDef{};
    const bool isAnother = std::exchange(variableName_, shownDef.variableName) != shownDef.variableName;
    for (const auto& [field, value] : fieldsOf(shownDef)) {
        const QString text = QString::fromStdString(value);
        if (const auto box = boxes_.find(field); box != boxes_.end()) {
            QStringList choices;
            std::ranges::transform(choicesFor(field), std::back_inserter(choices), QString::fromStdString);
            // A number that we do not know stays among the choices.
            (choices << text).removeDuplicates();
            box->second->clear();
            box->second->addItems(choices);
            box->second->setCurrentText(text);
        } else if (QLineEdit& line = *lines_.at(field); isAnother || !line.isModified()) {
            line.setText(text);
            line.setToolTip(plainToolTip(text));
        }
    }
    fields_->setVisible(def != nullptr);
    invitation_->setVisible(def == nullptr && offersVariableDef(document_));
}

}  // namespace tensorscope::ui
