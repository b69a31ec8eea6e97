#include "ui/models/overview.h"

#include "core/base/text.h"
#include "ui/models/properties.h"
#include "ui/models/weights_table.h"
#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

using Kind = Column::Kind;

Overview::Figure countFigure(Index count, const QString& label) {
    return {count < 100'000 ? countText(count) : roughCountText(static_cast<double>(count)), label, countText(count)};
}

TablePointer endpointsTable(const Scene& scene) {
    const auto table =
        std::make_shared<PlainTable>(std::vector<Column>{{"Name", Kind::Name}, {"Role"}, {"Dtype"}, {"Shape"}});
    const GraphChoice choice{GraphChoice::Kind::Signature, scene.viewpoint.entry};
    const auto add = [&](const Endpoint& endpoint, const char* icon, const QString& role) {
        Shape shape = endpoint.shape;
        std::optional<Item> item;
        if (endpoint.tensor.node != noNode) {
            item = Item::ofOp(choice, endpoint.tensor);
            const Facts& facts = (*scene.analysis->facts)[endpoint.tensor.node].outputs;
            if (endpoint.tensor.index < std::ssize(facts) && compatible(shape, facts[endpoint.tensor.index].shape)) {
                shape = merge(shape, facts[endpoint.tensor.index].shape);
            }
        }
        table->add({{.text = shown(endpoint.name), .icon = icon},
                    {role, Tone::Muted},
                    {shown(endpoint.dtype), Tone::Muted},
                    shapeCell(shape.hasRank() ? shape : likelyShape(endpoint))},
                   item);
    };
    for (const Endpoint& input : scene.analysis->entry.inputs) {
        add(input, "input",
            input.replacesPipeline ? "input, for a pipeline"
            : input.hasDefault     ? "optional input"
                                   : "input");
    }
    for (const Endpoint& output : scene.analysis->entry.outputs) {
        add(output, "output", "output");
    }
    return table;
}

TablePointer costsTable(const QString& title, std::vector<NamedCost> costs, const Cost& total) {
    // An embedding has most of the parameters and none of the FLOPs, and belongs at the top too.
    std::ranges::stable_sort(costs, std::greater(), [&](const NamedCost& row) {
        return row.cost.flops / std::max(total.flops, 1.0) +
               static_cast<double>(row.cost.parameters) / static_cast<double>(std::max<Index>(total.parameters, 1));
    });
    const auto table = std::make_shared<PlainTable>(std::vector<Column>{
        {title, Kind::Name}, {"Ops", Kind::Number}, {"Parameters", Kind::Number}, {"FLOPs", Kind::Number}});
    for (const auto& [name, cost] : costs) {
        table->add({{shown(name)},
                    {.text = countText(cost.ops), .number = static_cast<double>(cost.ops)},
                    amountCell(static_cast<double>(cost.parameters), static_cast<double>(total.parameters)),
                    amountCell(cost.flops, total.flops)});
    }
    return table;
}

/// The outermost scopes, but for one that wraps most of the network, which gives way to those inside it.
std::vector<NamedCost> tellingScopes(const Summary& summary, const ShownGraph& graph) {
    const auto inside = [&](const std::string& prefix) {
        std::vector<NamedCost> scopes;
        auto scope = std::ranges::lower_bound(summary.byScope, prefix, {}, &NamedCost::name);
        for (; scope != summary.byScope.end() && scope->name.starts_with(prefix); ++scope) {
            if (scope->name.find('/', prefix.size()) == std::string::npos) {
                scopes.push_back(*scope);
            }
        }
        return scopes;
    };
    std::vector<NamedCost> scopes = inside({});
    constexpr int deepestWrapper = 8;
    for (int depth = 0; depth < deepestWrapper && !scopes.empty(); ++depth) {
        const auto largest =
            std::ranges::max_element(scopes, {}, [](const NamedCost& scope) { return scope.cost.ops; });
        const std::vector<NamedCost> inner = inside(largest->name + '/');
        if (2 * largest->cost.ops <= summary.total.ops || inner.empty()) {
            break;
        }
        scopes.erase(largest);
        scopes.insert(scopes.end(), inner.begin(), inner.end());
    }
    for (NamedCost& scope : scopes) {
        scope.name = std::string(graph.shortName(scope.name));
    }
    return scopes;
}

Overview::Remark verdict(const Scene& scene) {
    const std::vector<UnrunnableOp>& unrunnable = scene.analysis->summary.unrunnable;
    if (!unrunnable.empty()) {
        return {Tone::Warning, "Tensorscope cannot run this to its outputs, because of " +
                                   countText(std::ssize(unrunnable), "op type") +
                                   " listed below. It can still run to any op before them."};
    }
    if (scene.analysis->entry.outputs.empty()) {
        return {Tone::Accent, "This graph has no evident output. Select an op in the raw graph and run to it."};
    }
    const std::vector<Variable>& variables = scene.contents->network->variables();
    if (!variables.empty() && !scene.contents->model->stored) {
        return {Tone::Accent,
                "Tensorscope has every op that this needs, but no checkpoint came with it. Initialize the variables or "
                "attach one."};
    }
    return {Tone::Good, "Tensorscope has every op that this model needs."};
}

TablePointer unrunnableTable(const Summary& summary) {
    const auto table = std::make_shared<PlainTable>(std::vector<Column>{
        {"Op type", Kind::Name}, {"Why", Kind::LongText}, {"First at", Kind::LongText}, {"Ops", Kind::Number}});
    for (const UnrunnableOp& op : summary.unrunnable) {
        table->add({{shown(op.opName), Tone::Warning},
                    {shown(op.reason)},
                    {shown(withoutWrappers(op.example)), Tone::Muted},
                    amountCell(static_cast<double>(op.count))});
    }
    return table;
}

void describeNetwork(Overview& overview, const Scene& scene) {
    const Summary& summary = scene.analysis->summary;
    const Cost& total = summary.total;
    QString assumed = "In one run";
    for (const Endpoint& input : summary.inputs) {
        assumed += '\n' + shown(input.name) + ": " + shown(input.shape);
    }
    const auto atLeast = [&](double amount, const QString& text) {
        return total.unknownOps == 0 ? text : amount > 0 ? "≥ " + text : "?";
    };
    const auto bytes = static_cast<Index>(std::min(total.activationBytes, 9e18));
    overview.figures = {countFigure(total.ops, "Ops"),
                        countFigure(total.parameters, "Parameters"),
                        {atLeast(total.flops, roughCountText(total.flops)), "FLOPs", assumed},
                        {atLeast(total.activationBytes, shown(byteCountText(bytes))), "Activations", assumed}};
    overview.remarks.push_back(verdict(scene));
    if (total.unknownOps > 0) {
        const bool mayHelp = !std::ranges::all_of(summary.inputs, &Shape::isComplete, &Endpoint::shape);
        overview.remarks.push_back(
            {Tone::Accent, "The totals leave out " + countText(total.unknownOps, "op") +
                               (mayHelp ? " of unknown shape. Giving the inputs a shape below may settle that."
                                        : " whose shapes only a run can tell.")});
    }
    if (!summary.unrunnable.empty()) {
        overview.sections.push_back({"Ops that cannot run", unrunnableTable(summary)});
    }
    overview.sections.push_back({"Inputs and outputs", endpointsTable(scene)});
    overview.sections.push_back({"By scope", costsTable("Scope", tellingScopes(summary, *scene.shown), total), true});
    overview.sections.push_back({"By op type", costsTable("Op type", summary.byOpType, total), true});
}

TablePointer largestTensorsTable(const Contents& contents) {
    constexpr std::size_t most = 100;
    std::vector<std::pair<double, int>> sizes;
    double total = 0;
    for (const Weight& weight : contents.weights) {
        total += sizes.emplace_back(*shapeCell(weight.shape).number, static_cast<int>(sizes.size())).first;
    }
    std::ranges::stable_sort(sizes, std::greater(), &std::pair<double, int>::first);
    sizes.resize(std::min(sizes.size(), most));
    const auto table = std::make_shared<PlainTable>(
        std::vector<Column>{{"Name", Kind::Name}, {"Dtype"}, {"Shape"}, {"Values", Kind::Number}});
    for (const auto& [size, index] : sizes) {
        const Weight& weight = contents.weights[index];
        table->add({weightCell(weight, shown(weight.label)),
                    {shown(weight.dtype), Tone::Muted},
                    shapeCell(weight.shape),
                    amountCell(size, total)},
                   Item{Item::Kind::Weight, index});
    }
    return table;
}

void describeStore(Overview& overview, const Contents& contents) {
    const StoredTotals totals = totalsOf(*contents.model->stored);
    const bool isCheckpoint = contents.model->format == Format::Checkpoint;
    overview.figures = {countFigure(totals.tensors, "Tensors"),
                        countFigure(totals.parameters, isCheckpoint ? "Parameters" : "Values")};
    if (totals.optimizerValues > 0) {
        overview.figures.push_back(countFigure(totals.optimizerValues, "Optimizer values"));
    }
    overview.figures.push_back({shown(byteCountText(totals.bytes)), "Size"});
    overview.sections.push_back({"Largest tensors", largestTensorsTable(contents)});
}

}  // namespace

Overview overviewOf(const Scene& scene) {
    const Contents& contents = *scene.contents;
    Overview overview;
    if (scene.analysis) {
        describeNetwork(overview, scene);
    } else if (contents.model->stored) {
        describeStore(overview, contents);
    } else if (contents.model->variableDef) {
        overview.sections.push_back({"VariableDef", variableDefTable(*contents.model->variableDef)});
    }
    const Index damaged =
        std::ranges::count_if(contents.weights, [](const Weight& weight) { return !weight.damage.empty(); });
    if (damaged > 0) {
        overview.remarks.push_back({Tone::Danger, countText(damaged, "tensor") + " cannot be read or restored. The " +
                                                      weightsTitle(contents) + " tab shows which, and why."});
    }
    for (const std::string& notice : contents.model->notices) {
        overview.remarks.push_back({Tone::Warning, sentence(notice)});
    }
    std::erase_if(overview.sections, [](const Overview::Section& section) { return section.table->rowCount() == 0; });
    return overview;
}

}  // namespace tensorscope::ui
