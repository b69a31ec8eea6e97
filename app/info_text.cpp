#include "app/info_report.h"
#include "app/output/wording.h"
#include "core/base/text.h"

#include <algorithm>
#include <cstring>

namespace tensorscope {
namespace {

constexpr int indent = 2;

std::string section(std::string_view title, const Table& table) {
    return fmt::format("\n{}\n{}", printable(title), table.text(indent));
}

void addFact(Table& facts, std::string label, std::string value) {
    if (!value.empty()) {
        facts.add({std::move(label), std::move(value)});
    }
}

void addGraphFacts(Table& facts, const Network& network) {
    const MetaGraph& metaGraph = network.metaGraph();
    std::vector<std::string> tagSets;
    for (const MetaGraph& each : network.model()->metaGraphs) {
        const bool isMarked = &each == &metaGraph && network.model()->metaGraphs.size() > 1;
        tagSets.push_back(fmt::format("{}{}", fmt::join(each.tags, ","), isMarked ? " (shown)" : ""));
    }
    addFact(facts, "Tags", fmt::to_string(fmt::join(tagSets, "; ")));
    addFact(facts, "TensorFlow", metaGraph.tensorflowVersion);
    addFact(facts, "Graph",
            fmt::format("{}, {}, {}; GraphDef version {}", countText(metaGraph.graph->size(), "node"),
                        countText(std::ssize(network.library().names()), "function"),
                        countText(std::ssize(network.variables()), "variable"), metaGraph.producerVersion));
    for (const Asset& asset : metaGraph.assets) {
        addFact(facts, "Asset", asset.fileName);
    }
}

void addStoredFacts(Table& facts, const Model& model) {
    const StoredTotals totals = totalsOf(*model.stored);
    addFact(facts, "Weights", model.stored->path() == model.path ? "" : model.stored->path());
    addFact(facts, "Stored",
            fmt::format("{}, {}; {}{}", countText(totals.tensors, "tensor"), byteCountText(totals.bytes),
                        countText(totals.parameters, model.format == Format::Tensors ? "value" : "parameter"),
                        totals.optimizerValues > 0 ? ", " + countText(totals.optimizerValues, "optimizer value") : ""));
    const auto damaged = std::ranges::count_if(
        model.stored->tensors(), [](const StoredTensor& tensor) { return !tensor.source->knownDamage().empty(); });
    addFact(facts, "Damaged", damaged > 0 ? countText(damaged, "tensor") + "; 'tensorscope vars' names them" : "");
    for (const std::string& prefix : model.checkpointChoices) {
        addFact(facts, "Other step", prefix == model.stored->path() ? "" : prefix);
    }
    addFact(facts, "Graph beside", model.graphBeside);
}

std::string variableDefText(const VariableDef& def) {
    std::string slice = "none";
    if (const std::optional<SaveSliceInfo>& part = def.saveSliceInfo) {
        slice = fmt::format("[{}] at [{}] of '{}' [{}]", fmt::join(part->shape, ", "), fmt::join(part->offset, ", "),
                            part->fullName, fmt::join(part->fullShape, ", "));
    }
    Table fields({{}, {}});
    fields.add({"variable_name", def.variableName});
    fields.add({"initial_value_name", def.initialValueName});
    fields.add({"initializer_name", def.initializerName});
    fields.add({"snapshot_name", def.snapshotName});
    fields.add({"save_slice_info_def", slice});
    fields.add({"is_resource", fmt::to_string(def.isResource)});
    fields.add({"trainable", fmt::to_string(def.trainable)});
    fields.add(
        {"synchronization", synchronizationName(def.synchronization).value_or(fmt::to_string(def.synchronization))});
    fields.add({"aggregation", aggregationName(def.aggregation).value_or(fmt::to_string(def.aggregation))});
    return section("Fields", fields);
}

std::string entryPointText(const EntryPoint& entry) {
    Table table({{}, {}, {}, {}, {}});
    const auto add = [&](const char* direction, const Endpoint& endpoint) {
        const char* remark = endpoint.tensor.node == noNode ? "missing from the graph"
                             : endpoint.replacesPipeline    ? "feed it in place of the input pipeline"
                             : endpoint.hasDefault          ? "optional"
                                                            : "";
        table.add({direction, endpoint.name, dtypeText(endpoint.dtype), likelyShape(endpoint).text(), remark});
    };
    for (const Endpoint& input : entry.inputs) {
        add("input", input);
    }
    for (const Endpoint& output : entry.outputs) {
        add("output", output);
    }
    return section(entry.key.empty() ? "Likely inputs and outputs" : "Signature " + entry.key, table);
}

std::string costsText(const InfoReport& report) {
    constexpr auto right = Table::Align::Right;
    Table table({{"Op"}, {"Count", right}, {"Parameters", right}, {"FLOPs", right}, {"Activations", right}});
    const auto add = [&](const std::string& name, const Cost& cost) {
        const auto bytes = static_cast<Index>(std::min(cost.activationBytes, 0x1p62));
        table.add({name, countText(cost.ops), cost.parameters > 0 ? countText(cost.parameters) : "",
                   cost.flops > 0 ? magnitudeText(cost.flops) : "", bytes > 0 ? byteCountText(bytes) : ""});
    };
    const Summary& summary = report.summary;
    for (const auto& [name, cost] : summary.byOpType) {
        add(name, cost);
    }
    add("Total", summary.total);
    const std::string title = report.summarizedKey.empty() ? "One run" : "One run of " + report.summarizedKey;
    std::string text = section(title + ", with a batch of 1 where that is not set", table);
    if (summary.total.unknownOps > 0) {
        text += fmt::format("  FLOPs and activations leave out {} of unknown shape; --shape gives an input one.\n",
                            countText(summary.total.unknownOps, "op"));
    }
    return text;
}

std::string unrunnableText(std::span<const UnrunnableOp> ops) {
    Table table({{}, {}, {}});
    for (const UnrunnableOp& op : ops) {
        table.add({op.opName, op.reason, fmt::format("{}, such as '{}'", countText(op.count, "node"), op.example)});
    }
    return ops.empty() ? "\nEvery op on this path can run.\n" : section("Ops on this path that cannot run", table);
}

std::string shellWord(const std::string& text) {
    const auto isPlain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::strchr("_-./:=", letter) != nullptr;
    };
    return std::ranges::all_of(text, isPlain) ? text : fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

std::string runHint(const InfoReport& report) {
    constexpr std::size_t mostInputs = 4;
    const Summary& summary = report.summary;
    if (!summary.unrunnable.empty() || summary.inputs.size() > mostInputs) {
        return {};
    }
    std::string line = "tensorscope run " + shellWord(report.model.path);
    for (const std::string& word : report.openingOptions) {
        line += " " + shellWord(word);
    }
    if (report.network->entryPoints().size() > 1 && report.summarizedKey != "serving_default") {
        line += " --signature " + shellWord(report.summarizedKey);
    }
    line += !report.model.stored && !report.network->variables().empty() ? " --init" : "";
    for (const Endpoint& input : summary.inputs) {
        line += input.hasDefault ? "" : " --input " + shellWord(input.name + "=VALUE");
    }
    const char* values = summary.inputs.empty() ? "" : ", with a file, numbers or 'random' for a VALUE";
    return fmt::format("To run it{}:\n  {}\n", values, printable(line));
}

}  // namespace

std::string infoText(const InfoReport& report) {
    const Model& model = report.model;
    Table facts({{}, {}});
    addFact(facts, "File", model.path);
    addFact(facts, "Format", model.description);
    if (report.network != nullptr) {
        addGraphFacts(facts, *report.network);
    }
    if (model.stored) {
        addStoredFacts(facts, model);
    }
    std::string text = facts.text() + (model.variableDef ? variableDefText(*model.variableDef) : "");
    if (report.network != nullptr) {
        for (const EntryPoint& entry : report.network->entryPoints()) {
            text += entryPointText(entry);
        }
        text += costsText(report) + unrunnableText(report.summary.unrunnable) + runHint(report);
    }
    return text;
}

}  // namespace tensorscope
