#include "ui/state/scene.h"

#include "core/analysis/implied_shapes.h"
#include "core/base/side_by_side.h"
#include "core/formats/open.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

FactsPointer share(std::vector<NodeFacts> facts) {
    return std::make_shared<const std::vector<NodeFacts>>(std::move(facts));
}

/// But for the summary.
std::shared_ptr<Analysis> analyze(const NetworkPointer& network, const Viewpoint& viewpoint) {
    EntryPoint entry = network->entryPoints().at(viewpoint.entry);
    std::vector<Endpoint> given;
    for (const auto& [tensor, shape] : viewpoint.givenShapes) {
        if (tensor.node != noNode) {
            given.emplace_back(network->asInput(tensor)).shape = shape;
        }
    }
    for (Endpoint& input : entry.inputs) {
        input = withGivenShape(input, viewpoint.givenShapes);
    }
    FactsPointer facts = given.empty() ? FactsPointer(network, &network->facts()) : share(network->factsGiven(given));
    return std::make_shared<Analysis>(Analysis{std::move(entry), std::move(facts), {}});
}

std::vector<ShownNode> everyNode(const Graph& graph) {
    std::vector<ShownNode> nodes;
    nodes.reserve(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        nodes.push_back({id, graph[id].inputs});
    }
    return nodes;
}

void link(ShownGraph& shown, std::vector<ShownNode> nodes) {
    shown.inputs.resize(shown.graph->size());
    shown.consumers.resize(shown.graph->size());
    shown.isListed.resize(shown.graph->size());
    for (ShownNode& node : nodes) {
        for (const Output input : node.inputs) {
            if (input.node == noNode) {
                continue;
            }
            if (auto& consumers = shown.consumers[input.node]; consumers.empty() || consumers.back() != node.id) {
                consumers.push_back(node.id);
            }
        }
        shown.inputs[node.id] = std::move(node.inputs);
    }
    for (const ShownNode& node : nodes) {
        if (!node.isWeight || shown.consumers[node.id].empty()) {
            shown.listed.push_back(node.id);
            shown.isListed[node.id] = true;
        }
    }
}

std::string commonScopeOf(const ShownGraph& shown) {
    constexpr std::size_t fewestOps = 20;
    if (shown.listed.size() < fewestOps) {
        return {};
    }
    const std::string_view middle = shown.nodeName(shown.listed[shown.listed.size() / 2]);
    const std::string_view scope = middle.substr(0, middle.find('/') + 1);
    const auto inside =
        std::ranges::count_if(shown.listed, [&](NodeId id) { return shown.nodeName(id).starts_with(scope); });
    return std::string(10 * inside >= 9 * std::ssize(shown.listed) ? scope : "");
}

std::shared_ptr<const ShownGraph> showGraph(const Network& network, const Analysis& analysis, GraphChoice choice) {
    const auto shown = std::make_shared<ShownGraph>();
    shown->choice = choice;
    shown->facts = analysis.facts;
    if (choice.kind == GraphChoice::Kind::Signature) {
        shown->graph = network.graphPointer();
        link(*shown, defaultView(network, analysis.entry));
        shown->commonScope = commonScopeOf(*shown);
        return shown;
    }
    if (shown->isFunction()) {
        shown->graph = network.library().get(network.library().names().at(choice.index)).body;
        shown->facts = share(inferShapes(*shown->graph, network.library()));
    } else {
        shown->graph = network.metaGraph().graph;
    }
    link(*shown, everyNode(*shown->graph));
    return shown;
}

/// The MetaGraph of `model` to show in place of the one that `old` shows; null if it has none.
const MetaGraph* counterpartOf(const Contents& old, const Model& model) {
    const bool isStillThere = old.network && old.metaGraphIndex() < std::ssize(model.metaGraphs) &&
                              model.metaGraphs[old.metaGraphIndex()].tags == old.network->metaGraph().tags;
    return isStillThere ? &model.metaGraphs[old.metaGraphIndex()] : defaultMetaGraph(model);
}

/// Whether the inputs that were given shapes still ask for what they did. The networks share their NodeIds.
bool asksForSameShapes(const Scene& old, const Network& after, const EntryPoint& entry) {
    const Network& before = *old.contents->network;
    const std::vector<Endpoint>& inputs = before.entryPoints()[old.viewpoint.entry].inputs;
    const auto isSame = [&](const GivenShapes::value_type& given) {
        return given.first.node == noNode || before.asInput(given.first).shape == after.asInput(given.first).shape;
    };
    return std::ranges::equal(inputs, entry.inputs, {}, &Endpoint::shape, &Endpoint::shape) &&
           std::ranges::all_of(old.viewpoint.givenShapes, isSame) &&
           impliedShapes(before, inputs) == impliedShapes(after, entry.inputs);
}

}  // namespace

Endpoint withGivenShape(Endpoint input, const GivenShapes& shapes) {
    if (const auto given = shapes.find(input.tensor); given != shapes.end()) {
        input.shape = given->second;
    }
    return input;
}

std::string_view withoutWrappers(std::string_view name) {
    while (name.starts_with("StatefulPartitionedCall") || name.starts_with("PartitionedCall")) {
        const std::size_t slash = name.find('/');
        if (slash == std::string_view::npos) {
            break;
        }
        name.remove_prefix(slash + 1);
    }
    return name;
}

std::string_view ShownGraph::shortName(std::string_view name) const {
    name = withoutWrappers(name);
    return name.starts_with(commonScope) ? name.substr(commonScope.size()) : name;
}

std::string_view ShownGraph::nodeName(NodeId id) const {
    const std::string_view name = (*graph)[id].name;
    return choice.kind == GraphChoice::Kind::Signature ? shortName(name) : name;
}

std::string ShownGraph::tensorName(Output tensor) const {
    return std::string(nodeName(tensor.node)) + (tensor.index == 0 ? "" : ':' + std::to_string(tensor.index));
}

Fact ShownGraph::factOf(Output tensor) const {
    const Facts& outputs = (*facts)[tensor.node].outputs;
    return tensor.index < std::ssize(outputs) ? outputs[tensor.index] : Fact{};
}

std::string ShownGraph::searchText(NodeId id, SearchField field) const {
    if (field == SearchField::Name) {
        return std::string(nodeName(id));
    }
    if (field != SearchField::Input || choice.kind != GraphChoice::Kind::Signature) {
        return tensorscope::searchText(*graph, id, (*facts)[id], field);
    }
    std::string lines;
    for (const Output input : inputs[id]) {
        lines += input.node != noNode ? tensorName(input) + '\n' : "";
    }
    return lines;
}

Scene Scene::of(ContentsPointer contents, Viewpoint viewpoint) {
    return Scene{std::move(contents), {}, nullptr, nullptr}.seenFrom(std::move(viewpoint));
}

Scene Scene::of(const ContentsPointer& contents) {
    Viewpoint first;
    if (const NetworkPointer& network = contents->network) {
        first.givenShapes = impliedShapes(*network, network->entryPoints().front().inputs);
    }
    return of(contents, std::move(first));
}

Scene Scene::open(const std::string& path, Progress& progress) {
    const Snapshot model = openModel(path, progress);
    return of(std::make_shared<const Contents>(model, defaultMetaGraph(*model)));
}

Scene Scene::seenFrom(Viewpoint next) const {
    Scene scene = *this;
    if (contents->network) {
        const auto show = [&] { scene.shown = showGraph(*contents->network, *scene.analysis, next.graph); };
        if (!analysis || next.entry != viewpoint.entry || next.givenShapes != viewpoint.givenShapes) {
            const std::shared_ptr<Analysis> fresh = analyze(contents->network, next);
            scene.analysis = fresh;
            sideBySide([&] { fresh->summary = summarize(*contents->network, fresh->entry); }, show);
        } else {
            show();
        }
    }
    scene.viewpoint = std::move(next);
    return scene;
}

Scene Scene::withModel(const Snapshot& model) const {
    const auto next = std::make_shared<const Contents>(model, counterpartOf(*contents, *model));
    if (!contents->network || !next->network) {
        return of(next);
    }
    const Network& before = *contents->network;
    const Network& after = *next->network;
    const std::vector<EntryPoint>& entries = after.entryPoints();
    const auto entry = std::ranges::find(entries, analysis->entry.key, &EntryPoint::key);
    Viewpoint same = viewpoint;
    same.entry = entry != entries.end() ? static_cast<int>(entry - entries.begin()) : 0;
    if (!next->sharesNodeIdsWith(*contents) || !asksForSameShapes(*this, after, entries[same.entry])) {
        same.givenShapes = impliedShapes(after, entries[same.entry].inputs);
    }
    if (same.graph.kind != GraphChoice::Kind::Raw) {
        same.graph = {GraphChoice::Kind::Signature, same.entry};
    }
    if (shown->isFunction()) {
        const std::vector<std::string>& names = after.library().names();
        if (const auto name = std::ranges::find(names, before.library().names()[shown->choice.index]);
            name != names.end()) {
            same.graph = {GraphChoice::Kind::Function, static_cast<int>(name - names.begin())};
        }
    }
    return of(next, std::move(same));
}

Item Scene::opItem(Output tensor) const {
    const bool isInRawGraph = tensor.node < contents->network->metaGraph().graph->size();
    const bool isInSignature = shown->choice.kind == GraphChoice::Kind::Signature && shown->isListed[tensor.node];
    return Item::ofOp(isInRawGraph && !isInSignature ? GraphChoice{GraphChoice::Kind::Raw}
                                                     : GraphChoice{GraphChoice::Kind::Signature, viewpoint.entry},
                      tensor);
}

Item Scene::linkTo(Output tensor) const {
    const auto weight = contents->weightOfNode.find(tensor.node);
    if (!shown->isListed[tensor.node] && weight != contents->weightOfNode.end()) {
        return {Item::Kind::Weight, weight->second};
    }
    return Item::ofOp(shown->choice, tensor);
}

}  // namespace tensorscope::ui
