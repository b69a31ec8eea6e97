#include "core/runtime/observer.h"

#include "core/runtime/observation.h"

namespace tensorscope {
namespace {

const FunctionName* loopBodyOf(const Node& caller) {
    return std::get_if<FunctionName>(caller.attributes.find("body"));
}

std::string tensorName(std::string node, int output) {
    return output == 0 ? std::move(node) : fmt::format("{}:{}", node, output);
}

}  // namespace

std::string ObservedStep::fullName(std::string_view inner) const {
    std::string path;
    for (const Enclosure& enclosure : enclosures) {
        if (enclosure.caller != nullptr) {
            path.append(enclosure.caller->name).push_back('/');
        }
    }
    return path.append(inner);
}

std::string ObservedStep::inputName(int input) const {
    Output source = node.inputs[input];
    if (source.node == noNode) {
        return {};
    }
    if (const Node& producer = planNodes[source.node]; producer.op != nullptr && producer.op->name == "_ReadRef") {
        source = producer.inputs[0];
    }
    return tensorName(fullName(planNodes[source.node].name), source.index);
}

std::string ObservedStep::outputName(int output) const {
    return tensorName(name(), output);
}

Indices ObservedStep::iterations() const {
    Indices counts;
    for (const Enclosure& enclosure : enclosures) {
        if (enclosure.caller == nullptr || loopBodyOf(*enclosure.caller) != nullptr) {
            counts.push_back(enclosure.iteration);
        }
    }
    return counts;
}

bool ObservedStep::makes(std::string_view nodeName, int output) const {
    return output < std::ssize(outputs) && outputs[output] && isNamed(nodeName);
}

bool ObservedStep::isNamed(std::string_view nodeName) const {
    return nodeName.ends_with(node.name) && !readsRef() && name() == nodeName;
}

void Observation::watch(ObservedStep step, std::span<Tensor> outputs, Callback<void()> work) {
    const Clock::time_point entered = Clock::now();
    step.enclosures = enclosures_;
    observer_.before(step);

    const Clock::duration outerNested = std::exchange(nested_, {});
    const Index earlierCalls = calls_;
    enclosures_.push_back({&step.node});
    const Clock::time_point started = Clock::now();
    work();
    step.seconds = std::chrono::duration<double>(Clock::now() - started - nested_).count();
    enclosures_.pop_back();

    step.enclosures = enclosures_;
    step.inputs = {};
    step.outputs = outputs;
    step.hasCalled = calls_ != earlierCalls;
    observer_.after(step);
    nested_ = outerNested + (Clock::now() - entered);
}

void Observation::returnFrom(const FunctionName& function) {
    ++calls_;
    const FunctionName* body = loopBodyOf(*enclosures_.back().caller);
    if (body != nullptr && body->name == function.name) {
        nextIteration();
    }
}

}  // namespace tensorscope
