#include "core/runtime/rewrites/rewrites.h"
#include "core/base/parallel.h"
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
                return add(pickName({"Relu", "Relu6", "Tanh", "Sigmoid"}), {x});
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
        Environment environment{g.library(), true, true, &g.state};
        PlanGraph plan = simplify(g.graph(), {{{x.asOutput(), g.fact(x)}}, {swish.asOutput()}, {}}, environment);
        lowerToArithmetic(plan);
        fuseProducts(plan);
        fuseElementwise(plan);
        QCOMPARE(plan.steps().size(), 2);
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
