#include "core/base/error.h"
#include "core/edit/attribute_edits.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/tensor_edits.h"
#include "core/formats/open.h"
#include "ui/shell/edit_commands.h"
#include "ui/state/edit_targets.h"
#include "ui/style/wording.h"

#include <QLineEdit>

namespace tensorscope::ui {
namespace {

using Texts = EditDialog::Texts;

const Node* selectedNode(ModelPage& page) {
    return nodeOf(page.document(), page.document().selected());
}

QString selectedName(ModelPage& page) {
    if (const Node* node = selectedNode(page)) {
        return QString::fromStdString(node->name);
    }
    const Weight* weight = selectedWeight(page.document());
    return weight == nullptr ? QString()
                             : QString::fromStdString(weight->isWholeVariable ? weight->label : weight->name);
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
        const Renaming renaming =
            texts[0].empty() || texts[1].empty() ? Renaming() : planRenaming(*model, texts[0], texts[1]);
        if (renaming.empty()) {
            return {nullptr,
                    "Type a new name, and every reference to the old one will follow. To rename many, write a pattern "
                    "such as net/* above and encoder/* below."};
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
            proposal.lines << shown(weight.label) + "  " + shown(weight.shape);
        }
    }
    const qsizetype tensors = proposal.lines.size();
    if (before.network) {
        const Graph& remaining = *after->metaGraphs[before.metaGraphIndex()].graph;
        for (const Node& node : before.network->metaGraph().graph->nodes()) {
            if (remaining.find(node.name) == noNode) {
                proposal.lines << shown(node.subject());
            }
        }
    }
    const qsizetype nodes = proposal.lines.size() - tensors;
    QStringList counts{countText(tensors, "stored tensor"), countText(nodes, "node")};
    proposal.summary = (tensors > 0 && nodes > 0 ? counts.join(" and ") : counts[nodes > 0 ? 1 : 0]) + " will go.";
    return proposal;
}

void askToRemove(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Remove", "Remove");
    askToEdit(page, dialog,
              [read = addNamesField(dialog, page, "Names"), contents = page.document().scene().contents](
                  const Texts& texts, Progress&) -> Proposal {
                  const std::vector<std::string> names = read(texts[0]);
                  if (names.empty()) {
                      return {nullptr, "Name variables or nodes. What is computed from them goes too."};
                  }
                  return describeRemoval(*contents, remove(contents->model, names));
              });
}

void askToRemoveOptimizer(ModelPage& page) {
    askToEdit(page, makeEditDialog(page, "Remove Optimizer State", "Remove"),
              [contents = page.document().scene().contents](const Texts&, Progress&) {
                  return describeRemoval(*contents, removeOptimizerState(contents->model));
              });
}

Proposal proposeCast(const Snapshot& model, const std::vector<std::string>& names, const std::string& dtypeName) {
    if (names.empty()) {
        return {nullptr, "Name the stored tensors to convert, or write * for all the parameters."};
    }
    const std::optional<DType> dtype = dtypeNamed(dtypeName);
    require(dtype.has_value(), "'{}' is no dtype", dtypeName);
    const std::vector<EditableTensor> tensors = findEditable(model, names);
    Proposal proposal;
    for (const EditableTensor& tensor : tensors) {
        if (tensor.source->dtype() != *dtype) {
            proposal.lines << shown(tensor.label) + "  " + shown(tensor.source->dtype(), tensor.source->shape());
        }
    }
    proposal.model = proposal.lines.isEmpty() ? nullptr : castTensors(model, tensors, *dtype);
    proposal.summary = countText(proposal.lines.size(), "tensor") + " will become " + shown(*dtype) + '.';
    return proposal;
}

void askToCast(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Cast", "Cast");
    const NameReader read = addNamesField(dialog, page, "Tensors");
    dialog.addField("Dtype", "float16", {}, {"float16", "bfloat16", "float32", "float64", "int32", "int64"});
    askToEdit(page, dialog, [read, model = page.document().contents().model](const Texts& texts, Progress&) {
        return proposeCast(model, read(texts[0]), texts[1]);
    });
}

QString valueText(const Node& node, std::string_view attribute) {
    const AttributeValue* value = node.findAttribute(attribute);
    return value != nullptr ? QString::fromStdString(attributeText(*value)) : QString();
}

/// Those that are most often changed come first: a node's dtypes mostly follow from its inputs.
QStringList attributeNames(const Node& node) {
    QStringList settings;
    QStringList others;
    for (const AttributeDef& definition : node.op != nullptr ? node.op->attributeDefs : std::vector<AttributeDef>()) {
        (definition.kind == "type" ? others : settings) << shown(definition.name);
    }
    for (const Attribute& attribute : node.attributes.all()) {
        others << shown(attribute.name);
    }
    (settings << others).removeDuplicates();
    return settings;
}

void askToChangeAttribute(ModelPage& page) {
    const Node node = *selectedNode(page);
    const QStringList names = attributeNames(node);
    EditDialog& dialog = makeEditDialog(page, "Change Attribute", "Change");
    QLineEdit& name = dialog.addField("Attribute", names.value(0), {}, names);
    QLineEdit& value = dialog.addField("Value", valueText(node, name.text().toStdString()), "The op's default");
    QObject::connect(&name, &QLineEdit::textChanged, &value,
                     [&value, node](const QString& text) { value.setText(valueText(node, text.toStdString())); });
    askToEdit(page, dialog,
              [model = page.document().contents().model, node](const Texts& texts, Progress&) -> Proposal {
                  const QString old = valueText(node, texts[0]);
                  if (texts[1] == old.toStdString()) {
                      return {nullptr, "Choose an attribute of " + shown(node.subject()) + ", and type its new value."};
                  }
                  return {setAttribute(model, node.name, texts[0], texts[1]),
                          shown(texts[0]) + " of " + shown(node.subject()) + " will change from " + old + " to " +
                              (texts[1].empty() ? "its default" : shown(texts[1])) + '.'};
              });
}

Proposal proposeTaking(const Snapshot& model, const std::string& path, Progress& progress) {
    const TakenWeights taken = takeWeights(model, openModel(path, progress));
    Proposal proposal{taken.model, countText(taken.count, "tensor") + " will come from " + fileNameOf(path) + '.'};
    if (taken.missing > 0) {
        proposal.summary += " It lacks " + countText(taken.missing) + " of this model's, which will stay.";
    }
    std::ranges::transform(taken.notices, std::back_inserter(proposal.lines), sentence);
    return proposal;
}

void askToTakeWeights(ModelPage& page) {
    askForFile(&page, "Take Weights From", [&page](const std::string& path) {
        askToEdit(page, makeEditDialog(page, "Take Weights", "Take"),
                  [model = page.document().contents().model, path](const Texts&, Progress& progress) {
                      return proposeTaking(model, path, progress);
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
    using enum Item::Kind;
    return {
        {"Re&name…", QKeySequence("Shift+F2"), askToRename, hasNames, {Weight, Op}},
        {"Re&move…", {}, askToRemove, hasNames, {Weight, Op}},
        {"Remove &Optimizer State…", {}, askToRemoveOptimizer, hasOptimizerState},
        {"&Cast…", {}, askToCast, hasStore, {Weight}},
        {"Change &Attribute…",
         {},
         askToChangeAttribute,
         [](ModelPage& page) { return selectedNode(page) != nullptr; },
         {Op}},
        {"Take &Weights From…", {}, askToTakeWeights, hasNames},
        {"Edit &VariableDef",
         QKeySequence("Ctrl+Shift+D"),
         &ModelPage::showVariableDef,
         [](ModelPage& page) { return offersVariableDef(page.document()); },
         {Weight}},
    };
}

}  // namespace tensorscope::ui
