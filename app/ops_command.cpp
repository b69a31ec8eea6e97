#include "app/commands.h"
#include "app/model_options.h"
#include "app/output/wording.h"
#include "core/model/graph_view.h"
#include "core/model/tracing.h"

namespace tensorscope {
namespace {

constexpr Option inlinedOption{signatureOption.name, signatureOption.value,
                               "List this signature with its calls inlined, instead of the main graph"};

struct Listing {
    const Graph& graph;
    std::vector<NodeId> nodes;
    std::vector<NodeFacts> facts;
};

Listing listingOf(const Network& network, const Arguments& arguments) {
    if (!arguments.has(inlinedOption)) {
        const Graph& graph = *network.metaGraph().graph;
        const EntryPoint entry = arguments.has(shapeOption) ? network.entryPoints().front() : EntryPoint();
        return {graph, allNodes(graph),
                network.factsGiven(withGivenShapes(network, entry, arguments.all(shapeOption)))};
    }
    EntryPoint entry = network.entryPoint(arguments.text(inlinedOption));
    entry.inputs = withGivenShapes(network, entry, arguments.all(shapeOption));
    return {network.graph(), pathOf(network, entry), network.factsGiven(entry.inputs)};
}

Json jsonReport(const Listing& listing) {
    const auto output = [](const Fact& fact) { return Json::object({{"dtype", fact.dtype}, {"shape", fact.shape}}); };
    const auto node = [&](NodeId id) {
        const NodeFacts& facts = listing.facts[id];
        Json object = Json::object({{"name", listing.graph[id].name},
                                    {"op", listing.graph[id].opName},
                                    {"inputs", Json::array(listing.graph.inputNames(id))},
                                    {"outputs", Json::array(facts.outputs, output)},
                                    {"flops", facts.flops >= 0 ? Json(facts.flops) : Json()}});
        if (!facts.problem.empty()) {
            object.add("problem", facts.problem);
        }
        return object;
    };
    return Json::object({{"nodes", Json::array(listing.nodes, node)}});
}

/// "a, b, c, 12 more".
std::string shortList(std::vector<std::string> items) {
    constexpr std::size_t mostListed = 3;
    if (const std::size_t count = items.size(); count > mostListed + 1) {
        items.resize(mostListed);
        items.push_back(fmt::format("{} more", count - mostListed));
    }
    return fmt::to_string(fmt::join(items, ", "));
}

std::string textReport(const Listing& listing) {
    Table table({{"Name"}, {"Op"}, {"Dtype"}, {"Shape"}, {"Inputs"}, {"Problem"}});
    for (const NodeId id : listing.nodes) {
        const Node& node = listing.graph[id];
        const auto& [outputs, flops, problem] = listing.facts[id];
        table.add({node.name, node.opName, outputs.empty() ? "" : dtypeText(outputs.front().dtype),
                   outputs.empty() ? "" : outputs.front().shape.text(), shortList(listing.graph.inputNames(id)),
                   problem});
        for (std::size_t i = 1; i < outputs.size(); ++i) {
            table.add({fmt::format("  :{}", i), "", dtypeText(outputs[i].dtype), outputs[i].shape.text()});
        }
    }
    return table.text();
}

ExitStatus listOps(const Arguments& arguments, Console& console) {
    const OpenedModel opened = openNamedModel(arguments, console);
    const Listing listing = listingOf(*requireNetwork(opened), arguments);
    console.print(arguments.has(jsonOption) ? jsonReport(listing).line() : textReport(listing));
    return ExitStatus::Fine;
}

}  // namespace

Command opsCommand() {
    return {"ops",
            "List a graph's nodes with their inferred dtypes and shapes",
            {fileOption, inlinedOption, tagsOption, shapeOption, jsonOption},
            "  tensorscope ops frozen.pb --shape image=1,224,224,3\n"
            "  tensorscope ops saved_model --signature serving_default",
            listOps};
}

}  // namespace tensorscope
