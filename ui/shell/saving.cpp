#include "core/base/paths.h"
#include "core/edit/packaging.h"
#include "core/formats/checkpoint/checkpoint.h"
#include "core/formats/disk_stamp.h"
#include "core/formats/editing/variable_def_editor.h"
#include "core/formats/graphs/saved_model_folder.h"
#include "ui/shell/edit_commands.h"
#include "ui/shell/file_commands.h"
#include "ui/style/wording.h"

#include <QFileInfo>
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
        // Queued, since an answer may close the page, and the box with it. So may an answer to an earlier question.
        const auto act = [page = QPointer(&page), act = answer.act] {
            if (page) {
                act();
            }
        };
        QObject::connect(box->addButton(answer.text, answer.role), &QPushButton::clicked, page.window(), act,
                         Qt::QueuedConnection);
    }
    box->open();
}

bool isSamePath(const std::string& first, const std::string& second) {
    return QFileInfo(QString::fromStdString(first)).absoluteFilePath() ==
           QFileInfo(QString::fromStdString(second)).absoluteFilePath();
}

QString lossBySaving(const std::string& path, const std::string& knownStamp, const std::string& attached) {
    QStringList losses;
    if (diskStamp(path) != knownStamp) {
        losses << modelTitle(path) + " has changed on disk since it was opened. Saving would replace those changes.";
    }
    const std::string own =
        checkpointPrefixFor(isFolder(path) ? findSavedModelFile(path).value_or(path).native() : path);
    if (!attached.empty() && isCheckpointPrefix(own) && !isSamePath(own, attached)) {
        losses << "Saving would replace the model's own checkpoint, " + shown(own) + ", with the values of " +
                      shown(attached) + '.';
    }
    return losses.join("\n\n");
}

QString lossBySavingAs(const std::string& path) {
    // The file dialog asks about a file of that very name, which a checkpoint does not have.
    return !isFile(path) && !diskStamp(path).empty()
               ? "There is a checkpoint or a model under the name " + fileNameOf(path) + " already."
               : QString();
}

Proposal proposeExtraction(const Network& network, const std::string& signature, const EditDialog::Texts& texts,
                           bool freezes, Progress& progress) {
    const EntryPoint entry = chooseEndpoints(network, signature, namesIn(texts[1]), namesIn(texts[0]));
    const bool initializes = network.model()->stored == nullptr;
    const ExtractedGraph part = extract(network, {entry, freezes, initializes}, progress);
    Proposal proposal{.model = part.model, .summary = {}, .signature = part.signature};
    proposal.summary = "A graph of " + countText(part.model->metaGraphs.front().graph->size(), "node") +
                       (part.model->stored ? ", with a checkpoint beside it." : ".");
    if (initializes && !network.variables().empty()) {
        proposal.summary += " There is no checkpoint, so the variables get their initializers' values.";
    }
    const Signature& ends = part.signature;
    for (const auto& [role, tensors] : {std::pair("Input  ", &ends.inputs), std::pair("Output  ", &ends.outputs)}) {
        for (const SignatureTensor& tensor : *tensors) {
            proposal.lines << role + shown(tensor.tensorName) + "  " + shown(tensor.dtype, tensor.shape);
        }
    }
    return proposal;
}

/// Variables are of use only with a saver, which a bare graph lacks.
std::vector<SaveType> typesFor(const ExtractedGraph& part) {
    std::vector<SaveType> types{{".pb", "GraphDef"}, {".pbtxt", "GraphDef as text"}};
    types.insert(part.model->stored ? types.begin() : types.end(),
                 {{".meta", "MetaGraphDef"}, {"", "SavedModel folder"}});
    return types;
}

}  // namespace

void FileCommands::save(ModelPage& page, const std::function<void()>& saved) {
    const std::string path = page.editor().path();
    askBeforeReplacing(page, std::bind_front(lossBySaving, path, page.editor().stamp(), page.editor().attachedPath()),
                       [this, &page, path, saved] { saveTo(page, path, saveAsOwnKind, saved); });
}

void FileCommands::saveAs(ModelPage& page) {
    const Snapshot model = page.document().contents().model;
    askWhereToSave(&page, "Save As", modelTitle(model->path).section('.', 0, 0), saveTypes(*model),
                   [this, &page](const std::string& path) {
                       const auto findLoss = [path, own = page.editor().path(), stamp = page.editor().stamp(),
                                              attached = page.editor().attachedPath()] {
                           return isSamePath(path, own) ? lossBySaving(own, stamp, attached) : lossBySavingAs(path);
                       };
                       askBeforeReplacing(page, findLoss, [this, &page, path] { saveTo(page, path, saveModel, {}); });
                   });
}

void FileCommands::askBeforeReplacing(ModelPage& page, const std::function<QString()>& findLoss,
                                      const std::function<void()>& overwrite) {
    if (isWriting()) {
        return banner_.say(Tone::Warning, "Another file is being written. Save when that is done.");
    }
    writing_.start([findLoss](Progress&) { return findLoss(); },
                   [overwrite, page = QPointer(&page)](const Result<QString>& loss) {
                       if (page && loss && !loss->isEmpty()) {
                           askQuestion(*page, *loss, {{"Overwrite", QMessageBox::DestructiveRole, overwrite}});
                       } else if (page && loss) {
                           overwrite();
                       }
                   });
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
    // An edit may arrive while the model is being saved.
    const auto askAgain = [this, &page, close] { confirmClosing(page, close); };
    askQuestion(page, modelTitle(page.editor().path()) + " has changes that are not saved.",
                {{"Save", QMessageBox::AcceptRole, [this, &page, askAgain] { save(page, askAgain); }},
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
    const std::string key = scene.analysis->entry.key;
    if (const std::vector<Signature>& signatures = scene.contents->network->metaGraph().signatures;
        signatures.size() > 1) {
        QStringList keys;
        for (const Signature& signature : signatures) {
            keys << QString::fromStdString(signature.key);
        }
        dialog.addField("Signature", QString::fromStdString(key), {}, keys);
    }
    const QString name = modelTitle(page.editor().path()).section('.', 0, 0) + (freezes ? "_frozen" : "_part");
    dialog.ask(
        [network = scene.contents->network, key, freezes](const EditDialog::Texts& texts, Progress& progress) {
            return proposeExtraction(*network, texts.size() > 2 ? texts[2] : key, texts, freezes, progress);
        },
        [this, name](const Proposal& accepted) {
            const ExtractedGraph part{accepted.model, accepted.signature};
            askAndWrite("Save the Graph", name, typesFor(part), [part](const std::string& path, Progress& progress) {
                savePart(part, path, progress);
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
