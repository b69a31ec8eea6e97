#include "ui/models/graph_parts.h"

#include "core/model/tracing.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tensorscope::ui {
namespace {

std::map<NodeId, GraphEnd> endsOf(const Scene& scene) {
    const ShownGraph& graph = *scene.shown;
    std::map<NodeId, GraphEnd> ends;
    const auto add = [&](const Endpoint& endpoint, bool isInput) {
        if (const NodeId node = endpoint.tensor.node; node != noNode && node < graph.graph->size()) {
            if (GraphEnd& end = ends.try_emplace(node, GraphEnd{isInput, {}}).first->second; end.isInput == isInput) {
                end.endpoints.push_back(endpoint);
            }
        }
    };
    const EntryPoint& entry = scene.analysis->entry;
    if (graph.isFunction()) {
        const FunctionLibrary& library = scene.contents->network->library();
        for (const Output result : library.get(library.names().at(graph.choice.index)).results) {
            add({result.node == noNode ? "" : graph.tensorName(result), result}, false);
        }
    } else {
        std::ranges::for_each(entry.inputs, [&](const Endpoint& input) { add(input, true); });
        std::ranges::for_each(entry.outputs, [&](const Endpoint& output) { add(output, false); });
    }
    for (const NodeId id : graph.listed) {
        const Node& node = (*graph.graph)[id];
        const bool isArgument = node.opName == "_Arg" && graph.factOf({id, 0}).dtype != DType::Resource;
        if ((isArgument || isPlaceholder(node)) && !ends.contains(id)) {
            add({std::string(graph.nodeName(id)), {id, 0}}, true);
        }
    }
    return ends;
}

std::vector<bool> marked(const std::map<NodeId, GraphEnd>& ends, const Graph& graph) {
    std::vector<bool> isEnd(graph.size());
    for (const auto& [node, end] : ends) {
        isEnd[node] = true;
    }
    return isEnd;
}

Hierarchy hierarchyOf(const ShownGraph& shown, const Folding& folding) {
    std::vector<DrawnOp> ops;
    for (const NodeId id : folding.drawn) {
        ops.push_back({id, shown.nodeName(id), shown.inputs[id]});
        if (const auto controls = folding.controls.find(id); controls != folding.controls.end()) {
            ops.back().controls = controls->second;
        }
    }
    return {*shown.graph, ops};
}

PartId mainInputOf(const GraphParts& parts) {
    struct Candidate {
        int heavyOps = 0;
        int rank = 0;
        int ops = 0;
        PartId part = noPart;
    };
    const Hierarchy& hierarchy = parts.hierarchy;
    std::vector<Candidate> inputs;
    // For each part, a bit for each of the first inputs on which it depends.
    std::vector<std::uint64_t> sources(hierarchy.parts.size());
    const auto isDrawn = [&](Output input) { return input.node != noNode && parts.folding.isDrawn(input.node); };
    for (const auto& [node, end] : parts.ends) {
        // A placeholder whose default is computed lies in the middle of the graph.
        const bool isSource = end.isInput && std::ranges::none_of(parts.scene.shown->inputs[node], isDrawn);
        if (const PartId part = hierarchy.partOfNode[node]; isSource && part != noPart && inputs.size() < 64) {
            sources[part] = std::uint64_t{1} << inputs.size();
            inputs.push_back({.rank = parts.scene.shown->factOf({node, 0}).shape.rank(), .part = part});
        }
    }
    // The links are in order but for those in loops, which take further passes.
    bool grew = true;
    for (int pass = 0; pass < 16 && std::exchange(grew, false); ++pass) {
        for (const Link& link : hierarchy.links) {
            for (std::uint64_t fresh = sources[link.from] & ~sources[link.to]; fresh != 0; fresh &= fresh - 1) {
                Candidate& input = inputs[std::countr_zero(fresh)];
                input.heavyOps += hierarchy.parts[link.to].heavyOps;
                ++input.ops;
                grew = true;
            }
            sources[link.to] |= sources[link.from];
        }
    }
    if (inputs.empty()) {
        return noPart;
    }
    // A length or a switch may reach a little further than the data does, but it has fewer axes.
    const auto weight = [most = std::ranges::max(inputs, {}, &Candidate::heavyOps).heavyOps](const Candidate& input) {
        return std::tuple(4 * input.heavyOps >= 3 * most, input.rank, input.ops);
    };
    return std::ranges::max(inputs, {}, weight).part;
}

}  // namespace

GraphParts::GraphParts(Scene shownScene, bool withMachinery)
    : scene(std::move(shownScene)),
      showsMachinery(withMachinery),
      ends(endsOf(scene)),
      folding(*scene.shown, marked(ends, *scene.shown->graph), withMachinery),
      hierarchy(hierarchyOf(*scene.shown, folding)),
      mainInput(mainInputOf(*this)),
      parameters(hierarchy.parts.size()),
      flops(hierarchy.parts.size()) {
    for (auto id = static_cast<PartId>(hierarchy.parts.size()) - 1; id > 0; --id) {
        const Part& part = hierarchy.parts[id];
        if (!part.isGroup()) {
            const Cost cost = scene.shown->isFunction() ? Cost{} : scene.analysis->summary.byNode[part.node];
            parameters[id] = static_cast<double>(cost.parameters);
            flops[id] = cost.ops > 0 ? cost.flops : std::max((*scene.shown->facts)[part.node].flops, 0.0);
        }
        parameters[part.parent] += parameters[id];
        flops[part.parent] += flops[id];
    }
}

PartId GraphParts::partOf(const Item& item) const {
    const ShownGraph& graph = *scene.shown;
    NodeId node = item.kind == Item::Kind::Op && item.graph == graph.choice ? item.index : noNode;
    if (item.kind == Item::Kind::Weight && !graph.isFunction()) {
        node = scene.contents->weights[item.index].node;
    }
    if (node == noNode || node >= graph.graph->size()) {
        return noPart;
    }
    return folding.hosts[node] == noNode ? noPart : hierarchy.partOfNode[folding.hosts[node]];
}

QString GraphParts::nameOf(PartId id) const {
    const Part& part = hierarchy.parts[id];
    if (!part.isGroup()) {
        return shown(scene.shown->nodeName(part.node));
    }
    const QString outer = id == 0 ? QString() : nameOf(part.parent);
    return outer + (outer.isEmpty() || part.name.empty() ? "" : "/") + shown(part.name);
}

}  // namespace tensorscope::ui
