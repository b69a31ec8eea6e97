#include "core/base/progress.h"
#include "core/base/result.h"
#include "core/ops/builtin_ops.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

#include <thread>

using namespace tensorscope;

namespace {

Operation merged(TestGraph& g, Operand a, Operand b) {
    return g.op("Merge").addInputList(std::array{a.asOutput(), b.asOutput()}).build();
}

/// TensorFlow 1's loop: `value` goes through `body` until it reaches `limit`.
Operation countUp(TestGraph& g, const std::string& frame, Operand value, Operand limit,
                  Callback<Operation(Output)> body) {
    const Operation enter = g.add("Enter", {value}, {{"frame_name", frame}});
    const Operation end = g.add("Enter", {limit}, {{"frame_name", frame}, {"is_constant", true}});
    const Operation merge = merged(g, enter, enter);
    const Operation turn = g.add("Switch", {merge, g.add("LoopCond", {g.add("Less", {merge, end})})});
    g.replaceInput(merge, 1, g.add("NextIteration", {body(g.add("Identity", {turn.output(1)}).asOutput())}));
    return g.add("Exit", {turn.output(0)});
}

/// A constant that belongs to the same branch or iteration as `pivot`.
Operation tiedConstant(TestGraph& g, Output pivot, std::int32_t value) {
    return g.op("Const")
        .set("dtype", DType::Int32)
        .set("value", sourceOf(Tensor::scalar(value)))
        .addControlInput({pivot.node})
        .build();
}

Feed feed(Operation input, Tensor value) {
    return {input.asOutput(), std::move(value)};
}

}  // namespace

class EngineTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<bool>("optimize");
        QTest::newRow("optimized") << true;
        QTest::newRow("plain") << false;
    }

    void onlyTheTakenBranchRuns() {
        QFETCH_GLOBAL(bool, optimize);
        TestGraph g;
        const Operation predicate = g.placeholder(DType::Bool, {});
        const Operation turn = g.add("Switch", {g.scalar(6), predicate});
        const Output pivot = g.add("Identity", {turn.output(1)}).asOutput();
        const Operation failing =
            g.add("FloorDiv", {tiedConstant(g, pivot, 1), tiedConstant(g, pivot, 0)}, {}, "risky");
        const Operation result = merged(g, g.add("Neg", {turn.output(0)}), failing);
        RunRequest request{
            {feed(predicate, Tensor::scalar(false))}, {result.output(0), result.output(1)}, {}, false, optimize};
        QCOMPARE(g.run(request)[0].toIndex(), -6);
        QCOMPARE(g.run(request)[1].toIndex(), 0);
        request.feeds[0].value = Tensor::scalar(true);
        VERIFY_ERROR(g.run(request), "node 'risky' (FloorDiv)");
        request.feeds[0].value = Tensor::scalar(false);
        request.fetches = {failing.asOutput()};
        VERIFY_ERROR(g.run(request), "not taken");
        request.allowDeadFetches = true;
        QVERIFY(!g.run(request)[0]);
    }

    void nestedLoopsStartAfreshInEachIteration() {
        QFETCH_GLOBAL(bool, optimize);
        TestGraph g;
        const Operation limit = g.placeholder(DType::Int32, {});
        Operation step{};
        // Each outer iteration adds the first multiple of 3 that reaches 5.
        const Operation total = countUp(g, "outer", g.scalar(0), limit, [&](Output sum) {
            const Operation six = countUp(g, "inner", tiedConstant(g, sum, 0), tiedConstant(g, sum, 5),
                                          [&](Output i) { return step = g.add("AddV2", {i, tiedConstant(g, i, 3)}); });
            return g.add("AddV2", {sum, six});
        });
        for (const auto& [given, expected] : {std::pair{20, 24}, {0, 0}, {1, 6}}) {
            QCOMPARE(
                g.run({{feed(limit, Tensor::scalar(given))}, {total.asOutput()}, {}, false, optimize})[0].toIndex(),
                expected);
        }
        VERIFY_ERROR(g.fetch(step, {feed(limit, Tensor::scalar(1))}), "inside a loop");
    }

    void anEndlessLoopCanBeCancelled() {
        TestGraph g;
        const Operation never =
            countUp(g, "loop", g.scalar(0), g.scalar(1), [&](Output i) { return g.add("Neg", {i}); });
        Engine engine(g.finish(), std::make_shared<FunctionLibrary>());
        Progress progress;
        const std::jthread canceller([&] {
            while (progress.status().stage != "Running") {
                std::this_thread::yield();
            }
            progress.cancel();
        });
        const auto outcome = attempt([&] { return engine.run({{}, {never.asOutput()}}, g.state, progress); });
        QVERIFY(!outcome && outcome.error().cancelled);
    }

    void anAssignmentOutdatesWhatWasFolded() {
        QFETCH_GLOBAL(bool, optimize);
        TestGraph g;
        const Operation variable = g.add("VariableV2", {}, {{"dtype", DType::Float32}, {"shape", Shape{}}}, "v");
        const Operation squared = g.add("Square", {g.add("Identity", {variable})});
        const Operation initialize = g.add("Assign", {variable, g.scalar(2.0F)});
        const Operation increment = g.add("AssignAdd", {variable, g.scalar(1.0F)});
        const Operation after = g.op("Neg").addInput(variable).addControlInput(increment).build();
        const RunRequest read{{}, {squared.asOutput()}, {}, false, optimize};
        VERIFY_ERROR(g.run(read), "'v' is not initialized");
        g.run({{}, {}, {initialize.id}, false, optimize});
        QCOMPARE(g.run(read)[0].only<float>(), 4.0F);
        QCOMPARE(g.run({{}, {after.asOutput()}, {}, false, optimize})[0].only<float>(), -3.0F);
        QCOMPARE(g.run(read)[0].only<float>(), 9.0F);
    }

    void aRunChangesNeitherItsInputsNorEarlierResults() {
        TestGraph g;
        const Operation x = g.placeholder(DType::Float32, {unknownSize});
        const Operation y = g.add("Neg", {g.add("Square", {x})});
        const Tensor input = Tensor::vector<float>({2, 3});
        const Tensor first = g.fetch(y, {feed(x, input)});
        g.fetch(y, {feed(x, Tensor::vector<float>({5, 5}))});
        QCOMPARE(differenceBetween(input, Tensor::vector<float>({2, 3})), "");
        QCOMPARE(differenceBetween(first, Tensor::vector<float>({-4, -9})), "");
        QCOMPARE(g.fetch(y, {feed(x, Tensor::vector<float>({1, 1, 1}))}).shape(), Shape{3});
    }

    void everyObstacleIsListedBeforeAnythingRuns() {
        const Op* placeholder = builtinOps().find("Placeholder");
        const Attributes floats{{"dtype", DType::Float32}};
        const auto graph =
            std::make_shared<Graph>(std::vector<Node>{{"a", "Placeholder", placeholder, {}, {}, floats},
                                                      {"b", "Placeholder", placeholder, {}, {}, floats},
                                                      {"sum", "AddV2", builtinOps().find("AddV2"), {{0}, {1}}},
                                                      {"first", "Alpha", nullptr, {{2}}},
                                                      {"second", "Beta", nullptr, {{3, 1}}},
                                                      {"circle", "Neg", builtinOps().find("Neg"), {{5}}}});
        Engine engine(graph, std::make_shared<FunctionLibrary>());
        State state;
        Progress progress;
        VERIFY_ERROR(engine.run({{}, {{4}}}, state, progress),
                     "Alpha (node 'first') is an unknown op; Beta (node 'second')");
        VERIFY_ERROR(engine.run({{}, {{2}}}, state, progress), "'a', 'b'");
        VERIFY_ERROR(engine.run({{}, {{5}}}, state, progress), "cycle");
        VERIFY_ERROR(engine.run({{}, {{2, 1}}}, state, progress), "no output 1");
    }

    void endlessRecursionIsAnError() {
        TestGraph g;
        const FunctionName endless = g.define("endless", {DType::Int32}, [](TestGraph& f, const auto& x) {
            return std::vector<Operand>{f.call({"endless"}, {x[0]}, {DType::Int32})};
        });
        const Operation result = g.call(endless, {g.scalar(1)}, {DType::Int32});
        VERIFY_ERROR(g.fetch(result), "more than 1000 deep");
    }
};

QTEST_GUILESS_MAIN(EngineTest)
#include "engine_test.moc"
