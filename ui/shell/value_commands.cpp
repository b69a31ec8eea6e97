#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/edit/cells.h"
#include "core/edit/new_values.h"
#include "core/expression/expression.h"
#include "core/model/tracing.h"
#include "ui/shell/edit_commands.h"
#include "ui/state/edit_targets.h"
#include "ui/style/wording.h"
#include "ui/widgets/value_grid.h"

namespace tensorscope::ui {
namespace {

using Texts = EditDialog::Texts;

/// The name of the selected tensor if its stored values are what the window shows; else empty.
std::string editableName(ModelPage& page) {
    const TensorSourcePointer& shownValues = page.probe().reading().source;
    if (const Weight* weight = selectedWeight(page.document()); shownValues && weight != nullptr) {
        const bool isInFunction =
            weight->stored == nullptr && weight->node >= page.document().contents().network->metaGraph().graph->size();
        return shownValues == weight->source && !isInFunction ? weight->name : std::string();
    }
    const Node* node = nodeOf(page.document(), page.document().selected());
    return shownValues && node != nullptr && constantOf(*node) ? node->name : std::string();
}

EditableTensor editable(const Snapshot& model, const std::string& name) {
    return findEditable(model, std::array{name}).front();
}

Snapshot withCellsSet(const Snapshot& model, EditableTensor tensor, const TensorSlice& slice, const GridRange& range,
                      const Tensor& cells) {
    Indices positions;
    for (Index row = range.begin.row; row < range.end.row; ++row) {
        for (Index column = range.begin.column; column < range.end.column; ++column) {
            positions.push_back(slice.positionOf({row, column}));
        }
    }
    tensor.source = withCells(tensor.source, positions, cells);
    return setTensors(model, std::array{std::move(tensor)});
}

Snapshot withTypedCells(const Snapshot& model, const std::string& name, const TensorSlice& slice, GridPoint corner,
                        const std::string& text, bool isEncoded) {
    const EditableTensor tensor = editable(model, name);
    Tensor cells = withSubject(name, [&] { return parseCells(text, tensor.source->dtype()); });
    if (isEncoded) {
        for (std::string& cell : cells.mutableValues<std::string>()) {
            cell = QByteArray::fromPercentEncoding(QByteArray::fromStdString(cell)).toStdString();
        }
    }
    const GridRange range{corner, {corner.row + cells.dim(0), corner.column + cells.dim(1)}};
    require(GridRange{{}, slice.size()}.contains(range), "{} rows of {} cells do not fit there", cells.dim(0),
            cells.dim(1));
    return withCellsSet(model, tensor, slice, range, cells);
}

Proposal previewed(const Snapshot& model, const EditableTensor& changed, Progress& progress) {
    constexpr int bins = 64;
    const TensorSourcePointer& source = changed.source;
    Proposal proposal{model, shown(changed.label) + ", " + shown(source->dtype(), source->shape()) + ": "};
    if (!isPlain(source->dtype()) || source->shape().count() < 2) {
        proposal.summary += previewOf(*source);
        return proposal;
    }
    const Statistics all = statisticsOf(*source, progress);
    proposal.summary += "from " + numberText(all.min) + " to " + numberText(all.max) + ", mean " +
                        numberText(all.mean) + ", std dev " + numberText(all.deviation);
    if (all.nans + all.infinities > 0) {
        proposal.summary += ", " + countText(all.nans + all.infinities) + " not finite";
    }
    proposal.histogram = histogramOf(*source, all.min, all.max, bins, progress);
    return proposal;
}

EditDialog& makeExpressionDialog(ModelPage& page, const QString& title) {
    EditDialog& dialog = makeEditDialog(page, title, "Apply");
    dialog.addField("Expression", "x", "x is the present value, as in x * 0.5 + 1");
    return dialog;
}

void askToApplyToTensor(ModelPage& page) {
    askToEdit(
        page, makeExpressionDialog(page, "Apply to Tensor"),
        [model = page.document().contents().model, name = editableName(page)](const Texts& texts, Progress& progress) {
            std::array tensors{editable(model, name)};
            computeValues(tensors, model, texts[0], progress);
            return previewed(setTensors(model, tensors), tensors[0], progress);
        });
}

void askToApplyToCells(ModelPage& page) {
    page.showView(ModelPage::View::Tensor);  // only then does the grid follow the selection
    askToEdit(
        page, makeExpressionDialog(page, "Apply to Selected Cells"),
        [model = page.document().contents().model, name = editableName(page), slice = page.valueGrid().slice(),
         range = page.valueGrid().selectedRange()](const Texts& texts, Progress& progress) {
            const EditableTensor tensor = editable(model, name);
            const Tensor x = slice.read(*tensor.source, range, progress).reshaped({range.rows(), range.columns()});
            std::array cells{EditableTensor{"The selection", sourceOf(x)}};
            computeValues(cells, model, texts[0], progress);
            return previewed(withCellsSet(model, tensor, slice, range, cells[0].source->read()), cells[0], progress);
        });
}

QStringList initializerChoices(const QString& shape) {
    QStringList choices;
    for (const std::string& name : initializerNames()) {
        choices.insert(name == "glorot_uniform" ? 0 : choices.size(), shown(name) + '(' + shape + ')');
    }
    return choices;
}

constexpr auto ownInitializer = "Each one's own";

Proposal proposeValues(const Snapshot& model, const std::vector<std::string>& names, const std::string& initializer,
                       Progress& progress) {
    if (names.empty()) {
        return {nullptr, "Name the variables that are to get new values. For a whole layer, write its name and /*."};
    }
    std::vector<EditableTensor> tensors = findEditable(model, names);
    std::vector<std::string> origins(tensors.size());
    if (initializer == ownInitializer || initializer.empty()) {
        origins = resetValues(tensors, model, progress);
    } else {
        computeValues(tensors, model, initializer, progress);
    }
    const auto sizeOf = [](const EditableTensor& tensor) { return tensor.source->shape().count(); };
    Proposal proposal = previewed(setTensors(model, tensors), *std::ranges::max_element(tensors, {}, sizeOf), progress);
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        proposal.lines << shown(tensors[i].label) + "  " + shown(tensors[i].source->shape()) + "  " + shown(origins[i]);
    }
    return proposal;
}

void askToReinitialize(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Reinitialize", "Reinitialize");
    const NameReader read = addNamesField(dialog, page, "Variables");
    dialog.addField("Initializer", ownInitializer, "Such as random_normal(stddev=0.02, seed=1)",
                    QStringList{ownInitializer} + initializerChoices({}));
    askToEdit(page, dialog, [read, model = page.document().contents().model](const Texts& texts, Progress& progress) {
        return proposeValues(model, read(texts[0]), texts[1], progress);
    });
}

void askForNewTensor(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "New Tensor", "Add");
    dialog.addField("Name", "new_tensor");
    const QStringList choices = initializerChoices("[8, 8]");
    dialog.addField("Value", choices.front(), "An initializer with a shape, or any expression", choices);
    askToEdit(page, dialog, [model = page.document().contents().model](const Texts& texts, Progress& progress) {
        const Tensor values = evaluate(texts[1], {.model = model}, progress);
        return previewed(addTensor(model, texts[0], values), {texts[0], sourceOf(values)}, progress);
    });
}

bool hasEditableTensor(ModelPage& page) {
    return !editableName(page).empty();
}

}  // namespace

std::vector<EditCommand> valueCommands() {
    return {
        {"Apply to &Tensor…", QKeySequence("Ctrl+Shift+J"), askToApplyToTensor, hasEditableTensor},
        {"Apply to &Selected Cells…", QKeySequence("Ctrl+J"), askToApplyToCells,
         [](ModelPage& page) { return hasEditableTensor(page) && page.probe().reading().source->shape().count() > 0; }},
        {"Re&initialize…",
         {},
         askToReinitialize,
         [](ModelPage& page) { return !page.document().contents().weights.empty(); },
         {Item::Kind::Weight}},
        {"N&ew Tensor…",
         {},
         askForNewTensor,
         [](ModelPage& page) { return page.document().contents().model->stored != nullptr; }},
    };
}

void enableCellEditing(ModelPage& page) {
    ValueGrid& grid = page.valueGrid();
    const auto follow = [&page, &grid] { grid.setEditable(hasEditableTensor(page)); };
    QObject::connect(&page.probe(), &Probe::changed, &grid, follow);
    QObject::connect(
        &grid, &ValueGrid::edited, &grid, [&page, &grid](GridPoint corner, const QString& text, bool isEncoded) {
            page.editor().apply("Edit Cells", [name = editableName(page), slice = grid.slice(), corner, isEncoded,
                                               cells = text.toStdString()](const Snapshot& model, Progress&) {
                return withTypedCells(model, name, slice, corner, cells, isEncoded);
            });
        });
    follow();
}

}  // namespace tensorscope::ui
