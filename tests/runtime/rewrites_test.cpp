#include "core/runtime/rewrites/rewrites.h"
#include "core/base/parallel.h"
#include "core/runtime/runnable.h"
#include "core/runtime/simplify.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace tensorscope;

namespace {

/// A network of random layers over images, of the kinds that the rewrites look for.
class RandomNetwork : public TestGraph {
public:
    explicit RandomNetwork(unsigned seed) : random_(seed) {
        const Shape shape{pick({1, 2}), pick({5, 13, 16}), pick({6, 12, 17}), pick({1, 3, 16, 20})};
        input = {placeholder(DType::Float32, shape).asOutput(), randomTensor(random_, shape)};
        tensors = {input.tensor};
        for (int layer = 0; layer < 10; ++layer) {
            tensors.push_back(nextLayer(tensors.back()).asOutput());
        }
    }

    Index pick(const Indices& choices) { return choices[random_() % choices.size()]; }

    Feed input;
    std::vector<Output> tensors;

private:
    std::string pickName(const std::vector<std::string>& names) { return names[random_() % names.size()]; }

    Operation weights(const Shape& shape, Index inputsPerOutput = 1) {
        const auto scale = static_cast<float>(1 / std::sqrt(inputsPerOutput));
        return add("Mul", {constant(randomTensor(random_, shape)), scalar(scale)});
    }

    Operation convolution(Output x, const Shape& shape) {
        const bool isDepthwise = pick({0, 0, 1}) == 1;
        const Index size = pick({1, 3, 3});
        const Index stride = pick({1, 1, 1, 2});
        const bool isPadded = pick({0, 1}) == 1;
        if (isPadded) {
            x = add("Pad", {x, constant(Tensor::of<std::int32_t>({4, 2}, {0, 0, 1, 1, 0, 2, 0, 0}))}).asOutput();
        }
        const Shape filter{size, size, shape[3], isDepthwise ? 1 : pick({shape[3], 5, 16, 35})};
        return add(isDepthwise ? "DepthwiseConv2dNative" : "Conv2D", {x, weights(filter, filter.count(0, 3))},
                   {{"strides", Indices{1, stride, stride, 1}}, {"padding", std::string(isPadded ? "VALID" : "SAME")}});
    }

    Operation dilatedConvolution(Output x, const Shape& shape) {
        const Index rate = pick({2, 3});
        const auto list = [&](const Shape& sizes, const Indices& values) {
            return constant(Tensor::of(sizes, values));
        };
        const Index down = (rate - shape[1] % rate) % rate;
        const Index across = (rate - shape[2] % rate) % rate;
        const Operation block = list({2}, {rate, rate});
        const Operation spread =
            add("SpaceToBatchND", {x, block, list({2, 2}, {rate, rate + down, rate, rate + across})});
        const Operation product = add("Conv2D", {spread, weights({3, 3, shape[3], 6}, 9 * shape[3])},
                                      {{"strides", Indices{1, 1, 1, 1}}, {"padding", std::string("VALID")}});
        return add("BatchToSpaceND", {product, block, list({2, 2}, {0, down, 0, across})});
    }

    Operation dense(Output x, const Shape& shape) {
        const Index units = pick({shape[3], 7, 18});
        const Operation matrix = weights({shape[3], units}, shape[3]);
        if (pick({0, 1}) == 1) {
            return op("Einsum")
                .addInputList(std::array{x, matrix.asOutput()})
                .set("equation", std::string("...c,cd->...d"))
                .build();
        }
        const Operation rows = add("Reshape", {x, constant(Tensor::vector<Index>({-1, shape[3]}))});
        return add("Reshape", {add("MatMul", {rows, matrix}),
                               constant(Tensor::vector<Index>({shape[0], shape[1], shape[2], units}))});
    }

    Operation nextLayer(Output x) {
        const Shape shape = fact(x).shape;
        const Shape channels{shape[3]};
        switch (pick({0, 0, 1, 2, 3, 4, 4, 5, 5, 6})) {
            case 0:
                return pick({0, 0, 0, 1}) == 1 ? dilatedConvolution(x, shape) : convolution(x, shape);
            case 1:
                return dense(x, shape);
            case 2:
                return add("BiasAdd", {x, weights(channels)});
            case 3:
                return add(
                    "FusedBatchNormV3",
                    {x, weights(channels), weights(channels), weights(channels), add("Exp", {weights(channels)})},
                    {{"is_training", false}});
            case 4:
                return pick({0, 0, 0, 1}) == 1 ? add("Mul", {add("Sigmoid", {x}), x})
                                               : add(pickName({"Relu", "Relu6", "LeakyRelu", "Tanh", "Sigmoid"}), {x});
            case 5: {
                const auto sizeOrOne = [&](int axis) { return pick({1, 1, shape[axis]}); };
                const Operation operand = weights({sizeOrOne(0), sizeOrOne(1), sizeOrOne(2), sizeOrOne(3)});
                const std::string name = pickName({"AddV2", "Sub", "Mul", "Maximum", "Minimum"});
                return pick({0, 1}) == 1 ? add(name, {x, operand}) : add(name, {operand, x});
            }
            default:
                const auto hasShape = [&](Output earlier) { return fact(earlier).shape == shape; };
                return add(pickName({"AddV2", "AddV2", "Mul"}), {x, *std::ranges::find_if(tensors, hasShape)});
        }
    }

    std::mt19937 random_;
};

/// Recurrent layers as Keras makes them: a loop over a list of the input's steps.
class RecurrentNetwork : public TestGraph {
public:
    static constexpr Index features = 24;

    /// The last state, after reading the steps forwards or backwards.
    Operation layer(const std::string& name, Operand input, Index steps, Index batch, bool goesBack) {
        const std::vector types{DType::Int32, DType::Variant, DType::Float32, DType::Float32, DType::Float32};
        const auto anyBatch = [](TestGraph& g) { return g.constant(Tensor::vector<std::int32_t>({-1, features})); };
        const FunctionName condition = define(name + "_condition", types, [&](TestGraph& g, const auto& arguments) {
            return std::vector<Operand>{g.add("Less", {arguments[0], g.scalar(static_cast<std::int32_t>(steps))})};
        });
        const FunctionName body =
            define(name + "_body", types, [&](TestGraph& g, const std::vector<Operation>& arguments) {
                const Operation& step = arguments[0];
                const Operation index =
                    goesBack ? g.add("Sub", {g.scalar(static_cast<std::int32_t>(steps - 1)), step}) : step;
                const Operation item =
                    g.add("TensorListGetItem", {arguments[1], index, anyBatch(g)}, {{"element_dtype", DType::Float32}});
                const Operation sum = g.add(
                    "AddV2", {g.add("MatMul", {item, arguments[3]}), g.add("MatMul", {arguments[2], arguments[4]})});
                return std::vector<Operand>{g.add("AddV2", {step, g.scalar(1)}), arguments[1], g.add("Tanh", {sum}),
                                            arguments[3], arguments[4]};
            });
        const auto weights = [&] {
            return add("Mul", {constant(randomTensor(random, {features, features})), scalar(0.2F)});
        };
        const std::array arguments{scalar(0).asOutput(),
                                   add("TensorListFromTensor", {input, anyBatch(*this)}).asOutput(),
                                   constant(Tensor::zeros(DType::Float32, {batch, features})).asOutput(),
                                   weights().asOutput(), weights().asOutput()};
        const Operation loop = op("While").addInputList(arguments).set("cond", condition).set("body", body).build();
        return add("Identity", {Output{loop.asOutput().node, 2}});
    }

    std::mt19937 random{4};
};

/// The ops that an optimized plan runs to get `y` from `x`.
QString stepsOf(TestGraph& g, const Operation& x, const Operation& y) {
    Environment environment{g.library(), true, true, &g.state};
    const PlanRequest request{{{x.asOutput(), g.fact(x)}}, {y.asOutput()}, {}};
    PlanGraph plan = simplify(g.graph(), request, nodesNeededBy(request, g.graph()), environment);
    std::vector<NodeId> steps = plan.steps();
    rewrite(plan, steps);
    QStringList ops;
    for (const NodeId step : steps) {
        ops << QString::fromStdString(plan.nodes[step].opName);
    }
    return ops.join(' ');
}

}  // namespace

class RewritesTest : public QObject {
    Q_OBJECT

private slots:
    void optimizedPlansAgreeWithPlainOnesOnEveryThreadCount() {
        for (unsigned seed = 0; seed < 300; ++seed) {
            RandomNetwork network(seed);
            RunRequest request{{network.input}, {network.tensors.back(), network.tensors[network.pick({0, 0, 3, 6})]}};
            setThreadCount(3);
            const Tensors optimized = network.run(request);
            setThreadCount(1);
            const Tensors again = network.run(request);
            request.optimize = false;
            const Tensors plain = network.run(request);
            for (std::size_t i = 0; i < plain.size(); ++i) {
                const std::string difference =
                    differenceBetween(optimized[i], plain[i], 1e-4) + differenceBetween(optimized[i], again[i], 0);
                QVERIFY2(difference.empty(), fmt::format("seed {}: {}", seed, difference).c_str());
            }
        }
    }

    void aCausalConvolutionPadsAndDilatesByItself() {
        std::mt19937 random(5);
        for (const Index rate : {1, 2, 5}) {
            TestGraph g;
            const auto pairs = [&](const Indices& values) {
                return g.constant(Tensor::of({std::ssize(values) / 2, 2}, values));
            };
            const Shape shape{2, 67, 48};
            const Operation x = g.placeholder(DType::Float32, shape);
            const Index extra = (rate - shape[1] % rate) % rate;
            const Operation block = g.constant(Tensor::vector<Index>({rate}));
            Operation y = g.add("Pad", {x, pairs({0, 0, 2 * rate, 0, 0, 0})});
            y = rate > 1 ? g.add("SpaceToBatchND", {y, block, pairs({0, extra})}) : y;
            y = g.add("Conv2D",
                      {g.add("ExpandDims", {y, g.scalar(-3)}), g.constant(randomTensor(random, {1, 3, 48, 50}))},
                      {{"strides", Indices{1, 1, 1, 1}}, {"padding", std::string("VALID")}});
            y = g.add("Squeeze", {y}, {{"squeeze_dims", Indices{-3}}});
            y = rate > 1 ? g.add("BatchToSpaceND", {y, block, pairs({0, extra})}) : y;
            y = g.add("Relu", {y});
            const Feed input{x.asOutput(), randomTensor(random, shape)};
            const Tensor plain = g.run({.feeds = {input}, .fetches = {y.asOutput()}, .optimize = false})[0];
            QCOMPARE(differenceBetween(g.fetch(y, {input}), plain, 1e-4), "");
            QCOMPARE(stepsOf(g, x, y), "ExpandDims Conv2D");
        }
    }

    void recurrentLayersAgreeWithPlainOnesOnEveryThreadCount() {
        for (const auto& [steps, batch] : {std::pair<Index, Index>{1, 1}, {150, 1}, {23, 7}}) {
            const auto resultsOn = [&, steps = steps, batch = batch](int threads, bool optimize) {
                setThreadCount(threads);
                RecurrentNetwork g;
                const Shape shape{steps, batch, RecurrentNetwork::features};
                const Operation x = g.placeholder(DType::Float32, shape);
                const Operation y = g.add(
                    "Sub", {g.layer("forwards", x, steps, batch, false), g.layer("backwards", x, steps, batch, true)});
                Tensors results;
                for (int run = 0; run < 2; ++run) {
                    results.push_back(g.run({.feeds = {{x.asOutput(), randomTensor(g.random, shape)}},
                                             .fetches = {y.asOutput()},
                                             .optimize = optimize})[0]);
                }
                return results;
            };
            const Tensors optimized = resultsOn(2, true);
            const Tensors alone = resultsOn(1, true);
            const Tensors plain = resultsOn(1, false);
            for (std::size_t run = 0; run < plain.size(); ++run) {
                QCOMPARE(differenceBetween(optimized[run], plain[run], 1e-4), "");
                QCOMPARE(differenceBetween(optimized[run], alone[run], 0), "");
            }
        }
    }

    void plansShareWeightsOnlyWhereTheyFoldTheSameIntoThem() {
        std::mt19937 random(3);
        TestGraph g;
        const Operation x = g.placeholder(DType::Float32, {2, 80});
        const Operation product = g.add("MatMul", {x, g.constant(randomTensor(random, {80, 80}))});
        const Operation scaled = g.add("Mul", {product, g.constant(randomTensor(random, {80}))});
        const Operation shifted = g.add("AddV2", {scaled, g.constant(randomTensor(random, {80}))});
        const Operation clamped = g.add("Relu", {shifted});
        const Feed input{x.asOutput(), randomTensor(random, {2, 80})};
        const std::vector fetches{product.asOutput(), scaled.asOutput(), shifted.asOutput(), clamped.asOutput()};
        const Tensors plain = g.run({.feeds = {input}, .fetches = fetches, .optimize = false});
        for (std::size_t i = 0; i < fetches.size(); ++i) {
            QCOMPARE(differenceBetween(g.fetch(fetches[i], {input}), plain[i], 1e-4), "");
        }
    }

    void aResidualBlockBecomesTwoSteps() {
        std::mt19937 random(1);
        TestGraph g;
        const Operation x = g.placeholder(DType::Float32, {1, 8, 8, 4});
        const Operation vector = g.constant(randomTensor(random, {4}));
        const Operation product = g.add("Conv2D", {x, g.constant(randomTensor(random, {3, 3, 4, 4}))},
                                        {{"strides", Indices{1, 1, 1, 1}}, {"padding", std::string("SAME")}});
        const Operation normal = g.add(
            "FusedBatchNorm", {g.add("BiasAdd", {product, vector}), vector, vector, vector, g.add("Abs", {vector})},
            {{"is_training", false}});
        const Operation block = g.add("Relu", {g.add("AddV2", {x, normal})});
        const Operation swish = g.add("Mul", {block, g.add("Sigmoid", {block})});
        const Operation gated = g.add("Mul", {g.add("LeakyRelu", {block}), g.add("Sigmoid", {block})});
        QCOMPARE(stepsOf(g, x, swish), "Conv2D _FusedSwish");
        QCOMPARE(stepsOf(g, x, gated), "Conv2D _FusedElementwise");
    }

    void aNonFiniteInputReachesOnlyTheWindowsThatHoldIt() {
        std::mt19937 random(2);
        TestGraph g;
        const Operation x = g.placeholder(DType::Float32, {1, 16, 16, 16});
        const Operation y =
            g.add("Relu", {g.add("Conv2D", {x, g.constant(randomTensor(random, {3, 3, 16, 16}))},
                                 {{"strides", Indices{1, 1, 1, 1}}, {"padding", std::string("SAME")}})});
        Tensor input = randomTensor(random, {1, 16, 16, 16});
        input.mutableData<float>()[(5 * 16 + 6) * 16] = NAN;
        const Tensor result = g.fetch(y, {{x.asOutput(), input}});
        QCOMPARE(std::ranges::count_if(result.values<float>(), [](float value) { return std::isnan(value); }),
                 3 * 3 * 16);
    }
};

QTEST_GUILESS_MAIN(RewritesTest)
#include "rewrites_test.moc"
