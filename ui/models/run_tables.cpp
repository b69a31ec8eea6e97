#include "ui/models/run_tables.h"

#include "core/base/text.h"
#include "core/model/input_search.h"
#include "ui/style/wording.h"

#include <cmath>
#include <unordered_set>

namespace tensorscope::ui {
namespace {

using Kind = Column::Kind;

/// Nothing inside a function's body. An op has one row that stands for it: that of its first output.
std::optional<Item> itemNamed(const Scene& scene, std::string_view name) {
    const NodeId id = scene.contents->network->graph().find(name);
    return id != noNode ? std::optional(scene.opItem({id, 0})) : std::nullopt;
}

void record(NodeMeasure& measure, const Graph& graph, std::string_view tensor, double amount) {
    measure.values.resize(graph.size(), NAN);
    if (const NodeId id = nodeAround(graph, tensor); id != noNode) {
        double& value = measure.values[id];
        value = measure.addsUp && !std::isnan(value) ? value + amount : std::fmax(value, amount);
    }
}

QString bytesText(double bytes) {
    return shown(byteCountText(static_cast<Index>(bytes)));
}

double zeroShare(const Statistics& statistics) {
    const Index count = statistics.finite + statistics.nans + statistics.infinities;
    return static_cast<double>(statistics.zeros) / static_cast<double>(std::max<Index>(count, 1));
}

Cell numberCell(double number) {
    return std::isnan(number) ? Cell{} : Cell{.text = numberText(number), .number = number};
}

Cell faultsCell(Index count) {
    return {.text = count > 0 ? countText(count) : "", .tone = Tone::Warning, .number = static_cast<double>(count)};
}

Cell barCell(const QString& text, double amount, double total) {
    return {.text = amount > 0 ? text : "", .number = amount, .share = total > 0 ? amount / total : 0};
}

enum class Grouping { Op, Scope, OpType };

TablePointer profileTable(const Scene& scene, Grouping grouping, const std::vector<ProfileRow>& rows,
                          const ProfileRow& total) {
    const bool listsOps = grouping == Grouping::Op;
    const bool isBrief = total.seconds < 1e-3;
    std::vector<Column> columns{
        {"Name", Kind::Name},    {"Runs", Kind::Number},  {isBrief ? "Time (µs)" : "Time (ms)", Kind::Number},
        {"Share", Kind::Number}, {"FLOPs", Kind::Number}, {"Memory", Kind::Number}};
    if (listsOps) {
        columns.insert(columns.begin() + 1, {"Type"});
    }
    const auto table = std::make_shared<PlainTable>(columns);
    for (const ProfileRow& row : rows) {
        // A scope that only wraps the model has no name left.
        const QString name = grouping == Grouping::Scope ? runName(scene, row.name + '/')
                             : listsOps                  ? runName(scene, row.name)
                                                         : shown(row.name);
        if (name.isEmpty()) {
            continue;
        }
        std::vector<Cell> cells{
            {name},
            {.text = countText(row.runs), .tone = Tone::Muted, .number = double(row.runs)},
            {.text = QString::number(row.seconds * (isBrief ? 1e6 : 1e3), 'f', isBrief ? 2 : 3), .number = row.seconds},
            barCell(percentText(row.seconds / total.seconds), row.seconds, total.seconds),
            amountCell(row.flops, total.flops),
            barCell(bytesText(row.bytes), row.bytes, total.bytes)};
        if (listsOps) {
            const bool isFused = !row.fusedWith.empty();
            cells.insert(cells.begin() + 1,
                         {.text = shown(row.opName),
                          .note = isFused ? "fused" : "",
                          .detail = isFused ? "It runs in one step with " + runName(scene, row.fusedWith) : ""});
        }
        table->add(std::move(cells), listsOps ? itemNamed(scene, row.name) : std::nullopt);
    }
    return table;
}

}  // namespace

QString runName(const Scene& scene, std::string_view name) {
    return shown(scene.shown->shortName(name));
}

TablePointer activationsTable(const Scene& scene, const std::vector<Activation>& activations,
                              const std::vector<std::string>& path) {
    std::vector<Column> columns{{"Step", Kind::Number}, {"Tensor", Kind::Name}, {"Shape"}};
    for (const char* title : {"Min", "Max", "Mean", "Zeros", "NaNs", "Infs"}) {
        columns.push_back({title, Kind::Number});
    }
    const auto table = std::make_shared<PlainTable>(columns);
    const std::unordered_set<std::string_view> isOnPath(path.begin(), path.end());
    for (const Activation& activation : activations) {
        const Statistics& statistics = activation.statistics;
        const std::string_view op = parseTensorName(activation.name).node;
        const int step = table->rowCount() + 1;
        table->add({{.text = QString::number(step), .tone = Tone::Muted, .number = step},
                    {.text = runName(scene, activation.name),
                     .tone = isOnPath.contains(op) ? Tone::Danger : Tone::Normal,
                     .note = activation.runs > 1 ? "× " + countText(activation.runs) : "",
                     .detail = shown(activation.opName),
                     .icon = !path.empty() && op == path.front() ? "warning" : nullptr},
                    shapeCell(activation.shape),
                    numberCell(statistics.min),
                    numberCell(statistics.max),
                    numberCell(statistics.mean),
                    barCell(percentText(zeroShare(statistics)), zeroShare(statistics), 1),
                    faultsCell(statistics.nans),
                    faultsCell(statistics.infinities)},
                   itemNamed(scene, activation.name));
    }
    return table;
}

std::vector<NodeMeasure> activationMeasures(const Graph& graph, const std::vector<Activation>& activations,
                                            const NonFiniteFault& fault) {
    NodeMeasure magnitude{"Largest magnitude", {}, numberText, false};
    NodeMeasure mean{"Mean", {}, numberText, false};
    NodeMeasure zeros{"Share of zeros", {}, percentText, false};
    NodeMeasure faults{"NaNs and infinities", {}, roughCountText};
    for (const auto& [name, opName, dtype, shape, runs, statistics] : activations) {
        record(magnitude, graph, name, std::max(-statistics.min, statistics.max));
        record(mean, graph, name, statistics.mean);
        record(zeros, graph, name, zeroShare(statistics));
        record(faults, graph, name, static_cast<double>(statistics.nans + statistics.infinities));
    }
    std::vector<NodeMeasure> measures{mean, zeros, faults, magnitude};
    if (!fault.path.empty()) {
        // From cool to hot.
        constexpr double leads = 0.15;
        constexpr double spreads = 0.55;
        const auto role = [](double heat) {
            return QString(heat > spreads ? "begins" : heat > leads ? "spreads" : "leads there");
        };
        NodeMeasure& way = measures.emplace_back(NodeMeasure{"Path of the NaN", {}, role, false});
        for (const std::string& op : fault.approach) {
            record(way, graph, op, leads);
        }
        for (const std::string& op : fault.path) {
            record(way, graph, op, op == fault.path.front() ? 1 : spreads);
        }
    }
    return measures;
}

std::vector<TablePointer> profileTables(const Scene& scene, const Profile& profile) {
    return {profileTable(scene, Grouping::Op, slowestFirst(profile.ops), profile.total),
            profileTable(scene, Grouping::Scope, profile.scopes, profile.total),
            profileTable(scene, Grouping::OpType, profile.opTypes, profile.total)};
}

std::vector<NodeMeasure> profileMeasures(const Graph& graph, const Profile& profile) {
    NodeMeasure time{"Time", {}, durationText};
    for (const ProfileRow& op : profile.ops) {
        record(time, graph, op.name, op.seconds);
    }
    return {time};
}

}  // namespace tensorscope::ui
