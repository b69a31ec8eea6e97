#include "core/analysis/divergence.h"

#include "core/analysis/activations.h"
#include "core/analysis/compared_run.h"
#include "core/analysis/tensor_stream.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/model/input_search.h"

#include <list>
#include <unordered_map>

namespace tensorscope {
namespace {

/// What a first rehearsal shows of one side, so that the second need keep only what the other side will ask for.
struct Side {
    struct Tally {
        /// In the order in which the tensors first appear.
        std::size_t rank = 0;
        Index runs = 0;
        /// Else its op only hands on a weight or another tensor, so that a difference never starts there.
        bool isComputed = false;
        /// Its position among the pairs, if it has one.
        std::optional<std::size_t> pair = {};
    };

    std::shared_ptr<ComparedRun> run;
    std::unordered_map<std::string, Tally> tallies = {};
    std::vector<NamedTensor> results = {};

    std::optional<std::size_t> pairOf(const std::string& name) const {
        const auto found = tallies.find(name);
        return found != tallies.end() ? found->second.pair : std::nullopt;
    }

    /// A signature has its own names for its outputs, which other tensors may bear in the graph.
    std::string tensorOfFetch(const std::string& name) const {
        return run->network().graph().tensorName(*run->fetched(name));
    }

    /// A fetch that was fed comes first.
    std::size_t rankOfFetch(const std::string& name) const {
        const auto found = tallies.find(tensorOfFetch(name));
        return found != tallies.end() ? found->second.rank + 1 : 0;
    }

    void linkToNodes(Diff& diff) const {
        for (Difference& difference : diff.differences) {
            const std::optional<Output> fetch = run->fetched(difference.name);
            difference.node = fetch ? fetch->node : nodeAround(run->network().graph(), difference.name);
        }
    }
};

void survey(Side& side, Progress& progress) {
    const auto count = [&](const ObservedStep& step, int output) {
        Side::Tally& tally =
            side.tallies.try_emplace(step.outputName(output), Side::Tally{side.tallies.size()}).first->second;
        ++tally.runs;
        tally.isComputed |= computes(step, output);
    };
    side.results = side.run->run(count, progress);
}

/// The calls that package a TF2 model are numbered anew on each save, and freezing may drop them.
std::string withoutCalls(std::string_view name) {
    std::vector<std::string_view> parts = split(name, '/');
    const auto isCall = [](std::string_view part) {
        return part.starts_with("StatefulPartitionedCall") || part.starts_with("PartitionedCall");
    };
    parts.erase(std::remove_if(parts.begin(), parts.end() - 1, isCall), parts.end() - 1);
    return fmt::to_string(fmt::join(parts, "/"));
}

Difference candidateOf(const std::string& name, const TensorSourcePointer& a, const TensorSourcePointer& b) {
    Difference candidate{.name = name, .sources = {a, b}};
    if (!a || !b) {
        noteChange(candidate.changes, "branch", a ? "taken" : "not taken", b ? "taken" : "not taken");
    } else if (a->dtype() != b->dtype() || a->shape() != b->shape()) {
        noteChange(candidate.changes, "dtype", nameOf(a->dtype()), nameOf(b->dtype()));
        noteChange(candidate.changes, "shape", a->shape().text(), b->shape().text());
    }
    return candidate;
}

TensorSourcePointer sourceIfAlive(const Tensor& tensor) {
    return tensor ? sourceOf(tensor) : nullptr;
}

/// Runs both sides at once, and compares each tensor as soon as both have it. In a loop, the first iteration in
/// which a tensor differs stands for it.
class SideBySide {
public:
    SideBySide(Side& a, Side& b, const Tolerance& tolerance) : a_(a), b_(b), tolerance_(tolerance) { pairByName(); }

    Diff compare(Progress& progress) && {
        TensorStream stream([this](TensorStream::Sink give, Progress& own) {
            const auto givePaired = [&](const ObservedStep& step, int output) {
                if (const auto pair = b_.pairOf(step.outputName(output))) {
                    give({*pair, step.outputs[output]});
                }
            };
            b_.run->run(givePaired, own);
        });
        a_.run->run([&](const ObservedStep& step, int output) { meet(step, output, stream); }, progress);
        compareBatch();
        diff_.comparedTensors = std::ssize(pairs_);
        return std::move(diff_);
    }

private:
    struct Pair {
        std::string_view nameInB;
        /// How often both compute it, and how often each has so far.
        Index runs;
        Index runsOfA = 0;
        Index runsOfB = 0;
        /// What b has computed ahead of a.
        std::list<Tensor> waiting = {};
        bool differs = false;
    };

    void pairByName() {
        using Entry = std::pair<const std::string, Side::Tally>;
        const auto join = [&](Entry& a, Entry& b) {
            if (!b.second.pair && (a.second.isComputed || b.second.isComputed)) {
                a.second.pair = b.second.pair = pairs_.size();
                pairs_.push_back({b.first, std::min(a.second.runs, b.second.runs)});
            }
        };
        // Null for a name that several have.
        std::unordered_map<std::string, Entry*> leftInB;
        for (Entry& b : b_.tallies) {
            if (const auto a = a_.tallies.find(b.first); a != a_.tallies.end()) {
                join(*a, b);
            } else if (const auto [left, isNew] = leftInB.emplace(withoutCalls(b.first), &b); !isNew) {
                left->second = nullptr;
            }
        }
        std::unordered_map<Entry*, std::vector<Entry*>> suitors;
        for (Entry& a : a_.tallies) {
            const auto b = b_.tallies.contains(a.first) ? leftInB.end() : leftInB.find(withoutCalls(a.first));
            if (b != leftInB.end() && b->second != nullptr) {
                suitors[b->second].push_back(&a);
            }
        }
        for (const auto& [b, inA] : suitors) {
            if (inA.size() == 1) {
                join(*inA.front(), *b);
            }
        }
    }

    void meet(const ObservedStep& step, int output, TensorStream& stream) {
        const std::string name = step.outputName(output);
        const std::optional<std::size_t> position = a_.pairOf(name);
        if (!position || pairs_[*position].runsOfA == pairs_[*position].runs) {
            return;
        }
        Pair& pair = pairs_[*position];
        while (pair.waiting.empty()) {
            receive(stream.take());
        }
        if (!pair.differs) {
            Difference& candidate =
                batch_.emplace_back(candidateOf(name, sourceOf(step.outputs[output]), sourceOf(pair.waiting.front())));
            candidate.iterations = step.iterations();
            candidate.earlierRuns = pair.runsOfA;
            batchBytes_ += step.outputs[output].byteCount() + Index{sizeof(Difference)};
        }
        pair.waiting.pop_front();
        ++pair.runsOfA;
        if (batchBytes_ >= TensorStream::batchBytes) {
            compareBatch();
        }
    }

    void receive(const std::vector<TensorStream::Item>& items) {
        require(!items.empty(), "the other model does not compute the same tensors each time");
        for (const auto& [position, value] : items) {
            if (Pair& pair = pairs_[position]; pair.runsOfB++ < pair.runs) {
                pair.waiting.push_back(value);
            }
        }
    }

    void compareBatch() {
        Progress unseen;
        batchBytes_ = 0;
        for (Difference& difference : keepDiffering(std::exchange(batch_, {}), tolerance_, unseen).differences) {
            Pair& pair = pairs_[*a_.pairOf(difference.name)];
            if (!std::exchange(pair.differs, true)) {
                auto& [a, b] = difference.sources;
                a = a_.run->recomputed(difference.name, difference.earlierRuns, *a);
                b = b_.run->recomputed(std::string(pair.nameInB), difference.earlierRuns, *b);
                diff_.differences.push_back(std::move(difference));
            }
        }
    }

    Side& a_;
    Side& b_;
    const Tolerance& tolerance_;
    std::vector<Pair> pairs_;
    std::vector<Difference> batch_;
    Index batchBytes_ = 0;
    Diff diff_;
};

/// The fetches that both name alike, and that were not compared on the way.
std::vector<Difference> pairResults(const Side& a, const Side& b) {
    std::unordered_map<std::string_view, const Tensor*> inB;
    for (const auto& [name, value] : b.results) {
        inB.emplace(name, &value);
    }
    const auto wasCompared = [&](const std::string& name) {
        return a.pairOf(name) && a.tensorOfFetch(name) == name && b.tensorOfFetch(name) == name;
    };
    std::vector<Difference> candidates;
    for (const auto& [name, value] : a.results) {
        if (const auto other = inB.find(name); other != inB.end() && !wasCompared(name)) {
            candidates.push_back(candidateOf(name, sourceIfAlive(value), sourceIfAlive(*other->second)));
        }
    }
    return candidates;
}

Diff compareRuns(Side a, Side b, const Tolerance& tolerance, Progress& progress) {
    Diff diff = SideBySide(a, b, tolerance).compare(progress);
    Diff results = keepDiffering(pairResults(a, b), tolerance, progress);
    std::ranges::move(results.differences, std::back_inserter(diff.differences));
    diff.comparedTensors += results.comparedTensors;
    diff.notices = std::move(results.notices);
    a.linkToNodes(diff);
    return diff;
}

Diff compareWithReference(const Side& side, const TensorStore& reference, bool referenceIsFirst,
                          const Tolerance& tolerance, Progress& progress) {
    std::vector<Difference> candidates;
    for (const auto& [name, value] : side.results) {
        const TensorSourcePointer computed = sourceIfAlive(value);
        const TensorSourcePointer& expected = reference.find(name)->source;
        candidates.push_back(referenceIsFirst ? candidateOf(name, expected, computed)
                                              : candidateOf(name, computed, expected));
        // A reference is often kept in a wider dtype.
        if (computed && areComparable(*computed, *expected)) {
            candidates.back().changes.clear();
        }
    }
    Diff diff = keepDiffering(std::move(candidates), tolerance, progress);
    std::ranges::stable_sort(diff.differences, {}, [&](const Difference& each) { return side.rankOfFetch(each.name); });
    if (!referenceIsFirst) {
        side.linkToNodes(diff);
    }
    return diff;
}

/// The side's own graph, or the other's with this side's weights.
NetworkPointer networkOf(const OpenedModel& side, const OpenedModel& other) {
    if (side.network) {
        return side.network;
    }
    requireGraph(*other.model);
    require(side.model->stored != nullptr, "{} holds neither a graph nor weights", side.model->path);
    const auto model = std::make_shared<Model>(*other.model);
    model->stored = side.model->stored;
    const auto index = &other.network->metaGraph() - other.model->metaGraphs.data();
    return std::make_shared<const Network>(model, model->metaGraphs[index]);
}

}  // namespace

bool comparesWithReference(const OpenedModel& a, const OpenedModel& b) {
    return (a.network && b.model->format == Format::Tensors) || (b.network && a.model->format == Format::Tensors);
}

Divergence diffRuns(const OpenedModel& a, const OpenedModel& b, std::span<const StoredTensor> inputs,
                    std::string_view signature, const Tolerance& tolerance, Progress& progress) {
    const TensorStore* reference = comparesWithReference(a, b) ? (a.network ? b : a).model->stored.get() : nullptr;
    const State blank;
    const auto surveyed = [&](const OpenedModel& own, const OpenedModel& other) {
        const NetworkPointer network = networkOf(own, other);
        return withSubject(own.model->path, [&] {
            Side side{std::make_shared<ComparedRun>(network, inputs, signature, blank, progress)};
            reference != nullptr ? side.run->fetchNamesOf(*reference) : side.run->fetchOutputs();
            survey(side, progress);
            return side;
        });
    };
    Divergence divergence;
    Diff& diff = divergence.computed;
    if (reference != nullptr) {
        const Side side = a.network ? surveyed(a, b) : surveyed(b, a);
        diff = compareWithReference(side, *reference, !a.network, tolerance, progress);
    } else {
        Side first = surveyed(a, b);
        diff = compareRuns(std::move(first), surveyed(b, a), tolerance, progress);
    }
    require(diff.comparedTensors > 0 || !diff.differences.empty(), "{} and {} compute no tensor of the same name",
            a.model->path, b.model->path);
    if (!diff.differences.empty()) {
        divergence.firstNode = parseTensorName(diff.differences.front().name).node;
    }
    return divergence;
}

}  // namespace tensorscope
