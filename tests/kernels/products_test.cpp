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

}  // namespace

/// Sizes here reach past the tiles and blocks that the small recorded cases stay within.
class ProductsTest : public QObject {
    Q_OBJECT

    std::mt19937 random_{1};

    Index pick(const Indices& choices) { return choices[random_() % choices.size()]; }

private slots:
    void matmulAgreesWithItsDefinition() {
        for (int round = 0; round < 60; ++round) {
            const Index rows = pick({1, 2, 5, 7, 50, 200});
            const Index depth = pick({0, 1, 3, 33, 150});
            const Index columns = pick({1, 8, 17, 64, 250});
            const Tensor left = randomTensor(random_, {rows, depth});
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

    void convolutionsAndTheirGradientsAgreeWithTheDefinition() {
        for (int round = 0; round < 60; ++round) {
            const bool suitsWinograd = round % 10 == 0;
            const auto axis = [&] {
                WindowAxis along{pick({7, 13}), 0, pick({1, 2, 3}), pick({1, 1, 2}), pick({1, 1, 2}), pick({0, 1, 3})};
                along = suitsWinograd ? WindowAxis{pick({13, 14}), 0, 3, 1, 1, 1} : along;
                along.output =
                    (along.input + 2 * along.padBefore - (along.size - 1) * along.dilation - 1) / along.stride + 1;
                return along;
            };
            const Window window{pick({1, 2}), {}, axis(), axis()};
            const Index groups = suitsWinograd ? 1 : pick({1, 1, 3, 37});
            const Index groupInputs = suitsWinograd ? 19 : groups == 37 ? 1 : pick({1, 3, 8});
            const Index outputs = groups * (suitsWinograd ? 17 : pick({1, 2, groups == 1 ? 21 : 1}));
            const Tensor input =
                randomTensor(random_, {window.batch, window.height.input, window.width.input, groups * groupInputs});
            const Tensor filter = randomTensor(random_, {window.height.size, window.width.size, groupInputs, outputs});
            const Tensor gradient =
                randomTensor(random_, {window.batch, window.height.output, window.width.output, outputs});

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
    }
};

QTEST_GUILESS_MAIN(ProductsTest)
#include "products_test.moc"
