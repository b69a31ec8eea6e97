#include "core/base/text.h"
#include "core/edit/extraction.h"
#include "core/formats/disk_stamp.h"
#include "core/formats/editing/variable_def_editor.h"
#include "ui/shell/edit_commands.h"
#include "ui/shell/file_commands.h"
#include "ui/style/wording.h"

#include <QMessageBox>
#include <QPointer>
#include <QPushButton>

namespace tensorscope::ui {
namespace {

struct Answer {
    QString text;
    QMessageBox::ButtonRole role;
    std::function<void()> act;
};

/// Returns at once. The user may also cancel.
void askQuestion(ModelPage& page, const QString& question, const std::vector<Answer>& answers) {
    auto* box = new QMessageBox(QMessageBox::Warning, "Tensorscope", {}, QMessageBox::Cancel, &page);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(question);
    for (const Answer& answer : answers) {
        // Queued, since an answer may close the page, and the box with it.
        QObject::connect(box->addButton(answer.text, answer.role), &QPushButton::clicked, page.window(), answer.act,
                         Qt::QueuedConnection);
    }
    box->open();
}

std::vector<std::string> namesIn(const std::string& list) {
    std::vector<std::string> names;
    for (const std::string_view name : split(list, ',')) {
        names.emplace_back(trimmed(name));
    }
    std::erase(names, "");
    return names;
}

Proposal proposeExtraction(const Network& network, const std::string& signature, const EditDialog::Texts& texts,
                           bool freezes, Progress& progress) {
    const EntryPoint entry = chooseEndpoints(network, signature, namesIn(texts[1]), namesIn(texts[0]));
    const bool initializes = network.model()->stored == nullptr;
    Proposal proposal{extract(network, {entry, freezes, initializes}, progress), {}};
    proposal.summary = "A graph of " + countText(proposal.model->metaGraphs.front().graph->size(), "node") +
                       (proposal.model->stored ? ", with a checkpoint beside it." : ".");
    if (initializes && !network.variables().empty()) {
        proposal.summary += " There is no checkpoint, so the variables get their initializers' values.";
    }
    for (const auto& [role, endpoints] : {std::pair("Input  ", &entry.inputs), std::pair("Output  ", &entry.outputs)}) {
        for (const Endpoint& endpoint : *endpoints) {
            proposal.lines << role + shown(endpoint.name) + "  " + shown(endpoint.dtype, endpoint.shape);
        }
    }
    return proposal;
}

}  // namespace

void FileCommands::save(ModelPage& page, const std::function<void()>& saved) {
    const auto overwrite = [this, &page, saved] { saveTo(page, page.editor().path(), saveAsOwnKind, saved); };
    writing_.start([path = page.editor().path()](Progress&) { return diskStamp(path); },
                   [overwrite, page = QPointer(&page)](const Result<std::string>& stamp) {
                       if (!page || !stamp) {
                           return;
                       }
                       if (*stamp == page->editor().stamp()) {
                           return overwrite();
                       }
                       askQuestion(*page,
                                   modelTitle(page->editor().path()) +
                                       " has changed on disk since it was opened. Saving would replace those changes.",
                                   {{"Overwrite", QMessageBox::DestructiveRole, overwrite}});
                   });
}

void FileCommands::saveAs(ModelPage& page) {
    const Snapshot model = page.document().contents().model;
    askWhereToSave(&page, "Save As", modelTitle(model->path).section('.', 0, 0), saveTypes(*model),
                   [this, &page](const std::string& path) { saveTo(page, path, saveModel, {}); });
}

void FileCommands::saveTo(ModelPage& page, const std::string& path, Saver saver, const std::function<void()>& saved) {
    const Snapshot model = page.document().contents().model;
    const auto writer = [model, saver](const std::string& target, Progress& progress) {
        saver(*model, target, progress);
        return std::vector<std::string>{};
    };
    const bool isWhole = path == page.editor().path() || holdsWhole(*model, path);
    write(path, writer, [page = QPointer(&page), model, path, isWhole, saved] {
        if (page && isWhole) {
            page->editor().markSaved(model, path);
        }
        if (page && saved) {
            saved();
        }
    });
}

void FileCommands::confirmClosing(ModelPage& page, const std::function<void()>& close) {
    if (!page.editor().isModified()) {
        return close();
    }
    askQuestion(page, modelTitle(page.editor().path()) + " has changes that are not saved.",
                {{"Save", QMessageBox::AcceptRole, [this, &page, close] { save(page, close); }},
                 {"Discard", QMessageBox::DestructiveRole, close}});
}

void FileCommands::extractGraph(ModelPage& page, bool freezes) {
    const Scene& scene = page.document().scene();
    const Item& item = page.document().selected();
    const bool startsAtOp = !freezes && item.kind == Item::Kind::Op && !scene.shown->isFunction();
    EditDialog& dialog = makeEditDialog(page, freezes ? "Freeze" : "Extract", "Save As…");
    dialog.addField("Outputs", startsAtOp ? QString::fromStdString(scene.shown->graph->tensorName(item.tensor())) : "",
                    "Tensors with commas between; by default, the model's outputs");
    dialog.addField("Inputs", {}, "Tensors at which to cut; by default, the model's inputs");
    const QString name = modelTitle(page.editor().path()).section('.', 0, 0) + (freezes ? "_frozen" : "_part");
    dialog.ask([network = scene.contents->network, signature = scene.analysis->entry.key, freezes](
                   const EditDialog::Texts& texts,
                   Progress& progress) { return proposeExtraction(*network, signature, texts, freezes, progress); },
               [this, name](const Snapshot& graph) {
                   askAndWrite("Save the Graph", name, {{".pb", "GraphDef"}, {".pbtxt", "GraphDef as text"}},
                               [graph](const std::string& path, Progress& progress) {
                                   saveModel(*graph, path, progress);
                                   return std::vector<std::string>{};
                               });
               });
}

void FileCommands::newVariableDef() {
    askWhereToSave(&window_, "New VariableDef", "variable", {{".pbtxt", "VariableDef as text"}, {".pb", "VariableDef"}},
                   [this](const std::string& path) {
                       const Snapshot model = withVariableDefChanged(emptyVariableDef(path), {},
                                                                     {.fields = {{"variable_name", "variable:0"}}});
                       const auto writer = [model](const std::string& target, Progress& progress) {
                           saveAsOwnKind(*model, target, progress);
                           return std::vector<std::string>{};
                       };
                       write(path, writer, [this, path] { open(path); });
                   });
}

}  // namespace tensorscope::ui
