#include "core/base/progress.h"
#include "core/edit/attribute_edits.h"
#include "core/edit/cell_text.h"
#include "core/edit/extraction.h"
#include "core/edit/removal.h"
#include "core/edit/renaming.h"
#include "core/edit/tensor_edits.h"
#include "core/edit/variable_def_edits.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/model/session.h"
#include "core/model/tracing.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

using namespace tensorscope;

namespace {

constexpr auto trainer = "models/trainer.meta";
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

Snapshot withValue(const Snapshot& model, const std::string& name, const Tensor& value) {
    std::vector<EditableTensor> tensors = findEditable(model, Names{name});
    tensors[0].source = sourceOf(fittedTo(tensors[0], value));
    return setTensors(model, tensors);
}

Snapshot frozen(const Snapshot& model, const Names& outputs) {
    const Network network(model);
    Progress progress;
    return extract(network, {chooseEndpoints(network, {}, {}, outputs)}, progress);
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
        const Snapshot edited = withValue(model, "dense/kernel", Tensor::scalar(2));
        QCOMPARE(prediction(edited), 220.5F);
        QCOMPARE(prediction(model), 210.5F);
        QVERIFY(edited->stored->find("second")->source == model->stored->find("second")->source);
        VERIFY_ERROR(withValue(model, "first", counting(DType::Float32, {3})), "shape [2, 1]");
        VERIFY_ERROR(withValue(opened("models/partitioned.meta"), "rows/part_0", Tensor::scalar(1)), "a part of");
    }

    void changingAConstantCopiesNoOther() {
        const Snapshot model = frozen(opened(trainer), {"dense/prediction"});
        const Snapshot edited = renamedTo(withValue(model, "dense/bias", Tensor::scalar(1)), "dense/kernel", "k");
        QCOMPARE(prediction(edited), 211.0F);
        QCOMPARE(prediction(model), 210.5F);
        QVERIFY(findEditable(edited, Names{"k"})[0].source->read().bytes() ==
                findEditable(model, Names{"dense/kernel"})[0].source->read().bytes());
    }

    void cellsAreReadExactlyAndLeaveTheOriginalAlone() {
        const Tensor original = Tensor::vector<Index>({1, 2, 3});
        const Tensor cells = parseCells("9007199254740993\t-4\r\n", DType::Int64);
        QVERIFY(identical(withCells({"t", sourceOf(original)}, Indices{2, 0}, cells),
                          Tensor::vector<Index>({-4, 2, 9007199254740993})));
        QCOMPARE(original.toIndices(), (Indices{1, 2, 3}));
        VERIFY_ERROR(parseCells("1.5", DType::Int32), "cannot hold 1.5");
        VERIFY_ERROR(parseCells("1\t2\n3", DType::Float32), "another has 1");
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
        VERIFY_ERROR(remove(opened("graphs/module"), Names{"shift"}), "TensorFlow 2");
    }

    void whatWouldBreakTheGraphIsRefused() {
        const Snapshot model = opened(trainer);
        VERIFY_ERROR(castTensors(model, Names{"first"}, DType::Float16), "its dtype is float32");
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

    void freezingLeavesNoVariableAndRefusesWrites() {
        const Snapshot model = frozen(opened("models/partitioned.meta"), {"whole"});
        QVERIFY(std::ranges::none_of(model->metaGraphs[0].graph->nodes(), isVariable));
        VERIFY_ERROR(frozen(opened(trainer), {"dense/bias/Assign"}), "'dense/bias/Assign' (Assign), which writes");
    }
};

QTEST_APPLESS_MAIN(EditsTest)
#include "edits_test.moc"
