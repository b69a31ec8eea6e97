#include "core/kernels/cast.h"
#include "core/kernels/convolution.h"
#include "core/kernels/matmul.h"
#include "tests/support/checks.h"
#include "tests/support/graphs.h"

using namespace tensorscope;
using namespace tensorscope::kernels;

namespace {

/// Calls `visit(input, filter, output)` with the flat positions of every product in a convolution.
void forEachProduct(const Window& window, Index channels, const Shape& filter,
                    Callback<void(Index, Index, Index)> visit) {
    const Index groupOutputs = filter[3] / (channels / filter[2]);
    for (Index pixel = 0; pixel < window.batch * window.outputPixels(); ++pixel) {
        for (Index tap = 0; tap < window.taps(); ++tap) {
            const Index y = window.height.source(pixel / window.width.output % window.height.output, tap / filter[1]);
            const Index x = window.width.source(pixel % window.width.output, tap % filter[1]);
            if (!window.height.contains(y) || !window.width.contains(x)) {
                continue;
            }
            const Index source = (pixel / window.outputPixels() * window.height.input + y) * window.width.input + x;
            for (Index in = 0; in < filter[2]; ++in) {
                for (Index out = 0; out < filter[3]; ++out) {
                    visit(source * channels + out / groupOutputs * filter[2] + in,
                          (tap * filter[2] + in) * filter[3] + out, pixel * filter[3] + out);
                }
            }
        }
    }
}

/// With as much padding after the input as before it.
WindowAxis completed(WindowAxis axis) {
    axis.output = (axis.input + 2 * axis.padBefore - (axis.size - 1) * axis.dilation - 1) / axis.stride + 1;
    return axis;
}

}  // namespace

/// Sizes here reach past the tiles and blocks that the small recorded cases stay within.
class ProductsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{1};

    Index pick(const Indices& choices) { return choices[random_() % choices.size()]; }

    /// Half the time mostly zeros, as after a ReLU.
    Tensor activations(const Shape& shape) {
        Tensor values = randomTensor(random_, shape);
        const float floor = pick({0, 1}) == 1 ? 0.2F : -1;
        std::ranges::replace_if(values.mutableValues<float>(), [&](float value) { return value < floor; }, 0);
        return values;
    }

    void compareConvolutions(const Window& window, Index groups, Index groupInputs, Index groupOutputs) {
        const Index outputs = groups * groupOutputs;
        const Tensor input = activations({window.batch, window.height.input, window.width.input, groups * groupInputs});
        const Tensor filter = randomTensor(random_, {window.height.size, window.width.size, groupInputs, outputs});
        const Tensor gradient = activations({window.batch, window.height.output, window.width.output, outputs});

        Tensors expected;
        Tensors got;
        for (const Tensor& like : {gradient, input, filter}) {
            expected.push_back(Tensor::zeros(DType::Float32, like.shape()));
            got.emplace_back(DType::Float32, like.shape());
        }
        const std::array given{input.data<float>(), filter.data<float>(), gradient.data<float>()};
        const std::array sums{expected[0].mutableData<float>(), expected[1].mutableData<float>(),
                              expected[2].mutableData<float>()};
        forEachProduct(window, input.dim(3), filter.shape(), [&](Index in, Index weight, Index out) {
            sums[0][out] += given[0][in] * given[1][weight];
            sums[1][in] += given[2][out] * given[1][weight];
            sums[2][weight] += given[2][out] * given[0][in];
        });
        prepareConvolution(window, input.dim(3), filter, {}, true)->run(input, got[0], {});
        prepareTransposedConvolution(window, input.dim(3), filter, true)(gradient, got[1]);
        convolutionFilterGradient(window, input, gradient, got[2]);
        for (std::size_t i = 0; i < got.size(); ++i) {
            QCOMPARE(differenceBetween(got[i], expected[i], 1e-4), "");
        }
    }

private slots:
    void matmulAgreesWithItsDefinition() {
        for (int round = 0; round < 100; ++round) {
            const Index rows = pick({1, 2, 5, 7, 50, 200});
            const Index depth = pick({0, 1, 3, 33, 150, rows < 50 ? 1100 : 16});
            const Index columns = pick({1, 3, 8, 17, 64, 110, 250});
            const Tensor left = activations({rows, depth});
            const Tensor right = randomTensor(random_, {depth, columns});
            Tensor expected = Tensor::zeros(DType::Float32, {rows, columns});
            const float* a = left.data<float>();
            const float* b = right.data<float>();
            float* sums = expected.mutableData<float>();
            for (Index at = 0; at < rows * columns; ++at) {
                for (Index k = 0; k < depth; ++k) {
                    sums[at] += a[at / columns * depth + k] * b[k * columns + at % columns];
                }
            }
            const Transposes transposes{pick({0, 1}) == 1, pick({0, 1}) == 1};
            const DType dtype = round % 4 == 0 ? DType::Float64 : DType::Float32;
            const Tensor got = matmul(cast(transposes.left ? transposeMatrices(left) : left, dtype),
                                      cast(transposes.right ? transposeMatrices(right) : right, dtype), transposes);
            QCOMPARE(differenceBetween(cast(got, DType::Float32), expected, 1e-4), "");
        }
    }

    void aBatchIsMultipliedAsIfOneByOne() {
        for (const Index batch : {2, 3, 7}) {
            const Tensor left = activations({batch, 50, 40});
            const Tensor right = randomTensor(random_, {batch, 40, 70});
            const Tensor products = matmul(left, right);
            for (Index i = 0; i < batch; ++i) {
                const Tensor alone = matmul(left.part(i * 2000, {50, 40}), right.part(i * 2800, {40, 70}));
                QCOMPARE(differenceBetween(products.part(i * 3500, {50, 70}), alone, 0), "");
            }
        }
    }

    void aZeroTimesAnInfiniteWeightIsNan() {
        Tensor weights = randomTensor(random_, {128, 256});
        weights.mutableData<float>()[77 * 256 + 5] = INFINITY;
        const Tensor product = matmul(Tensor::zeros(DType::Float32, {64, 128}), weights);
        QCOMPARE(std::ranges::count_if(product.values<float>(), [](float sum) { return std::isnan(sum); }), 64);
    }

    void anInfiniteInputStaysInfiniteInANarrowProduct() {
        Tensor input = Tensor::zeros(DType::Float32, {1, 99});
        input.mutableData<float>()[94] = INFINITY;
        QCOMPARE(matmul(input, Tensor::of<float>({99, 1}, std::vector(99, 1.0F))).only<float>(), INFINITY);
    }

    void convolutionsAndTheirGradientsAgreeWithTheDefinition() {
        for (int round = 0; round < 90; ++round) {
            const auto axis = [&] {
                return completed(
                    {pick({7, 13}), 0, pick({1, 2, 3}), pick({1, 1, 2, 3}), pick({1, 1, 2}), pick({0, 1, 3})});
            };
            const Window window{pick({1, 2}), {}, axis(), axis()};
            const Index groups = pick({1, 1, 3, 37});
            const Index inputs = groups == 37 ? 1 : pick({1, 3, 4, 8, 16});
            compareConvolutions(window, groups, inputs, pick({1, 2, inputs, inputs, groups == 1 ? 21 : 1}));
        }
    }

    void windowsThatSuitWinogradAgreeWithTheDefinition() {
        for (const Index size : {3, 4, 5}) {
            for (const Index dilation : {1, 2}) {
                const auto axis = [&] {
                    return completed({pick({15, 16}), 0, size, 1, dilation, size / 2 * dilation});
                };
                compareConvolutions({pick({1, 2}), {}, axis(), axis()}, 1, 19, 17);
            }
        }
    }

    void linesThatSuitWinogradAgreeWithTheDefinition() {
        for (const Index size : {2, 3, 4, 5}) {
            for (const Index dilation : {1, 3}) {
                const WindowAxis line = completed({pick({90, 133}), 0, size, 1, dilation, pick({0, dilation})});
                compareConvolutions({pick({1, 2}), {}, completed({pick({1, 2}), 0, 1, 1, 1, 0}), line}, 1, 49, 51);
            }
        }
    }

    void aLargeWindowOfTwoByTwoAgreesWithTheDefinition() {
        compareConvolutions({1, {}, completed({22, 0, 2, 1, 1, 1}), completed({25, 0, 2, 1, 1, 0})}, 1, 33, 35);
    }

    void volumesThatSuitWinogradAgreeWithTheirFloat64Results() {
        for (const Index size : {1, 2, 3}) {
            const WindowAxis depth = completed({6, 0, size, pick({1, 2}), pick({1, 2}), pick({0, 1})});
            const Window window{2, depth, completed({8, 0, 3, 1, 1, 1}), completed({13, 0, 3, 1, 1, 0})};
            const Tensor input = randomTensor(random_, {2, 6, 8, 13, 19});
            const Tensor filter = randomTensor(random_, {size, 3, 3, 19, 17});
            const auto resultIn = [&](DType dtype) {
                Tensor result(dtype, {2, depth.output, 8, 11, 17});
                prepareConvolution(window, 19, cast(filter, dtype), {}, true)->run(cast(input, dtype), result, {});
                return cast(result, DType::Float32);
            };
            QCOMPARE(differenceBetween(resultIn(DType::Float32), resultIn(DType::Float64), 1e-4), "");
        }
    }

    void depthwiseWindowsThatMoveByOneAgreeWithTheDefinition() {
        for (const Index size : {3, 5, 7}) {
            for (const Index width : {7, 9, 23}) {
                const WindowAxis across = completed({width, 0, size, 1, 1, pick({0, size / 2, size / 2, size - 1})});
                const WindowAxis down = completed({8, 0, pick({1, size}), pick({1, 2}), 1, pick({0, 2})});
                compareConvolutions({pick({1, 2}), {}, down, across}, pick({16, 19, 48}), 1, 1);
            }
        }
    }

    void windowsWithManyZerosAgreeWithTheDefinition() {
        for (int round = 0; round < 4; ++round) {
            compareConvolutions({1, {}, completed({9, 0, 2, 1, 1, 1}), completed({12, 0, 2, 2, 1, 0})}, 1, 45, 133);
        }
    }
};

QTEST_GUILESS_MAIN(ProductsTest)
#include "products_test.moc"
