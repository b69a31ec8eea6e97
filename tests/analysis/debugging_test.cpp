#include "core/analysis/activations.h"
#include "core/analysis/case_recording.h"
#include "core/analysis/divergence.h"
#include "core/analysis/non_finite.h"
#include "core/analysis/profile.h"
#include "core/base/progress.h"
#include "core/formats/open.h"
#include "core/model/input_search.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/scratch_folder.h"

#include <cmath>

#include <QJsonArray>
#include <QJsonDocument>

using namespace tensorscope;

namespace {

const std::string digitsScope = "StatefulPartitionedCall/StatefulPartitionedCall/";

/// A network with one output, and the inputs for it.
struct Subject {
    NetworkPointer network;
    Job job;

    NonFiniteFault fault() const {
        Progress progress;
        Job traced = job;
        NonFiniteTracer tracer(*network, traced);
        const auto run = [&] { return std::vector<NamedTensor>{{"out", Session(network).run(traced, progress)[0]}}; };
        return tracer.faultIn(run).value_or(NonFiniteFault{});
    }
};

/// The sample, with the last `count` elements of the weights that start with `weight` set to `value`.
Subject digits(std::string_view weight = "none", float value = 0, Index count = 1) {
    Progress progress;
    const auto model = std::make_shared<Model>(*openModel("resources/samples/digits", progress));
    std::vector<StoredTensor> tensors(model->stored->tensors().begin(), model->stored->tensors().end());
    for (StoredTensor& stored : tensors) {
        if (stored.name.starts_with(weight)) {
            Tensor planted = stored.source->read().clone();
            std::ranges::fill(planted.mutableValues<float>().last(count), value);
            stored.source = sourceOf(planted);
        }
    }
    model->stored = std::make_shared<TensorStore>(model->stored->path(), tensors);
    const auto network = std::make_shared<Network>(model);
    const EntryPoint& entry = network->entryPoint();
    const Tensor image =
        openModel("resources/samples/digits/example.npz", progress)->stored->find("image")->source->read();
    return {network, {{{entry.inputs[0], image.clone()}}, {network->findTensor("probabilities", entry.outputs)}}};
}

/// `g` must outlive it.
Subject subjectOf(const TestGraph& g, Operand output) {
    const auto model = std::make_shared<Model>();
    MetaGraph& metaGraph = model->metaGraphs.emplace_back();
    metaGraph.graph = g.finish();
    metaGraph.library = std::shared_ptr<const FunctionLibrary>(std::shared_ptr<void>(), &g.library());
    return {std::make_shared<Network>(model), {{}, {output.asOutput()}}};
}

Operation floats(TestGraph& g, const std::vector<float>& values, std::string_view name = {}) {
    return g.constant(Tensor::vector(values), name);
}

/// From 3 down to -1, it adds up the square roots of its counter.
Operation functionalLoop(TestGraph& g, const char* op = "Sqrt") {
    using Arguments = const std::vector<Operation>&;
    const std::vector dtypes(2, DType::Float32);
    const FunctionName goesOn = g.define("goes_on", dtypes, [](TestGraph& f, Arguments x) {
        return std::vector<Operand>{f.add("Greater", {x[0], f.scalar(-2.0F)})};
    });
    const FunctionName body = g.define("body", dtypes, [op](TestGraph& f, Arguments x) {
        return std::vector<Operand>{f.add("Sub", {x[0], f.scalar(1.0F)}),
                                    f.add("AddV2", {x[1], f.add(op, {x[0]}, {}, "root")}, {}, "sum")};
    });
    const std::vector start{g.scalar(3.0F).asOutput(), g.scalar(0.0F).asOutput()};
    return g.op("While", "loop").addInputList(start).set("cond", goesOn).set("body", body).build();
}

/// From 1, it takes the exponential until that is not finite.
Operation loopOfNodes(TestGraph& g) {
    const Operation enter = g.add("Enter", {g.scalar(1.0F)}, {{"frame_name", std::string("loop")}});
    const Operation merge = g.op("Merge").addInputList(std::vector(2, enter.asOutput())).build();
    const Operation turn = g.add("Switch", {merge, g.add("LoopCond", {g.add("IsFinite", {merge})})});
    g.replaceInput(merge, 1, g.add("NextIteration", {g.add("Exp", {turn.output(1)}, {}, "fault")}));
    return g.add("Exit", {turn.output(0)});
}

/// The subject's output, with `value` in place of the tensor of that name.
double overridden(Subject subject, std::string_view name, const Tensor& value) {
    Progress progress;
    subject.job.inputs.push_back({findInput(*subject.network, name, {}), value});
    Session session(subject.network, Session::Replay::On);
    session.run(subject.job, progress);
    return session.look(subject.job.fetches[0], progress).toDouble();
}

}  // namespace

class DebuggingTest : public QObject {
    Q_OBJECT

private slots:
    void aHealthyNetworkHasNoFault() { QCOMPARE(digits().fault().culprit.name, ""); }

    void namesTheOpThatOverflows() {
        const NonFiniteFault fault = digits("hidden/kernel", 3e38F, 784 * 32).fault();
        QCOMPARE(fault.culprit.name, digitsScope + "hidden/MatMul");
        QCOMPARE(fault.source, "");
        QCOMPARE(fault.culprit.value, INFINITY);
        QCOMPARE(fault.culprit.inputs.at(1).shape, (Shape{784, 32}));
        QCOMPARE(fault.approach.front(), "serving_default_image");
        QCOMPARE(fault.approach.back(), digitsScope + "hidden/Reshape");
        QCOMPARE(fault.path.size(), 6U);
        QCOMPARE(fault.path.back(), digitsScope + "Softmax");
    }

    void namesAStoredWeight() {
        const NonFiniteFault fault = digits("scores/bias", NAN).fault();
        QCOMPARE(fault.culprit.name, digitsScope + "scores/BiasAdd");
        QCOMPARE(fault.culprit.index, (Indices{0, 9}));
        QCOMPARE(fault.culprit.inputs.at(1).value, "nan");
        QCOMPARE(fault.source, "scores/bias");
        QCOMPARE(fault.sourceKey, "scores/bias/.ATTRIBUTES/VARIABLE_VALUE");
    }

    void namesAnInputAlthoughPoolingDisguisesIt() {
        Subject subject = digits();
        std::ranges::fill(subject.job.inputs[0].value.mutableValues<float>(), NAN);
        QCOMPARE(subject.fault().culprit.name, digitsScope + "conv1/Conv2D");
        QCOMPARE(subject.fault().source, "image");
    }

    void aWeightThatOnlyMasksIsNoFault() { QCOMPARE(digits("scores/bias", -INFINITY).fault().culprit.name, ""); }

    void aChoiceAmongNansIsAFault() {
        const auto choosing = [](Subject subject) {
            subject.job.fetches = {subject.network->findTensor("digit", subject.network->entryPoint().outputs)};
            return subject.fault().source;
        };
        QCOMPARE(choosing(digits("scores/bias", NAN)), "scores/bias");
        QCOMPARE(choosing(digits("scores/bias", -INFINITY)), "");
    }

    void aMaskDoesNotHideTheFault_data() {
        QTest::addColumn<QString>("op");
        QTest::addColumn<float>("first");
        QTest::addColumn<float>("second");
        QTest::newRow("a NaN beside the mask") << "Sqrt" << 1.0F << -1.0F;
        QTest::newRow("a NaN under the mask") << "Sqrt" << -1.0F << 1.0F;
        QTest::newRow("an infinity beside the mask") << "Exp" << 1.0F << 100.0F;
        QTest::newRow("an infinity under the mask") << "Exp" << 100.0F << 1.0F;
    }

    void aMaskDoesNotHideTheFault() {
        QFETCH(QString, op);
        QFETCH(float, first);
        QFETCH(float, second);
        TestGraph g;
        const Operation mask = g.add("Log", {floats(g, {0, 1, 1})});
        const Operation logits = g.add(op.toStdString(), {floats(g, {first, second, 1})}, {}, "fault");
        QCOMPARE(subjectOf(g, g.add("Softmax", {g.add("AddV2", {mask, logits})})).fault().culprit.name, "fault");
    }

    void theUnselectedSideDoesNotHideTheFault() {
        TestGraph g;
        const Operation unselected = g.add("Sqrt", {floats(g, {-1, 1})});
        const Operation selected = g.add("Sqrt", {floats(g, {1, -1})}, {}, "fault");
        const Operation both = g.add("AddV2", {unselected, selected});
        const Operation out =
            g.add("Select", {g.constant(Tensor::vector<bool>({false, true})), both, floats(g, {0, 0})});
        QCOMPARE(subjectOf(g, out).fault().culprit.name, "fault");
    }

    void anOpMayAddItsOwnFaultToAHarmlessOne() {
        TestGraph g;
        const Operation logs = g.add("Log", {floats(g, {NAN, -1})}, {}, "fault");
        const NonFiniteFault fault = subjectOf(g, g.add("Gather", {logs, g.scalar(1)})).fault();
        QCOMPARE(fault.culprit.index, Indices{1});
        QCOMPARE(fault.source, "");
    }

    void followsAFaultThroughAListToACheck() {
        TestGraph g;
        const Attributes ofFloats{{"element_dtype", DType::Float32}};
        const Operation empty = g.add("EmptyTensorList", {g.scalar(-1), g.scalar(-1)}, ofFloats);
        const Operation list = g.add("TensorListPushBack", {empty, g.add("Sqrt", {floats(g, {-1})}, {}, "fault")});
        const Operation stacked = g.add("TensorListStack", {list, g.scalar(-1)}, ofFloats);
        const NonFiniteFault fault =
            subjectOf(g, g.add("CheckNumerics", {stacked}, {{"message", std::string()}}, "check")).fault();
        QCOMPARE(fault.culprit.name, "fault");
        QCOMPARE(fault.reached, "check");
    }

    void tellsOfANanThatComesToNothingOrToAFailure() {
        TestGraph g;
        const Operation isNan = g.add("IsNan", {g.add("Sqrt", {g.scalar(-1.0F)}, {}, "fault")});
        const Operation untaken = g.add("Switch", {g.scalar(1.0F), isNan});
        Subject subject = subjectOf(g, isNan);
        Progress progress;
        NonFiniteTracer tracer(*subject.network, subject.job);
        const auto run = [&] {
            return std::vector<NamedTensor>{{"out", Session(subject.network).run(subject.job, progress)[0]}};
        };
        QVERIFY(!tracer.faultIn(run));
        QCOMPARE(describe(tracer.lostNan().value()), "'fault' (Sqrt) makes nan at [], but a later op removes it");
        VERIFY_ERROR(subjectOf(g, untaken).fault(), "not taken. Before that, 'fault' made a NaN");
    }

    void namesTheIterationOfAFunctionalLoop() {
        TestGraph g;
        const NonFiniteFault fault = subjectOf(g, functionalLoop(g).output(1)).fault();
        QCOMPARE(fault.culprit.iterations, Indices{4});
        QCOMPARE(fault.culprit.earlierRuns, 4);
        QCOMPARE(fault.path, (std::vector<std::string>{"loop/root", "loop/sum"}));
    }

    void namesTheIterationOfALoopOfNodes() {
        TestGraph g;
        const NonFiniteFault fault = subjectOf(g, loopOfNodes(g)).fault();
        QCOMPARE(fault.culprit.name, "fault");
        QCOMPARE(fault.culprit.iterations, Indices{3});
    }

    void gathersActivationsOverIterationsAndStopsAtOne() {
        TestGraph g;
        const auto [network, job] = subjectOf(g, functionalLoop(g).output(1));
        Session session(network);
        Progress progress;
        const std::vector<Activation> activations = activationsOf(session, job, progress);
        const auto root = std::ranges::find(activations, "loop/root", &Activation::name);
        QVERIFY(root != activations.end());
        QCOMPARE((Indices{root->runs, root->statistics.zeros, root->statistics.nans}), (Indices{5, 1, 1}));
        QCOMPARE(root->statistics.max, std::sqrt(3.0F));

        const StepValues values = valuesAt(session, job, "loop/root", 1, progress);
        QCOMPARE(values.iterations, Indices{1});
        QCOMPARE(values.inputs.at(0).tensor.toDouble(), 2);
        QCOMPARE(values.output.only<float>(), std::sqrt(2.0F));
        VERIFY_ERROR(valuesAt(session, job, "loop/root", 5, progress), "does not compute");
    }

    void overridesATensorInEveryIteration() {
        TestGraph g;
        const Subject functional = subjectOf(g, functionalLoop(g).output(1));
        QCOMPARE(overridden(functional, "loop/root", Tensor::scalar(2)), 10);
        QCOMPARE(overridden(functional, "sum", Tensor::scalar(7.0F)), 7);
        VERIFY_ERROR(overridden(functional, "root", Tensor::vector<float>({1, 2})), "float32 [2] cannot override");
        VERIFY_ERROR(overridden(functional, "loop/rot", Tensor::scalar(2)), "nothing named 'loop/rot'");
        QCOMPARE(overridden(subjectOf(g, loopOfNodes(g)), "fault", Tensor::scalar(-INFINITY)), -INFINITY);
    }

    void runsPartInsideALoop() {
        const auto modelOf = [](const TestGraph& g, Operand output) {
            const NetworkPointer network = subjectOf(g, output).network;
            return OpenedModel{network->model(), network};
        };
        TestGraph a;
        TestGraph b;
        Progress progress;
        const Divergence divergence =
            diffRuns(modelOf(a, a.add("Neg", {functionalLoop(a, "Abs").output(1)})),
                     modelOf(b, b.add("Neg", {functionalLoop(b, "Relu").output(1)})), {}, "", noTolerance, progress);
        QCOMPARE(divergence.firstNode, "loop/root");
        const Difference& first = divergence.computed.differences.at(0);
        QCOMPARE(describe(first), "1 of 1 values in iteration 4");
        QCOMPARE(first.sources.a->read().toDouble(), 1);
        QCOMPARE(first.sources.b->read().toDouble(), 0);
    }

    void aTraceNestsABodyInItsLoop() {
        TestGraph g;
        const Operation start = g.placeholder(DType::Float32, {});
        const Operation loop = functionalLoop(g);
        Subject subject = subjectOf(g, g.add("AddV2", {start, loop.output(1)}));
        subject.job.inputs.push_back({subject.network->asInput(start.asOutput()), Tensor::scalar(1.0F)});
        Session session(subject.network);
        Progress progress;
        const ScratchFolder folder;
        writeTrace(folder.path("trace.json"), profileOf(session, subject.job, 1, progress));

        // As Perfetto reads it: in whole nanoseconds, and with the events that are still open on a stack.
        std::vector<Index> ends;
        std::size_t deepest = 0;
        Index previous = 0;
        for (const QJsonValue event :
             QJsonDocument::fromJson(folder.read("trace.json").c_str())["traceEvents"].toArray()) {
            if (event["ph"] == "X") {
                const auto begin = static_cast<Index>(event["ts"].toDouble() * 1000);
                const Index end = begin + static_cast<Index>(event["dur"].toDouble() * 1000);
                std::erase_if(ends, [&](Index open) { return open <= begin; });
                QVERIFY(begin >= std::exchange(previous, begin) && (ends.empty() || end <= ends.back()));
                ends.push_back(end);
                deepest = std::max(deepest, ends.size());
            }
        }
        QCOMPARE(deepest, 2U);
    }

    void creditsFusedStepsToTheirNodes() {
        const auto [network, job] = digits();
        Session session(network);
        Progress progress;
        const Profile profile = profileOf(session, job, 1, progress);
        const auto row = [](const std::vector<ProfileRow>& rows, const std::string& name) {
            return rows.at(std::ranges::find(rows, name, &ProfileRow::name) - rows.begin());
        };
        const ProfileRow convolution = row(profile.ops, digitsScope + "conv1/Conv2D");
        const ProfileRow relu = row(profile.ops, digitsScope + "conv1/Relu");
        QCOMPARE(convolution.flops, 2.0 * 28 * 28 * 8 * 9);
        QCOMPARE(relu.fusedWith, convolution.name);
        QCOMPARE(relu.bytes, 28.0 * 28 * 8 * 4);
        QVERIFY(relu.seconds > 0 && relu.seconds < convolution.seconds);
        QCOMPARE(row(profile.opTypes, "BiasAdd").runs, 4);
        QCOMPARE(row(profile.scopes, digitsScope + "conv1").runs, 4);
        QCOMPARE(profile.events.back().start + profile.events.back().seconds, profile.total.seconds);
    }

    void refusesToRecordWhatIsRandom() {
        TestGraph g;
        const auto [network, job] =
            subjectOf(g, g.add("RandomUniform", {g.constant(Tensor::vector<int>({9}))}, {{"dtype", DType::Float32}}));
        const ScratchFolder folder;
        Progress progress;
        VERIFY_ERROR(recordCase(folder.path("case"), network, {job, {"noise"}}, progress), "without a seed");
        QVERIFY(folder.names().isEmpty());
    }
};

QTEST_GUILESS_MAIN(DebuggingTest)
#include "debugging_test.moc"
