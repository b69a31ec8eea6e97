#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "core/analysis/divergence.h"
#include "core/analysis/history.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"

#include <cmath>

namespace tensorscope {
namespace {

using Kind = Difference::Kind;
constexpr Table::Align right = Table::Align::Right;

constexpr Option firstOption{
    .name = "A", .help = "A model, checkpoint or tensor file; alone, a folder of checkpoints", .isRequired = true};
constexpr Option secondOption{.name = "B", .help = "Another, of any format; with --inputs, it may be reference values"};
constexpr Option relativeOption{"--rtol", "R", "Values agree within ATOL + R * |B's value| (default: 0)"};
constexpr Option absoluteOption{"--atol", "ATOL", "The absolute part of that (default: 0)"};
constexpr Option inputsOption{"--inputs", "FILE", "Run both on this archive's tensors, and find where they part"};

double toleranceOf(const Arguments& arguments, const Option& option) {
    const std::string given = arguments.has(option) ? arguments.text(option) : "0";
    const double number = parseNumber<double>(given).value_or(-1);
    require(number >= 0 && std::isfinite(number), "{} takes a number from 0 up, not '{}'", option.name, given);
    return number;
}

std::string numberText(double number) {
    return fmt::format("{:.6g}", number);
}

Json namesOf(const Diff& diff, Kind kind) {
    Json names = Json::array();
    for (const Difference& difference : diff.differences) {
        if (difference.kind == kind) {
            names.add(difference.name);
        }
    }
    return names;
}

Json changesOf(const Diff& diff) {
    Json changes = Json::array();
    for (const Difference& difference : diff.differences) {
        if (difference.kind != Kind::Changed) {
            continue;
        }
        Json object = Json::object({{"name", difference.name}, {"changes", Json::array(difference.changes)}});
        if (!difference.iterations.empty()) {
            object.add("iterations", Json::array(difference.iterations));
        }
        if (const std::optional<ValueDifference>& values = difference.values) {
            object.add("differing", values->differing);
            object.add("index", values->differing > 0 ? Json::array(values->where) : Json());
            if (const auto& measures = values->measures) {
                object.add("max_abs", measures->largest);
                object.add("mean_abs", measures->mean);
                object.add("relative_norm", measures->relativeNorm);
                object.add("cosine", measures->cosine);
            }
        }
        changes.add(object);
    }
    return changes;
}

Json jsonReport(const Diff& diff, const std::optional<Divergence>& divergence, bool isOfReference) {
    Json renamed = Json::array();
    for (const Difference& difference : diff.differences) {
        if (difference.kind == Kind::Removed && !difference.twin.empty()) {
            renamed.add(Json::object({{"from", difference.name}, {"to", difference.twin}}));
        }
    }
    Json report = Json::object({{"added", namesOf(diff, Kind::Added)},
                                {"removed", namesOf(diff, Kind::Removed)},
                                {"renamed", renamed},
                                {"changed", changesOf(isOfReference ? divergence->computed : diff)}});
    if (divergence) {
        report.add("computed", changesOf(divergence->computed));
        report.add("first_divergence", divergence->firstNode.empty() ? Json() : Json(divergence->firstNode));
    }
    return report;
}

std::string tableOf(const Diff& diff, const std::string& title) {
    Table table({{title},
                 {"Known as"},
                 {"Largest", right},
                 {"At"},
                 {"Mean", right},
                 {"Relative norm", right},
                 {"Cosine", right},
                 {"Difference"}});
    for (const Difference& difference : diff.differences) {
        std::vector<std::string> cells{difference.name, difference.alias, "", "", "", "", "", describe(difference)};
        if (const auto& values = difference.values; values && values->differing > 0) {
            cells[3] = values->where.empty() ? "" : fmt::format("[{}]", fmt::join(values->where, ", "));
            if (const auto& measures = values->measures) {
                cells[2] = numberText(measures->largest);
                cells[4] = numberText(measures->mean);
                cells[5] = numberText(measures->relativeNorm);
                cells[6] = std::isnan(measures->cosine) ? "" : numberText(measures->cosine);
            }
        }
        table.add(std::move(cells));
    }
    return diff.differences.empty() ? "" : table.text() + "\n";
}

std::string textReport(const Diff& diff) {
    const Index count = std::ssize(diff.differences);
    return fmt::format("{}{}; the values of {} were compared.\n", tableOf(diff, "Name"),
                       count == 0 ? "No differences" : countText(count, "difference"),
                       countText(diff.comparedTensors, "tensor"));
}

std::string textReport(const Divergence& divergence) {
    const std::string compared = countText(divergence.computed.comparedTensors, "tensor");
    if (divergence.firstNode.empty()) {
        return fmt::format("The computed values agree in {}.\n", compared);
    }
    return fmt::format("{}The computed values first part at '{}'.\n", tableOf(divergence.computed, "Computed"),
                       printable(divergence.firstNode));
}

Json jsonReport(const History& history) {
    const auto describePoint = [](const std::optional<History::Point>& point) {
        return !point ? Json()
                      : Json::object({{"norm", point->norm},
                                      {"change", point->change},
                                      {"nans", point->nans},
                                      {"infs", point->infinities}});
    };
    const auto describeTrack = [&](const History::Track& track) {
        return Json::object({{"name", track.name}, {"steps", Json::array(track.points, describePoint)}});
    };
    const auto describeStep = [](const History::Step& step) {
        return Json::object({{"step", step.number}, {"checkpoint", step.prefix}});
    };
    Json firstNan;
    if (const auto first = history.firstNan()) {
        firstNan = describeStep(history.steps[*first]);
        firstNan.add("names", Json::array(history.namesAtFirstNan()));
    }
    return Json::object({{"steps", Json::array(history.steps, describeStep)},
                         {"variables", Json::array(history.tracks, describeTrack)},
                         {"first_nan", firstNan}});
}

std::string textReport(const History& history) {
    Table table({{"Name"}, {"Step", right}, {"Norm", right}, {"Change", right}, {"NaNs", right}, {"Infs", right}});
    const auto countOrNothing = [](Index count) { return count > 0 ? countText(count) : ""; };
    for (const History::Track& track : history.tracks) {
        std::string name = track.name;
        for (std::size_t step = 0; step < history.steps.size(); ++step) {
            if (const std::optional<History::Point>& point = track.points[step]) {
                table.add({std::exchange(name, ""), std::to_string(history.steps[step].number), numberText(point->norm),
                           point->change ? numberText(*point->change) : "", countOrNothing(point->nans),
                           countOrNothing(point->infinities)});
            }
        }
    }
    const auto first = history.firstNan();
    const std::string verdict = first
                                    ? fmt::format("The first NaN is at step {}, in '{}'.", history.steps[*first].number,
                                                  fmt::join(history.namesAtFirstNan(), "', '"))
                                    : "No step has a NaN.";
    return fmt::format("{}\n{}\n", table.text(), printable(verdict));
}

ExitStatus diffSteps(const Model& model, const Arguments& arguments, Console& console) {
    require(!model.checkpointChoices.empty(),
            "{} is no folder of several checkpoints, so name a second file to compare", arguments.text(firstOption));
    for (const Option& option : {inputsOption, relativeOption, absoluteOption, signatureOption}) {
        require(!arguments.has(option), "{} needs two files to compare", option.name);
    }
    const History history = historyOf(model.checkpointChoices, console.progress());
    console.print(arguments.has(jsonOption) ? jsonReport(history).line() : textReport(history));
    return history.firstNan() ? ExitStatus::Finding : ExitStatus::Fine;
}

OpenedModel openSide(const std::string& path, Console& console) {
    OpenedModel opened = openWithNetwork(path, "", {}, console.progress());
    console.notices(opened.model->notices);
    keepUntilExit(std::make_shared<OpenedModel>(opened));
    return opened;
}

ExitStatus diff(const Arguments& arguments, Console& console) {
    const Tolerance tolerance{toleranceOf(arguments, relativeOption), toleranceOf(arguments, absoluteOption), true};
    const OpenedModel a = openSide(arguments.text(firstOption), console);
    if (!arguments.has(secondOption)) {
        return diffSteps(*a.model, arguments, console);
    }
    const OpenedModel b = openSide(arguments.text(secondOption), console);
    Progress& progress = console.progress();
    const bool isOfReference = arguments.has(inputsOption) && comparesWithReference(a, b);
    const Diff stored = isOfReference ? Diff() : diffModels(a, b, tolerance, progress);
    console.notices(stored.notices);
    std::optional<Divergence> divergence;
    if (arguments.has(inputsOption)) {
        const TensorStorePointer inputs = openInputs(arguments.text(inputsOption), progress);
        divergence = diffRuns(a, b, inputs->tensors(), arguments.text(signatureOption), tolerance, progress);
        keepUntilExit(std::make_shared<Divergence>(*divergence));
        console.notices(divergence->computed.notices);
    }
    if (arguments.has(jsonOption)) {
        console.print(jsonReport(stored, divergence, isOfReference).line());
    } else {
        console.print(isOfReference ? "" : textReport(stored) + (divergence ? "\n" : ""));
        console.print(divergence ? textReport(*divergence) : "");
    }
    const bool differs = !stored.differences.empty() || (divergence && !divergence->firstNode.empty());
    return differs ? ExitStatus::Finding : ExitStatus::Fine;
}

}  // namespace

Command diffCommand() {
    return {"diff",
            "Compare two models, checkpoints or tensor files, or the steps of a training run",
            {firstOption, secondOption, relativeOption, absoluteOption, inputsOption, signatureOption, jsonOption},
            "  tensorscope diff base/model.ckpt tuned/model.ckpt\n"
            "  tensorscope diff old.pb new.pb --inputs batch.npz --atol 1e-6\n"
            "  tensorscope diff saved_model expected.npz --inputs batch.npz --rtol 1e-4\n"
            "  tensorscope diff training_folder",
            diff};
}

}  // namespace tensorscope
