#include "core/analysis/statistics.h"
#include "core/base/error.h"
#include "core/edit/cell_text.h"
#include "core/edit/tensor_edits.h"
#include "core/expression/expression.h"
#include "core/model/tracing.h"
#include "ui/shell/edit_commands.h"
#include "ui/style/wording.h"
#include "ui/widgets/value_grid.h"

namespace tensorscope::ui {
namespace {

using Texts = EditDialog::Texts;

/// The name of the selected tensor if its stored values are what the window shows; else empty.
std::string editableName(ModelPage& page) {
    const TensorSourcePointer& shownValues = page.probe().reading().source;
    if (const Weight* weight = selectedWeight(page); shownValues && weight != nullptr) {
        const bool isInFunction =
            weight->stored == nullptr && weight->node >= page.document().contents().network->metaGraph().graph->size();
        return shownValues == weight->source && !isInFunction ? weight->name : std::string();
    }
    const Node* node = selectedNode(page);
    return shownValues && node != nullptr && constantOf(*node) ? node->name : std::string();
}

EditableTensor editable(const Snapshot& model, const std::string& name) {
    return findEditable(model, std::array{name}).front();
}

Snapshot withValues(const Snapshot& model, EditableTensor tensor, const Tensor& values) {
    tensor.source = sourceOf(values);
    return setTensors(model, std::array{std::move(tensor)});
}

Indices positionsOf(const TensorSlice& slice, const GridRange& range) {
    Indices positions;
    for (Index row = range.begin.row; row < range.end.row; ++row) {
        for (Index column = range.begin.column; column < range.end.column; ++column) {
            positions.push_back(slice.positionOf({row, column}));
        }
    }
    return positions;
}

Snapshot withTypedCells(const Snapshot& model, const std::string& name, const TensorSlice& slice, GridPoint corner,
                        const std::string& text) {
    const EditableTensor tensor = editable(model, name);
    const Tensor cells = withSubject(name, [&] { return parseCells(text, tensor.source->dtype()); });
    const GridRange range{corner, {corner.row + cells.dim(0), corner.column + cells.dim(1)}};
    require(GridRange{{}, slice.size()}.contains(range), "{} rows of {} cells do not fit there", cells.dim(0),
            cells.dim(1));
    return withValues(model, tensor, withCells(tensor, positionsOf(slice, range), cells));
}

Proposal previewed(const Snapshot& model, const QString& subject, const Tensor& values, Progress& progress) {
    constexpr int bins = 64;
    Proposal proposal{model, subject + ", " + shown(values.dtype(), values.shape()) + ": "};
    const TensorSourcePointer source = sourceOf(values);
    if (!isPlain(values.dtype()) || values.count() < 2) {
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

Tensor valuesFor(const Snapshot& model, const std::string& expression, const Tensor& x, Progress& progress) {
    return evaluate(expression, {.model = model, .dtype = x.dtype(), .shape = x.shape(), .x = x}, progress);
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
            const EditableTensor tensor = editable(model, name);
            const Tensor values = fittedTo(tensor, valuesFor(model, texts[0], tensor.source->read(), progress));
            return previewed(withValues(model, tensor, values), shown(name), values, progress);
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
            const Tensor cells = fittedTo({"the selection", sourceOf(x)}, valuesFor(model, texts[0], x, progress));
            return previewed(withValues(model, tensor, withCells(tensor, positionsOf(slice, range), cells)),
                             "The selection", cells, progress);
        });
}

QStringList initializerChoices(const QString& shape) {
    QStringList choices;
    for (const std::string& name : initializerNames()) {
        choices.insert(name == "glorot_uniform" ? 0 : choices.size(), shown(name) + '(' + shape + ')');
    }
    return choices;
}

void askToReinitialize(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "Reinitialize", "Reinitialize");
    dialog.addField("Variables", selectedWeightName(page), patternHint);
    const QStringList choices = initializerChoices({});
    dialog.addField("Initializer", choices.front(), "Such as random_normal(stddev=0.02, seed=1)", choices);
    askToEdit(page, dialog,
              [contents = page.document().scene().contents](const Texts& texts, Progress& progress) -> Proposal {
                  if (texts[0].empty()) {
                      return {nullptr, "Name the variables that are to get new values."};
                  }
                  const Snapshot& model = contents->model;
                  std::vector<EditableTensor> tensors = findEditable(model, weightsMatching(*contents, texts[0]));
                  QStringList lines;
                  for (EditableTensor& tensor : tensors) {
                      const ExpressionContext target{
                          .model = model, .dtype = tensor.source->dtype(), .shape = tensor.source->shape()};
                      tensor.source = sourceOf(fittedTo(
                          tensor, withSubject(tensor.name, [&] { return evaluate(texts[1], target, progress); })));
                      lines << shown(tensor.name) + "  " + shown(target.shape);
                  }
                  Proposal proposal = previewed(setTensors(model, tensors), shown(tensors[0].name),
                                                tensors[0].source->read(), progress);
                  proposal.lines = lines.size() > 1 ? lines : QStringList();
                  return proposal;
              });
}

void askForNewTensor(ModelPage& page) {
    EditDialog& dialog = makeEditDialog(page, "New Tensor", "Add");
    dialog.addField("Name", "new_tensor");
    const QStringList choices = initializerChoices("[8, 8]");
    dialog.addField("Value", choices.front(), "An initializer with a shape, or any expression", choices);
    askToEdit(page, dialog, [model = page.document().contents().model](const Texts& texts, Progress& progress) {
        const Tensor values = evaluate(texts[1], {.model = model}, progress);
        return previewed(addTensor(model, texts[0], values), shown(texts[0]), values, progress);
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
         [](ModelPage& page) {
             const std::vector<Weight>& weights = page.document().contents().weights;
             return !weights.empty() && weights.front().source != nullptr;
         }},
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
    QObject::connect(&grid, &ValueGrid::edited, &grid, [&page, &grid](GridPoint corner, const QString& text) {
        page.editor().apply("Edit Cells", [name = editableName(page), slice = grid.slice(), corner,
                                           cells = text.toStdString()](const Snapshot& model, Progress&) {
            return withTypedCells(model, name, slice, corner, cells);
        });
    });
    follow();
}

}  // namespace tensorscope::ui
