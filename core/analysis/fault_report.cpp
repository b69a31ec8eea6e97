#include "core/analysis/fault_report.h"

#include "core/analysis/comparison.h"
#include "core/analysis/non_finite_elements.h"
#include "core/model/input_search.h"
#include "core/model/tracing.h"
#include "core/tensor/value_text.h"

#include <cmath>

namespace tensorscope {
namespace {

/// The position in `tensor` from which broadcasting takes the element at `index` of `result`, if it can.
std::optional<Index> positionBehind(const Indices& index, const Shape& result, const Tensor& tensor) {
    const int offset = result.rank() - tensor.rank();
    Index position = 0;
    for (int axis = 0; axis < tensor.rank(); ++axis) {
        if (offset < 0 || (tensor.dim(axis) != 1 && tensor.dim(axis) != result[offset + axis])) {
            return std::nullopt;
        }
        position = position * tensor.dim(axis) + index[offset + axis] % tensor.dim(axis);
    }
    return position;
}

}  // namespace

void noteFirstElement(Culprit& culprit, const Tensor& tensor, const Strand& strand) {
    // What is at fault and yet finite is a NaN in disguise.
    constexpr std::array<double, 4> values{NAN, NAN, INFINITY, -INFINITY};
    const Index position = std::find(strand.elements.begin(), strand.elements.end(), true) - strand.elements.begin();
    culprit.value = values.at(static_cast<int>(finitenessOf(tensor.part(position, {})).front()));
    culprit.index = indexAt(tensor.shape(), position);
}

Culprit::Operand operandOf(const NamedTensor& input, const Indices& index, const Shape& result) {
    const auto& [name, tensor] = input;
    const std::optional<Index> position = positionBehind(index, result, tensor);
    return {name, tensor.dtype(), tensor.shape(), statisticsOf(tensor), position ? elementText(tensor, *position) : ""};
}

std::vector<std::string> approachTo(const Graph& graph, const std::string& culprit, std::span<const Output> fed) {
    const NodeId target = nodeAround(graph, culprit);
    if (target == noNode) {
        return {};
    }
    const auto isFed = [&](Output tensor) { return std::ranges::find(fed, tensor) != fed.end(); };
    const auto passesOn = [&](const Node& node) {
        return isIdentity(node) && std::ranges::count(fed, &node - graph.nodes().data(), &Output::node) == 0;
    };
    std::vector<NodeId> next(graph.size(), noNode);
    std::vector<NodeId> nearestFirst{target};
    for (std::size_t i = 0; i < nearestFirst.size(); ++i) {
        for (const Output given : graph[nearestFirst[i]].inputs) {
            const Output input = traceBack(graph, given, passesOn);
            if (isFed(input)) {
                std::vector<std::string> names{graph.tensorName(input)};
                for (NodeId id = nearestFirst[i]; id != target; id = next[id]) {
                    names.push_back(graph[id].name);
                }
                return names;
            }
            if (input.node != noNode && input.node != target && next[input.node] == noNode &&
                !isOneOf(graph[input.node], {"Shape", "ShapeN", "Size", "Rank"})) {
                next[input.node] = nearestFirst[i];
                nearestFirst.push_back(input.node);
            }
        }
    }
    return {};
}

std::string describe(const NonFiniteFault& fault) {
    const Culprit& culprit = fault.culprit;
    const std::string what = fmt::format("{} at [{}]", culprit.value, fmt::join(culprit.index, ", "));
    if (fault.path.empty()) {
        return fmt::format("'{}' already holds {}, which reaches '{}'", fault.source, what, fault.reached);
    }
    const std::string when =
        culprit.iterations.empty() ? "" : fmt::format(" in iteration {}", fmt::join(culprit.iterations, ", "));
    const std::string why = fault.source.empty() ? "" : fmt::format(" from '{}', which was not finite", fault.source);
    const std::string outcome =
        fault.reached.empty() ? "but a later op removes it" : fmt::format("and that reaches '{}'", fault.reached);
    return fmt::format("'{}' ({}) makes {}{}{}, {}", culprit.name, culprit.opName, what, when, why, outcome);
}

}  // namespace tensorscope
