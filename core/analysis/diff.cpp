#include "core/analysis/diff.h"

#include "core/analysis/model_parts.h"
#include "core/analysis/name_endings.h"
#include "core/base/progress.h"
#include "core/formats/stored_sources.h"
#include "core/tensor/value_text.h"

#include <filesystem>

namespace tensorscope {
namespace {

using Kind = Difference::Kind;
using Parts = std::vector<ModelPart>;

/// For each part of `a`, its counterpart in `b` or null: by name, and then by any alias.
std::vector<const ModelPart*> matchParts(const Parts& a, const Parts& b) {
    std::vector<const ModelPart*> matches(a.size());
    std::vector<bool> isTaken(b.size());
    for (const bool usesAliases : {false, true}) {
        const auto forEachName = [&](const ModelPart& part, const auto& visit) {
            visit(part.name);
            if (usesAliases) {
                std::ranges::for_each(part.aliases, visit);
            }
        };
        std::unordered_map<std::string_view, std::size_t> free;
        free.reserve(std::count(isTaken.begin(), isTaken.end(), false));
        for (std::size_t j = 0; j < b.size(); ++j) {
            if (!isTaken[j]) {
                forEachName(b[j], [&](std::string_view name) { free.emplace(name, j); });
            }
        }
        for (std::size_t i = 0; i < a.size(); ++i) {
            forEachName(a[i], [&](std::string_view name) {
                const auto found = matches[i] == nullptr ? free.find(name) : free.end();
                if (found != free.end() && !isTaken[found->second]) {
                    matches[i] = &b[found->second];
                    isTaken[found->second] = true;
                }
            });
        }
    }
    return matches;
}

std::string aliasOf(const ModelPart& part) {
    return part.aliases.empty() || part.name.starts_with(part.aliases.front()) ? "" : part.aliases.front();
}

/// Such a tensor has no name but its file's.
bool isLoneTensor(const Model& model, const Parts& parts) {
    return model.format == Format::Tensors && parts.size() == 1 &&
           std::filesystem::path(model.path).stem() == parts.front().name;
}

std::vector<std::string> changesBetween(const ModelPart& a, const ModelPart& b) {
    if (a.traits == b.traits && !a.values == !b.values) {
        return {};
    }
    const auto traitOf = [](const ModelPart& part, const std::string& name) {
        const auto found = part.traits.find(name);
        return found != part.traits.end() ? std::string_view(found->second) : "(none)";
    };
    std::vector<std::string> changes;
    noteChange(changes, "op", traitOf(a, "op"), traitOf(b, "op"));
    // Another op has other attributes, which is not worth a word.
    const bool isSameOp = changes.empty();
    for (const auto& [name, text] : a.traits) {
        if (name != "op" && (isSameOp || b.traits.contains(name))) {
            noteChange(changes, name, text, traitOf(b, name));
        }
    }
    for (const auto& [name, text] : b.traits) {
        if (isSameOp && !a.traits.contains(name)) {
            noteChange(changes, name, traitOf(a, name), text);
        }
    }
    noteChange(changes, "values", a.values ? "stored" : "(none)", b.values ? "stored" : "(none)");
    return changes;
}

/// The same for equal tensors, and seldom for others. Empty if the values cannot be compared.
std::string sketchOf(const TensorSourcePointer& source) {
    if (!source || !areComparable(*source, *source) || !source->knownDamage().empty() || source->shape().count() == 0) {
        return {};
    }
    constexpr Index sketchedValues = 16;
    const Tensor head = source->readRange(0, std::min(sketchedValues, source->shape().count()));
    std::string sketch = fmt::format("{} {}", source->dtype(), source->shape());
    for (Index i = 0; i < head.count(); ++i) {
        sketch += " " + elementText(head, i);
    }
    return sketch;
}

void findTwins(std::vector<Difference>& differences, Progress& progress) {
    const auto has = [&](Kind kind) { return std::ranges::count(differences, kind, &Difference::kind) > 0; };
    if (!has(Kind::Added) || !has(Kind::Removed)) {
        return;
    }
    std::unordered_map<std::string, NameEndings> added;
    for (std::size_t i = 0; i < differences.size(); ++i) {
        progress.check();
        if (differences[i].kind == Kind::Added) {
            added[sketchOf(differences[i].sources.b)].add(differences[i].name, i);
        }
    }
    added.erase("");
    std::vector<std::pair<Difference*, Difference*>> suspects;
    std::vector<SourcePair> pairs;
    for (Difference& removed : differences) {
        progress.check();
        const auto alike = removed.kind == Kind::Removed ? added.find(sketchOf(removed.sources.a)) : added.end();
        if (const auto match = alike != added.end() ? alike->second.nearest(removed.name) : std::nullopt) {
            alike->second.remove(match->name);
            suspects.emplace_back(&removed, &differences[match->id]);
            pairs.push_back({removed.sources.a, differences[match->id].sources.b});
        }
    }
    const std::vector<ValueDifference> results = compareValues(pairs, noTolerance, progress);
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (const auto [from, to] = suspects[i]; results[i].differing == 0) {
            from->twin = to->name;
            to->twin = from->name;
        }
    }
}

}  // namespace

Diff diffModels(const OpenedModel& a, const OpenedModel& b, const Tolerance& tolerance, Progress& progress) {
    progress.begin("Comparing structure");
    const bool comparesNodes = a.network && b.network;
    const Parts partsOfA = partsOf(*a.model, a.network.get(), comparesNodes);
    const Parts partsOfB = partsOf(*b.model, b.network.get(), comparesNodes);
    std::vector<const ModelPart*> matches = matchParts(partsOfA, partsOfB);
    if (partsOfA.size() == 1 && partsOfB.size() == 1 &&
        (isLoneTensor(*a.model, partsOfA) || isLoneTensor(*b.model, partsOfB))) {
        matches = {partsOfB.data()};
    }

    std::vector<Difference> candidates;
    std::vector<bool> isMatched(partsOfB.size());
    for (std::size_t i = 0; i < partsOfA.size(); ++i) {
        const ModelPart& part = partsOfA[i];
        Difference& candidate = candidates.emplace_back(Difference{.kind = Kind::Removed,
                                                                   .name = part.name,
                                                                   .alias = aliasOf(part),
                                                                   .sources = {part.values, {}},
                                                                   .node = part.node});
        if (const ModelPart* match = matches[i]) {
            isMatched[match - partsOfB.data()] = true;
            candidate.kind = Kind::Changed;
            candidate.changes = changesBetween(part, *match);
            candidate.sources.b = match->values;
            if (candidate.changes.empty() && !part.values) {
                candidates.pop_back();
            }
        }
    }
    for (std::size_t j = 0; j < partsOfB.size(); ++j) {
        if (!isMatched[j]) {
            candidates.push_back({.kind = Kind::Added,
                                  .name = partsOfB[j].name,
                                  .alias = aliasOf(partsOfB[j]),
                                  .sources = {{}, partsOfB[j].values}});
        }
    }
    Diff diff = keepDiffering(std::move(candidates), tolerance, progress);
    findTwins(diff.differences, progress);
    return diff;
}

Diff keepDiffering(std::vector<Difference> candidates, const Tolerance& tolerance, Progress& progress) {
    Diff diff;
    std::vector<Difference*> compared;
    std::vector<SourcePair> pairs;
    for (Difference& candidate : candidates) {
        const auto& [a, b] = candidate.sources;
        if (!a || !b) {
            continue;
        }
        requireIntact(*a);
        requireIntact(*b);
        if (areComparable(*a, *b)) {
            compared.push_back(&candidate);
            pairs.push_back(candidate.sources);
        } else if (candidate.changes.empty()) {
            diff.notices.push_back(fmt::format("the {} values of '{}' were not compared", a->dtype(), candidate.name));
        }
    }
    std::vector<ValueDifference> results = compareValues(pairs, tolerance, progress);
    for (std::size_t i = 0; i < results.size(); ++i) {
        compared[i]->values = std::move(results[i]);
    }
    std::erase_if(candidates, [](const Difference& candidate) {
        const bool valuesDiffer = candidate.values && candidate.values->differing > 0;
        return candidate.kind == Kind::Changed && candidate.changes.empty() && !valuesDiffer;
    });
    diff.differences = std::move(candidates);
    diff.comparedTensors = std::ssize(pairs);
    return diff;
}

void noteChange(std::vector<std::string>& changes, std::string_view what, std::string_view from, std::string_view to) {
    if (from == to) {
        return;
    }
    // Of long texts, the place where they part.
    constexpr std::size_t longest = 120;
    const std::size_t shared = std::ranges::mismatch(from, to).in1 - from.begin();
    const std::size_t start = std::max(from.size(), to.size()) > longest ? shared - std::min(shared, longest / 2) : 0;
    const auto excerpt = [&](std::string_view text) {
        return fmt::format("{}{}{}", start > 0 ? "…" : "", text.substr(start, longest),
                           text.size() > start + longest ? "…" : "");
    };
    changes.push_back(fmt::format("{}: {} → {}", what, excerpt(from), excerpt(to)));
}

std::string describe(const Difference& difference) {
    if (difference.kind == Kind::Added) {
        return difference.twin.empty() ? "added" : fmt::format("added, perhaps renamed from '{}'", difference.twin);
    }
    if (difference.kind == Kind::Removed) {
        return difference.twin.empty() ? "removed" : fmt::format("removed, perhaps renamed to '{}'", difference.twin);
    }
    std::vector<std::string> changes = difference.changes;
    if (difference.values && difference.values->differing > 0) {
        changes.push_back(
            fmt::format("{} of {} values", difference.values->differing, difference.sources.a->shape().count()));
    }
    const std::string when =
        difference.iterations.empty() ? "" : fmt::format(" in iteration {}", fmt::join(difference.iterations, ", "));
    return fmt::format("{}{}", fmt::join(changes, "; "), when);
}

}  // namespace tensorscope
