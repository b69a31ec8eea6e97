#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/formats/open.h"
#include "core/graph/kernel_runner.h"
#include "core/model/tracing.h"
#include "core/ops/array/scatter.h"
#include "core/ops/building.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/tensors.h"

#include <QDir>

#include <limits>

using namespace tensorscope;

namespace {

Tensor ints(const Indices& values) {
    return indexVector(DType::Int32, values);
}

Tensor runOp(std::string_view op, const Tensors& inputs, const Attributes& attributes = {}) {
    TestGraph graph;
    std::vector<Operand> operands;
    for (const Tensor& input : inputs) {
        operands.emplace_back(graph.placeholder(input.dtype(), Shape::unknown()));
    }
    const Operation operation = graph.add(op, operands, attributes);
    return runOnce(graph.graph()[operation.id], inputs).front();
}

/// Makes one of a node's inputs or attributes wrong, most of the time.
class Spoiler {
public:
    void spoil(Node& node, Tensors& inputs) {
        const AttributeDef* attribute = node.op->attributeDefs.empty() ? nullptr : &oneOf(node.op->attributeDefs);
        if (attribute != nullptr && attribute->kind == "int" && below(3) == 0) {
            node.attributes = node.attributes.with(std::string(attribute->name), number(DType::Int64));
            return;
        }
        Tensor& input = inputs[below(std::ssize(inputs))];
        const bool holdsIndices = input.dtype() == DType::Int32 || input.dtype() == DType::Int64;
        input = holdsIndices && input.count() > 0 && below(3) > 0 ? withOtherNumber(input) : inOtherShape(input);
    }

private:
    Index below(Index limit) { return static_cast<Index>(random_() % limit); }

    template <class T>
    const T& oneOf(const std::vector<T>& items) {
        return items[below(std::ssize(items))];
    }

    /// Small, or too large for any machine: a size in between would be granted, and take seconds to fill.
    Index number(DType dtype) {
        using Limits = std::numeric_limits<Index>;
        const bool isHuge = dtype == DType::Int64 && below(3) == 0;
        return isHuge ? oneOf(Indices{Limits::min(), Limits::max(), Index{1} << 62, Index{1} << 45}) : below(12) - 4;
    }

    Tensor withOtherNumber(const Tensor& tensor) {
        Indices values = tensor.toIndices();
        values[below(tensor.count())] = number(tensor.dtype());
        return Tensor::ofIndices(tensor.dtype(), tensor.shape(), values);
    }

    Tensor inOtherShape(const Tensor& tensor) {
        Shape shape = tensor.shape();
        if (shape.rank() == 0 || below(4) == 0) {
            shape.insert(below(shape.rank() + 1), below(3));
        } else if (below(3) == 0) {
            shape.erase(below(shape.rank()));
        } else {
            shape.set(below(shape.rank()), below(5));
        }
        Tensor other = Tensor::zeros(tensor.dtype(), shape);
        copyElements(other, 0, tensor, 0, std::min(other.count(), tensor.count()));
        return other;
    }

    std::mt19937 random_{1};
};

/// Runs a recorded case node by node, and shows each op that computes with its inputs.
void forEachCall(const Graph& graph, Callback<void(const Node&, const Tensors&)> visit) {
    std::vector<Tensors> values(graph.size());
    for (const NodeId id : dependencyOrder(graph.nodes(), allNodes(graph))) {
        const Node& node = graph[id];
        if (node.inputs.empty()) {
            values[id] = {constantOf(isPlaceholder(node) ? graph[graph.find("fed/" + node.name)] : node)->read()};
            continue;
        }
        Tensors inputs;
        for (const Output input : node.inputs) {
            inputs.push_back(values[input.node][input.index]);
        }
        visit(node, inputs);
        values[id] = runOnce(node, inputs);
    }
}

}  // namespace

class ArrayTest : public QObject {
    Q_OBJECT

private slots:
    void resultsShareMemory() {
        const Tensor x = counting(DType::Float32, {4, 3});
        const float* third = x.data<float>() + 6;
        QCOMPARE(runOp("Reshape", {x, ints({-1})}).bytes(), x.bytes());
        QCOMPARE(runOp("Tile", {x, ints({1, 1})}).bytes(), x.bytes());
        QCOMPARE(runOp("Slice", {x, ints({2, 0}), ints({2, -1})}).data<float>(), third);
        QCOMPARE(runOp("StridedSlice", {x, ints({2}), ints({4}), ints({1})}).data<float>(), third);
    }

    void updatesLeaveTheirInputAlone() {
        const Tensor x = counting(DType::Int32, {3});
        QCOMPARE(runOp("TensorScatterAdd", {x, ints({1}).reshaped({1, 1}), ints({7})}).toIndices(), (Indices{0, 8, 2}));
        QCOMPARE(x.toIndices(), (Indices{0, 1, 2}));
    }

    void refusedScattersChangeNothing() {
        Tensor x = counting(DType::Int32, {3});
        VERIFY_ERROR(scatter(x, ints({1, 3}), ints({5, 5}), Combine::Add), "index 3, at position 1, is not in [0, 3)");
        VERIFY_ERROR(scatter(x, ints({1, 2}), ints({5, 0}), Combine::Divide), "divided by zero");
        QCOMPARE(x.toIndices(), (Indices{0, 1, 2}));
    }

    void theLastUpdateWinsOnAllWorkers() {
        const Tensor updates = counting(DType::Int32, {4000, 64});
        Indices rows = countingIndices(4000);
        std::ranges::transform(rows, rows.begin(), [](Index i) { return i % 10; });
        Tensor x = Tensor::zeros(DType::Int32, {10, 64});
        scatter(x, ints(rows), updates, Combine::Assign);
        QVERIFY(identical(x, updates.part(3990 * 64, {10, 64})));
    }

    void knownSizesSurviveAnUnknownBatch() {
        TestGraph graph;
        const Operation x = graph.placeholder(DType::Float32, {unknownSize, 7, 5});
        const Operation sizes = graph.add("Gather", {graph.add("Shape", {x}), graph.constant(ints({2, 0, 1}))});
        QCOMPARE(graph.fact(graph.add("Reshape", {x, sizes})).shape, (Shape{5, unknownSize, 7}));
    }

    void aSliceFollowsItsIndexFromRunToRun() {
        TestGraph graph;
        const Operation i = graph.placeholder(DType::Int32, {1});
        const Operation row =
            graph.add("StridedSlice", {graph.constant(counting(DType::Int32, {3, 2})), i, i, graph.constant(ints({1}))},
                      {{"shrink_axis_mask", Index{1}}});
        const auto rowAt = [&](Index at) { return graph.fetch(row, {{i.asOutput(), ints({at})}}).toIndices(); };
        QCOMPARE(rowAt(0), (Indices{0, 1}));
        QCOMPARE(rowAt(-1), (Indices{4, 5}));
        VERIFY_ERROR(rowAt(3), "index 3 is out of range for an axis of size 3");
    }

    void wrongArgumentsGiveOnlyErrors_data() {
        QTest::addColumn<QString>("file");
        QTest::newRow("array") << "array.pb";
        QTest::newRow("sparse") << "sparse.pb";
    }

    /// A crash, or any exception but an Error, fails the test.
    void wrongArgumentsGiveOnlyErrors() {
        QFETCH(QString, file);
        const QDir folder(qEnvironmentVariable("ORACLE_CASES", QString::fromStdString(dataPath("ops"))));
        Progress progress;
        const Snapshot family = openModel(folder.filePath(file).toStdString(), progress);
        Spoiler spoiler;
        int refusals = 0;
        const auto trySpoiled = [&](const Node& original, const Tensors& given) {
            for (int round = 0; round < 40; ++round) {
                Node node = original;
                Tensors inputs = given;
                for (int change = 0; change <= round % 3; ++change) {
                    spoiler.spoil(node, inputs);
                }
                refusals += errorOf([&] { runOnce(node, inputs); }).isEmpty() ? 0 : 1;
            }
        };
        for (const MetaGraph& recorded : family->metaGraphs) {
            if (recorded.graph->find("refused") == noNode) {
                forEachCall(*recorded.graph, trySpoiled);
            }
        }
        QVERIFY(refusals > 1000);
    }
};

QTEST_GUILESS_MAIN(ArrayTest)
#include "array_test.moc"
