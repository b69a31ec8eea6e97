#include "core/analysis/divergence.h"
#include "core/analysis/history.h"
#include "core/analysis/problems.h"
#include "core/base/progress.h"
#include "core/formats/open.h"
#include "core/formats/save.h"
#include "core/formats/tensors/tensor_files.h"
#include "core/kernels/cast.h"
#include "core/model/session.h"
#include "core/ops/builtin_ops.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"
#include "tests/support/scratch_folder.h"

#include <cmath>

using namespace tensorscope;

namespace {

constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr auto kernelKey = "conv2/kernel/.ATTRIBUTES/VARIABLE_VALUE";

Snapshot opened(const std::string& path) {
    Progress progress;
    return openModel(path, progress);
}

Snapshot digits() {
    return opened("resources/samples/digits");
}

OpenedModel sideOf(const Snapshot& model) {
    return {model, model->metaGraphs.empty() ? nullptr : std::make_shared<const Network>(model)};
}

Snapshot modelOf(const TestGraph& g) {
    const auto model = std::make_shared<Model>();
    model->metaGraphs.emplace_back().graph = g.finish();
    model->metaGraphs[0].library = std::make_shared<FunctionLibrary>();
    return model;
}

Snapshot withTensor(const Snapshot& model, std::string_view key, Callback<void(StoredTensor&)> change) {
    std::vector<StoredTensor> tensors(model->stored->tensors().begin(), model->stored->tensors().end());
    change(tensors.at(model->stored->find(key) - model->stored->tensors().data()));
    const auto changed = std::make_shared<Model>(*model);
    changed->stored = std::make_shared<TensorStore>("changed", std::move(tensors));
    return changed;
}

Snapshot withValue(const Snapshot& model, Index position, float value) {
    return withTensor(model, kernelKey, [&](StoredTensor& stored) {
        Tensor values = stored.source->read();
        values.mutableData<float>()[position] = value;
        stored.source = sourceOf(values);
    });
}

/// The calls are inlined first, so that any layer can be reached.
Snapshot withNode(const Snapshot& model, std::string_view ending, Callback<void(Node&, const Network&)> change) {
    const Network network(model);
    std::vector<Node> nodes(network.graph().nodes().begin(), network.graph().nodes().end());
    change(nodes[network.findNode(ending)], network);
    const auto changed = std::make_shared<Model>(*model);
    changed->metaGraphs[0].graph = std::make_shared<const Graph>(std::move(nodes));
    return changed;
}

Snapshot withOp(const Snapshot& model, std::string_view ending, const std::string& op) {
    return withNode(model, ending, [&](Node& node, const Network&) {
        node.opName = op;
        node.op = builtinOps().find(op);
    });
}

QString fullName(std::string_view ending) {
    const Network network(digits());
    return network.graph()[network.findNode(ending)].name.c_str();
}

/// A line for each: the name, a colon and the message.
QString problemsOf(const Snapshot& model) {
    Progress progress;
    QStringList lines;
    for (const Problem& problem : findProblems(*model, sideOf(model).network.get(), progress)) {
        lines << QString::fromStdString(problem.name + ": " + problem.message);
    }
    return lines.join('\n');
}

Diff diffOf(const Snapshot& a, const Snapshot& b, const Tolerance& tolerance = noTolerance) {
    Progress progress;
    return diffModels(sideOf(a), sideOf(b), tolerance, progress);
}

QString textOf(const Diff& diff) {
    QStringList lines;
    for (const Difference& difference : diff.differences) {
        lines << QString::fromStdString(difference.name + ": " + describe(difference));
    }
    return lines.join('\n');
}

QString firstDivergence(const Snapshot& a, const Snapshot& b) {
    Progress progress;
    const Snapshot inputs = opened("resources/samples/digits/example.npz");
    return diffRuns(sideOf(a), sideOf(b), inputs->stored->tensors(), "", noTolerance, progress).firstNode.c_str();
}

ValueDifference compared(const Tensor& a, const Tensor& b) {
    Progress progress;
    return compareValues(std::array{SourcePair{sourceOf(a), sourceOf(b)}}, noTolerance, progress).front();
}

/// Saves only the weights, in the format that `name` asks for.
Snapshot saved(const Snapshot& model, const ScratchFolder& folder, std::string_view name) {
    Progress progress;
    if (name.ends_with(".ckpt")) {
        saveModel(*model, folder.path(name), progress);
    } else {
        writeTensors(folder.path(name), model->stored->tensors(), OnLoss::Notify, progress);
    }
    return opened(folder.path(name));
}

}  // namespace

/// Each question is asked of a bundled sample in which one fault was planted.
class DiffTest : public QObject {
    Q_OBJECT

private slots:
    void measuresAgreeWithPlainSums_data() {
        QTest::addColumn<float>("scale");
        QTest::newRow("ordinary") << 1.0F;
        QTest::newRow("squares that vanish in a float") << 1e-30F;
        QTest::newRow("squares that overflow a float") << 1e30F;
    }

    void measuresAgreeWithPlainSums() {
        QFETCH(float, scale);
        std::mt19937 random(1);
        Tensor a = randomTensor(random, {3, 50'001});
        Tensor b = randomTensor(random, a.shape());
        double gaps = 0, squaredGaps = 0, squaresOfA = 0, squaresOfB = 0, products = 0;
        b.mutableData<float>()[140'000] = 9;
        for (Index i = 0; i < a.count(); ++i) {
            const double x = a.mutableData<float>()[i] *= scale;
            const double y = b.mutableData<float>()[i] = i < 9000 ? a.data<float>()[i] : b.data<float>()[i] * scale;
            gaps += std::abs(x - y);
            squaredGaps += (x - y) * (x - y);
            squaresOfA += x * x;
            squaresOfB += y * y;
            products += x * y;
        }
        const ValueDifference found = compared(a, b);
        QCOMPARE(found.differing, a.count() - 9000);
        QCOMPARE(found.where, (Indices{2, 39'998}));
        QVERIFY(std::abs(found.measures->mean * a.count() / gaps - 1) < 1e-5);
        QVERIFY(std::abs(found.measures->relativeNorm - std::sqrt(squaredGaps / squaresOfA)) < 1e-5);
        QVERIFY(std::abs(found.measures->cosine - products / std::sqrt(squaresOfA * squaresOfB)) < 1e-5);
    }

    void unusualValuesCompareExactly() {
        const Tensor odd = Tensor::vector<float>({notANumber, infinity, 0.0F, 1});
        QCOMPARE(compared(odd, Tensor::vector<float>({-notANumber, infinity, -0.0F, 1})).differing, 0);
        const ValueDifference found = compared(odd, Tensor::vector<float>({notANumber, -infinity, 0, notANumber}));
        QCOMPARE(found.differing, 2);
        QCOMPARE(found.where, Indices{3});
        QVERIFY(std::isnan(found.measures->largest));
        constexpr Index large = Index{1} << 62;
        QCOMPARE(compared(Tensor::scalar(large), Tensor::scalar(large + 1)).measures->largest, 1.0);
        QCOMPARE(compared(Tensor::vector<std::string>({"a", "b"}), Tensor::vector<std::string>({"a", "c"})).where,
                 Indices{1});
    }

    void namesAChangedValueInAnyFormat_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"weights.ckpt", "weights.npz"}) {
            QTest::newRow(name) << name;
        }
    }

    void namesAChangedValueInAnyFormat() {
        QFETCH(QString, name);
        const ScratchFolder folder;
        QCOMPARE(textOf(diffOf(digits(), digits())), "");
        const Snapshot changed = saved(withValue(digits(), 1000, 50), folder, name.toStdString());
        const Diff diff = diffOf(digits(), changed);
        QCOMPARE(textOf(diff), kernelKey + QString(": 1 of 1152 values"));
        QCOMPARE(diff.differences[0].values->where, (Indices{2, 1, 6, 8}));
        QCOMPARE(textOf(diffOf(digits(), changed, {.relative = 0, .absolute = 60})), "");
        QCOMPARE(textOf(diffOf(digits(), changed, {.relative = 1.5, .absolute = 0})), "");
    }

    void verifiesBothChecksums() {
        const ScratchFolder folder;
        saved(digits(), folder, "bad.ckpt");
        folder.flipBit("bad.ckpt.data-00000-of-00001", 50'000);
        const Snapshot damaged = opened(folder.path("bad.ckpt"));
        VERIFY_ERROR(diffOf(digits(), damaged), "checksum");
        VERIFY_ERROR(diffOf(damaged, digits()), "checksum");
        QVERIFY(problemsOf(damaged).startsWith("hidden/kernel/") && problemsOf(damaged).endsWith("does not match"));
    }

    void suggestsARename() {
        const ScratchFolder folder;
        const Snapshot renamed = withTensor(digits(), kernelKey, [](StoredTensor& stored) {
            stored.name = "net/" + stored.name;
            stored.objectPath = "net/" + stored.objectPath;
        });
        QCOMPARE(textOf(diffOf(saved(digits(), folder, "a.ckpt"), saved(renamed, folder, "b.ckpt"))),
                 QString("%1: removed, perhaps renamed to 'net/%1'\nnet/%1: added, perhaps renamed from '%1'")
                     .arg(kernelKey));
        QCOMPARE(problemsOf(renamed), QString("conv2/kernel: the checkpoint has no tensor '%1'; it may be stored as "
                                              "'net/%1', which has its dtype and shape and is not used")
                                          .arg(kernelKey));
    }

    void namesAReshapedOrRetypedVariable() {
        const Snapshot flat = withTensor(digits(), kernelKey, [](StoredTensor& stored) {
            stored.source = sourceOf(stored.source->read().reshaped({1152}));
        });
        QCOMPARE(textOf(diffOf(digits(), flat)), kernelKey + QString(": shape: [3, 3, 8, 16] → [1152]"));
        QCOMPARE(
            problemsOf(flat),
            QString("conv2/kernel: its shape is [3, 3, 8, 16], but '%1' is stored with shape [1152]").arg(kernelKey));
        const Snapshot wide = withTensor(digits(), kernelKey, [](StoredTensor& stored) {
            stored.source = sourceOf(kernels::cast(stored.source->read(), DType::Float64));
        });
        QCOMPARE(textOf(diffOf(digits(), wide)), kernelKey + QString(": dtype: float32 → float64"));
        QCOMPARE(problemsOf(wide),
                 QString("conv2/kernel: its dtype is float32, but '%1' is stored as float64").arg(kernelKey));
    }

    void namesAChangedNodeAndWhereRunsPart() {
        const Snapshot before = withOp(digits(), "conv2/Relu", "Relu");
        const Snapshot after = withOp(digits(), "conv2/Relu", "Tanh");
        QCOMPARE(textOf(diffOf(before, after)), fullName("conv2/Relu") + ": op: Relu → Tanh");
        QCOMPARE(firstDivergence(before, after), fullName("conv2/Relu"));
        QCOMPARE(firstDivergence(digits(), withValue(digits(), 0, 50)), fullName("conv2/Conv2D"));
        QCOMPARE(firstDivergence(digits(), before), "");
        QCOMPARE(firstDivergence(withOp(digits(), "conv2/Relu", "Identity"), before), fullName("conv2/Relu"));
        const Snapshot strided = withNode(digits(), "conv2/Conv2D", [](Node& node, const Network&) {
            node.attributes = node.attributes.with("padding", std::string("VALID"));
        });
        QCOMPARE(textOf(diffOf(before, strided)), fullName("conv2/Conv2D") + R"(: padding: "SAME" → "VALID")");
    }

    void looksIntoTheTensorsAndFunctionsOfAttributes() {
        const auto holding = [](const AttributeValue& value) {
            return withNode(digits(), "conv2/Relu", [&](Node& node, const Network&) {
                node.attributes = node.attributes.with("extra", value);
            });
        };
        const auto changeOf = [&](const AttributeValue& a, const AttributeValue& b) {
            return textOf(diffOf(holding(a), holding(b))).remove(fullName("conv2/Relu"));
        };
        const auto tensor = [](float last) { return sourceOf(Tensor::vector<float>({1, last})); };
        QCOMPARE(changeOf(tensor(2), tensor(2)), "");
        QCOMPARE(changeOf(tensor(2), tensor(3)), "/extra: 1 of 2 values");
        QCOMPARE(changeOf(std::vector{tensor(2), tensor(2)}, std::vector{tensor(2), tensor(3)}),
                 "/extra/1: 1 of 2 values");
        const auto bound = [](const char* name, Index value) {
            return FunctionName{"f", Attributes().with(name, value)};
        };
        QCOMPARE(changeOf(bound("n", 1), bound("n", 2)), ": extra: f<n=1> → f<n=2>");
        QCOMPARE(changeOf(bound("_note", 1), bound("_note", 2)), "");
    }

    void namesARewiredNode() {
        const Snapshot before = withOp(digits(), "conv2/Relu", "Relu");
        const Snapshot after = withNode(digits(), "conv2/Relu", [](Node& node, const Network& in) {
            node.inputs = {in.findTensor("conv2/Conv2D")};
        });
        const QString text = textOf(diffOf(before, after));
        QCOMPARE(text, QString("%1: inputs: [%2] → [%3]")
                           .arg(fullName("conv2/Relu"), fullName("conv2/BiasAdd"), fullName("conv2/Conv2D")));
        QCOMPARE(firstDivergence(before, after), fullName("conv2/Relu"));
    }

    void comparesRunsAsFarAsTheInputsGo() {
        // Its tensors are larger than what the two runs hand over at once, and its noise has no seed.
        const auto trainer = [](const char* activation) {
            TestGraph g;
            const Shape shape{1 << 21};
            const Operation x = g.placeholder(DType::Float32, {}, "x");
            const Operation noise =
                g.add("RandomUniform", {g.constant(Tensor::vector<int>({1 << 21}))}, {{"dtype", DType::Float32}});
            const Operation prediction = g.add(activation, {g.add("Sub", {noise, x})}, {}, "prediction");
            g.add("Mul", {prediction, g.placeholder(DType::Float32, shape, "labels")}, {}, "loss");
            return sideOf(modelOf(g));
        };
        Progress progress;
        const std::array inputs{StoredTensor{"x", sourceOf(Tensor::scalar(0.5F))}};
        const Divergence divergence = diffRuns(trainer("Relu"), trainer("Abs"), inputs, "", noTolerance, progress);
        QCOMPARE(divergence.firstNode, "prediction");
        QCOMPARE(divergence.computed.comparedTensors, 3);
    }

    void comparesAnOutputWhoseNameAnotherOpBears() {
        const auto served = [](const char* op) {
            TestGraph g;
            g.add(op, {g.add("Neg", {g.placeholder(DType::Float32, {}, "x")}, {}, "scores")}, {}, op);
            const auto model = std::make_shared<Model>(*modelOf(g));
            model->metaGraphs[0].signatures.push_back(
                {"serving_default", "", {SignatureTensor{"x", "x"}}, {SignatureTensor{"scores", op}}});
            return sideOf(model);
        };
        Progress progress;
        const std::array inputs{StoredTensor{"x", sourceOf(Tensor::scalar(0.5F))}};
        QCOMPARE(diffRuns(served("Relu"), served("Abs"), inputs, "", noTolerance, progress).firstNode, "scores");
    }

    void comparesOutputsWithAReference() {
        const ScratchFolder folder;
        Progress progress;
        const auto reference = [&](Index digit) {
            writeTensors(folder.path("expected.npz"), std::array{NamedTensor{"digit", Tensor::vector<Index>({digit})}},
                         OnLoss::Refuse, progress);
            return opened(folder.path("expected.npz"));
        };
        QCOMPARE(firstDivergence(digits(), reference(7)), "");
        QCOMPARE(firstDivergence(reference(1), digits()), "digit");
    }

    void namesTheFirstStepWithANan() {
        const ScratchFolder folder;
        saved(withValue(digits(), 5, 1), folder, "model-9.ckpt");
        saved(withValue(digits(), 5, 4), folder, "model-10.ckpt");
        saved(withValue(digits(), 5, notANumber), folder, "model-20.ckpt");
        saved(withValue(digits(), 6, notANumber), folder, "model-30.ckpt");
        Progress progress;
        const History history = historyOf(opened(folder.path())->checkpointChoices, progress);
        QCOMPARE(history.steps.at(history.firstNan().value()).number, 20);
        QCOMPARE(history.namesAtFirstNan(), std::vector<std::string>{kernelKey});
        const auto& points = std::ranges::find(history.tracks, kernelKey, &History::Track::name)->points;
        QVERIFY(!points[0]->change);
        QCOMPARE(points[1]->change.value(), 3.0);
        QVERIFY(std::abs(std::pow(points[1]->norm, 2) - std::pow(points[0]->norm, 2) - 15) < 1e-3);
    }

    void findsNothingInHealthyModels() {
        for (const char* path : {"resources/samples/digits", "resources/samples/initializers.meta",
                                 "tests/data/graphs/two_tags", "tests/data/models/partitioned.meta",
                                 "tests/data/models/trainer.meta", "tests/data/models/mutable_table"}) {
            QCOMPARE(problemsOf(opened(path)), "");
        }
        QCOMPARE(problemsOf(withOp(digits(), "SaveV2", "Mystery")), "");
    }

    void namesBadWeights() {
        QCOMPARE(problemsOf(withValue(digits(), 3, notANumber)), kernelKey + QString(": 1 of its 1152 values is NaN"));
        QCOMPARE(problemsOf(withValue(digits(), 3, infinity)),
                 kernelKey + QString(": 1 of its 1152 values is infinite"));
        const Snapshot normalized =
            withNode(withValue(digits(), 0, -9), "conv2/Relu", [](Node& node, const Network& in) {
                node.opName = "FusedBatchNorm";
                node.op = builtinOps().find(node.opName);
                node.inputs.resize(4, in.findTensor("conv2/BiasAdd/ReadVariableOp"));
                node.inputs.push_back(in.findTensor("conv2/Conv2D/ReadVariableOp"));
            });
        QVERIFY(problemsOf(normalized)
                    .endsWith(kernelKey + QString(": it is a variance, but has negative values, down to -9")));
    }

    void namesBadOps() {
        const QString relu = fullName("hidden/Relu") + ": ";
        const auto rewired = [](const char* input) {
            return problemsOf(withNode(digits(), "hidden/Relu",
                                       [&](Node& node, const Network& in) { node.inputs = {in.findTensor(input)}; }));
        };
        QCOMPARE(problemsOf(withOp(digits(), "hidden/Relu", "Mystery")),
                 relu + "it cannot be run: Mystery is an unknown op");
        QVERIFY(problemsOf(withOp(digits(), "hidden/Relu", "PyFunc")).contains(relu + "in TensorFlow, PyFunc would"));
        QCOMPARE(rewired("hidden/Relu"),
                 relu + QString("it is in a cycle: its input '%1' depends on it").arg(fullName("hidden/Relu")));
        const QString conflict = rewired("hidden/Reshape");
        QVERIFY2(conflict.startsWith(fullName("scores/MatMul") + ": ") && !conflict.contains('\n'),
                 qPrintable(conflict));
        const Snapshot dangling = withNode(digits(), "hidden/Relu", [](Node& node, const Network&) {
            node.inputs = {Output{}};
            node.missingInputs = {"gone"};
        });
        QCOMPARE(problemsOf(dangling), relu + "its input 'gone' is missing from the graph");
    }

    void aBrokenGraphKeepsItsLikelyOutputs() {
        const auto rewired = [](const char* input) {
            const auto model =
                std::make_shared<Model>(*withNode(digits(), "hidden/Relu", [&](Node& node, const Network& in) {
                    node.inputs = {input != nullptr ? in.findTensor(input) : Output{}};
                    node.missingInputs.assign(input != nullptr ? 0 : 1, "gone");
                }));
            model->metaGraphs[0].signatures.clear();
            return problemsOf(model);
        };
        QCOMPARE(rewired(nullptr), fullName("hidden/Relu") + ": its input 'gone' is missing from the graph");
        QVERIFY(rewired("hidden/Relu").startsWith(fullName("hidden/Relu") + ": it is in a cycle"));
    }

    void anInputMayReachTheOutputOnlyThroughALoopsBody() {
        TestGraph g;
        const auto enter = [&](Operand value, bool isConstant) {
            return g.add("Enter", {value}, {{"frame_name", std::string("loop")}, {"is_constant", isConstant}});
        };
        const Operation x = g.placeholder(DType::Float32, {});
        const Operation merge =
            g.op("Merge").addInputList(std::vector(2, enter(g.scalar(1.0F), false).asOutput())).build();
        const Operation turn = g.add("Switch", {merge, g.add("LoopCond", {g.add("IsFinite", {merge})})});
        g.replaceInput(merge, 1, g.add("NextIteration", {g.add("Mul", {turn.output(1), enter(x, true)})}));
        g.add("Neg", {g.add("Exit", {turn.output(0)})}, {}, "result");
        g.add("Abs", {x});
        QCOMPARE(Network(modelOf(g)).entryPoint().outputs.at(0).name, "result");
    }

    void findsACycleThatSwallowsTheOutput() {
        TestGraph g;
        const Operation last = g.add("Relu", {g.add("Neg", {g.placeholder(DType::Float32, {})})}, {}, "last");
        g.replaceInput(last, 0, last);
        QCOMPARE(problemsOf(modelOf(g)), "last: it is in a cycle: its input 'last' depends on it");
    }

    void tellsBadConstantsFromDeliberateOnes() {
        const auto problemsWith = [](const char* op, const Tensor& constant) {
            TestGraph g;
            g.add(op, {g.placeholder(DType::Float32, Shape::ofRank(2)), g.constant(constant, "c")});
            return problemsOf(modelOf(g));
        };
        QCOMPARE(problemsWith("AddV2", Tensor::vector<float>({0, -infinity})), "");
        QCOMPARE(problemsWith("Maximum", Tensor::scalar(-infinity)), "");
        QCOMPARE(problemsWith("BiasAdd", Tensor::vector<float>({0, -infinity})), "c: 1 of its 2 values is infinite");
        QCOMPARE(problemsWith("AddV2", Tensor::vector<float>({notANumber})), "c: its value is NaN");
    }

    void aRepeatedValueIsReadInPieces() {
        const ScratchFolder folder;
        const Snapshot model =
            opened(folder.write("huge.pbtxt", R"(node { name: "c" op: "Const" attr { key: "value" value {
            tensor { dtype: DT_FLOAT tensor_shape { dim { size: 1000000000000 } } float_val: [1, 2] } } } })"));
        Progress progress;
        double last = 0;
        const auto readOnePiece = [&](Index /*offset*/, const Tensor& piece) {
            last = piece.toDouble(piece.count() - 1);
            progress.cancel();
        };
        const TensorSourcePointer& value = (*model->metaGraphs[0].graph)[0].tensor("value");
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 value->forEachPiece(TensorSource::Order::Sequential, progress, readOnePiece));
        QCOMPARE(last, 2);
    }

    void namesAVariableDefWithAMissingOp() {
        const auto model = std::make_shared<Model>(*opened("resources/samples/initializers.meta"));
        std::ranges::find(model->metaGraphs[0].variableDefs, "line/slope:0", &VariableDef::variableName)->snapshotName =
            "gone:0";
        QCOMPARE(problemsOf(model),
                 "line/slope: its VariableDef's snapshot_name is 'gone:0', which is not in the graph");
    }
};

QTEST_APPLESS_MAIN(DiffTest)
#include "diff_test.moc"
