#include "ui/models/comparison.h"

#include "ui/models/subject_finder.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <cmath>

namespace tensorscope::ui {
namespace {

using Kind = Column::Kind;

Cell numberCell(double number) {
    // A NaN is the largest difference of all.
    return {.text = numberText(number),
            .tone = std::isfinite(number) ? Tone::Normal : Tone::Danger,
            .number = std::isnan(number) ? std::numeric_limits<double>::infinity() : number};
}

std::vector<Cell> cellsOf(const Difference& difference, const QString& label) {
    const bool isChanged = difference.kind == Difference::Kind::Changed;
    const Tone tone = isChanged ? Tone::Normal : difference.kind == Difference::Kind::Added ? Tone::Good : Tone::Danger;
    const QString what = shown(describe(difference));
    std::vector<Cell> cells{{.text = label, .icon = difference.sources.a || difference.sources.b ? "tensor" : "op"},
                            {.text = what, .tone = tone, .detail = what}};
    if (const auto& values = difference.values; values && values->differing > 0 && values->measures) {
        const ValueDifference::Measures& measures = *values->measures;
        cells.insert(cells.end(), {numberCell(measures.largest),
                                   numberCell(measures.mean),
                                   numberCell(measures.relativeNorm),
                                   std::isnan(measures.cosine) ? Cell{} : numberCell(measures.cosine),
                                   {shown(fmt::format("[{}]", fmt::join(values->where, ", "))), Tone::Muted}});
    }
    return cells;
}

QString whenText(const Difference& difference) {
    return difference.iterations.empty()
               ? ""
               : shown(fmt::format(", in iteration {}", fmt::join(difference.iterations, ", ")));
}

Item positionItem(std::size_t row) {
    return {Item::Kind::Model, static_cast<int>(row)};
}

Comparison listDifferences(const Scene& scene, std::vector<Difference> differences) {
    const SubjectFinder subjects(scene);
    const auto table = std::make_shared<PlainTable>(std::vector<Column>{{"Name", Kind::Name},
                                                                        {"Difference", Kind::LongText},
                                                                        {"Largest", Kind::Number},
                                                                        {"Mean", Kind::Number},
                                                                        {"Relative", Kind::Number},
                                                                        {"Cosine", Kind::Number},
                                                                        {"Largest at"}});
    Comparison comparison;
    for (const Difference& difference : differences) {
        const std::optional<Item> subject = subjects.find(difference.name, difference.node);
        table->add(cellsOf(difference, subjects.labelOf(difference.name, subject)),
                   positionItem(comparison.subjects.size()));
        comparison.subjects.push_back(subject);
    }
    comparison.table = table;
    comparison.tone = differences.empty() ? Tone::Good : Tone::Warning;
    comparison.differences = std::move(differences);
    return comparison;
}

}  // namespace

Comparison Comparison::ofModels(const Scene& scene, Diff diff) {
    const Index count = std::ssize(diff.differences);
    Comparison comparison = listDifferences(scene, std::move(diff.differences));
    comparison.verdict = (count == 0 ? "No differences" : countText(count, "difference")) + "; the values of " +
                         countText(diff.comparedTensors, "tensor") + " were compared.";
    if (!diff.notices.empty()) {
        comparison.verdict += " Those of " + countText(std::ssize(diff.notices), "tensor") + " could not be.";
    }
    return comparison;
}

Comparison Comparison::ofRuns(const Scene& scene, Divergence divergence) {
    Comparison comparison = listDifferences(scene, std::move(divergence.computed.differences));
    comparison.verdict =
        divergence.firstNode.empty()
            ? "The computed values agree in " + countText(divergence.computed.comparedTensors, "tensor") + '.'
            : "The computed values first part at " + shown(withoutWrappers(divergence.firstNode)) +
                  whenText(comparison.differences.front()) + '.';
    return comparison;
}

Comparison Comparison::ofSteps(const Scene& scene, History history) {
    const SubjectFinder subjects(scene);
    const auto table = std::make_shared<PlainTable>(std::vector<Column>{{"Name", Kind::Name},
                                                                        {"Last norm", Kind::Number},
                                                                        {"Last change", Kind::Number},
                                                                        {"Largest change", Kind::Number},
                                                                        {"First NaN", Kind::Number}});
    const std::optional<std::size_t> firstNan = history.firstNan();
    Comparison comparison;
    comparison.verdict = "None of the " + countText(std::ssize(history.steps), "step") + " has a NaN.";
    for (const History::Track& track : history.tracks) {
        const std::optional<Item> subject = subjects.find(track.name, noNode);
        std::vector<Cell> cells(table->columns().size());
        cells[0] = {.text = subjects.labelOf(track.name, subject), .icon = "variable"};
        for (const std::optional<History::Point>& point : track.points) {
            cells[1] = point ? numberCell(point->norm) : cells[1];
            if (point && point->change) {
                cells[2] = numberCell(*point->change);
                cells[3] = cells[2].number > cells[3].number ? cells[2] : cells[3];
            }
        }
        if (const auto step = track.firstNan()) {
            const Index number = history.steps[*step].number;
            cells[4] = {.text = countText(number), .tone = Tone::Danger, .number = static_cast<double>(number)};
            if (step == firstNan && comparison.tone != Tone::Danger) {
                comparison.tone = Tone::Danger;
                comparison.focus = table->rowCount();
                const Index others = std::ssize(history.namesAtFirstNan()) - 1;
                comparison.verdict = "The first NaN is at step " + cells[4].text + ", in " + cells[0].text +
                                     (others > 0 ? " and " + countText(others, "other") : QString()) + '.';
            }
        }
        table->add(std::move(cells), positionItem(comparison.subjects.size()));
        comparison.subjects.push_back(subject);
    }
    comparison.table = table;
    comparison.history = std::move(history);
    return comparison;
}

}  // namespace tensorscope::ui
