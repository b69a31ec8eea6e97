#include "app/run_findings.h"

#include "app/output/wording.h"
#include "core/base/text.h"

namespace tensorscope {
namespace {

constexpr auto right = Table::Align::Right;
/// Of each table of a profile, and of a path. JSON has them all.
constexpr std::size_t mostListedRows = 20;

std::string activationsText(const std::vector<Activation>& activations) {
    Table table(withStatisticsColumns({{"Activation"}, {"Op"}, {"Dtype"}, {"Shape"}, {"Runs", right}}));
    for (const auto& [name, opName, dtype, shape, runs, statistics] : activations) {
        std::vector<std::string> cells{name, opName, nameOf(dtype), shape.text(), runs > 1 ? countText(runs) : ""};
        addStatistics(cells, statistics);
        table.add(std::move(cells));
    }
    return table.text() + "\n";
}

Json activationJson(const Activation& activation) {
    Json object = Json::object({{"name", activation.name},
                                {"op", activation.opName},
                                {"dtype", activation.dtype},
                                {"shape", activation.shape},
                                {"runs", activation.runs}});
    addStatistics(object, activation.statistics);
    return object;
}

std::string profileTable(const std::string& title, const std::vector<ProfileRow>& rows, double allSeconds) {
    Table table({{title},
                 {"Type"},
                 {"Runs", right},
                 {"Time (ms)", right},
                 {"Share", right},
                 {"FLOPs", right},
                 {"Memory", right}});
    for (const ProfileRow& row : std::span(rows).first(std::min(rows.size(), mostListedRows))) {
        table.add({row.name, row.opName + (row.fusedWith.empty() ? "" : " (fused)"), countText(row.runs),
                   fmt::format("{:.3f}", row.seconds * 1e3), fmt::format("{:.1f}%", row.seconds / allSeconds * 100),
                   row.flops > 0 ? magnitudeText(row.flops) : "",
                   row.bytes > 0 ? byteCountText(static_cast<Index>(row.bytes)) : ""});
    }
    if (rows.size() > mostListedRows) {
        table.add({fmt::format("and {} more", countText(static_cast<Index>(rows.size() - mostListedRows)))});
    }
    return rows.empty() ? "" : table.text() + "\n";
}

std::string profileText(const Profile& profile) {
    const ProfileRow& total = profile.total;
    return profileTable("Op", slowestFirst(profile.ops), total.seconds) +
           profileTable("Scope", profile.scopes, total.seconds) +
           profileTable("Op type", profile.opTypes, total.seconds) +
           fmt::format("Warm, {} take {:.3f} ms for {} FLOPs\n", countText(std::ssize(profile.ops), "op"),
                       total.seconds * 1e3, magnitudeText(total.flops));
}

Json profileRowJson(const ProfileRow& row) {
    Json object = Json::object(
        {{"name", row.name}, {"seconds", row.seconds}, {"runs", row.runs}, {"flops", row.flops}, {"bytes", row.bytes}});
    if (!row.opName.empty()) {
        object.add("op", row.opName);
        object.add("fused_with", row.fusedWith.empty() ? Json() : Json(row.fusedWith));
    }
    return object;
}

std::string wayText(std::string_view title, const std::vector<std::string>& ops) {
    std::string text = ops.empty() ? "" : fmt::format("\n{}\n", title);
    for (std::size_t i = 0; i < ops.size(); ++i) {
        if (i < mostListedRows / 2 || i + mostListedRows / 2 >= ops.size()) {
            text += "  " + printable(ops[i]) + "\n";
        } else if (i == mostListedRows / 2) {
            text += "  ...\n";
        }
    }
    return text;
}

std::string faultText(const NonFiniteFault& fault) {
    std::string text = printable(describe(fault)) + "\n";
    if (!fault.sourceKey.empty() && fault.sourceKey != fault.source) {
        text += printable(fmt::format("In the checkpoint, '{}' is '{}'", fault.source, fault.sourceKey)) + "\n";
    }
    Table inputs(withStatisticsColumns({{"Its input"}, {"Dtype"}, {"Shape"}, {"At that index", right}}));
    for (const auto& [name, dtype, shape, statistics, value] : fault.culprit.inputs) {
        std::vector<std::string> cells{name, nameOf(dtype), shape.text(), value};
        addStatistics(cells, statistics);
        inputs.add(std::move(cells));
    }
    text += fault.culprit.inputs.empty() ? "" : "\n" + inputs.text();
    return text + wayText("The way to it from an input", fault.approach) +
           wayText("Its path from there on", fault.path);
}

Json operandJson(const Culprit::Operand& operand) {
    Json object = Json::object({{"name", operand.name},
                                {"dtype", operand.dtype},
                                {"shape", operand.shape},
                                {"at_index", operand.value.empty() ? Json() : Json(operand.value)}});
    addStatistics(object, operand.statistics);
    return object;
}

void addFault(Json& report, const NonFiniteFault& fault) {
    const Culprit& culprit = fault.culprit;
    if (!fault.source.empty()) {
        report.add("source", fault.sourceKey.empty() ? fault.source : fault.sourceKey);
    }
    if (!fault.sourceKey.empty()) {
        report.add("source_variable", fault.source);
    }
    report.add("non_finite", Json::object({{"op", culprit.opName},
                                           {"value", culprit.value},
                                           {"index", Json::array(culprit.index)},
                                           {"iterations", Json::array(culprit.iterations)},
                                           {"inputs", Json::array(culprit.inputs, operandJson)},
                                           {"approach", Json::array(fault.approach)},
                                           {"path", Json::array(fault.path)},
                                           {"reaches", fault.reached}}));
}

}  // namespace

std::string findingsText(const RunFindings& findings) {
    std::string text = findings.activations ? activationsText(*findings.activations) : "";
    text += findings.profile ? profileText(*findings.profile) : "";
    if (findings.seeksNonFinite) {
        text += findings.fault ? faultText(*findings.fault) + "\n" : "No NaN or infinity reaches a fetch\n";
        text += findings.lostNan ? printable(describe(*findings.lostNan)) + "\n" : "";
    }
    return text;
}

void addFindings(Json& report, const RunFindings& findings) {
    if (findings.activations) {
        report.add("activations", Json::array(*findings.activations, activationJson));
    }
    if (findings.profile) {
        report.add("profile", Json::array(slowestFirst(findings.profile->ops), profileRowJson));
        report.add("profile_by_scope", Json::array(findings.profile->scopes, profileRowJson));
        report.add("profile_by_op", Json::array(findings.profile->opTypes, profileRowJson));
    }
    if (findings.seeksNonFinite) {
        report.add("first_non_finite", findings.fault ? Json(findings.fault->culprit.name) : Json());
        report.add("lost_nan", findings.lostNan ? Json(findings.lostNan->culprit.name) : Json());
    }
    if (findings.fault) {
        addFault(report, *findings.fault);
    }
}

}  // namespace tensorscope
