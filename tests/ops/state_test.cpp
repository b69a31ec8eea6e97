#include "core/base/parallel.h"
#include "core/graph/shape_inference.h"
#include "core/kernels/random.h"
#include "core/ops/builtin_ops.h"
#include "core/ops/state/lookup_table.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

#include <QTemporaryDir>

#include <fstream>

using namespace tensorscope;
using namespace std::string_literals;

namespace {

void runTarget(TestGraph& g, Operation target) {
    g.run({.targets = {target.id}});
}

Operation ints(TestGraph& g, const std::vector<std::int32_t>& values) {
    return g.constant(Tensor::vector(values));
}

/// A table from words to the given part of their lines, which is filled from `path`.
struct VocabularyGraph : TestGraph {
    VocabularyGraph(const std::string& folder, const std::string& path, Index keyPart, Index valuePart) {
        state.setAssets(folder);
        const Operation table = add("HashTableV2", {}, {{"key_dtype", DType::String}, {"value_dtype", DType::Int64}});
        fill = add("InitializeTableFromTextFileV2", {table, scalar(path)},
                   {{"key_index", keyPart}, {"value_index", valuePart}});
        const Operation words = constant(Tensor::vector<std::string>({"b", "absent", "a"}));
        found = add("LookupTableFindV2", {table, words, scalar(Index{-1})});
    }

    Operation fill{};
    Operation found{};
};

/// Counts `steps` down to 0, and passes `value` through `change` each time.
Operation repeated(TestGraph& g, Operand steps, Operand value, Callback<Operand(TestGraph&, Operation)> change) {
    const std::vector types{DType::Int32, g.fact(value).dtype};
    const FunctionName condition = g.define("condition", types, [](TestGraph& f, const auto& arguments) {
        return std::vector<Operand>{f.add("Greater", {arguments[0], f.scalar(0)})};
    });
    const FunctionName body = g.define("body", types, [&](TestGraph& f, const auto& arguments) {
        return std::vector<Operand>{f.add("Sub", {arguments[0], f.scalar(1)}), change(f, arguments[1])};
    });
    return g.op("While")
        .addInputList(std::array{steps.asOutput(), value.asOutput()})
        .set("cond", condition)
        .set("body", body)
        .build();
}

Operation emptyList(TestGraph& g, DType dtype, Operand elementShape) {
    return g.add("EmptyTensorList", {elementShape, g.scalar(-1)}, {{"element_dtype", dtype}});
}

Shape inferredShape(TestGraph& g, Operand tensor) {
    const Output output = tensor.asOutput();
    return inferShapes(g.graph(), g.library())[output.node].outputs[output.index].shape;
}

}  // namespace

class StateTest : public QObject {
    Q_OBJECT

private slots:
    void aValueThatWasReadOutlastsAnUpdate() {
        TestGraph g;
        const Operation v = g.add("VarHandleOp", {}, {{"dtype", DType::Int32}, {"shape", Shape{2}}}, "v");
        const Operation read = g.add("ReadVariableOp", {v}, {{"dtype", DType::Int32}});
        const Operation add = g.add("AssignAddVariableOp", {v, ints(g, {10, 20})});
        VERIFY_ERROR(g.fetch(read), "'v' is not initialized");
        g.state.assign("v", Tensor::vector<std::int32_t>({1, 2}));
        const Tensor before = g.fetch(read);
        State copy = g.state;
        runTarget(g, add);
        QCOMPARE(g.fetch(read).toIndices(), (Indices{11, 22}));
        QCOMPARE(before.toIndices(), (Indices{1, 2}));
        QCOMPARE(copy.read("v").toIndices(), (Indices{1, 2}));
    }

    void anOptimizerChecksTheVariablesThatItFinds() {
        TestGraph g;
        const auto variable = [&](const char* name) {
            return g.add("VarHandleOp", {}, {{"dtype", DType::Float32}, {"shape", Shape::unknown()}}, name);
        };
        const Operation row = g.placeholder(DType::Int32, {1});
        const Operation step = g.add(
            "ResourceSparseApplyAdagrad",
            {variable("v"), variable("sums"), g.scalar(0.1F), g.constant(Tensor::zeros(DType::Float32, {1, 2})), row});
        const auto runOn = [&](const Shape& v, const Shape& sums, std::int32_t index) {
            g.state.assign("v", Tensor::zeros(DType::Float32, v));
            g.state.assign("sums", Tensor::zeros(DType::Float32, sums));
            g.run({.feeds = {{row.asOutput(), Tensor::vector<std::int32_t>({index})}}, .targets = {step.id}});
        };
        VERIFY_ERROR(runOn({3, 2}, {1, 2}, 0), "[3, 2] and [1, 2]");
        VERIFY_ERROR(runOn({3, 1}, {3, 1}, 0), "gradient");
        VERIFY_ERROR(runOn({3, 2}, {3, 2}, 3), "3");
    }

    void anUnseededOpMovesOnButReplaysFromACopyOfTheState() {
        TestGraph g;
        const Operation a = g.add("RandomUniform", {ints(g, {8})}, {{"dtype", DType::Float32}});
        const Operation b = g.add("RandomUniform", {ints(g, {8})}, {{"dtype", DType::Float32}});
        const State start = g.state;
        const Tensor first = g.fetch(a);
        QVERIFY(!differenceBetween(g.fetch(a), first).empty());
        QVERIFY(!differenceBetween(g.fetch(b), first).empty());
        g.state = start;
        QCOMPARE(differenceBetween(g.fetch(a), first, 0), "");
        g.state = State();
        QVERIFY(!differenceBetween(g.fetch(a), first).empty());
    }

    void philoxGivesTheSameWordsInBulkAsOneByOne() {
        QCOMPARE((kernels::Philox{1, 0, 2}.block()),
                 (kernels::Philox::Block{0xe73404cf, 0x8cedc5d3, 0x3f071736, 0x0a0afddd}));
        const kernels::Philox nearlyCarrying{0xfffffffe12345678, ~std::uint64_t{0} - 100, 0xffffffff};
        const Tensor bulk = kernels::randomBits(nearlyCarrying, DType::UInt32, {9001});
        kernels::WordStream words(nearlyCarrying);
        for (const std::uint32_t word : bulk.values<std::uint32_t>()) {
            QCOMPARE(word, words.word());
        }
    }

    void randomValuesDoNotDependOnTheWorkers() {
        const kernels::Philox stream{1, 0, 2};
        const Tensor logits = Tensor::zeros(DType::Float64, {3001, 7});
        const auto sample = [&](int threads) {
            setThreadCount(threads);
            return Tensors{kernels::randomTruncatedNormal(stream, DType::Float32, {50001}),
                           kernels::randomNormal(stream, DType::Float64, {50001}),
                           kernels::randomClasses(stream, logits, 3)};
        };
        const Tensors alone = sample(1);
        const Tensors shared = sample(3);
        for (std::size_t i = 0; i < alone.size(); ++i) {
            QCOMPARE(differenceBetween(shared[i], alone[i], 0), "");
        }
    }

    void eachSampleHasItsOwnPartOfTheStream() {
        constexpr Index count = 333;
        const kernels::Philox stream{1, ~std::uint64_t{0} - 1000, 2};
        const std::vector<double> parameters{0.3, 7};
        for (const auto sample : {kernels::randomGamma, kernels::randomPoisson}) {
            const Tensor all = sample(stream, {count, 2}, Tensor::vector(parameters));
            for (Index i = 0; i < all.count(); ++i) {
                const kernels::Philox own = stream.skipped(kernels::blocksPerValue * (i % 2 * count + i / 2));
                QCOMPARE(all.toDouble(i), sample(own, {}, Tensor::scalar(parameters[i % 2])).toDouble());
            }
        }
    }

    void onlyFiniteLogitsOfALongRowAreDrawn() {
        for (const double unusual : {-INFINITY, INFINITY, NAN}) {
            std::vector<double> logits(30011, 0);
            logits[20000] = 900;
            logits[77] = logits[20008] = unusual;
            const Tensor classes = kernels::randomClasses({1, 0, 2}, Tensor::of({1, std::ssize(logits)}, logits), 3);
            QCOMPARE(classes.toIndices(), Indices(3, 20000));
        }
    }

    void inferenceTakesDenormalsForZeroAsARunDoes() {
        TestGraph g;
        const Output tiny = g.add("Mul", {g.scalar(1e-30F), g.scalar(1e-10F)}).asOutput();
        const Tensor inferred = inferShapes(g.graph(), g.library())[tiny.node].outputs[0].value;
        QVERIFY(inferred.only<float>() == 0);
        QVERIFY(g.fetch(tiny).only<float>() == 0);
    }

    void aVocabularyFillsATable_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<int>("keyPart");
        QTest::addColumn<int>("valuePart");
        QTest::addColumn<Indices>("expected");
        QTest::addColumn<QString>("error");
        QTest::newRow("lines to their numbers") << QByteArray("a\nb\n") << -2 << -1 << Indices{1, -1, 0} << "";
        QTest::newRow("fields, CRLF, no last newline")
            << QByteArray("7\ta\r\n9\tb") << 1 << 0 << Indices{9, -1, 7} << "";
        QTest::newRow("an empty line") << QByteArray("a\n\nb\n") << -2 << -1 << Indices{} << "line 2 is empty";
        QTest::newRow("a missing field") << QByteArray("a\t1\nb\n") << 0 << 1 << Indices{} << "line 2 has 1 fields";
        QTest::newRow("no number") << QByteArray("a\t1x\n") << 0 << 1 << Indices{} << "'1x', which is no int64";
        QTest::newRow("a repeated word") << QByteArray("a\na\n") << -2 << -1 << Indices{} << "'a' is given two";
    }
    void aVocabularyFillsATable() {
        QFETCH(QByteArray, text);
        QFETCH(int, keyPart);
        QFETCH(int, valuePart);
        QFETCH(Indices, expected);
        QFETCH(QString, error);
        const QTemporaryDir folder;
        const std::string path = folder.filePath("words.txt").toStdString();
        std::ofstream(path) << text.toStdString();
        VocabularyGraph g(folder.path().toStdString(), path, keyPart, valuePart);
        if (error.isEmpty()) {
            runTarget(g, g.fill);
            QCOMPARE(g.fetch(g.found).toIndices(), expected);
        } else {
            VERIFY_ERROR(runTarget(g, g.fill), error);
            VERIFY_ERROR(g.fetch(g.found), "not initialized");
        }
    }

    void onlyTheModelsFolderIsReadAndNothingIsWritten() {
        const QTemporaryDir model;
        const QTemporaryDir elsewhere;
        const std::string outside = elsewhere.filePath("words.txt").toStdString();
        const std::string inside = model.filePath("note.txt").toStdString();
        std::ofstream(outside) << "a\n";
        std::ofstream(inside) << "kept";
        VocabularyGraph g(model.path().toStdString(), outside, -2, -1);
        const Operation allowed = g.add("ReadFile", {g.scalar(inside)});
        const Operation refused = g.add("ReadFile", {g.scalar(outside)});
        const Operation write = g.add("WriteFile", {g.scalar(inside), g.scalar("changed"s)});
        VERIFY_ERROR(runTarget(g, g.fill), "refused");
        VERIFY_ERROR(g.fetch(refused), "refused");
        VERIFY_ERROR(runTarget(g, write), "refused");
        QCOMPARE(g.fetch(allowed).only<std::string>(), "kept");
    }

    void aDenseTableIsRestoredFromItsBuckets() {
        TestGraph g;
        const auto column = [&](const Indices& values) { return g.constant(Tensor::of({4, 1}, values)); };
        const Operation table = g.add("MutableDenseHashTableV2", {g.scalar(Index{-1}), g.scalar(Index{-2})},
                                      {{"value_dtype", DType::Int64}});
        const Operation import = g.add("LookupTableImportV2", {table, column({-1, 5, -2, 6}), column({0, 50, 0, 60})});
        const Operation change = g.add("LookupTableInsertV2", {table, g.scalar(Index{5}), g.scalar(Index{55})});
        const Operation found =
            g.add("LookupTableFindV2", {table, g.constant(Tensor::vector(Indices{6, 5, 4})), g.scalar(Index{9})});
        const Operation size = g.add("LookupTableSizeV2", {table});
        runTarget(g, import);
        QCOMPARE(g.fetch(size).toIndex(), 2);
        const State restored = g.state;
        runTarget(g, change);
        QCOMPARE(g.fetch(found).toIndices(), (Indices{60, 55, 9}));
        g.state = restored;
        QCOMPARE(g.fetch(found).toIndices(), (Indices{60, 50, 9}));
    }

    void aTableFollowsManyInsertionsAndRemovals_data() {
        QTest::addColumn<DType>("keyType");
        QTest::newRow("int64") << DType::Int64;
        QTest::newRow("int32") << DType::Int32;
        QTest::newRow("string") << DType::String;
    }

    void aTableFollowsManyInsertionsAndRemovals() {
        QFETCH(DType, keyType);
        std::mt19937 random(1);
        Indices numbers(3000);
        std::ranges::generate(numbers, [&] { return static_cast<std::int32_t>(random()); });
        std::vector<std::string> texts;
        std::ranges::transform(numbers, std::back_inserter(texts), [](Index number) { return std::to_string(number); });
        const Tensor keys =
            keyType == DType::String ? Tensor::vector(texts) : Tensor::ofIndices(keyType, {3000}, numbers);
        LookupTable table({.keyType = keyType, .valueType = DType::Int64, .isMutable = true});
        Indices expected(numbers.size(), -1);
        for (Index step = 0; step < 20000; ++step) {
            const auto which = static_cast<Index>(random() % numbers.size());
            expected[which] = step % 3 == 0 ? -1 : step;
            step % 3 == 0 ? table.remove(keys.part(which, {}))
                          : table.insert(keys.part(which, {}), Tensor::scalar(step));
        }
        QVERIFY(table.find(keys, Tensor::scalar(Index{-1})).toIndices() == expected);
        QCOMPARE(table.size(), std::ssize(expected) - std::ranges::count(expected, -1));
        const auto [storedKeys, storedValues] = table.contents();
        QCOMPARE(storedKeys.count(), table.size());
        QVERIFY(table.find(storedKeys, Tensor::scalar(Index{-1})).toIndices() == storedValues.toIndices());
    }

    void aQueueDescribesWhatToFeedInItsPlace() {
        TestGraph g;
        const std::vector types{DType::Float32, DType::Int64};
        const Operation queue =
            g.add("FIFOQueueV2", {}, {{"component_types", types}, {"shapes", std::vector<Shape>{{3, 2}, {}}}});
        const Operation batch = g.add("QueueDequeueManyV2", {queue, g.scalar(4)}, {{"component_types", types}});
        const Operation negated = g.add("Neg", {batch.output(1)});
        QCOMPARE(inferredShape(g, batch.output(0)), (Shape{4, 3, 2}));
        QCOMPARE(inferredShape(g, batch.output(1)), (Shape{4}));
        VERIFY_ERROR(g.fetch(negated), "input pipeline");
        QCOMPARE(g.fetch(negated, {{batch.output(1), Tensor::vector(Indices{1, 2, 3, 4})}}).toIndices(),
                 (Indices{-1, -2, -3, -4}));
    }

    void anOldArraysHandlePassesThroughRefOps() {
        TestGraph g;
        const Operation array = g.add("TensorArray", {g.scalar(2)}, {{"dtype", DType::Int32}});
        const Operation handle =
            g.add("RefSwitch", {array, g.add("PlaceholderWithDefault", {g.scalar(false)})}, {{"T", DType::String}});
        const Operation flow = g.add("TensorArrayUnpack", {handle, ints(g, {4, 5}), g.scalar(0.0F)});
        const Operation packed = g.add("TensorArrayPack", {handle, flow}, {{"dtype", DType::Int32}});
        for (const bool optimize : {true, false}) {
            QCOMPARE(g.run({.fetches = {packed.asOutput()}, .optimize = optimize})[0].toIndices(), (Indices{4, 5}));
        }
    }

    void aLoopKeepsOnlyTheSizesThatNeverChange() {
        TestGraph g;
        const Operation loop = repeated(g, g.placeholder(DType::Int32, {}), g.placeholder(DType::Float32, {2, 3}),
                                        [](TestGraph& f, Operation x) { return f.add("Tile", {x, ints(f, {2, 1})}); });
        QCOMPARE(inferredShape(g, loop.output(1)), (Shape{unknownSize, 3}));
    }

    void aListThatALoopFillsHasItsElementsShape_data() {
        QTest::addColumn<bool>("isDeclarationKnown");
        QTest::addColumn<Shape>("expected");
        QTest::newRow("only elements can complete the shape") << true << Shape{5, 2, 3};
        QTest::newRow("the declaration may complete it otherwise") << false << Shape{5, unknownSize, unknownSize};
    }
    void aListThatALoopFillsHasItsElementsShape() {
        QFETCH(bool, isDeclarationKnown);
        QFETCH(Shape, expected);
        TestGraph g;
        const Attributes floats{{"element_dtype", DType::Float32}};
        const Operation declared = isDeclarationKnown ? ints(g, {-1, 3}) : g.placeholder(DType::Int32, {2});
        const Operation loop =
            repeated(g, g.placeholder(DType::Int32, {}), g.add("TensorListReserve", {declared, g.scalar(5)}, floats),
                     [](TestGraph& f, Operation list) {
                         return f.add("TensorListSetItem",
                                      {list, f.scalar(0), f.constant(Tensor::zeros(DType::Float32, {2, 3}))});
                     });
        QCOMPARE(inferredShape(g, g.add("TensorListStack", {loop.output(1), g.scalar(-1)}, floats)), expected);
    }

    /// If each step copied the list, this would take hours.
    void aLoopGrowsAListInPlace() {
        constexpr int steps = 200000;
        TestGraph g;
        const Operation loop =
            repeated(g, g.scalar(steps), emptyList(g, DType::Int32, ints(g, {2})),
                     [](TestGraph& f, Operation list) { return f.add("TensorListPushBack", {list, ints(f, {1, 2})}); });
        const Operation all =
            g.add("TensorListStack", {loop.output(1), g.scalar(-1)}, {{"element_dtype", DType::Int32}});
        QCOMPARE(inferredShape(g, all), (Shape{unknownSize, 2}));
        QCOMPARE(g.fetch(all).shape(), (Shape{steps, 2}));
    }

    void listsCannotNestWithoutEnd() {
        TestGraph g;
        const Operation loop = repeated(
            g, g.scalar(1000000), emptyList(g, DType::Variant, g.scalar(-1)), [](TestGraph& f, Operation list) {
                return f.add("TensorListPushBack", {emptyList(f, DType::Variant, f.scalar(-1)), list});
            });
        VERIFY_ERROR(g.fetch(loop.output(1)), "nested deeper");
    }

    void nothingElseCanNestAtAll() {
        TestGraph g;
        const Operation array = g.add("TensorArrayV3", {g.scalar(1)}, {{"dtype", DType::Variant}});
        const Operation stack = g.add("StackV2", {g.scalar(1)}, {{"elem_type", DType::Variant}});
        const Operation handles =
            g.add("TensorListPushBack", {emptyList(g, DType::Resource, g.scalar(-1)), array.output(0)});
        const Operation write = g.add("TensorArrayWriteV3", {array.output(0), g.scalar(0), handles, array.output(1)});
        const Operation push = g.add("StackPushV2", {stack, handles});
        const Operation lists = g.add("ExpandDims", {emptyList(g, DType::Int32, g.scalar(-1)), g.scalar(0)});
        const Operation sparse =
            g.add("SerializeSparse",
                  {g.constant(Tensor::zeros(DType::Int64, {1, 1})), lists, g.constant(Tensor::vector(Indices{1}))},
                  {{"out_type", DType::Variant}});
        const Operation ragged = g.op("RaggedTensorToVariant")
                                     .addInputList(std::array{g.constant(Tensor::vector(Indices{0, 1})).asOutput()})
                                     .addInput(lists)
                                     .set("batched_input", false)
                                     .build();
        VERIFY_ERROR(g.fetch(write), "of handles");
        VERIFY_ERROR(g.fetch(push), "of handles");
        VERIFY_ERROR(g.fetch(sparse), "cannot be wrapped");
        VERIFY_ERROR(g.fetch(ragged), "cannot be wrapped");
    }
};

QTEST_APPLESS_MAIN(StateTest)
#include "state_test.moc"
