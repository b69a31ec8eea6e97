#include "core/model/session.h"
#include "core/analysis/summary.h"
#include "core/base/progress.h"
#include "core/expression/typed_value.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/model/graph_view.h"
#include "core/model/initializer_text.h"
#include "core/model/input_search.h"
#include "core/model/input_values.h"
#include "core/model/tensor_rows.h"
#include "core/tensor/value_text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"

#include <filesystem>

using namespace tensorscope;

namespace {

Snapshot openData(std::string_view path) {
    Progress progress;
    return openModel(dataPath(path), progress);
}

NetworkPointer networkOf(std::string_view path) {
    return std::make_shared<Network>(openData(path));
}

/// The trainer's graph with other stored tensors.
NetworkPointer trainerStoring(std::vector<StoredTensor> tensors) {
    Model model = *openData("models/trainer.meta");
    model.stored = std::make_shared<TensorStore>("other", std::move(tensors));
    return std::make_shared<Network>(std::make_shared<const Model>(std::move(model)));
}

QString valuesOf(const Tensor& tensor) {
    QStringList values;
    for (Index i = 0; i < tensor.count(); ++i) {
        values << QString::fromStdString(elementText(tensor, i, 5));
    }
    return values.join(' ');
}

template <class Items>
QString namesOf(const Items& items) {
    QStringList names;
    for (const auto& item : items) {
        names << QString::fromStdString(item.name);
    }
    return names.join(' ');
}

const Variable& variableNamed(const Network& network, const std::string& name) {
    return *std::ranges::find(network.variables(), name, &Variable::name);
}

/// A Session that takes names and typed values.
class Driver {
public:
    explicit Driver(const NetworkPointer& network) : session(network, Session::Replay::On), network_(*network) {}

    void feed(std::string_view name, std::string_view text) {
        const Endpoint input = network_.asInput(network_.findTensor(name, network_.entryPoint().inputs));
        inputs.push_back({input, typedValue(text, input, progress)});
    }
    Tensor fetch(std::string_view name) {
        return session.run({inputs, {network_.findTensor(name, network_.entryPoint().outputs)}}, progress).at(0);
    }
    void target(std::string_view name) { session.run({inputs, {}, {network_.findNode(name)}}, progress); }
    Tensor look(std::string_view name) { return session.look(network_.findTensor(name), progress); }

    Session session;
    Progress progress;
    std::vector<Input> inputs;

private:
    const Network& network_;
};

}  // namespace

class SessionTest : public QObject {
    Q_OBJECT

private slots:
    void choosesAGraphByItsSetOfTags() {
        const Snapshot model = openData("graphs/two_tags");
        QCOMPARE(Network(model).metaGraph().tags.size(), 1U);
        QCOMPARE(Network(model, std::vector<std::string>{"gpu", "serve"}).metaGraph().tags.size(), 2U);
        VERIFY_ERROR(Network(model, std::vector<std::string>{"gpu"}), "its tag sets are 'serve', ");
        VERIFY_ERROR(Network(openData("checkpoints/dtypes")), "holds no graph");
    }

    void resolvesNames() {
        const NetworkPointer network = networkOf("models/trainer.meta");
        const NodeId prediction = network->graph().find("dense/prediction");
        QCOMPARE(network->findTensor("dense/prediction:0").node, prediction);
        QCOMPARE(network->findTensor("prediction").node, prediction);
        QCOMPARE(network->findTensor("batch:1").index, 1);
        VERIFY_ERROR(network->findTensor("rediction"), "Did you mean 'prediction'?");
        VERIFY_ERROR(network->findTensor("read"), "the ending of 2 names");
        VERIFY_ERROR(network->findTensor("loss:1"), "end at :0");
        VERIFY_ERROR(network->findTensor("train"), "can only be a target");
    }

    void offersAQueuesTensorsAsInputsAndThePredictionBeforeTheLoss() {
        const NetworkPointer network = networkOf("models/trainer.meta");
        const EntryPoint& entry = network->entryPoint();
        QCOMPARE(namesOf(entry.inputs), "batch batch:1");
        QCOMPARE(namesOf(entry.outputs), "dense/prediction loss");
        QVERIFY(entry.inputs[0].replacesPipeline);
        QCOMPARE(entry.inputs[0].shape, (Shape{1, 2}));
        QCOMPARE(entry.outputs[0].shape, (Shape{1, 1}));
        QCOMPARE(namesOf(network->entryPointToRun().outputs), "dense/prediction loss");
        QVERIFY(!network->entryPointToRun().outputs[0].shape.hasRank());
    }

    void findsTheInputsOfAnArchiveByAnyKindOfName() {
        const NetworkPointer network = networkOf("models/trainer.meta");
        std::vector<StoredTensor> tensors;
        for (const char* name : {"batch:1", "batch:0", "loss", "prediction"}) {
            tensors.push_back({name, sourceOf(Tensor::scalar(1.0F))});
        }
        std::vector<Endpoint> found;
        std::ranges::transform(inputsFrom(tensors, *network, network->entryPoint()), std::back_inserter(found),
                               &Input::endpoint);
        QCOMPARE(namesOf(found), "batch:1 batch loss dense/prediction");
    }

    void showsASignatureWithoutItsPackaging() {
        const NetworkPointer network = networkOf("graphs/module");
        QStringList ops;
        for (const ShownNode& shown : defaultView(*network, network->entryPoint())) {
            const Node& node = network->graph()[shown.id];
            ops << (shown.isWeight ? QStringList() : QStringList(node.opName.c_str()));
            if (node.opName == "Mul") {
                QCOMPARE(network->graph()[shown.inputs[1].node].opName, "VarHandleOp");
            }
        }
        QCOMPARE(ops.join(' '), "Placeholder Mul AddV2 TopKV2 IdentityN");
    }

    void listsALoopWholeAndCreditsItsWeightsToTheirUser() {
        std::string text =
            "node { name: 'w' op: 'VariableV2' attr { key: 'dtype' value { type: DT_FLOAT } }"
            "attr { key: 'shape' value { shape { dim { size: 3 } } } } }"
            "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }";
        for (const char* node :
             {"'y' op: 'Relu' input: 'exit'", "'exit' op: 'Exit' input: 'turn'",
              "'turn' op: 'Switch' input: ['merge', 'goes']", "'goes' op: 'LoopCond' input: 'nan'",
              "'nan' op: 'IsNan' input: 'merge'", "'merge' op: 'Merge' input: ['first', 'next']",
              "'first' op: 'Enter' input: 'x'", "'weights' op: 'Enter' input: 'w'",
              "'next' op: 'NextIteration' input: 'body'", "'body' op: 'Mul' input: ['turn:1', 'weights']"}) {
            text += fmt::format("node {{ name: {} attr {{ key: 'T' value {{ type: DT_FLOAT }} }} }}\n", node);
        }
        const ScratchFolder folder;
        Progress progress;
        const Network network(openModel(folder.write("loop.pbtxt", text), progress));
        QStringList names;
        for (const NodeId id : pathOf(network, network.entryPoint())) {
            names << network.graph()[id].name.c_str();
        }
        QCOMPARE(names.join(' '), "x first merge nan goes turn w weights body next exit y");
        QCOMPARE(summarize(network, network.entryPoint()).byNode[network.graph().find("body")].parameters, 3);
    }

    void totalsFollowTheInputsShape() {
        const NetworkPointer network = networkOf("graphs/module");
        EntryPoint entry = network->entryPoint();
        const auto multiply = [&] {
            const std::vector<NamedCost> costs = summarize(*network, entry).byOpType;
            return std::ranges::find(costs, "Mul", &NamedCost::name)->cost;
        };
        QCOMPARE(summarize(*network, entry).total.parameters, 3);
        QCOMPARE(multiply().flops, 2);
        entry.inputs[0].shape = {10, 2};
        QCOMPARE(multiply().flops, 20);
        QCOMPARE(multiply().activationBytes, 80);
    }

    void describesInitializers_data() {
        QTest::addColumn<QString>("expected");
        QTest::newRow("source") << "Glorot uniform, ±0.346";
        QTest::newRow("he") << "He normal, σ 0.568";
        QTest::newRow("normal") << "Normal, mean 1, σ 0.5";
        QTest::newRow("local") << "Constant 7";
        QTest::newRow("doubled") << "From 'source'";
        QTest::newRow("given") << "From the input 'pretrained'";
    }

    void describesInitializers() {
        QFETCH(QString, expected);
        const NetworkPointer network = networkOf("models/initializers.meta");
        const Variable& variable = variableNamed(*network, QTest::currentDataTag());
        QCOMPARE(QString::fromStdString(initializerText(network->graph(), variable)), expected);
    }

    void bindsVariablesByTheRestoreOpRatherThanByName() {
        const NetworkPointer network = networkOf("models/trainer.meta");
        QCOMPARE(variableNamed(*network, "dense/kernel").stored->name, "first");
        const std::vector<TensorRow> rows = tensorRows(*network->model(), network.get());
        QCOMPARE(namesOf(rows), "first second");
        QCOMPARE(findRow(rows, "dense/bias").name, "second");
        Driver driver(network);
        driver.feed("batch", "[[1, 10]]");
        QCOMPARE(valuesOf(driver.fetch("prediction")), "21.5");
    }

    void restoresPartsFromSlices() {
        QCOMPARE(valuesOf(Driver(networkOf("models/partitioned.meta")).fetch("whole")), "0 1 2 3 4 5 6 7");
    }

    void aMismatchMattersOnlyWhenItsVariableIsRead() {
        const auto wrongKernel = [](DType dtype, const Shape& shape) {
            return trainerStoring({{"first", sourceOf(Tensor::zeros(dtype, shape))},
                                   {"dense/bias", sourceOf(Tensor::vector<float>({4}))}});
        };
        Driver driver(wrongKernel(DType::Float32, {3, 1}));
        QCOMPARE(valuesOf(driver.fetch("dense/bias")), "4");
        VERIFY_ERROR(driver.fetch("dense/kernel"), "its shape is [2, 1], but 'first' is stored with shape [3, 1]");
        VERIFY_ERROR(Driver(wrongKernel(DType::Int32, {2, 1})).fetch("dense/kernel"), "stored as int32");
        VERIFY_ERROR(Driver(trainerStoring({})).fetch("dense/kernel"), "has no tensor 'first'");
    }

    void fillsTablesFromAssetsAndCheckpoints() {
        Driver fromAsset(networkOf("graphs/two_tags"));
        fromAsset.feed("word", R"(["blue", "pink"])");
        QCOMPARE(valuesOf(fromAsset.fetch("line")), "2 -1");
        Driver fromCheckpoint(networkOf("models/mutable_table"));
        fromCheckpoint.feed("words", R"(["two", "six"])");
        QCOMPARE(valuesOf(fromCheckpoint.fetch("numbers")), "2 -1");
    }

    void anAssetThatChangesIsNeverMixedWithTheOpenModel() {
        const ScratchFolder folder;
        const std::string path = folder.path("m");
        std::filesystem::copy(dataPath("graphs/two_tags"), path, std::filesystem::copy_options::recursive);
        Progress progress;
        const auto lineOfBlue = [](const Snapshot& model) {
            Driver driver(std::make_shared<Network>(model));
            driver.feed("word", R"(["blue"])");
            return valuesOf(driver.fetch("line"));
        };
        const Snapshot first = openModel(path, progress);
        std::filesystem::rename(folder.write("new", "blue\n"), folder.path("m/assets/words.txt"));
        QCOMPARE(lineOfBlue(first), "2");
        saveModel(*first, folder.path("copy"), progress);
        QCOMPARE(lineOfBlue(openModel(folder.path("copy"), progress)), "2");

        const Snapshot second = openModel(path, progress);
        QCOMPARE(lineOfBlue(second), "0");
        folder.write("m/assets/words.txt", "red\nblue\n");
        VERIFY_ERROR(lineOfBlue(second), "words.txt: has changed since it was opened");
    }

    void anInitOpThatCannotRunBlocksOnlyWhatItSets() {
        Driver driver(networkOf("models/blocked_init"));
        VERIFY_ERROR(driver.fetch("blocked"), "PyFunc");
        QCOMPARE(valuesOf(driver.fetch("plain")), "5");
    }

    void initializesInOrder_data() {
        QTest::addColumn<QString>("path");
        QTest::newRow("by collections") << "models/initializers.meta";
        QTest::newRow("a bare graph") << "models/initializers.pb";
    }

    void initializesInOrder() {
        QFETCH(QString, path);
        Driver driver(networkOf(path.toStdString()));
        VERIFY_ERROR(driver.fetch("source"), "not initialized");
        QCOMPARE(driver.session.initialize(driver.progress).size(), 1U);
        QCOMPARE(driver.fetch("chained").data<float>()[5], driver.fetch("source").data<float>()[5] * 2 + 1);
        QCOMPARE(valuesOf(driver.fetch("local")), "7");
        VERIFY_ERROR(driver.fetch("given"), "pretrained");

        driver.feed("pretrained", "[8, 9]");
        QVERIFY(driver.session.initialize(driver.progress, driver.inputs).empty());
        QCOMPARE(valuesOf(driver.fetch("given")), "8 9");
    }

    void lookingReplaysTheRunAndChangesNothing() {
        Driver driver(networkOf("models/trainer.meta"));
        driver.feed("batch", "[[1, 0]]");
        driver.feed("batch:1", "[[0.5]]");
        driver.target("train");
        QCOMPARE(valuesOf(driver.look("prediction")), "1.5");
        QCOMPARE(valuesOf(driver.look("loss")), "1");
        QCOMPARE(valuesOf(driver.fetch("dense/bias")), "0.48");
        driver.session.restore();
        QCOMPARE(valuesOf(driver.fetch("dense/bias")), "0.5");
    }

    void lookingAgreesWithUnseededRandomOutputs() {
        Driver driver(networkOf("models/initializers.meta"));
        const Tensor first = driver.fetch("noisy");
        const Tensor second = driver.fetch("noisy");
        QVERIFY(valuesOf(first) != valuesOf(second));
        QCOMPARE(driver.look("noise/RandomUniform").data<float>()[3] + 1, second.data<float>()[3]);
    }

    void convertsTypedValues_data() {
        QTest::addColumn<DType>("dtype");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("values");
        QTest::addColumn<QString>("error");
        const auto row = [](DType dtype, const char* text, const char* values, const char* error = "") {
            QTest::addRow("%s as %s", text, nameOf(dtype).c_str()) << dtype << text << values << error;
        };
        row(DType::Float32, " [1.5, -inf,]", "1.5 -inf");
        row(DType::Int64, "[9007199254740993, 2]", "9007199254740993 2");
        row(DType::Int32, "[1.0, 2e2]", "1 200");
        row(DType::Bool, "[true, 0]", "true false");
        row(DType::Float16, "ones", "1");
        row(DType::UInt8, "zeros([3])", "0 0 0");
        row(DType::Int64, "ones([2]) * 3", "3 3");
        row(DType::String, "1 + 2", "1 + 2");
        row(DType::String, "AsString([7])", "7");
        row(DType::String, "plain text", "plain text");
        row(DType::String, "['a\\'b', 'c']", "a'b c");
        row(DType::Int32, "[1.5]", "", "cannot hold 1.5");
        row(DType::UInt8, "[256]", "", "cannot hold 256");
        row(DType::UInt64, "[-1]", "", "cannot hold -1");
        row(DType::Float16, "[1e9]", "", "cannot hold");
        row(DType::Float32, R"(["a"])", "", "given string values");
        row(DType::Float32, "[[1]]", "", "takes the shape [?], but was given [1, 1]");
        row(DType::Float32, "[[1], 2]", "", "differ in shape");
        row(DType::Float32, "[1 2]", "", "column 4: expected ',' or ']', not '2'");
        row(DType::Float32, "[1,", "", "at the end");
        row(DType::Float32, "ones([-1])", "", "a list of sizes");
    }

    void convertsTypedValues() {
        QFETCH(DType, dtype);
        QFETCH(QString, text);
        QFETCH(QString, values);
        QFETCH(QString, error);
        const Endpoint input{"x", {}, dtype, {unknownSize}};
        Progress progress;
        const auto convert = [&] { return convertInput(typedValue(text.toStdString(), input, progress), input); };
        if (!error.isEmpty()) {
            VERIFY_ERROR(convert(), error);
            return;
        }
        QCOMPARE(convert().dtype(), dtype);
        QCOMPARE(valuesOf(convert()), values);
    }
};

QTEST_GUILESS_MAIN(SessionTest)
#include "session_test.moc"
