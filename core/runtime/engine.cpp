#include "core/runtime/engine.h"

#include "core/base/block_pool.h"
#include "core/base/denormals.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/runtime/observation.h"
#include "core/runtime/plan.h"
#include "core/runtime/runnable.h"

#include <list>
#include <utility>

namespace tensorscope {
namespace {

/// Each Plan holds packed weights, so only the recent ones are kept.
constexpr std::size_t mostPlans = 4;

PlanRequest planRequestFor(const RunRequest& request) {
    PlanRequest planned{{}, request.fetches, request.targets};
    for (const Feed& feed : request.feeds) {
        planned.inputs.push_back({feed.tensor, {feed.value.dtype(), feed.value.shape()}});
    }
    return planned;
}

class KeptPlan {
public:
    KeptPlan(const Graph& graph, const FunctionLibrary& library, const RunRequest& request, State& state)
        : request_(planRequestFor(request)),
          needed_(nodesNeededBy(request_, graph)),
          environment_{library, request.optimize, !writesVariables(graph, needed_, library), &state,
                       request.observer != nullptr},
          variablesVersion_(state.variablesVersion()),
          plan_(graph, request_, needed_, environment_) {}

    bool isStale(const State& state) const {
        return environment_.variablesAreFixed && variablesVersion_ != state.variablesVersion();
    }

    bool serves(const RunRequest& request) const {
        const auto describes = [](const GivenFact& input, const Feed& feed) {
            return input.tensor == feed.tensor && input.fact.dtype == feed.value.dtype() &&
                   input.fact.shape == feed.value.shape();
        };
        return request.optimize == environment_.optimize && (request.observer != nullptr) == environment_.isObserved &&
               request.fetches == request_.fetches && request.targets == request_.targets &&
               std::ranges::equal(request_.inputs, request.feeds, describes);
    }

    Tensors run(const RunRequest& request, State& state, BlockPool& pool, Progress& progress) {
        Tensors inputs;
        inputs.reserve(request.feeds.size());
        for (const Feed& feed : request.feeds) {
            inputs.push_back(feed.value);
        }
        environment_.state = &state;
        environment_.observation = environment_.isObserved ? &observation_.emplace(*request.observer) : nullptr;
        // The first run makes what stays, such as packed weights, and that should not be rounded up.
        const BlockPool::Use use(std::exchange(hasRun_, true) ? &pool : nullptr);
        return plan_.run(std::move(inputs), &progress);
    }

private:
    PlanRequest request_;
    std::vector<NodeId> needed_;
    Environment environment_;
    std::optional<Observation> observation_;
    std::uint64_t variablesVersion_;
    Plan plan_;
    bool hasRun_ = false;
};

}  // namespace

struct Engine::Plans {
    GraphPointer graph;
    std::shared_ptr<const FunctionLibrary> library;
    /// The most recent first.
    std::list<KeptPlan> kept = {};
    BlockPool pool = {};

    KeptPlan& planFor(const RunRequest& request, State& state, Progress& progress) {
        kept.remove_if([&](const KeptPlan& plan) { return plan.isStale(state); });
        const auto found = std::ranges::find_if(kept, [&](const KeptPlan& plan) { return plan.serves(request); });
        if (found != kept.end()) {
            kept.splice(kept.begin(), kept, found);
            return kept.front();
        }
        if (kept.size() == mostPlans) {
            kept.pop_back();
        }
        progress.begin("Preparing");
        return kept.emplace_front(*graph, *library, request, state);
    }
};

Engine::Engine(GraphPointer graph, std::shared_ptr<const FunctionLibrary> library)
    : plans_(new Plans{std::move(graph), std::move(library)}) {}

Engine::~Engine() = default;

Tensors Engine::run(const RunRequest& request, State& state, Progress& progress) {
    const CancelScope cancellable(progress);
    const DenormalScope asTensorFlow(true);
    Tensors results = plans_->planFor(request, state, progress).run(request, state, plans_->pool, progress);
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (!results[i] && !request.allowDeadFetches) {
            fail("'{}' has no value, since it lies in a branch that was not taken",
                 plans_->graph->tensorName(request.fetches[i]));
        }
    }
    return results;
}

}  // namespace tensorscope
