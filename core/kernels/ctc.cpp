#include "core/kernels/ctc.h"

#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tensorscope::kernels {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();
constexpr Index none = -1;

double logSum(double a, double b) {
    return a == impossible || b == impossible ? std::max(a, b)
                                              : std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// The log probability of a prefix, in all and where the last step was a blank or its last label.
struct Likelihood {
    double total = impossible;
    double blank = impossible;
    double label = impossible;
};

struct Prefix {
    Index parent = none;
    Index label = none;
    Likelihood before = {};
    Likelihood now = {};

    bool isInBeam() const { return now.total != impossible; }
    /// A repeated label needs a blank in between.
    double likelihoodBefore(Index next) const { return next == label ? before.blank : before.total; }
};

class Beam {
public:
    explicit Beam(Index width) : width_(width) {}

    void advance(std::span<const double> scores, Index blank) {
        const Indices branches = takeSorted();
        for (const Index branch : branches) {
            prefixes_[branch].before = prefixes_[branch].now;
        }
        for (const Index branch : branches) {
            stay(branch, scores, blank);
        }
        for (const Index branch : branches) {
            checkCancelled();
            if (!admits(prefixes_[branch].before.total)) {
                continue;
            }
            for (Index label = 0; label < std::ssize(scores); ++label) {
                if (label != blank) {
                    extend(branch, label, scores[label]);
                }
            }
        }
    }

    /// Empties the beam, best first.
    Indices takeSorted() {
        std::sort_heap(heap_.begin(), heap_.end(), IsBetter{prefixes_});
        return std::exchange(heap_, {});
    }

    CtcPath pathTo(Index prefix) const {
        CtcPath path{{}, prefixes_[prefix].now.total};
        for (; prefixes_[prefix].parent != none; prefix = prefixes_[prefix].parent) {
            path.labels.push_back(prefixes_[prefix].label);
        }
        std::ranges::reverse(path.labels);
        return path;
    }

private:
    struct IsBetter {
        bool operator()(Index a, Index b) const { return prefixes[a].now.total > prefixes[b].now.total; }
        const std::vector<Prefix>& prefixes;
    };

    bool isFull() const { return std::ssize(heap_) >= width_; }
    bool admits(double total) const { return total > (isFull() ? prefixes_[heap_.front()].now.total : impossible); }

    void push(Index prefix) {
        heap_.push_back(prefix);
        std::push_heap(heap_.begin(), heap_.end(), IsBetter{prefixes_});
    }

    /// A step that adds no label to the prefix.
    void stay(Index branch, std::span<const double> scores, Index blank) {
        Prefix& prefix = prefixes_[branch];
        if (prefix.parent != none) {
            const Prefix& parent = prefixes_[prefix.parent];
            const double entering = parent.isInBeam() ? parent.likelihoodBefore(prefix.label) : impossible;
            prefix.now.label = logSum(prefix.now.label, entering) + scores[prefix.label];
        }
        prefix.now.blank = prefix.before.total + scores[blank];
        prefix.now.total = logSum(prefix.now.blank, prefix.now.label);
        push(branch);
    }

    void extend(Index branch, Index label, double score) {
        const double total = prefixes_[branch].likelihoodBefore(label) + score;
        auto child = children_.find({branch, label});
        if (child != children_.end() && prefixes_[child->second].isInBeam()) {
            return;
        }
        if (!admits(total)) {
            if (child != children_.end()) {
                prefixes_[child->second].before = {};  // as in TensorFlow, one that was pushed out grows no further
            }
            return;
        }
        if (child == children_.end()) {
            if (prefixes_.size() == prefixes_.capacity()) {
                requireMemory(4 * std::ssize(prefixes_) * Index{sizeof(Prefix)});
            }
            child = children_.emplace(std::pair(branch, label), std::ssize(prefixes_)).first;
            prefixes_.push_back({branch, label});
        }
        if (isFull()) {
            std::pop_heap(heap_.begin(), heap_.end(), IsBetter{prefixes_});
            prefixes_[heap_.back()].now = {};
            heap_.pop_back();
        }
        prefixes_[child->second].now = {.total = total, .label = total};
        push(child->second);
    }

    Index width_;
    std::vector<Prefix> prefixes_ = {{.now = {.total = 0, .blank = 0}}};
    std::map<std::pair<Index, Index>, Index> children_;
    /// The prefixes in the beam, with the worst on top.
    Indices heap_ = {0};
};

/// For each step and state, the log probability of all that comes before it. Walking a reversed sequence of
/// states backwards in time gives that of all that comes after.
std::vector<double> arrivals(const CtcScores& scores, const Indices& states, bool mergesRepeats) {
    const Index count = std::ssize(states);
    requireMemory(checkedMultiply(scores.steps, count * Index{sizeof(double)}));
    std::vector<double> table(scores.steps * count, impossible);
    std::fill_n(table.begin(), std::min<Index>(count, 2), 0);
    for (Index time = 1; time < scores.steps; ++time) {
        checkCancelled();
        const auto leaving = [&](Index state) {
            return table[(time - 1) * count + state] + scores.at(time - 1)[states[state]];
        };
        for (Index state = 0; state < count; ++state) {
            const bool isBlank = states[state] == scores.blank();
            double sum = mergesRepeats || isBlank ? leaving(state) : impossible;
            if (state > 0) {
                sum = logSum(sum, leaving(state - 1));
            }
            if (state > 1 && !isBlank && !(mergesRepeats && states[state] == states[state - 2])) {
                sum = logSum(sum, leaving(state - 2));
            }
            table[time * count + state] = sum;
        }
    }
    return table;
}

}  // namespace

std::vector<CtcPath> beamSearch(const CtcScores& scores, Index width, Index pathCount) {
    Beam beam(width);
    for (Index time = 0; time < scores.steps; ++time) {
        beam.advance(scores.at(time), scores.blank());
    }
    const Indices best = beam.takeSorted();
    require(pathCount <= std::ssize(best), "{} paths were asked for, but the search found {}", pathCount, best.size());
    std::vector<CtcPath> paths;
    for (const Index prefix : std::span(best).first(pathCount)) {
        paths.push_back(beam.pathTo(prefix));
    }
    return paths;
}

double ctcLoss(const CtcScores& scores, std::span<const Index> labels, bool mergesRepeats, double* gradient) {
    Indices states = {scores.blank()};
    for (const Index label : labels) {
        states.insert(states.end(), {label, scores.blank()});
    }
    CtcScores backwards = scores;
    backwards.first = scores.at(scores.steps - 1).data();
    backwards.stepStride = -scores.stepStride;
    const std::vector<double> before = arrivals(scores, states, mergesRepeats);
    const std::vector<double> after = arrivals(backwards, {states.rbegin(), states.rend()}, mergesRepeats);
    const Index count = std::ssize(states);
    const auto through = [&](Index time, Index state) {
        const Index cell = time * count + state;
        return before[cell] + scores.at(time)[states[state]] + after[after.size() - 1 - cell];
    };

    double likelihood = impossible;
    for (Index state = 0; state < count; ++state) {
        likelihood = logSum(likelihood, through(0, state));
    }
    for (Index time = 0; time < scores.steps; ++time) {
        double* step = gradient + time * scores.stepStride;
        std::ranges::transform(scores.at(time), step, [](double score) { return std::exp(score); });
        for (Index state = 0; state < count && likelihood != impossible; ++state) {
            step[states[state]] -= std::exp(through(time, state) - likelihood);
        }
    }
    return -likelihood;
}

}  // namespace tensorscope::kernels
