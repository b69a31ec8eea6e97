#include "core/analysis/non_finite.h"

#include "core/analysis/blame.h"
#include "core/analysis/fault_report.h"
#include "core/analysis/non_finite_elements.h"
#include "core/base/result.h"
#include "core/graph/routing.h"
#include "core/model/tracing.h"

#include <cmath>
#include <map>
#include <unordered_map>

namespace tensorscope {
namespace {

/// A Trail is freed by recursion.
constexpr int longestPath = 5000;

/// A tensor is known by its memory, which stays the same through identities, calls and the borders of loops.
using Place = std::pair<const std::byte*, Indices>;

Place placeOf(const Tensor& tensor) {
    return {tensor.bytes(), Indices(tensor.shape().begin(), tensor.shape().end())};
}

/// What keeps tensors between steps: a variable or a table by its name, or a list or an array by its address.
struct Holder {
    std::string name;
    const Object* object = nullptr;

    auto operator<=>(const Holder&) const = default;
};

std::optional<Holder> holderOf(const Tensor& tensor) {
    if (storageOf(tensor.dtype()) != DType::Variant || tensor.count() == 0) {
        return std::nullopt;
    }
    const Holder unnamed{{}, tensor.data<ObjectPointer>()->get()};
    return tensor.dtype() == DType::Resource ? attempt([&] { return Holder{keyOf(tensor)}; }).value_or(unnamed)
                                             : unnamed;
}

TrailPointer sourceNamed(std::string name) {
    return std::make_shared<Trail>(
        Trail{std::make_shared<Origin>(Origin{std::move(name), std::nullopt, std::numeric_limits<Index>::max()})});
}

bool hasHugeNumber(const Tensor& tensor) {
    const double huge = tensor.dtype() == DType::Float16 ? 1e4 : 1e30;
    const Statistics statistics = statisticsOf(tensor);
    return statistics.min < -huge || statistics.max > huge;
}

}  // namespace

class NonFiniteTracer::Tracing {
public:
    Tracing(const Network& network, const Job& job) : network_(network), fed_(fedTensorsOf(job)) {
        for (const Input& input : job.inputs) {
            if (input.endpoint.tensor.node != noNode) {
                inputNames_[network.graph().tensorName(input.endpoint.tensor)] = input.endpoint.name;
            }
        }
    }

    void before(const ObservedStep& step) {
        inputs_.clear();
        holders_.clear();
        disguisedInput_ = nullptr;
        for (int i = 0; i < std::ssize(step.inputs); ++i) {
            const Tensor& input = *step.inputs[i];
            const std::optional<Holder> holder = holderOf(input);
            if (holder) {
                holders_.push_back(*holder);
            }
            if (const auto found = disguised_.find(placeOf(input));
                found != disguised_.end() && mayBeNonFinite(input)) {
                disguisedInput_ = likelier(disguisedInput_, found->second);
            }
            // A list that we kept would be copied for each element that it gains.
            inputs_.push_back({holder ? Tensor() : input, strandsOf(input, [&] { return step.inputName(i); })});
        }
        checker_ = step.node.opName.starts_with("CheckNumerics") ? step.name() : "";
        forEachChangedVariable(step, [&](const Holder& variable, const Tensor& value) {
            if (!held_[variable] && hasNonFinite(value)) {
                held_[variable] = sourceNamed(variable.name);
            }
        });
    }

    void after(const ObservedStep& step) {
        if (!step.hasCalled && routingOf(step.node) == Routing::None) {
            for (int i = 0; i < std::ssize(step.outputs); ++i) {
                traceOutput(step, i);
            }
            traceHolders(step);
            traceChoice(step);
            runs_[step.name()] += step.readsRef() ? 0 : 1;
        }
        inputs_.clear();
    }

    std::optional<NonFiniteFault> faultIn(std::span<const NamedTensor> results) {
        std::optional<NonFiniteFault> fault;
        Index earliest = 0;
        for (const NamedTensor& result : results) {
            const auto choice = choices_.find(placeOf(result.tensor));
            for (const Strand& strand : choice != choices_.end()
                                            ? choice->second.strands
                                            : strandsOf(result.tensor, [&] { return result.name; })) {
                if (const Origin& origin = *strand.trail->origin; !fault || origin.order < earliest) {
                    earliest = origin.order;
                    fault = faultAlong(strand, result);
                }
            }
        }
        return fault;
    }

    /// Nothing, unless the run failed because a CheckNumerics found something.
    std::optional<NonFiniteFault> faultBehindFailure() const {
        if (checker_.empty() || !likeliestInput()) {
            return std::nullopt;
        }
        const auto& [value, strands] = inputs_.front();
        return faultAlong(strands.front(), {checker_, value});
    }

    std::optional<NonFiniteFault> lostNan() const {
        return firstNan_ ? std::optional(faultAlong({firstNan_, {}}, {})) : std::nullopt;
    }

private:
    /// A tensor that no step has made was fed.
    std::vector<Strand> strandsOf(const Tensor& tensor, Callback<std::string()> name) {
        if (!mayBeNonFinite(tensor)) {
            return {};
        }
        const auto [known, isNew] = strands_.try_emplace(placeOf(tensor));
        if (isNew && hasNonFinite(tensor)) {
            const auto input = inputNames_.find(name());
            known->second = {wholeStrand(tensor, sourceNamed(input != inputNames_.end() ? input->second : name()))};
        }
        return known->second;
    }

    TrailPointer likeliestInput() const {
        TrailPointer likeliest;
        for (const TracedTensor& input : inputs_) {
            for (const Strand& strand : input.strands) {
                likeliest = likelier(likeliest, strand.trail);
            }
        }
        return likeliest;
    }

    TrailPointer likeliestHeld() const {
        TrailPointer likeliest;
        for (const Holder& holder : holders_) {
            if (const auto held = held_.find(holder); held != held_.end()) {
                likeliest = likelier(likeliest, held->second);
            }
        }
        return likeliest;
    }

    void traceOutput(const ObservedStep& step, int index) {
        const Tensor& output = step.outputs[index];
        const auto isPassedOn = [&](const TracedTensor& input) { return placeOf(input.value) == placeOf(output); };
        if (!mayBeNonFinite(output) || std::ranges::any_of(inputs_, isPassedOn)) {
            return;
        }
        traceDisguise(step, output);
        std::vector<Strand>& strands = strands_[placeOf(output)] = {};
        if (!hasNonFinite(output)) {
            return;
        }
        if (step.node.opName == "Const") {
            strands = {wholeStrand(output, sourceNamed(step.name()))};
            return;
        }
        if (holders_.empty()) {
            strands = shareBlame(step.node, inputs_, index, output);
        } else {
            const TrailPointer known = likelier(likeliestHeld(), likeliestInput());
            const std::string& variable = holders_.front().name;
            strands = {wholeStrand(output, known || variable.empty() ? known : sourceNamed(variable))};
        }
        const bool onlyReads = step.readsRef() || step.node.opName == "ReadVariableOp";
        for (Strand& strand : strands) {
            strand.trail = strand.trail ? strand.trail : disguisedInput_;
            strand.trail = onlyReads && strand.trail ? strand.trail : through(step, output, strand);
        }
    }

    /// Max pooling turns a window of NaNs into the lowest finite number. The op that then overflows is not at fault.
    void traceDisguise(const ObservedStep& step, const Tensor& output) {
        const bool pools = step.node.opName.starts_with("MaxPool");
        const TrailPointer trail = likelier(disguisedInput_, pools ? likeliestInput() : nullptr);
        disguised_.erase(placeOf(output));
        if (trail && hasHugeNumber(output)) {
            disguised_[placeOf(output)] = through(step, output, {trail, {true}});
        }
    }

    /// An index that was chosen among NaNs is as wrong as they are, if it is fetched.
    void traceChoice(const ObservedStep& step) {
        if (!isOneOf(step.node, {"ArgMax", "ArgMin"}) || !likeliestInput()) {
            return;
        }
        if (const Tensor& scores = inputs_.front().value; statisticsOf(scores).nans > 0) {
            const TrailPointer trail = through(step, scores, wholeStrand(scores, likeliestInput()));
            choices_[placeOf(step.outputs[0])] = {step.outputs[0], {{trail, {}}}};
        }
    }

    /// What a step is given may end up in any list or array that it touches, and shows in a variable at once.
    void traceHolders(const ObservedStep& step) {
        const TrailPointer carried = likelier(likeliestHeld(), likeliestInput());
        for (const Holder& holder : holders_) {
            if (holder.object != nullptr && step.node.op->effect != Effect::None) {
                held_[holder] = carried;
            }
        }
        for (const Tensor& output : step.outputs) {
            if (const std::optional<Holder> holder = holderOf(output); holder && holder->object != nullptr) {
                held_[*holder] = carried;
            }
        }
        forEachChangedVariable(step, [&](const Holder& variable, const Tensor& value) {
            TrailPointer& held = held_[variable];
            if (!hasNonFinite(value)) {
                held = nullptr;
            } else if (!held || (isAssignment(step.node) && likeliestInput())) {
                held = through(step, value, wholeStrand(value, likeliestInput() ? likeliestInput() : carried));
            }
        });
    }

    void forEachChangedVariable(const ObservedStep& step, Callback<void(const Holder&, const Tensor&)> visit) const {
        for (const Holder& holder : holders_) {
            if (hasEffect(step.node, Effect::WritesVariables) && step.state.isInitialized(holder.name)) {
                // One that cannot be read may still be assigned to.
                visit(holder, attempt([&] { return step.state.read(holder.name); }).value_or(Tensor()));
            }
        }
    }

    /// The strand's trail, led on through the step that gave `output`.
    TrailPointer through(const ObservedStep& step, const Tensor& output, const Strand& strand) {
        const TrailPointer& trail = strand.trail;
        const std::string name = step.name();
        if (!trail || !trail->origin->culprit) {
            const Origin origin{trail ? trail->origin->source : "", culpritAt(step, output, strand), culprits_++};
            auto start = std::make_shared<const Trail>(Trail{std::make_shared<Origin>(origin), name});
            if (!firstNan_ && std::isnan(origin.culprit->value)) {
                firstNan_ = start;
            }
            return start;
        }
        const bool mayBeOnTrail = runs_[name] > 0 || trail->op == name;
        const Trail* earlier = mayBeOnTrail ? trail.get() : nullptr;
        while (earlier != nullptr && earlier->op != name) {
            earlier = earlier->previous.get();
        }
        return earlier != nullptr || trail->length == longestPath
                   ? trail
                   : std::make_shared<Trail>(Trail{trail->origin, name, trail, trail->length + 1});
    }

    Culprit culpritAt(const ObservedStep& step, const Tensor& output, const Strand& strand) {
        Culprit culprit{step.name(), step.node.opName, step.iterations(), runs_[step.name()]};
        noteFirstElement(culprit, output, strand);
        for (int i = 0; i < std::ssize(inputs_); ++i) {
            if (const Tensor& input = inputs_[i].value; isPlain(input.dtype())) {
                culprit.inputs.push_back(operandOf({step.inputName(i), input}, culprit.index, output.shape()));
            }
        }
        return culprit;
    }

    /// Where no op has computed with a source yet, what it reaches stands for the culprit.
    NonFiniteFault faultAlong(const Strand& strand, const NamedTensor& reached) const {
        const Origin& origin = *strand.trail->origin;
        NonFiniteFault fault{origin.culprit.value_or(Culprit{reached.name, {}}), origin.source, {}, {}, reached.name};
        if (!origin.culprit) {
            noteFirstElement(fault.culprit, reached.tensor, strand);
        }
        for (const Trail* trail = strand.trail.get(); origin.culprit && trail != nullptr;
             trail = trail->previous.get()) {
            fault.path.push_back(trail->op);
        }
        std::ranges::reverse(fault.path);
        fault.approach = approachTo(network_.graph(), fault.culprit.name, fed_);
        const auto variable = std::ranges::find(network_.variables(), fault.source, &Variable::name);
        if (variable != network_.variables().end() && variable->stored != nullptr) {
            fault.sourceKey = variable->stored->name;
        }
        return fault;
    }

    const Network& network_;
    std::vector<Output> fed_;
    /// A signature's names for the fed tensors.
    std::map<std::string, std::string> inputNames_;
    /// An entry outlives its tensor, until the next output in that place overwrites it.
    std::map<Place, std::vector<Strand>> strands_;
    std::map<Holder, TrailPointer> held_;
    /// The tensors with huge numbers that stem from NaNs.
    std::map<Place, TrailPointer> disguised_;
    /// Each keeps its tensor, so that no other takes its place.
    std::map<Place, TracedTensor> choices_;
    std::unordered_map<std::string, Index> runs_;
    TrailPointer firstNan_;
    Index culprits_ = 0;

    /// These are of the step that is running: first its name, if it is a CheckNumerics.
    std::string checker_;
    std::vector<TracedTensor> inputs_;
    std::vector<Holder> holders_;
    TrailPointer disguisedInput_;
};

NonFiniteTracer::NonFiniteTracer(const Network& network, Job& job) : tracing_(std::make_unique<Tracing>(network, job)) {
    job.optimize = false;
    job.observer = this;
}

NonFiniteTracer::~NonFiniteTracer() = default;

void NonFiniteTracer::before(const ObservedStep& step) {
    tracing_->before(step);
}

void NonFiniteTracer::after(const ObservedStep& step) {
    tracing_->after(step);
}

std::optional<NonFiniteFault> NonFiniteTracer::faultIn(Callback<std::vector<NamedTensor>()> run) {
    try {
        return tracing_->faultIn(run());
    } catch (const Error& error) {
        if (std::optional<NonFiniteFault> fault = tracing_->faultBehindFailure()) {
            return fault;
        }
        if (const std::optional<NonFiniteFault> nan = lostNan()) {
            fail("{}. Before that, '{}' made a NaN{}", error.what(), nan->culprit.name,
                 nan->source.empty() ? "" : fmt::format(" from '{}'", nan->source));
        }
        throw;
    }
}

std::optional<NonFiniteFault> NonFiniteTracer::lostNan() const {
    return tracing_->lostNan();
}

}  // namespace tensorscope
