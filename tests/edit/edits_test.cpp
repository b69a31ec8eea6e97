#include "core/base/progress.h"
#include "core/edit/attribute_edits.h"
#include "core/edit/cells.h"
#include "core/edit/new_values.h"
#include "core/edit/packaging.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/variable_def_edits.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/model/session.h"
#include "core/model/tracing.h"
#include "core/model/unreadable_source.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

using namespace tensorscope;

namespace {

constexpr auto trainer = "models/trainer.meta";
constexpr auto adamModule = "models/adam_module";
using Names = std::vector<std::string>;

Snapshot opened(std::string_view data) {
    Progress progress;
    return openModel(dataPath(data), progress);
}

Snapshot savedAndOpened(const Snapshot& model, const std::string& path) {
    Progress progress;
    saveAsOwnKind(*model, path, progress);
    return openModel(path, progress);
}

Snapshot renamedTo(const Snapshot& model, std::string_view from, std::string_view to) {
    return rename(model, planRenaming(*model, from, to));
}

Snapshot withValue(const Snapshot& model, const std::string& name, const std::string& value) {
    std::vector<EditableTensor> tensors = findEditable(model, Names{name});
    Progress progress;
    computeValues(tensors, model, value, progress);
    return setTensors(model, tensors);
}

Snapshot reset(const Snapshot& model, const std::string& name) {
    std::vector<EditableTensor> tensors = findEditable(model, Names{name});
    Progress progress;
    resetValues(tensors, model, progress);
    return setTensors(model, tensors);
}

ExtractedGraph partOf(const Snapshot& model, const Names& outputs, bool freezes) {
    const Network network(model);
    Progress progress;
    return extract(network, {chooseEndpoints(network, {}, {}, outputs), freezes}, progress);
}

Snapshot frozen(const Snapshot& model, const Names& outputs) {
    return partOf(model, outputs, true).model;
}

Tensor valueOf(const Snapshot& model, const std::string& name) {
    return findEditable(model, Names{name}).at(0).source->read();
}

QString keysOf(const Snapshot& model) {
    QStringList keys;
    for (const StoredTensor& tensor : model->stored->tensors()) {
        keys << QString::fromStdString(tensor.objectPath.empty() ? tensor.name : tensor.objectPath);
    }
    return keys.join(' ');
}

Tensor run(const Snapshot& model, const std::string& input, const Tensor& value, const std::string& output) {
    const auto network = std::make_shared<const Network>(model);
    Progress progress;
    const Job job{.inputs = {{network->asInput(network->findTensor(input)), value}},
                  .fetches = {network->findTensor(output)}};
    return Session(network).run(job, progress).front();
}

/// The trainer's kernel is [1, 2], and its bias 0.5.
float prediction(const Snapshot& model, const std::string& output = "dense/prediction") {
    return run(model, "batch", Tensor::of<float>({1, 2}, {10, 100}), output).only<float>();
}

}  // namespace

class EditsTest : public QObject {
    Q_OBJECT

private slots:
    void aNewValueIsRunAndSharesTheRest() {
        const Snapshot model = opened(trainer);
        const Snapshot edited = withValue(model, "dense/kernel", "2");
        QCOMPARE(prediction(edited), 220.5F);
        QCOMPARE(prediction(model), 210.5F);
        QVERIFY(edited->stored->find("second")->source == model->stored->find("second")->source);
        VERIFY_ERROR(withValue(model, "first", "[1, 2, 3]"), "shape [2, 1]");
        VERIFY_ERROR(withValue(opened("models/partitioned.meta"), "rows/part_0", "1"), "a part of");
    }

    void changingAConstantCopiesNoOther() {
        const Snapshot model = frozen(opened(trainer), {"dense/prediction"});
        const Snapshot edited = renamedTo(withValue(model, "dense/bias", "1"), "dense/kernel", "k");
        QCOMPARE(prediction(edited), 211.0F);
        QCOMPARE(prediction(model), 210.5F);
        QVERIFY(findEditable(edited, Names{"k"})[0].source->read().bytes() ==
                findEditable(model, Names{"dense/kernel"})[0].source->read().bytes());
    }

    void cellsAreReadExactly() {
        QVERIFY(identical(parseCells("9007199254740993\t+4\r\n", DType::Int64),
                          Tensor::of<Index>({1, 2}, {9007199254740993, 4})));
        QVERIFY(identical(parseCells("1e-1-2j\n3", DType::Complex128),
                          Tensor::of<std::complex<double>>({2, 1}, {{0.1, -2}, {3, 0}})));
        QVERIFY(identical(parseCells("TRUE\tfalse", DType::Bool), Tensor::of<bool>({1, 2}, {true, false})));
        VERIFY_ERROR(parseCells("1.5", DType::Int32), "cannot hold 1.5");
        VERIFY_ERROR(parseCells("1,5", DType::Float32), "decimal point");
        VERIFY_ERROR(parseCells("1\t2\n3", DType::Float32), "another has 1");
    }

    void changedCellsLeaveTheOriginalAlone() {
        for (const Index size : {3, 200'000}) {
            const Tensor original = counting(DType::Float32, {size});
            const TensorSourcePointer once =
                withCells(sourceOf(original), Indices{size - 1, 0}, Tensor::vector<float>({-1, -2}));
            const TensorSourcePointer twice = withCells(once, Indices{0}, Tensor::scalar(-3.0F));
            Tensor expected = original.clone();
            expected.mutableValues<float>().front() = -3;
            expected.mutableValues<float>().back() = -1;
            QVERIFY(readsAs(*twice, expected));
            QCOMPARE(once->read().toDouble(0), -2.0);
            QVERIFY(identical(original, counting(DType::Float32, {size})));
        }
    }

    void changingACellOfAHugeTensorReadsNothing() {
        const auto huge = std::make_shared<UnreadableSource>(DType::Float32, Shape{1 << 30}, "it was read");
        QCOMPARE(errorOf([&] { withCells(huge, Indices{5}, Tensor::scalar(1.0F)); }), "");
    }

    void renamingUpdatesTheSaverAndTheCollections() {
        const ScratchFolder folder;
        const Snapshot edited = savedAndOpened(
            renamedTo(renamedTo(opened(trainer), "dense/*", "head/*"), "first", "one"), folder.path("m.meta"));
        QCOMPARE(prediction(edited, "head/prediction"), 210.5F);
        QCOMPARE(edited->metaGraphs[0].variableDefs[0].initializerName, "head/kernel/Assign");
        QVERIFY(edited->stored->find("one") != nullptr);
        VERIFY_ERROR(renamedTo(edited, "one", "second"), "taken");
        VERIFY_ERROR(renamedTo(edited, "loss", "a b"), "no name for a node");
        VERIFY_ERROR(renamedTo(edited, "head/kernal", "x"), "Did you mean");
    }

    void removingKeepsWhatTheOutputsNeed() {
        const Snapshot model = opened("graphs/two_tags");
        const Snapshot edited = remove(model, Names{"calls"});
        QCOMPARE(edited->metaGraphs[1].graph->find("calls/Assign"), noNode);
        QCOMPARE(edited->metaGraphs[0].variableDefs.size(), model->metaGraphs[0].variableDefs.size() - 1);
        VERIFY_ERROR(remove(model, Names{"w"}), "the output 'y' needs it");
    }

    void aTensorFlow2ModelLosesItsOptimizerAndItsFingerprint() {
        const ScratchFolder folder;
        const Snapshot copy = savedAndOpened(opened(adamModule), folder.path("m"));
        QVERIFY(folder.names().contains("m/fingerprint.pb"));
        const Snapshot edited = savedAndOpened(removeOptimizerState(copy), folder.path("m"));
        QVERIFY(!folder.names().contains("m/fingerprint.pb"));
        QCOMPARE(keysOf(edited), "_CHECKPOINTABLE_OBJECT_GRAPH gain hidden spare");
        const Network network(edited);
        QCOMPARE(network.variables().size(), 3U);
        for (const Variable& variable : network.variables()) {
            QCOMPARE(variable.stored->objectPath, variable.name);
        }
        QVERIFY(std::ranges::all_of(network.facts(), &std::string::empty, &NodeFacts::problem));
    }

    void aTensorFlow2VariableGoesWithItsSlotsUnlessItIsUsed() {
        const Snapshot model = opened(adamModule);
        const QString keys = keysOf(remove(model, Names{"spare"}));
        QVERIFY2(!keys.contains("spare") && keys.contains("optimizer/m/gain"), qPrintable(keys));
        VERIFY_ERROR(remove(model, Names{"gain"}), "the output 'y' needs it");
        VERIFY_ERROR(remove(model, Names{"Adam/iter"}), "only go with the rest");
        VERIFY_ERROR(remove(model, Names{"hidden"}), "the saved function");
        VERIFY_ERROR(remove(model, Names{"_CHECKPOINTABLE_OBJECT_GRAPH"}), "TensorFlow 2 needs");
        VERIFY_ERROR(remove(model, Names{"NoOp"}), "only stored variables");
    }

    void aPatternTakesParametersAndSparesTheOptimizer() {
        const Snapshot model = opened(adamModule);
        const Snapshot edited = withValue(model, "*", "x * 0 + @hidden");
        QCOMPARE(valueOf(edited, "gain").toDouble(), 3.0);
        QVERIFY(identical(valueOf(edited, "Adam/gain/m"), valueOf(model, "Adam/gain/m")));
        QCOMPARE(valueOf(withValue(model, "Adam/*/m", "0"), "Adam/gain/m").toDouble(), 0.0);
        VERIFY_ERROR(withValue(opened(trainer), "dense", "0"), "write 'dense/*'");
        VERIFY_ERROR(withValue(model, "nothing/*", "0"), "matches 'nothing/*'");
    }

    void aPatternTakesEachTensorsOwnValueFromAFile() {
        const ScratchFolder folder;
        const Snapshot model = opened(trainer);
        Progress progress;
        saveModel(*model, folder.path("w.npz"), progress);
        QCOMPARE(prediction(withValue(withValue(model, "dense/*", "0"), "dense/*", folder.path("w.npz"))), 210.5F);
    }

    void resettingUsesTheGraphsInitializersOrElseKerass() {
        QCOMPARE(prediction(reset(opened(trainer), "dense/*")), 321.0F);
        const Snapshot partitioned = opened("models/partitioned.meta");
        QVERIFY(identical(valueOf(reset(partitioned, "rows"), "rows"), Tensor::zeros(DType::Float32, {4, 2})));

        const Snapshot alone = renamedTo(renamedTo(opened("models/trainer"), "first", "a/kernel"), "second", "a/bias");
        const Snapshot fresh = reset(alone, "a/*");
        QCOMPARE(valueOf(fresh, "a/bias").toDouble(), 0.0);
        QVERIFY(std::abs(valueOf(fresh, "a/kernel").toDouble(1)) <= std::sqrt(2.0));
        VERIFY_ERROR(reset(opened("models/trainer"), "second"), "does not say how 'second' is initialized");
    }

    void aVariableWithoutAValueIsStoredWhereItsSaverLooks() {
        const ScratchFolder folder;
        folder.copyData("models/trainer.meta");
        Progress progress;
        const Snapshot bare = openModel(folder.path(folder.names().back().toStdString()), progress);
        const Snapshot edited = withValue(withValue(bare, "dense/kernel", "[[1], [2]]"), "dense/bias", "0.5");
        QCOMPARE(keysOf(edited), "first second");
        QCOMPARE(prediction(savedAndOpened(edited, folder.path("m.meta"))), 210.5F);
        QCOMPARE(prediction(reset(bare, "*")), 321.0F);
        QCOMPARE(prediction(takeWeights(bare, opened("models/trainer")).model), 210.5F);
        VERIFY_ERROR(withValue(bare, "dense/bias", "x + 1"), "has no value yet");
        VERIFY_ERROR(withValue(opened("graphs/two_tags"), "calls", "1"), "saver does not restore it");
    }

    void whatWouldBreakTheGraphIsRefused() {
        const Snapshot model = opened(trainer);
        VERIFY_ERROR(castTensors(model, findEditable(model, Names{"first"}), DType::Float16),
                     "needs 'dense/kernel' as float32");
        VERIFY_ERROR(setAttribute(model, "dense/MatMul", "transpose_a", "true"), "would break node 'dense/MatMul'");
        VERIFY_ERROR(setAttribute(model, "dense/MatMul", "T", "float64"), "follows from its inputs");
        VERIFY_ERROR(changeVariableDef(model, "first", {.fields = {{"initializer_name", "nothing"}}}), "no 'nothing'");
    }

    void trainableAndItsCollectionStayInStep() {
        const auto listed = [](const Snapshot& model) {
            return std::ranges::find(model->metaGraphs[0].collections, "trainable_variables", &Collection::name)
                ->entries;
        };
        const Snapshot fixed = changeVariableDef(opened(trainer), "dense/kernel", {.fields = {{"trainable", "false"}}});
        QCOMPARE(listed(fixed), Names{"dense/bias:0"});
        QVERIFY(!fixed->metaGraphs[0].variableDefs[0].trainable);
        QCOMPARE(listed(changeVariableDef(fixed, "dense/kernel", {.fields = {{"trainable", "true"}}})).size(), 2U);
    }

    void noSaveLeavesAnEmptyFile() {
        const ScratchFolder folder;
        Progress progress;
        const Snapshot named = openModel(folder.write("v", "variable_name: 'w:0'"), progress);
        const Snapshot cleared = changeVariableDef(named, {}, {.fields = {{"variable_name", ""}}});
        for (const char* name : {"v.pb", "v.pbtxt"}) {
            QCOMPARE(savedAndOpened(cleared, folder.path(name))->variableDef.value().variableName, "");
        }
        const Snapshot bare =
            remove(openModel(folder.write("g", "node { name: 'a' op: 'NoOp' }"), progress), Names{"a"});
        VERIFY_ERROR(savedAndOpened(bare, folder.path("g.pb")), "nothing is left of the GraphDef");
    }

    void aVariableWithoutADefGetsOne() {
        const ScratchFolder folder;
        const Snapshot model = savedAndOpened(opened("models/initializers.pb"), folder.path("m.meta"));
        const VariableDef def = createVariableDef(model, "he")->metaGraphs[0].variableDefs.at(0);
        QCOMPARE(def.initializerName, "he/Assign");
        QCOMPARE(def.snapshotName, "he/read:0");
    }

    void aFrozenSignatureKeepsItsNamesAndTables() {
        const ScratchFolder folder;
        const Snapshot model = savedAndOpened(frozen(opened("models/mutable_table"), {}), folder.path("f.pb"));
        QCOMPARE(run(model, "words", Tensor::vector<std::string>({"two", "six"}), "numbers").toIndices(),
                 (Indices{2, -1}));
    }

    void aPartKeepsItsVariablesAndSparesTheOriginalCheckpoint() {
        const ScratchFolder folder;
        const ExtractedGraph part =
            partOf(savedAndOpened(opened(trainer), folder.path("m.meta")), {"dense/prediction"}, false);
        Progress progress;
        for (const char* name : {"part.pb", "other.meta", "folder"}) {
            savePart(part, folder.path(name), progress);
            const Snapshot model = openModel(folder.path(name), progress);
            QCOMPARE(prediction(model), 210.5F);
            QCOMPARE(model->metaGraphs[0].graph->find("loss"), noNode);
            QCOMPARE(model->metaGraphs[0].restoreOp, model->format == Format::Graph ? "" : "save/restore_all");
        }
        VERIFY_ERROR(savePart(part, folder.path("m.pb"), progress), "m.meta needs");
    }

    void newValuesUnderAnotherNameSpareTheOriginalCheckpoint() {
        const ScratchFolder folder;
        const Snapshot model = savedAndOpened(opened(trainer), folder.path("m.meta"));
        QCOMPARE(prediction(savedAndOpened(model, folder.path("m.pb"))), 210.5F);
        const Snapshot edited = withValue(model, "dense/bias", "1");
        VERIFY_ERROR(savedAndOpened(edited, folder.path("m.pb")), "m.meta needs");
        QCOMPARE(prediction(savedAndOpened(edited, folder.path("m.meta"))), 211.0F);
    }

    void anEditedGraphIsNeverSavedAsItsWeightsAlone() {
        const ScratchFolder folder;
        Progress progress;
        saveAsOwnKind(*opened(trainer), folder.path("m.ckpt"), progress);
        QCOMPARE(prediction(openModel(folder.path("m.ckpt.meta"), progress)), 210.5F);
        saveAsOwnKind(*opened(trainer), folder.path(), progress);
        QCOMPARE(prediction(openModel(folder.path("trainer.meta"), progress)), 210.5F);
        VERIFY_ERROR(saveAsOwnKind(*opened(adamModule), folder.path("w.npz"), progress), "only the weights");
    }

    void savingAgainKeepsTheKindOfFolder() {
        const ScratchFolder folder;
        Progress progress;
        saveModel(*opened(trainer), folder.path("binary"), progress);
        QCOMPARE(savedAndOpened(opened(trainer), folder.path("binary"))->description, "SavedModel (binary)");
        QVERIFY(folder.names().filter(".meta").isEmpty());
        saveModel(*opened(trainer), folder.path("text/saved_model.pbtxt"), progress);
        const Snapshot edited = withValue(openModel(folder.path("text"), progress), "first", "0");
        QCOMPARE(savedAndOpened(edited, folder.path("copy"))->description, "SavedModel (text)");
    }

    void newValuesKeepASafetensorsFilesMetadata() {
        const ScratchFolder folder;
        const std::string metadata = R"("__metadata__":{"by":"me"})";
        const std::string header = "{" + metadata + R"(,"a":{"dtype":"F32","shape":[],"data_offsets":[0,4]}})";
        const std::string path =
            folder.write("m.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header + "1234");
        Progress progress;
        const Snapshot edited = withValue(withValue(openModel(path, progress), "a", "1"), "a", "x + 1");
        QCOMPARE(valueOf(savedAndOpened(edited, path), "a").toDouble(), 2.0);
        QVERIFY(folder.read("m.safetensors").find(metadata) != std::string::npos);
    }

    void aTableIsNotSavedOverItsHeadings() {
        const ScratchFolder folder;
        Progress progress;
        const Snapshot edited = withValue(openModel(folder.write("t.csv", "a,b\n1,2\n"), progress), "t", "3");
        VERIFY_ERROR(savedAndOpened(edited, folder.path("t.csv")), "the rest would be lost");
        const Snapshot copy = savedAndOpened(edited, folder.path("u.csv"));
        QCOMPARE(valueOf(savedAndOpened(copy, folder.path("u.csv")), "u").toDouble(1), 3.0);
    }

    void oneFileCannotHoldWhatOnlyAFolderDoes() {
        const ScratchFolder folder;
        savedAndOpened(opened(adamModule), folder.path("m"));
        folder.write("m/assets/words.txt", "words");
        Progress progress;
        const Snapshot model = openModel(folder.path("m"), progress);
        savedAndOpened(model, folder.path("one.pb"));
        QCOMPARE(folder.read("assets/words.txt"), "words");
        for (const char* name : {"m/keras_metadata.pb", "m/assets.extra/warmup"}) {
            folder.write(name, "more");
            VERIFY_ERROR(savedAndOpened(model, folder.path("two.pb")), QString(name).section('/', 1, 1));
        }
        savedAndOpened(withValue(model, "gain", "1"), folder.path("n"));
        QCOMPARE(folder.read("n/assets.extra/warmup"), "more");
        QVERIFY(!folder.names().contains("n/fingerprint.pb"));
    }

    void aVariableNeedsNoValueToBeAskedIfItHasOne() {
        const ScratchFolder folder;
        Progress progress;
        const Snapshot model = openModel(folder.write("g.pbtxt", R"(
            node { name: "v" op: "VarHandleOp" attr { key: "dtype" value { type: DT_FLOAT } }
                   attr { key: "shape" value { shape {} } } }
            node { name: "asked" op: "VarIsInitializedOp" input: "v" }
            node { name: "read" op: "ReadVariableOp" input: "v" attr { key: "dtype" value { type: DT_FLOAT } } })"),
                                         progress);
        QCOMPARE(valueOf(frozen(model, {"asked"}), "asked").only<bool>(), false);
        VERIFY_ERROR(frozen(model, {"read"}), "no value to freeze");
    }

    void freezingLeavesNoVariableAndRefusesWrites() {
        const Snapshot model = frozen(opened("models/partitioned.meta"), {"whole"});
        QVERIFY(std::ranges::none_of(model->metaGraphs[0].graph->nodes(), isVariable));
        VERIFY_ERROR(frozen(opened(trainer), {"dense/bias/Assign"}), "'dense/bias/Assign' (Assign), which writes");
    }
};

QTEST_APPLESS_MAIN(EditsTest)
#include "edits_test.moc"
