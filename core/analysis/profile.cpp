#include "core/analysis/profile.h"

#include "core/base/atomic_files.h"
#include "core/base/result.h"
#include "core/formats/json_string.h"
#include "core/graph/node_inference.h"
#include "core/graph/routing.h"
#include "core/ops/builtin_ops.h"
#include "core/runtime/observer.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

namespace tensorscope {
namespace {

constexpr std::size_t mostEvents = 200'000;

Fact withoutValue(const Tensor& tensor) {
    return {tensor.dtype(), tensor.shape()};
}

void addTo(ProfileRow& group, const ProfileRow& op) {
    group.runs += op.runs;
    group.seconds += op.seconds;
    group.flops += op.flops;
    group.bytes += op.bytes;
}

std::vector<ProfileRow> listOf(const std::map<std::string_view, ProfileRow>& groups) {
    std::vector<ProfileRow> rows;
    for (const auto& [name, group] : groups) {
        rows.emplace_back(group).name = name;
    }
    return slowestFirst(std::move(rows));
}

class Profiler final : public StepObserver {
public:
    void before(const ObservedStep& step) override {
        starts_.push_back(clock_);
        inputs_.clear();
        for (const Tensor* input : step.inputs) {
            inputs_.push_back(withoutValue(*input));
        }
    }

    void after(const ObservedStep& step) override {
        const double start = starts_.back();
        starts_.pop_back();
        if (step.covers.empty()) {
            return;
        }
        const std::size_t leader = leaderOf(step);
        const std::vector<double> flops = flopsOf(step, leader);
        const double allFlops = std::accumulate(flops.begin(), flops.end(), 0.0);
        std::vector<std::size_t> rows;
        for (const CoveredNode& node : step.covers) {
            rows.push_back(rowOf(step.fullName(node.name), node.opName));
        }
        for (std::size_t i = 0; i < rows.size(); ++i) {
            ProfileRow& row = profile_.ops[rows[i]];
            const double share = allFlops > 0 ? flops[i] / allFlops : static_cast<double>(i == leader);
            addTo(row, {.name = {}, .runs = 1, .seconds = step.seconds * share, .flops = flops[i]});
            row.fusedWith = i != leader ? profile_.ops[rows[leader]].name : "";
        }
        for (const Tensor& output : step.outputs) {
            const bool isMade = !step.hasCalled && routingOf(step.node) == Routing::None && isPlain(output.dtype());
            profile_.ops[rows.back()].bytes += isMade ? static_cast<double>(output.byteCount()) : 0;
        }
        clock_ += step.seconds;
        if (profile_.events.size() < mostEvents || (step.hasCalled && start <= profile_.events[mostEvents - 1].start)) {
            profile_.events.push_back({rows[leader], start, clock_ - start});
        }
    }

    Profile finish() && {
        std::map<std::string_view, ProfileRow> scopes;
        std::map<std::string_view, ProfileRow> opTypes;
        for (const ProfileRow& op : profile_.ops) {
            addTo(profile_.total, op);
            addTo(opTypes[op.opName], op);
            const std::string_view name = op.name;
            for (std::size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
                addTo(scopes[name.substr(0, end)], op);
            }
        }
        std::erase_if(scopes, [&](const auto& scope) { return scope.second.runs == profile_.total.runs; });
        profile_.scopes = listOf(scopes);
        profile_.opTypes = listOf(opTypes);
        return std::move(profile_);
    }

private:
    /// A fused step bears the name of the product in it, if it has one.
    static std::size_t leaderOf(const ObservedStep& step) {
        const auto named = std::ranges::find(step.covers, step.node.name, &CoveredNode::name);
        return named != step.covers.end() ? named - step.covers.begin() : 0;
    }

    /// For each covered node. Where the plan did not know them, the leader has the step's real shapes to go by.
    std::vector<double> flopsOf(const ObservedStep& step, std::size_t leader) const {
        std::vector<double> flops;
        for (const CoveredNode& node : step.covers) {
            flops.push_back(std::max(node.flops, 0.0));
        }
        if (step.covers[leader].flops < 0) {
            Node original = step.node;
            original.op = builtinOps().find(step.covers[leader].opName);
            Facts outputs;
            std::ranges::transform(step.outputs, std::back_inserter(outputs), withoutValue);
            flops[leader] = std::max(attempt([&] { return costOf(original, inputs_, outputs); }).value_or(0), 0.0);
        }
        return flops;
    }

    std::size_t rowOf(const std::string& name, const std::string& opName) {
        const auto [position, isNew] = positions_.try_emplace(name, profile_.ops.size());
        if (isNew) {
            profile_.ops.push_back({name, opName});
        }
        return position->second;
    }

    Profile profile_;
    std::unordered_map<std::string, std::size_t> positions_;
    /// It moves only while a step works, so observing takes no time on it.
    double clock_ = 0;
    /// Of the steps that are under way.
    std::vector<double> starts_;
    Facts inputs_;
};

}  // namespace

Profile profileOf(Session& session, Job job, int runs, Progress& progress) {
    const auto measure = [&] {
        Profiler profiler;
        job.observer = &profiler;
        session.rehearse(job, progress);
        return std::move(profiler).finish();
    };
    job.optimize = true;
    Profile fastest = measure();
    for (int run = 0; run < runs; ++run) {
        if (Profile next = measure(); next.total.seconds < fastest.total.seconds) {
            fastest = std::move(next);
        }
    }
    return fastest;
}

std::vector<ProfileRow> slowestFirst(std::vector<ProfileRow> rows) {
    std::ranges::stable_sort(rows, std::greater{}, &ProfileRow::seconds);
    return rows;
}

std::string traceText(const Profile& profile) {
    // Of two events that start together, Perfetto puts the later in the file inside the earlier.
    std::vector<ProfileEvent> events = profile.events;
    std::ranges::stable_sort(events, {},
                             [](const ProfileEvent& event) { return std::pair(event.start, -event.seconds); });
    std::string text = R"({"displayTimeUnit": "ns", "traceEvents": [
{"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": "Steps"}})";
    for (const auto& [op, start, seconds] : events) {
        // It cuts times down to whole nanoseconds, and drops an event that then overlaps its neighbour.
        constexpr double gap = 3e-9;
        const ProfileRow& row = profile.ops[op];
        text +=
            fmt::format(R"(,
{{"ph": "X", "pid": 1, "tid": 1, "name": {}, "cat": {}, "ts": {:.3f}, "dur": {:.3f}}})",
                        jsonString(row.name), jsonString(row.opName), start * 1e6, std::max(seconds - gap, 0.0) * 1e6);
    }
    return text + "\n]}\n";
}

void writeTrace(const std::string& path, const Profile& profile) {
    writeAtomically(path, std::string_view(traceText(profile)));
}

}  // namespace tensorscope
