#include "core/analysis/diagram/hierarchy.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace tensorscope {
namespace {

constexpr int deepestScope = 24;
constexpr std::size_t mostMembers = 600;

/// Links whose ends are still positions among the ops.
std::vector<Link> linksOf(const Graph& graph, std::span<const DrawnOp> ops) {
    std::vector<int> positions(graph.size(), -1);
    for (int i = 0; i < std::ssize(ops); ++i) {
        positions[ops[i].id] = i;
    }
    std::vector<Link> links;
    for (int to = 0; to < std::ssize(ops); ++to) {
        const auto add = [&](Output tensor, bool isControl) {
            if (tensor.node != noNode && positions[tensor.node] >= 0) {
                const bool closesLoop = graph[tensor.node].opName.ends_with("NextIteration");
                links.push_back({positions[tensor.node], to, tensor, isControl, closesLoop});
            }
        };
        for (const Output input : ops[to].inputs) {
            add(input, false);
        }
        for (const NodeId control : ops[to].controls) {
            add({control, 0}, true);
        }
    }
    return links;
}

class Grouping {
public:
    Grouping(Hierarchy& hierarchy, const Graph& graph, std::span<const DrawnOp> ops)
        : hierarchy_(hierarchy), parts_(hierarchy.parts), graph_(graph), ops_(ops), passing_(ops.size() + 1) {
        std::vector<int> lastUses(ops.size());
        for (const Link& link : hierarchy.links) {
            lastUses[link.from] = std::max(lastUses[link.from], link.to);
        }
        for (int op = 0; op < std::ssize(ops); ++op) {
            ++passing_[op + 1];
            --passing_[std::max(op, lastUses[op]) + 1];
        }
        std::partial_sum(passing_.begin(), passing_.end(), passing_.begin());
    }

    void build() {
        Members all(ops_.size());
        std::iota(all.begin(), all.end(), 0);
        parts_.reserve(ops_.size() + 1);
        parts_.push_back({Part::Kind::Scope});
        addMembers(0, byScope(all, {}), {});
        parts_[0].end = static_cast<PartId>(parts_.size());
    }

private:
    /// Positions among the ops.
    using Members = std::vector<int>;

    struct Level {
        /// Where the names go on.
        std::size_t offset = 0;
        int depth = 0;
    };

    std::string_view restOf(int op, std::size_t offset) const {
        return ops_[op].name.substr(std::min(offset, ops_[op].name.size()));
    }

    std::string_view scopeOf(int op, std::size_t offset) const {
        const std::string_view rest = restOf(op, offset);
        return rest.substr(0, rest.find('/'));
    }

    /// An op that is named like a scope, as a variable is, lies in that scope.
    std::vector<Members> byScope(const Members& ops, Level level) const {
        std::vector<Members> scopes;
        std::unordered_map<std::string_view, std::size_t> found;
        for (const int op : ops) {
            const std::string_view scope = level.depth < deepestScope ? scopeOf(op, level.offset) : "";
            const std::size_t index =
                scope.empty() ? scopes.size() : found.try_emplace(scope, scopes.size()).first->second;
            (index == scopes.size() ? scopes.emplace_back() : scopes[index]).push_back(op);
        }
        return scopes;
    }

    PartId begin(Part part) {
        const auto id = static_cast<PartId>(parts_.size());
        parts_[part.parent].members.push_back(id);
        parts_.push_back(std::move(part));
        return id;
    }

    void finish(PartId id) {
        Part& part = parts_[id];
        Part& parent = parts_[part.parent];
        part.end = static_cast<PartId>(parts_.size());
        parent.ops += part.ops;
        parent.heavyOps += part.heavyOps;
        if (parent.node == noNode || part.family < parent.family) {
            parent.node = part.node;
            parent.family = part.family;
        }
    }

    void addOp(PartId parent, int op, Level level) {
        const NodeId node = ops_[op].id;
        const auto [known, isNew] = families_.try_emplace(graph_[node].opName);
        const OpFamily family = isNew ? known->second = familyOf(known->first) : known->second;
        const std::string_view name = restOf(op, level.offset);
        const PartId id = begin({.parent = parent,
                                 .name = name.empty() ? ops_[op].name.substr(ops_[op].name.rfind('/') + 1) : name,
                                 .node = node,
                                 .family = family,
                                 .ops = 1,
                                 .heavyOps = family <= OpFamily::Product ? 1 : 0});
        hierarchy_.partOfNode[node] = id;
        finish(id);
    }

    void addScope(PartId parent, const Members& ops, Level level) {
        Level inner{level.offset, level.depth + 1};
        std::string_view scope = scopeOf(ops.front(), inner.offset);
        while (!scope.empty() && std::ranges::all_of(ops, [&](int op) { return scopeOf(op, inner.offset) == scope; })) {
            inner.offset += scope.size() + 1;
            scope = scopeOf(ops.front(), inner.offset);
        }
        const std::string_view name = ops_[ops.front()].name.substr(level.offset, inner.offset - level.offset - 1);
        const PartId id = begin({Part::Kind::Scope, parent, name});
        addMembers(id, byScope(ops, inner), inner);
        finish(id);
    }

    /// Near its full length, a section ends where the fewest tensors pass.
    std::size_t sectionLength(std::span<const Members> rest, std::size_t longest) const {
        if (rest.size() <= longest + longest / 4) {
            return rest.size();
        }
        std::size_t best = longest;
        for (std::size_t length = longest; length > longest * 3 / 4; --length) {
            best = passing_[rest[length].front()] < passing_[rest[best].front()] ? length : best;
        }
        return best;
    }

    void addMembers(PartId parent, std::span<const Members> members, Level level) {
        if (members.size() <= mostMembers) {
            for (const Members& ops : members) {
                ops.size() == 1 ? addOp(parent, ops.front(), level) : addScope(parent, ops, level);
            }
            return;
        }
        const std::size_t longest = std::max(mostMembers / 3, members.size() * 3 / 2 / mostMembers);
        while (!members.empty()) {
            const std::size_t length = sectionLength(members, longest);
            const PartId id = begin({Part::Kind::Section, parent});
            addMembers(id, members.first(length), level);
            finish(id);
            members = members.subspan(length);
        }
    }

    Hierarchy& hierarchy_;
    std::vector<Part>& parts_;
    const Graph& graph_;
    std::span<const DrawnOp> ops_;
    /// For each op, how many earlier ones are still needed.
    std::vector<int> passing_;
    std::unordered_map<std::string_view, OpFamily> families_;
};

}  // namespace

Hierarchy::Hierarchy(const Graph& graph, std::span<const DrawnOp> ops)
    : links(linksOf(graph, ops)), partOfNode(graph.size(), noPart) {
    Grouping(*this, graph, ops).build();
    for (Link& link : links) {
        link.from = partOfNode[ops[link.from].id];
        link.to = partOfNode[ops[link.to].id];
    }
}

std::vector<bool> Hierarchy::openAtFirst() const {
    constexpr int smallGraph = 24;
    const int allOps = parts.front().ops;
    // The plumbing of a loop would bury the few products of a recurrent cell.
    constexpr int largestCell = 8;
    std::vector<bool> isCell(parts.size());
    for (const Link& link : links) {
        if (const PartId loop = parts[link.from].parent; link.closesLoop) {
            isCell[loop] = parts[loop].kind == Part::Kind::Scope && parts[loop].heavyOps <= largestCell;
        }
    }
    std::ptrdiff_t room = 1500;
    std::vector<bool> isOpen(parts.size());
    for (PartId id = 0; id < std::ssize(parts); id = isOpen[id] ? id + 1 : parts[id].end) {
        const Part& part = parts[id];
        const bool isDetail = part.isLayer() || (part.kind == Part::Kind::Scope && part.heavyOps == 0);
        const bool isTraining = part.name.starts_with("gradient") && 10 * part.ops < 9 * allOps;
        const bool isWanted =
            allOps <= smallGraph || (!isCell[id] && !isTraining && (!isDetail || 2 * part.ops > allOps));
        isOpen[id] = id == 0 || (part.isGroup() && isWanted && room > 0);
        room -= isOpen[id] ? std::ssize(part.members) : 0;
    }
    return isOpen;
}

std::vector<bool> Hierarchy::trace(PartId start, bool upstream) const {
    // Each part's links form a list, which takes no allocation of its own.
    std::vector<int> firstLink(parts.size(), -1);
    std::vector<int> nextLink;
    for (const Link& link : links) {
        nextLink.push_back(std::exchange(firstLink[upstream ? link.to : link.from], std::ssize(nextLink)));
    }
    std::vector<bool> isReached(parts.size());
    std::vector<PartId> waiting(parts[start].end - start);
    std::iota(waiting.begin(), waiting.end(), start);
    while (!waiting.empty()) {
        const PartId id = waiting.back();
        waiting.pop_back();
        for (int link = isReached[id] ? -1 : firstLink[id]; link >= 0; link = nextLink[link]) {
            waiting.push_back(upstream ? links[link].from : links[link].to);
        }
        for (PartId around = id; around != noPart && !isReached[around]; around = parts[around].parent) {
            isReached[around] = true;
        }
    }
    return isReached;
}

}  // namespace tensorscope
