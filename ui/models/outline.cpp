#include "ui/models/outline.h"

#include "core/base/progress.h"
#include "ui/models/ops_table.h"
#include "ui/models/weights_table.h"
#include "ui/style/wording.h"

#include <span>
#include <unordered_map>

namespace tensorscope::ui {
namespace {

constexpr std::size_t mostChildren = 1000;
constexpr int deepestScope = 24;
/// A section or a search with no more leaves than this shows them all at once.
constexpr std::size_t fewLeaves = 24;
constexpr std::size_t fewMatches = 200;

struct Leaf {
    /// What is left of its name below the entry that it goes under.
    std::string_view path;
    /// Without its text.
    Cell cell;
    Item item;
    bool endsInType = false;
};

/// Leaves are large, so they stay where they are while they are sorted into scopes.
using Scope = std::vector<Leaf*>;

/// By the first part of their paths, in the order of first appearance. A leaf with no further part is alone.
std::vector<Scope> groupByScope(const Scope& leaves, bool maySplit) {
    std::vector<Scope> scopes;
    std::unordered_map<std::string_view, std::size_t> positions;
    for (Leaf* leaf : leaves) {
        const std::size_t slash = maySplit ? leaf->path.find('/') : std::string_view::npos;
        const std::string_view name = slash == std::string_view::npos ? "" : leaf->path.substr(0, slash + 1);
        const std::size_t position =
            name.empty() ? scopes.size() : positions.try_emplace(name, scopes.size()).first->second;
        if (position == scopes.size()) {
            scopes.emplace_back();
        }
        scopes[position].push_back(leaf);
    }
    return scopes;
}

/// The longest run of whole scopes that all the paths start with, with its last slash.
std::string_view commonScope(const Scope& leaves) {
    std::string_view common = leaves.front()->path;
    for (const Leaf* leaf : leaves) {
        common = common.substr(0, std::ranges::mismatch(common, leaf->path).in1 - common.begin());
    }
    return common.substr(0, common.rfind('/') + 1);
}

Leaf leafOf(std::string_view name, const Node& node, GraphChoice choice, NodeId id) {
    const std::string_view own = name.substr(name.rfind('/') + 1);
    const bool endsInType = own == node.opName || own.starts_with(node.opName + '_');
    return {name,
            {.note = endsInType ? QString() : shown(node.opName), .icon = "op"},
            Item::ofOp(choice, {id, 0}),
            endsInType};
}

class OutlineBuilder {
public:
    OutlineBuilder(const Scene& scene, const Query& filter, const Progress& progress)
        : scene_(scene), filter_(filter), progress_(progress) {}

    Outline build() && {
        if (!scene_.shown) {
            addWeights();
            return std::move(outline_);
        }
        const Network& network = *scene_.contents->network;
        // Room that stays unused costs nothing, while growing moves every entry.
        outline_.entries.reserve(2 * (scene_.shown->listed.size() + scene_.contents->weights.size()));
        addGraphs(network);
        addOps();
        addWeights();
        addOpsOfRawGraph(network);
        addFunctions(network.library());
        addCollectionsAndAssets(network.metaGraph());
        return std::move(outline_);
    }

private:
    int add(int parent, Cell cell, std::optional<Item> item = {}, bool isOpen = false) {
        const int id = static_cast<int>(outline_.entries.size());
        const int row = static_cast<int>(outline_.entries[parent].children.size());
        outline_.entries[parent].children.push_back(id);
        outline_.entries.push_back({std::move(cell), item, isOpen, false, parent, row});
        return id;
    }

    bool isWanted(Query::Texts texts) const {
        progress_.check();
        return filter_.matches(texts);
    }

    /// For what has only a name to be found by.
    void offer(std::vector<Leaf>& leaves, Leaf leaf) const {
        if (isWanted([&](SearchField field) { return std::string(field == SearchField::Name ? leaf.path : ""); })) {
            leaves.push_back(std::move(leaf));
        }
    }

    void addSection(const QString& title, std::vector<Leaf> leaves, bool isOpen) {
        if (leaves.empty()) {
            return;
        }
        const bool opensAll = leaves.size() <= (filter_.isEmpty() ? fewLeaves : fewMatches);
        const Cell cell{.text = title, .note = countText(std::ssize(leaves)), .isHeading = true};
        Scope all;
        for (Leaf& leaf : leaves) {
            all.push_back(&leaf);
        }
        addScopes(add(0, cell, {}, isOpen || !filter_.isEmpty()), all, 0, opensAll);
    }

    void addScopes(int parent, const Scope& leaves, int depth, bool opensAll) {
        const std::vector<Scope> scopes = groupByScope(leaves, depth < deepestScope);
        int holder = parent;
        for (std::size_t index = 0; index < scopes.size(); ++index) {
            if (scopes.size() > mostChildren && index % mostChildren == 0) {
                const auto last = static_cast<Index>(std::min(index + mostChildren, scopes.size()));
                const QString range = countText(static_cast<Index>(index) + 1) + " – " + countText(last);
                holder = add(parent, {.text = range, .tone = Tone::Muted, .icon = "list"}, {}, index == 0);
            }
            addScope(holder, scopes[index], depth, opensAll, scopes.size() <= 2);
        }
    }

    void addScope(int parent, const Scope& leaves, int depth, bool opensAll, bool isNearlyAlone) {
        if (leaves.size() == 1) {
            leaves[0]->cell.text = shown(leaves[0]->path);
            const int id = add(parent, std::move(leaves[0]->cell), leaves[0]->item);
            outline_.entries[id].endsInType = leaves[0]->endsInType;
            return;
        }
        const std::string_view name = commonScope(leaves);
        for (Leaf* leaf : leaves) {
            leaf->path.remove_prefix(name.size());
        }
        const Cell cell{
            .text = shown(name.substr(0, name.size() - 1)), .note = countText(std::ssize(leaves)), .icon = "folder"};
        addScopes(add(parent, cell, {}, opensAll || isNearlyAlone), leaves, depth + 1, opensAll);
    }

    void addGraphs(const Network& network) {
        if (!filter_.isEmpty()) {
            return;
        }
        const std::vector<EntryPoint>& entries = network.entryPoints();
        const int section =
            add(0, {.text = entries[0].key.empty() ? "Graph" : "Signatures", .isHeading = true}, {}, true);
        for (int index = 0; index < std::ssize(entries); ++index) {
            const GraphChoice choice{GraphChoice::Kind::Signature, index};
            const bool isOpen =
                index == scene_.viewpoint.entry && entries[index].inputs.size() + entries[index].outputs.size() <= 6;
            const int entry =
                add(section, {.text = graphTitle(network, choice), .icon = "signature"}, Item::ofGraph(choice), isOpen);
            addEndpoints(entry, entries[index].inputs, choice, "input");
            addEndpoints(entry, entries[index].outputs, choice, "output");
        }
        const GraphChoice raw{GraphChoice::Kind::Raw};
        add(section,
            {.text = graphTitle(network, raw), .note = countText(network.metaGraph().graph->size()), .icon = "graph"},
            Item::ofGraph(raw));
    }

    void addEndpoints(int parent, std::span<const Endpoint> endpoints, GraphChoice choice, const char* icon) {
        for (const Endpoint& endpoint : endpoints.first(std::min(endpoints.size(), mostChildren))) {
            add(parent, {.text = shown(endpoint.name), .note = shown(likelyShape(endpoint)), .icon = icon},
                endpoint.tensor.node == noNode ? std::nullopt : std::optional(Item::ofOp(choice, endpoint.tensor)));
        }
    }

    void addOps() {
        const ShownGraph& graph = *scene_.shown;
        std::vector<Leaf> listed;
        listed.reserve(graph.listed.size());
        for (const NodeId id : graph.listed) {
            if (isWanted([&](SearchField field) { return graph.searchText(id, field); })) {
                listed.push_back(leafOf(graph.nodeName(id), (*graph.graph)[id], graph.choice, id));
            }
        }
        const bool isSignature = graph.choice.kind == GraphChoice::Kind::Signature;
        addSection(isSignature          ? "Ops"
                   : graph.isFunction() ? "Ops of the function"
                                        : "Ops of the raw graph",
                   std::move(listed), true);
    }

    void addOpsOfRawGraph(const Network& network) {
        const ShownGraph& graph = *scene_.shown;
        if (filter_.isEmpty() || graph.choice.kind == GraphChoice::Kind::Raw) {
            return;
        }
        const Graph& raw = *network.metaGraph().graph;
        std::vector<Leaf> others;
        for (NodeId id = 0; id < raw.size(); ++id) {
            const NodeFacts& facts = (*scene_.analysis->facts)[id];
            if ((graph.isFunction() || !graph.isListed[id]) &&
                isWanted([&](SearchField field) { return searchText(raw, id, facts, field); })) {
                others.push_back(leafOf(raw[id].name, raw[id], {GraphChoice::Kind::Raw}, id));
            }
        }
        addSection("In the raw graph", std::move(others), true);
    }

    void addWeights() {
        using Role = StoredTensor::Role;
        const std::vector<Weight>& weights = scene_.contents->weights;
        const std::pair<Role, QString> sections[] = {{Role::Parameter, weightsTitle(*scene_.contents)},
                                                     {Role::OptimizerState, "Optimizer state"},
                                                     {Role::Bookkeeping, "Bookkeeping"}};
        for (const auto& [role, title] : sections) {
            std::vector<Leaf> leaves;
            for (int index = 0; index < std::ssize(weights); ++index) {
                const Weight& weight = weights[index];
                if (weight.role() == role && isWanted([&](SearchField field) { return searchText(weight, field); })) {
                    const Cell cell = weight.damage.empty() ? Cell{.note = shown(weight.shape), .icon = "variable"}
                                                            : weightCell(weight, {});
                    leaves.push_back({weight.label, cell, {Item::Kind::Weight, index}});
                }
            }
            const bool isMainSection =
                role == Role::Parameter && (!scene_.shown || scene_.shown->listed.size() < fewLeaves / 2);
            addSection(title, std::move(leaves), isMainSection);
        }
    }

    void addFunctions(const FunctionLibrary& library) {
        std::vector<Leaf> leaves;
        for (int index = 0; index < std::ssize(library.names()); ++index) {
            offer(leaves,
                  {library.names()[index], {.icon = "function"}, Item::ofGraph({GraphChoice::Kind::Function, index})});
        }
        addSection("Functions", std::move(leaves), scene_.shown->isFunction());
    }

    void addCollectionsAndAssets(const MetaGraph& metaGraph) {
        std::vector<Leaf> collections;
        for (int index = 0; index < std::ssize(metaGraph.collections); ++index) {
            const Collection& collection = metaGraph.collections[index];
            offer(collections, {collection.name,
                                {.note = countText(std::ssize(collection.entries)), .icon = "list"},
                                {Item::Kind::Collection, index}});
        }
        addSection("Collections", std::move(collections), false);
        std::vector<Leaf> assets;
        for (int index = 0; index < std::ssize(metaGraph.assets); ++index) {
            offer(assets, {metaGraph.assets[index].fileName, {.icon = "file"}, {Item::Kind::Asset, index}});
        }
        addSection("Assets", std::move(assets), false);
    }

    const Scene& scene_;
    const Query& filter_;
    const Progress& progress_;
    Outline outline_;
};

}  // namespace

Outline outlineOf(const Scene& scene, const Query& filter, const Progress& progress) {
    return OutlineBuilder(scene, filter, progress).build();
}

}  // namespace tensorscope::ui
