#include "core/analysis/diagram/diagram.h"

#include "core/model/likely_outputs.h"
#include "core/ops/builtin_ops.h"

#include <QRectF>
#include <QTest>

#include <random>

using namespace tensorscope;

namespace {

/// A graph of which every node is drawn.
struct Drawn {
    explicit Drawn(std::vector<Node> nodes) : graph(std::move(nodes)), hierarchy(graph, opsOf(graph)) {}

    static std::vector<DrawnOp> opsOf(const Graph& graph) {
        std::vector<DrawnOp> ops;
        for (NodeId id = 0; id < graph.size(); ++id) {
            ops.push_back({id, graph[id].name, graph[id].inputs});
        }
        return ops;
    }

    Diagram arranged(const std::vector<bool>& isOpen) const {
        Progress progress;
        const auto measure = [](const Box& box) { return Extent{60.0 + box.part % 5 * 20, 24.0 + box.part % 3 * 16}; };
        return arrange(hierarchy, isOpen, measure, progress);
    }
    Diagram allOpen() const { return arranged(std::vector<bool>(hierarchy.parts.size(), true)); }
    PartId partNamed(std::string_view name) const { return hierarchy.partOfNode[graph.find(name)]; }

    Graph graph;
    Hierarchy hierarchy;
};

Node node(const std::string& name, const std::string& op, const std::vector<NodeId>& inputs = {}) {
    Node made{name, op, builtinOps().find(op)};
    for (const NodeId input : inputs) {
        made.inputs.push_back({input, 0});
    }
    return made;
}

std::vector<Node> residualChain(int blocks) {
    std::vector<Node> nodes{node("x", "Placeholder")};
    for (int block = 0; block < blocks; ++block) {
        const int last = 3 * block;
        nodes.push_back(node(fmt::format("product{}", block), "MatMul", {last}));
        nodes.push_back(node(fmt::format("relu{}", block), "Relu", {last + 1}));
        nodes.push_back(node(fmt::format("sum{}", block), "AddV2", {last, last + 2}));
    }
    return nodes;
}

QRectF rectOf(const Box& box) {
    return {box.corner.x, box.corner.y, box.size.width, box.size.height};
}

/// Empty if boxes lie apart within their frames, and wires join their ends without touching a card.
std::string faultIn(const Diagram& diagram) {
    const auto inner = [](const Box& box) { return rectOf(box).adjusted(0.1, 0.1, -0.1, -0.1); };
    for (const Box& box : std::span(diagram.boxes).subspan(1)) {
        const auto overlaps = [&](const Box& other) {
            return &other != &box && other.parent == box.parent && inner(other).intersects(inner(box));
        };
        if (!rectOf(diagram.boxes[box.parent]).contains(inner(box)) || std::ranges::any_of(diagram.boxes, overlaps)) {
            return fmt::format("part {} is out of place", box.part);
        }
    }
    for (const Wire& wire : diagram.wires) {
        const std::vector<Point>& points = wire.route.points;
        if (!inner(diagram.boxes[wire.from]).contains(points.front().x, points.front().y - 1) ||
            !inner(diagram.boxes[wire.to]).contains(points.back().x, points.back().y + 1)) {
            return fmt::format("the wire from box {} to {} misses an end", wire.from, wire.to);
        }
        for (std::size_t i = 1; i < points.size(); ++i) {
            const QRectF hop(QPointF(points[i - 1].x, points[i - 1].y), QPointF(points[i].x, points[i].y));
            const QRectF covered = hop.normalized().adjusted(-0.01, -0.01, 0.01, 0.01);
            const auto isHit = [&](const Box& box) { return !box.isOpen && inner(box).intersects(covered); };
            if (std::ranges::any_of(diagram.boxes, isHit)) {
                return fmt::format("the wire from box {} to {} crosses a card", wire.from, wire.to);
            }
        }
    }
    return {};
}

}  // namespace

class DiagramTest : public QObject {
    Q_OBJECT

private slots:
    void nothingOverlapsInAnyGraph() {
        for (unsigned seed = 0; seed < 60; ++seed) {
            std::mt19937 random(seed);
            const int count = static_cast<int>(seed);
            std::vector<Node> nodes;
            for (int id = 0; id < count; ++id) {
                const std::array scopes{"", "", "a/", "a/b/", "a/c/", "d/", "d/e/f/", "a//"};
                std::vector<NodeId> inputs(random() % 4);
                // Every third graph has cycles.
                std::ranges::generate(inputs, [&] { return random() % (seed % 3 == 0 ? count : id + 1); });
                nodes.push_back(node(scopes.at(random() % scopes.size()) + std::to_string(id), "AddN", inputs));
            }
            const Drawn drawn(nodes);
            std::vector<bool> isOpen{true};
            while (isOpen.size() < drawn.hierarchy.parts.size()) {
                isOpen.push_back(random() % 4 != 0);
            }
            QCOMPARE(QString::fromStdString(faultIn(drawn.arranged(isOpen))), "");
        }
    }

    void theLongestPathIsStraight() {
        const Diagram diagram = Drawn(residualChain(20)).allOpen();
        for (std::size_t box = 2; box < diagram.boxes.size(); ++box) {
            QVERIFY(std::abs(rectOf(diagram.boxes[box]).center().x() - rectOf(diagram.boxes[1]).center().x()) < 0.01);
            QVERIFY(diagram.boxes[box].corner.y > diagram.boxes[box - 1].corner.y);
        }
    }

    void framesAreStackedAndNotStaggered() {
        // Each scope is entered at one side and left at the other.
        std::vector<Node> nodes{node("x", "Placeholder")};
        for (int block = 0; block < 12; ++block) {
            const int last = 4 * block;
            nodes.push_back(node(fmt::format("block{}/in", block), "Relu", {last}));
            nodes.push_back(node(fmt::format("block{}/aside", block), "Relu", {last + 1}));
            nodes.push_back(node(fmt::format("block{}/end", block), "Relu", {last + 2}));
            nodes.push_back(node(fmt::format("block{}/out", block), "Relu", {last + 1}));
        }
        const Diagram diagram = Drawn(nodes).allOpen();
        double widest = 0;
        for (const Box& box : std::span(diagram.boxes).subspan(1)) {
            widest = std::max(widest, box.size.width);
        }
        QVERIFY(diagram.boxes.front().size.width <= widest + 33);
    }

    void manyInputsOfOneOpMakeABlockNotARow() {
        std::vector<Node> nodes{node("sum", "AddN")};
        for (int id = 1; id <= 120; ++id) {
            nodes.push_back(node(std::to_string(id), "Const"));
            nodes.front().inputs.push_back({id, 0});
        }
        const Diagram diagram = Drawn(nodes).allOpen();
        QCOMPARE(QString::fromStdString(faultIn(diagram)), "");
        QVERIFY(diagram.boxes.front().size.width < 30 * 140);
    }

    void scopesBecomeGroups() {
        const Drawn drawn({node("x", "Placeholder"), node("net/one/Relu", "Relu", {0}),
                           node("net/one/Conv2D", "Conv2D", {1}), node("alone/Tanh", "Tanh", {2})});
        const std::vector<Part>& parts = drawn.hierarchy.parts;
        const Part& group = parts[parts[drawn.partNamed("net/one/Relu")].parent];
        QVERIFY(group.name == "net/one" && group.ops == 2 && group.parent == 0);
        QVERIFY(group.family == OpFamily::Convolution && group.node == 2);
        QCOMPARE(parts[drawn.partNamed("alone/Tanh")].parent, 0);
    }

    void aLargeFlatGraphIsCutBetweenBlocksAndOpensAtItsStart() {
        const Drawn drawn(residualChain(2000));
        const std::vector<Part>& parts = drawn.hierarchy.parts;
        const std::vector<PartId>& sections = parts.front().members;
        for (const PartId section : sections) {
            QVERIFY(parts[section].kind == Part::Kind::Section && parts[section].ops <= 250);
            QVERIFY(drawn.graph[parts[parts[section].members.back()].node].opName == "AddV2");
        }
        const std::vector<bool> isOpen = drawn.hierarchy.openAtFirst();
        QVERIFY(isOpen[sections.front()] && !isOpen[sections.back()]);
    }

    void aTraceGoesOneWay() {
        const Drawn drawn({node("x", "Placeholder"), node("a/left", "Relu", {0}), node("a/right", "Relu", {0}),
                           node("end", "Relu", {1})});
        // The parts are the whole, x, a, left, right and end.
        QCOMPARE(drawn.hierarchy.trace(drawn.partNamed("a/left"), true),
                 (std::vector<bool>{true, true, true, true, false, false}));
        QCOMPARE(drawn.hierarchy.trace(drawn.partNamed("a/left"), false),
                 (std::vector<bool>{true, false, true, true, false, true}));
    }

    void machineryIsWhatOnlyServesTrainingAndSaving() {
        const Graph graph({node("x", "Placeholder"), node("w", "VariableV2"), node("loss", "MatMul", {0, 1}),
                           node("zeros", "Const"), node("w/Assign", "Assign", {1, 3}),
                           node("gradients/loss", "Neg", {2})});
        QCOMPARE(machineryOf(graph), (std::vector<bool>{false, false, false, true, true, true}));
    }
};

QTEST_APPLESS_MAIN(DiagramTest)
#include "diagram_test.moc"
