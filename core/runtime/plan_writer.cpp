#include "core/runtime/plan_writer.h"

#include "core/graph/routing.h"
#include "core/ops/builtin_ops.h"

namespace tensorscope {
namespace {

/// More guards than this are gathered in one NoOp, so that chains of folded nodes stay cheap.
constexpr std::size_t mostGuards = 4;

}  // namespace

Output PlanWriter::addConstant(const Tensor& value) {
    ancestries_.emplace_back();
    return plan_.addConstant(value);
}

Output PlanWriter::guarded(Output source, Guards guards) {
    return guards.empty() ? source : identityOf(source, std::move(guards));
}

Output PlanWriter::identityOf(Output source, Guards guards) {
    const std::string name = plan_.nodes[source.node].name;
    return {add({name, "Identity", builtinOps().find("Identity"), {source}, std::move(guards)}, {plan_.fact(source)}),
            0};
}

void PlanWriter::await(Output source, Guards& guards) {
    const Ancestry ancestry = ancestries_[source.node];
    if (routingOf(plan_.nodes[source.node]) == Routing::Switch) {
        // A Switch is alive whichever way it goes; only its output tells the branch.
        const auto [pivot, isNew] = pivots_.try_emplace(source);
        if (isNew) {
            pivot->second = identityOf(source, {}).node;
        }
        guards.push_back(pivot->second);
    } else if (ancestry.hasBranch || ancestry.hasEffect) {
        guards.push_back(source.node);
    }
}

Guards PlanWriter::compacted(Guards guards) {
    std::ranges::sort(guards);
    guards.erase(std::ranges::unique(guards).begin(), guards.end());
    const auto mayBeDead = [&](NodeId id) { return ancestries_[id].hasBranch; };
    if (guards.size() <= mostGuards || std::ranges::any_of(guards, mayBeDead)) {
        return guards;
    }
    return {add({"", "NoOp", builtinOps().find("NoOp"), {}, std::move(guards)}, {})};
}

NodeId PlanWriter::add(Node node, Facts facts) {
    const Routing routing = routingOf(node);
    const Effect effect = node.op != nullptr ? node.op->effect : Effect::None;
    Ancestry ancestry{
        .hasBranch = routing == Routing::Switch || routing == Routing::Enter,
        .hasEffect = effect == Effect::Stateful
                         ? calledFunctions(node, environment_.library).empty() || !environment_.variablesAreFixed
                         : effect != Effect::None && !environment_.variablesAreFixed};
    const auto inherit = [&](NodeId id) {
        ancestry.hasBranch |= id != noNode && ancestries_[id].hasBranch;
        ancestry.hasEffect |= id != noNode && ancestries_[id].hasEffect;
    };
    std::ranges::for_each(node.inputs, inherit, &Output::node);
    std::ranges::for_each(node.controlInputs, inherit);
    ancestries_.push_back(ancestry);
    return plan_.add(std::move(node), std::move(facts));
}

}  // namespace tensorscope
