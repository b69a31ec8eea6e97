#include "ui/shell/edit_commands.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/attribute_edits.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/tensor_edits.h"
#include "core/formats/open.h"
#include "ui/style/wording.h"

namespace tensorscope::ui {
namespace {

using Texts = EditDialog::Texts;

QString selectedName(ModelPage& page) {
    const Node* node = selectedNode(page);
    return node != nullptr ? QString::fromStdString(node->name) : selectedWeightName(page);
}

void askToRename(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Rename", "Rename");
    dialog.addField("From", selectedName(page), "A key, variable or node; * stands for any text, as in dense/*");
    QLineEdit& to = dialog.addField("To", selectedName(page), "Each * repeats what one above stood for");
    if (!to.text().isEmpty()) {
        to.setFocus();
        to.selectAll();
    }
    askToEdit(page, dialog, [model = page.document().contents().model](const Texts& texts, Progress&) -> Proposal {
        const Renaming renaming = texts[0].empty() ? Renaming() : planRenaming(*model, texts[0], texts[1]);
        if (renaming.empty()) {
            return {nullptr, "Type a new name. Every reference to the old one will follow."};
        }
        Proposal proposal{rename(model, renaming), countText(std::ssize(renaming), "name") + " will change."};
        for (const auto& [before, after] : renaming) {
            proposal.lines << shown(before) + "  →  " + shown(after);
        }
        return proposal;
    });
}

Proposal describeRemoval(const Contents& before, const Snapshot& after) {
    Proposal proposal{after, {}};
    for (const Weight& weight : before.weights) {
        if (weight.stored != nullptr && after->stored->find(weight.name) == nullptr) {
            proposal.lines << shown(weight.label);
        }
    }
    proposal.summary = countText(proposal.lines.size(), "stored tensor");
    if (before.network) {
        const Graph& remaining = *after->metaGraphs[before.metaGraphIndex()].graph;
        const Graph& graph = *before.network->metaGraph().graph;
        proposal.summary += " and " + countText(graph.size() - remaining.size(), "node");
    }
    proposal.summary += " will go.";
    return proposal;
}

void askToRemove(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Remove", "Remove");
    dialog.addField("Names", selectedName(page), patternHint);
    askToEdit(page, dialog, [contents = page.document().scene().contents](const Texts& texts, Progress&) -> Proposal {
        if (texts[0].empty()) {
            return {nullptr, "Name variables, or one node. What is computed from them goes too."};
        }
        const bool isNode = contents->network && contents->network->graph().find(texts[0]) != noNode;
        return describeRemoval(*contents,
                               remove(contents->model, isNode ? texts : weightsMatching(*contents, texts[0])));
    });
}

void askToRemoveOptimizer(ModelPage& page) {
    askToEdit(page, makeEditDialog(page, "Remove Optimizer State", "Remove"),
              [contents = page.document().scene().contents](const Texts&, Progress&) {
                  return describeRemoval(*contents, removeOptimizerState(contents->model));
              });
}

void askToCast(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Cast", "Cast");
    dialog.addField("Tensors", selectedWeightName(page), patternHint);
    dialog.addField("Dtype", "float16", {}, {"float16", "bfloat16", "float32", "float64", "int32", "int64"});
    askToEdit(page, dialog, [contents = page.document().scene().contents](const Texts& texts, Progress&) -> Proposal {
        if (texts[0].empty()) {
            return {nullptr, "Name the stored tensors to convert."};
        }
        const std::optional<DType> dtype = dtypeNamed(texts[1]);
        require(dtype.has_value(), "'{}' is no dtype", texts[1]);
        const std::vector<std::string> names = weightsMatching(*contents, texts[0]);
        Proposal proposal{castTensors(contents->model, names, *dtype),
                          countText(std::ssize(names), "tensor") + " will be " + shown(*dtype) + '.'};
        for (const EditableTensor& tensor : findEditable(contents->model, names)) {
            proposal.lines << shown(tensor.name) + "  " + shown(tensor.source->dtype(), tensor.source->shape());
        }
        return proposal;
    });
}

QString valueText(const Node& node, std::string_view attribute) {
    const AttributeValue* value = node.findAttribute(attribute);
    return value != nullptr ? QString::fromStdString(attributeText(*value)) : QString();
}

void askToChangeAttribute(ModelPage& page) {
    const Node node = *selectedNode(page);
    QStringList names;
    for (const AttributeDef& definition : node.op != nullptr ? node.op->attributeDefs : std::vector<AttributeDef>()) {
        // A node's dtypes mostly follow from its inputs.
        names.insert(definition.kind == "type" ? names.size() : 0, shown(definition.name));
    }
    for (const Attribute& attribute : node.attributes.all()) {
        names << shown(attribute.name);
    }
    names.removeDuplicates();
    EditDialog& dialog = makeEditDialog(page, "Change Attribute", "Change");
    QLineEdit& name = dialog.addField("Attribute", names.value(0), {}, names);
    QLineEdit& value = dialog.addField("Value", valueText(node, name.text().toStdString()), "The default");
    QObject::connect(&name, &QLineEdit::textChanged, &value,
                     [&value, node](const QString& text) { value.setText(valueText(node, text.toStdString())); });
    askToEdit(page, dialog, [model = page.document().contents().model, node](const Texts& texts, Progress&) {
        return Proposal{setAttribute(model, node.name, texts[0], texts[1]),
                        "In " + shown(node.subject()) + " it is now " + valueText(node, texts[0]) + '.'};
    });
}

void askToTakeWeights(ModelPage& page) {
    askForFile(&page, "Take Weights From", [&page](const std::string& path) {
        askToEdit(page, makeEditDialog(page, "Take Weights", "Take"),
                  [model = page.document().contents().model, path](const Texts&, Progress& progress) {
                      const TakenWeights taken = takeWeights(model, openModel(path, progress));
                      Proposal proposal{taken.model,
                                        countText(taken.count, "tensor") + " will come from " + fileNameOf(path) + '.'};
                      std::ranges::transform(taken.notices, std::back_inserter(proposal.lines), sentence);
                      return proposal;
                  });
    });
}

bool hasStore(ModelPage& page) {
    return page.document().contents().model->stored != nullptr;
}

bool hasNames(ModelPage& page) {
    return hasStore(page) || page.document().contents().network;
}

bool hasOptimizerState(ModelPage& page) {
    // The weights are sorted by their roles.
    return std::ranges::binary_search(page.document().contents().weights, StoredTensor::Role::OptimizerState, {},
                                      &Weight::role);
}

}  // namespace

std::vector<EditCommand> structureCommands() {
    return {
        {"Re&name…", QKeySequence("Shift+F2"), askToRename, hasNames},
        {"Re&move…", {}, askToRemove, hasNames},
        {"Remove &Optimizer State…", {}, askToRemoveOptimizer, hasOptimizerState},
        {"&Cast…", {}, askToCast, hasStore},
        {"Change &Attribute…", {}, askToChangeAttribute, [](ModelPage& page) { return selectedNode(page) != nullptr; }},
        {"Take &Weights From…", {}, askToTakeWeights, hasNames},
    };
}

const Weight* selectedWeight(ModelPage& page) {
    const Contents& contents = page.document().contents();
    const Item& item = page.document().selected();
    if (item.kind == Item::Kind::Weight) {
        return &contents.weights[item.index];
    }
    const auto found = contents.weightOfNode.find(selectedNode(page) != nullptr ? item.index : noNode);
    return found == contents.weightOfNode.end() ? nullptr : &contents.weights[found->second];
}

const Node* selectedNode(ModelPage& page) {
    const Document& document = page.document();
    if (document.selected().kind != Item::Kind::Op || document.scene().shown->isFunction()) {
        return nullptr;
    }
    const Graph& graph = *document.contents().network->metaGraph().graph;
    return document.selected().index < graph.size() ? &graph[document.selected().index] : nullptr;
}

QString selectedWeightName(ModelPage& page) {
    const Weight* weight = selectedWeight(page);
    if (weight == nullptr) {
        return {};
    }
    return QString::fromStdString(weight->isWholeVariable ? weight->label : weight->name);
}

std::vector<std::string> weightsMatching(const Contents& contents, const std::string& patterns) {
    std::vector<std::string> names;
    for (const std::string_view item : split(patterns, ',')) {
        const std::string_view pattern = trimmed(item);
        const std::size_t before = names.size();
        for (const Weight& weight : contents.weights) {
            const bool isMeant =
                weight.role() != StoredTensor::Role::Bookkeeping || pattern.find('*') == std::string_view::npos;
            if (isMeant && (matchesPattern(pattern, weight.label) || matchesPattern(pattern, weight.name))) {
                names.push_back(weight.name);
            }
        }
        require(names.size() > before, "no variable or stored tensor is named '{}'", pattern);
    }
    return names;
}

EditDialog& makeEditDialog(ModelPage& page, const QString& title, const QString& verb) {
    return *new EditDialog(&page, page.document().workers(), title, verb);
}

void askToEdit(ModelPage& page, EditDialog& dialog, EditDialog::Propose propose) {
    const Snapshot base = page.document().contents().model;
    dialog.ask(std::move(propose), [&page, base, title = dialog.windowTitle()](const Snapshot& edited) {
        page.editor().apply(title, [base, edited](const Snapshot& current, Progress&) {
            require(current == base, "the model changed while the dialog was open, so please try again");
            return edited;
        });
    });
}

}  // namespace tensorscope::ui
