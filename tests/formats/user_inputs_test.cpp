#include "core/analysis/extremes.h"
#include "core/base/progress.h"
#include "core/formats/example_input.h"
#include "core/formats/input_value.h"
#include "core/formats/open.h"
#include "core/model/session.h"
#include "core/ops/audio/wav.h"
#include "core/ops/image/codecs.h"
#include "tests/support/checks.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/tensors.h"

#include <cmath>

using namespace tensorscope;

namespace {

constexpr Index any = unknownSize;

constexpr auto parser = R"(
    node { name: "record" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
    node { name: "none" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
           attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 0 } } } } } }
    node { name: "seven" op: "Const" attr { key: "dtype" value { type: DT_INT64 } }
           attr { key: "value" value { tensor { dtype: DT_INT64 tensor_shape {} int64_val: 7 } } } }
    node { name: "parse" op: "ParseSingleExample" input: ["record", "none", "seven"]
           attr { key: "num_sparse" value { i: 1 } } attr { key: "sparse_keys" value { list { s: "tags" } } }
           attr { key: "sparse_types" value { list { type: DT_STRING } } }
           attr { key: "dense_keys" value { list { s: ["point", "age"] } } }
           attr { key: "Tdense" value { list { type: [DT_FLOAT, DT_INT64] } } }
           attr { key: "dense_shapes" value { list { shape { dim { size: 2 } } shape {} } } } })";

Tensor valueOf(std::string_view file, const Shape& shape, const PixelOptions& pixels = {},
               DType dtype = DType::Float32) {
    const ScratchFolder folder;
    Progress progress;
    return fileValue(folder.write("file", file), {"x", {}, dtype, shape}, progress, pixels);
}

/// Two pixels wide, and orange.
std::string picture() {
    return encodePng(Tensor::of<std::uint8_t>({1, 2, 3}, {255, 51, 0, 255, 51, 0}));
}

QString textOf(const Tensor& tensor) {
    QStringList texts;
    for (Index position = 0; position < tensor.count(); ++position) {
        texts << QString::number(tensor.toDouble(position), 'g', 3);
    }
    return texts.join(' ');
}

}  // namespace

class UserInputsTest : public QObject {
    Q_OBJECT

private slots:
    void aPictureFitsTheInput() {
        const std::pair<Shape, Shape> cases[] = {
            {{any, 5, 7, 3}, {1, 5, 7, 3}}, {{2, 3, 5, 7}, {2, 3, 5, 7}},     {{any, any, any, 1}, {1, 1, 2, 1}},
            {{any, 28, 28}, {1, 28, 28}},   {Shape::unknown(), {1, 1, 2, 3}}, {{any, 784}, {1, 784}},
        };
        for (const auto& [declared, expected] : cases) {
            QCOMPARE(valueOf(picture(), declared).shape(), expected);
        }
        QCOMPARE(textOf(valueOf(picture(), {3, 1, 2})), "1 1 0.2 0.2 0 0");
        VERIFY_ERROR(valueOf(picture(), {any, 10}), "a picture does not fit the shape [?, 10]");
        VERIFY_ERROR(valueOf(picture().substr(0, 20), {1, 1, 3}), "file: ");
    }

    void shrinkingAveragesThePixels() {
        const std::string stripes = encodePng(Tensor::of<std::uint8_t>({1, 4, 1}, {0, 200, 0, 200}));
        QCOMPARE(textOf(valueOf(stripes, {1, 1, 1}, {}, DType::UInt8)), "100");
    }

    void pixelsAreScaledAndOrdered() {
        const auto pixel = [](const char* scale, bool isBgr = false) {
            return textOf(valueOf(picture(), {1, 1, 3}, {pixelScaleNamed(scale), isBgr}));
        };
        QCOMPARE(pixel("0-255"), "255 51 0");
        QCOMPARE(pixel("0-1", true), "0 0.2 1");
        QCOMPARE(pixel("-1-1"), "1 -0.6 -1");
        QCOMPARE(pixel("imagenet"), "2.25 -1.14 -1.8");
        QCOMPARE(pixel("caffe", true), "-104 -65.8 131");
        VERIFY_ERROR(pixel("1-0"), "there are 0-255, 0-1");
    }

    void aSoundIsMixedCutAndPadded() {
        const std::string stereo = encodeWav({Tensor::of<float>({2, 2}, {0.5, 0, -0.5, -0.25}), 16000});
        QCOMPARE(textOf(valueOf(stereo, {any, 3})), "0.25 -0.375 0");
        QCOMPARE(textOf(valueOf(stereo, {1})), "0.25");
        QCOMPARE(textOf(valueOf(stereo, {any, any, 2})), "0.5 0 -0.5 -0.25");
        QCOMPARE(valueOf(stereo, {any, 1}).shape(), (Shape{2, 1}));
        QCOMPARE(valueOf(stereo, {any}, {}, DType::Int16).toDouble(0), 8192.0);
    }

    void aFormGivesWhatTheGraphParses() {
        const ScratchFolder folder;
        Progress progress;
        const auto network = std::make_shared<Network>(openModel(folder.write("parser.pbtxt", parser), progress));
        const Endpoint input = network->asInput(network->findTensor("record"));
        const ExampleForm form = exampleFormsOf(network->graph()).at(input.tensor);
        const auto parsed = [&](const FeatureTexts& texts, const char* output) {
            const Job job{.inputs = {{input, form.filledIn(texts, input)}}, .fetches = {network->findTensor(output)}};
            return Session(network).run(job, progress).front();
        };
        QCOMPARE(textOf(parsed({}, "parse:3")), "0 0");
        QCOMPARE(textOf(parsed({}, "parse:4")), "7");
        QCOMPARE(textOf(parsed({{"point", "1.5, 2"}}, "parse:3")), "1.5 2");
        QCOMPARE(textOf(parsed({{"age", "-3"}}, "parse:4")), "-3");
        QVERIFY(identical(parsed({{"tags", "a, b"}}, "parse:1"), Tensor::vector<std::string>({"a", "b"})));
        VERIFY_ERROR(form.filledIn({{"point", "1, 2, 3"}}, input), "feature 'point': it takes 2 values, not 3");
        VERIFY_ERROR(form.filledIn({{"age", "1.5"}}, input), "'1.5' is no whole number");
        VERIFY_ERROR(form.filledIn({{"tag", "a"}}, input), "Did you mean 'tags'");
    }

    void extremesAreFoundAcrossPieces() {
        Tensor values = counting(DType::Float32, {3, 50'000});
        values.mutableData<float>()[149'999] = NAN;
        values.mutableData<float>()[5] = INFINITY;
        const TensorSourcePointer source = sourceOf(values);
        Progress progress;
        const std::vector<PlacedValue> largest = largestOf(*source, 2, progress);
        QCOMPARE((Indices{largest.at(0).position, largest.at(1).position}), (Indices{5, 149'998}));
        QCOMPARE(nonFiniteOf(*source, 10, progress).back().position, 149'999);

        const Spread row = spreadsAlong(*source, 0, 1, progress).at(1);
        QCOMPARE((std::vector{row.min, row.max, row.mean()}), (std::vector{50'000.0, 99'999.0, 74'999.5}));
        const Spread columns = spreadsAlong(*source, 1, 30'000, progress).at(1);
        QCOMPARE((std::vector{columns.min, columns.max}), (std::vector{30'000.0, 149'998.0}));
        QCOMPARE(columns.nonFinite, 1);
    }
};

QTEST_APPLESS_MAIN(UserInputsTest)
#include "user_inputs_test.moc"
