#include "core/edit/variable_def_edits.h"
#include "core/formats/open.h"
#include "ui/shell/edit_commands.h"
#include "ui/style/icons.h"
#include "ui/style/wording.h"

#include <fmt/ranges.h>

namespace tensorscope::ui {
namespace {

struct FormField {
    FieldText value;
    QStringList choices = {};
    bool namesOp = false;
};

FormField enumField(const char* field, std::optional<std::string> (*nameOf)(int), int number) {
    QStringList choices;
    while (const auto name = nameOf(static_cast<int>(choices.size()))) {
        choices << shown(*name).section('_', 2);
    }
    return {{field, choices.value(number, QString::number(number)).toStdString()}, choices};
}

std::vector<FormField> fieldsOf(const VariableDef& def) {
    const SaveSliceInfo slice = def.saveSliceInfo.value_or(SaveSliceInfo{});
    const auto list = [](const Indices& numbers) { return numbers.empty() ? "" : fmt::format("{}", numbers); };
    const QStringList flags{"false", "true"};
    return {
        {{"variable_name", def.variableName}, {}, true},
        {{"initial_value_name", def.initialValueName}, {}, true},
        {{"initializer_name", def.initializerName}, {}, true},
        {{"snapshot_name", def.snapshotName}, {}, true},
        {{"is_resource", fmt::to_string(def.isResource)}, flags},
        {{"trainable", fmt::to_string(def.trainable)}, flags},
        enumField("synchronization", synchronizationName, def.synchronization),
        enumField("aggregation", aggregationName, def.aggregation),
        {{"save_slice_info_def.full_name", slice.fullName}},
        {{"save_slice_info_def.full_shape", list(slice.fullShape)}},
        {{"save_slice_info_def.var_offset", list(slice.offset)}},
        {{"save_slice_info_def.var_shape", list(slice.shape)}},
    };
}

/// Only what the user changed is touched.
VariableDefChange changeOf(const std::vector<FormField>& fields, const EditDialog::Texts& texts) {
    VariableDefChange change;
    bool isSliceChanged = false;
    bool hasSlice = false;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const auto& [field, text] = fields[i].value;
        const bool isInSlice = field.find('.') != std::string::npos;
        hasSlice |= isInSlice && !texts[i].empty();
        if (texts[i] != text) {
            change.fields.push_back({field, texts[i]});
            isSliceChanged |= isInSlice;
        }
    }
    if (isSliceChanged && !hasSlice) {
        change.fields.push_back({"save_slice_info_def", ""});
    }
    return change;
}

/// A button in the field leads to its op, or warns that the graph has none of that name.
void linkToOp(QLineEdit& field, Document& document) {
    QAction* link = field.addAction(QIcon(), QLineEdit::TrailingPosition);
    const auto find = [&field, &document] {
        return document.contents().network->graph().findTensor(field.text().trimmed().toStdString());
    };
    const auto refresh = [link, find, &field] {
        const bool isFound = find().has_value();
        link->setVisible(!field.text().isEmpty());
        link->setIcon(isFound ? themedIcon("forward", Tone::Accent) : themedIcon("warning", Tone::Danger));
        link->setText(isFound ? "Show this op" : "The graph has no such op");
    };
    QObject::connect(&field, &QLineEdit::textChanged, link, refresh);
    QObject::connect(link, &QAction::triggered, link, [find, &document] {
        if (const std::optional<Output> tensor = find()) {
            document.select(document.scene().opItem(*tensor));
        }
    });
    refresh();
}

/// A part of a partitioned variable is reached through its op.
const Variable* selectedVariable(ModelPage& page) {
    if (const Weight* weight = selectedWeight(page)) {
        return weight->variable;
    }
    if (selectedNode(page) == nullptr) {
        return nullptr;
    }
    const std::vector<Variable>& variables = page.document().contents().network->variables();
    const auto found = std::ranges::find(variables, page.document().selected().index, &Variable::node);
    return found == variables.end() ? nullptr : &*found;
}

const VariableDef* selectedDef(ModelPage& page) {
    if (const std::optional<VariableDef>& lone = page.document().contents().model->variableDef) {
        return &*lone;
    }
    const Variable* variable = selectedVariable(page);
    return variable != nullptr ? variable->def : nullptr;
}

void showForm(ModelPage& page) {
    const VariableDef& def = *selectedDef(page);
    const std::vector<FormField> fields = fieldsOf(def);
    EditDialog& dialog = makeEditDialog(page, "Edit VariableDef", "Apply");
    for (const FormField& field : fields) {
        QLineEdit& edit = dialog.addField(shown(field.value.field), QString::fromStdString(field.value.text), "not set",
                                          field.choices);
        if (field.namesOp && page.document().contents().network) {
            linkToOp(edit, page.document());
        }
    }
    askToEdit(page, dialog,
              [model = page.document().contents().model, name = def.variableName, fields](
                  const EditDialog::Texts& texts, Progress&) -> Proposal {
                  const VariableDefChange change = changeOf(fields, texts);
                  if (change.fields.empty()) {
                      return {nullptr, "Change a field, or empty it to clear it."};
                  }
                  return {changeVariableDef(model, name, change),
                          countText(std::ssize(change.fields), "field") + " will change."};
              });
}

void askToMerge(ModelPage& page) {
    askForFile(&page, "Merge a VariableDef", [&page, name = selectedDef(page)->variableName](const std::string& path) {
        page.editor().apply("Merge VariableDef", [name, path](const Snapshot& model, Progress& progress) {
            return changeVariableDef(model, name, {.mergeFrom = openModel(path, progress)});
        });
    });
}

void create(ModelPage& page) {
    const std::string name = page.document().contents().network->graph()[selectedVariable(page)->node].name;
    page.editor().apply("Create VariableDef",
                        [name](const Snapshot& model, Progress&) { return createVariableDef(model, name); });
}

bool hasDef(ModelPage& page) {
    return selectedDef(page) != nullptr;
}

bool lacksDef(ModelPage& page) {
    const Variable* variable = selectedVariable(page);
    return variable != nullptr && variable->def == nullptr && variable->initializer != noNode &&
           page.document().contents().model->format != Format::Graph;
}

}  // namespace

std::vector<EditCommand> variableDefCommands() {
    return {
        {"Edit &VariableDef…", QKeySequence("Ctrl+Shift+D"), showForm, hasDef},
        {"Mer&ge VariableDef From…", {}, askToMerge, hasDef},
        {"Create Variable&Def", {}, create, lacksDef},
    };
}

}  // namespace tensorscope::ui
