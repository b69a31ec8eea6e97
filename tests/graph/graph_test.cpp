#include "core/graph/attribute_parsing.h"
#include "core/graph/kernel_runner.h"
#include "core/graph/shape_inference.h"
#include "core/ops/builtin_ops.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>

using namespace tensorscope;

class GraphTest : public QObject {
    Q_OBJECT

    static Fact factOf(TestGraph& g, Operand tensor, const std::vector<GivenFact>& given = {}) {
        return inferShapes(g.graph(), g.library(), given)[tensor.asOutput().node].outputs[tensor.asOutput().index];
    }

private slots:
    void everyRowParsesAndHasASummary() {
        for (const Op* op : builtinOps().all()) {
            QVERIFY2(op->summary.ends_with('.'), std::string(op->name).c_str());
        }
    }

    void builderScopesAndNumbersNames() {
        TestGraph g;
        const Operation x = g.scalar(1.0F);
        for (int layer = 0; layer < 2; ++layer) {
            const GraphBuilder::Scope scope(g, "layer");
            g.add("Neg", {g.add("Neg", {x})});
        }
        g.add("Neg", {x});
        for (const char* name : {"layer/Neg", "layer/Neg_1", "layer_1/Neg", "layer_1/Neg_1", "Neg"}) {
            QVERIFY2(g.graph().find(name) != noNode, name);
        }
    }

    void builderDerivesAttributesFromAnInputList() {
        TestGraph g;
        const std::vector<Operand> parts{g.scalar(1.5), g.scalar(2.5).output(0), g.scalar(3.5)};
        const Operation packed = g.op("Pack").addInputList(asOutputs(parts)).build();
        QCOMPARE(g.graph()[packed.id].integer("N"), 3);
        QCOMPARE(g.graph()[packed.id].type("T"), DType::Float64);
        QCOMPARE(differenceBetween(g.fetch(packed), Tensor::vector<double>({1.5, 2.5, 3.5})), "");
    }

    void builderRefusesWhatCannotRun() {
        TestGraph g;
        VERIFY_ERROR(g.op("MatMull"), "Did you mean 'MatMul'");
        VERIFY_ERROR(g.add("AddV2", {g.scalar(1.0F), g.scalar(1)}), "must be float32, but is int32");
        VERIFY_ERROR(g.add("AddV2", {g.scalar(1.0F)}), "takes 2");
    }

    void partlyKnownShapesPassThroughSlicesAndPacks() {
        TestGraph g;
        const Operation x = g.placeholder(DType::Float32, {unknownSize, 6, 4});
        const auto list = [&](std::int32_t value) { return g.constant(Tensor::vector<std::int32_t>({value})); };
        const Operation shape = g.add("Shape", {x});
        const auto size = [&](int axis) {
            return g.add("StridedSlice", {shape, list(axis), list(axis + 1), list(1)},
                         {{"shrink_axis_mask", Index{1}}});
        };
        const std::vector<Operand> sizes{size(0), g.add("Mul", {size(1), size(2)})};
        const Operation flat = g.add("Reshape", {x, g.op("Pack").addInputList(asOutputs(sizes)).build()});
        QCOMPARE(factOf(g, flat).shape, (Shape{unknownSize, 24}));
        QCOMPARE(factOf(g, flat, {{x.asOutput(), {DType::Float32, {5, 6, 4}}}}).shape, (Shape{5, 24}));
    }

    void aLoopClaimsOnlyWhatHoldsInEveryIteration() {
        TestGraph g;
        const Operation enter =
            g.add("Enter", {g.placeholder(DType::Float32, {1, 3})}, {{"frame_name", std::string("f")}});
        const Operation merge = g.op("Merge").addInputList(std::vector(2, enter.asOutput())).build();
        const Operation twice =
            g.op("ConcatV2").addInputList(std::vector(2, merge.asOutput())).addInput(g.scalar(0)).build();
        g.replaceInput(merge, 1, g.add("NextIteration", {twice}));
        QCOMPARE(factOf(g, twice).shape, (Shape{unknownSize, 3}));
    }

    void sizeIsKnownWithoutValuesAndNeverWraps() {
        TestGraph g;
        const Operation huge = g.placeholder(DType::Bool, {Index{1} << 16, Index{1} << 16});
        QCOMPARE(g.fact(g.add("Size", {huge}, {{"out_type", DType::Int64}})).value.toIndex(), Index{1} << 32);
        VERIFY_ERROR(g.add("Size", {huge}), "4294967296 is too large for int32");
    }

    void inlinedTensorsAreNamedAfterTheirCallers() {
        TestGraph g;
        const FunctionName inner = g.define("inner", {DType::Float32}, [](TestGraph& f, const auto& x) {
            return std::vector<Operand>{f.add("Neg", {f.add("Square", {x[0]}, {}, "squared")})};
        });
        const FunctionName outer = g.define("outer", {DType::Float32}, [&](TestGraph& f, const auto& x) {
            return std::vector<Operand>{f.call(inner, {x[0]}, {DType::Float32}, "layer")};
        });
        const Operation result = g.call(outer, {g.scalar(3.0F)}, {DType::Float32}, "model");
        QCOMPARE(g.fetch(result).only<float>(), -9.0F);
        QCOMPARE(g.fetch(g.graph().findTensor("model/layer/squared:0").value()).only<float>(), 9.0F);
    }

    void aWrongOutputIsRefusedInEveryRun() {
        const Op op(OpDef{.name = "Wrong", .outputs = "y: float32", .kernel = [](KernelContext& c) {
                              c.setOutput(0, Tensor::scalar(1));
                          }});
        const Node node{"wrong", "Wrong", &op};
        KernelRunner runner(node, {});
        for (int run = 0; run < 2; ++run) {
            Tensors outputs(1);
            VERIFY_ERROR(runner.run({}, outputs), "must be float32");
        }
    }

    void copiesOfAStateAreIndependent() {
        State state;
        state.assign("v", Tensor::scalar(1.0F));
        State copy = state;
        *state.modify("v").mutableData<float>() = 2;
        QCOMPARE(copy.read("v").only<float>(), 1.0F);
        QVERIFY(copy.variablesVersion() != state.variablesVersion());
        VERIFY_ERROR(state.read("w"), "'w' is not initialized");
    }

    void assetsCannotLeaveTheirFolder() {
        const QTemporaryDir scratch;
        const std::filesystem::path root = scratch.path().toStdString();
        std::filesystem::create_directory(root / "model");
        std::ofstream(root / "model/words") << "inside";
        std::ofstream(root / "secret") << "outside";
        std::filesystem::create_symlink(root / "secret", root / "model/link");
        State state;
        VERIFY_ERROR(state.readAsset(root / "model/words"), "refused");
        state.setAssets(root / "model");
        QCOMPARE(state.readAsset(root / "model/words"), "inside");
        VERIFY_ERROR(state.readAsset(root / "model/../secret"), "refused");
        VERIFY_ERROR(state.readAsset(root / "model/link"), "refused");
    }

    void readsAttributesFromText() {
        const auto read = [](std::string_view kind, std::string_view text) {
            return QString::fromStdString(attributeText(attributeKindNamed(kind)->parse(text, '"')));
        };
        QCOMPARE(read("list(int)", "[1, 2,3]"), "[1, 2, 3]");
        QCOMPARE(read("list(string)", "[\"a,b\", c]"), "[\"a,b\", \"c\"]");
        QCOMPARE(read("shape", "[?, 2]"), "[?, 2]");
        VERIFY_ERROR(read("int", "1.5"), "'1.5' is no whole number");
        VERIFY_ERROR(read("bool", "yes"), "neither true nor false");
        QVERIFY(attributeKindNamed("func") == nullptr);
    }
};

QTEST_GUILESS_MAIN(GraphTest)
#include "graph_test.moc"
