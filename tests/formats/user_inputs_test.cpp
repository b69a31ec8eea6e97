#include "core/analysis/extremes.h"
#include "core/base/little_endian.h"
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
#include <numbers>

using namespace tensorscope;
using namespace std::string_literals;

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

Tensor valueOf(std::string_view file, const Shape& shape, const MediaOptions& media = {},
               DType dtype = DType::Float32) {
    const ScratchFolder folder;
    Progress progress;
    return fileValue(folder.write("file", file), {"x", {}, dtype, shape}, progress, media);
}

/// Two pixels wide, and orange.
std::string picture() {
    return encodePng(Tensor::of<std::uint8_t>({1, 2, 3}, {255, 51, 0, 255, 51, 0}));
}

/// A JPEG that is stored with only its top left quarter white, and says how the camera was held.
std::string photograph(char orientation) {
    Tensor pixels = Tensor::zeros(DType::UInt8, {16, 32, 1});
    for (Index position = 0; position < pixels.count() / 2; ++position) {
        pixels.mutableData<std::uint8_t>()[position] = position % 32 < 16 ? 255 : 0;
    }
    const std::string exif =
        "\xff\xe1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + orientation + std::string(6, '\0');
    return encodeJpeg(pixels).insert(2, exif);
}

/// One channel at 8,000 Hz, whose data claims no length, as a recording that went through a pipe.
std::string wavOf(std::uint16_t encoding, std::uint16_t bits, const std::string& data, bool isExtensible = false) {
    std::string bytes = "RIFF\0\0\0\0WAVEfmt \x28\0\0\0"s;
    appendLittleEndian<std::uint16_t>(bytes, isExtensible ? 0xfffe : encoding);
    bytes += "\1\0\x40\x1f\0\0\0\0\0\0\0\0"s;
    appendLittleEndian(bytes, bits);
    bytes += std::string(8, '\0');
    appendLittleEndian(bytes, encoding);
    return bytes + std::string(14, '\0') + "data\xff\xff\xff\xff" + data;
}

/// One second of 440 Hz, and of as much at `overtone` Hz.
Tensor tone(int rate, double overtone = 0) {
    Tensor samples(DType::Float32, {rate, 1});
    for (int i = 0; i < rate; ++i) {
        const double angle = 2 * std::numbers::pi * i / rate;
        samples.mutableData<float>()[i] =
            static_cast<float>(0.4 * (std::sin(440 * angle) + std::sin(overtone * angle)));
    }
    return samples;
}

/// The value of the input "x" of a graph in which `op` takes it and a constant.
Tensor valueIn(const std::string& op, const std::string& constant, std::string_view file, DType dtype,
               const Shape& shape) {
    const ScratchFolder folder;
    Progress progress;
    const Network network(openModel(folder.write("g.pbtxt", R"(node { name: "x" op: "Placeholder" }
        node { name: "same" op: "Identity" input: "x" }
        node { name: "c" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: )" +
                                                                constant + R"( } } } }
        node { name: "y" input: ["same", "c"] op: )" + op + '}'),
                                    progress));
    return fileValue(folder.write("file", file), {"x", {0, 0}, dtype, shape}, progress,
                     {.graph = network.graphPointer()});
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

    void aPhotographIsTurnedUpright() {
        // Where the white quarter belongs, counted row by row.
        const std::array corners{0, 1, 3, 2, 0, 1, 3, 2};
        for (char orientation = 1; orientation <= 8; ++orientation) {
            const Tensor quarters = valueOf(photograph(orientation), {2, 2, 1});
            const std::span<const float> values = quarters.values<float>();
            QCOMPARE(std::ranges::max_element(values) - values.begin(), corners.at(orientation - 1));
            QCOMPARE(valueOf(photograph(orientation), {any, any, 3}).dim(0), orientation <= 4 ? 16 : 32);
        }
    }

    void anyChannelsAndDepthFit() {
        const std::string clear = encodePng(Tensor::of<std::uint8_t>({1, 2, 4}, {0, 0, 0, 0, 255, 0, 0, 51}));
        QCOMPARE(textOf(valueOf(clear, {1, 2, 3})), "1 1 1 1 0.8 0.8");
        QCOMPARE(textOf(valueOf(clear, {1, 2, 4})), "0 0 0 0 1 0 0 0.2");
        const std::string deep = encodePng(Tensor::of<std::uint16_t>({1, 1, 1}, {100}));
        QCOMPARE(textOf(valueOf(deep, {1, 1, 4})), "0.00153 0.00153 0.00153 1");
        QCOMPARE(textOf(valueOf(deep, {1, 1, 1}, {}, DType::UInt16)), "100");
        QCOMPARE(textOf(valueOf(picture(), {1, 1, 1}, {}, DType::UInt8)), "106");
        QCOMPARE(textOf(valueOf(picture(), {1, 1, 3}, {}, DType::Int8)), "127 -77 -128");
        VERIFY_ERROR(valueOf(picture(), {1, 1, 3}, {PixelScale::Unit}, DType::UInt8), "can only be scaled 0-255");
        QCOMPARE(textOf(valueOf("BMI,age\n21,40\n", {1, 2})), "21 40");
    }

    void aGraphThatScalesPixelsGetsThemUnscaled() {
        const auto red = [](const char* op, const char* constant) {
            return valueIn(op, constant, picture(), DType::Float32, {1, 1, 3}).toDouble(0);
        };
        QCOMPARE(red("'Mul'", "0.00392"), 255);
        QCOMPARE(red("'Sub'", "127.5"), 255);
        QCOMPARE(red("'Mul'", "255"), 1);
        QCOMPARE(red("'Sub'", "0.5"), 1);
    }

    void everyKindOfSampleGivesTheSameSound() {
        for (const std::string& file :
             {wavOf(1, 8, "\xc0\x60"), wavOf(1, 16, "\0\x40\0\xe0"s), wavOf(1, 24, "\0\0\x40\0\0\xe0"s, true),
              wavOf(1, 32, "\0\0\0\x40\0\0\0\xe0"s), wavOf(3, 32, "\0\0\0\x3f\0\0\x80\xbe"s),
              wavOf(3, 64, "\0\0\0\0\0\0\xe0\x3f\0\0\0\0\0\0\xd0\xbf"s, true)}) {
            QCOMPARE(textOf(valueOf(file, {any})), "0.5 -0.25");
            const Tensor forTheGraph = valueIn("'DecodeWav'", "0", file, DType::String, {});
            QCOMPARE(textOf(decodeWav(forTheGraph.only<std::string>()).samples), "0.5 -0.25");
        }
        VERIFY_ERROR(valueOf(wavOf(2, 4, "ab"), {any}), "save it uncompressed");
        VERIFY_ERROR(valueOf("fLaC\0\0\0"s, {any}), "save it as a WAV file");
    }

    void aSoundIsResampledToTheRateThatIsWanted() {
        // The overtone is too high for the new rate, and must not fold back.
        const std::string file = encodeWav({tone(44100, 12000), 44100});
        const Tensor encoded =
            valueIn("'DecodeWav' attr { key: 'desired_samples' value { i: 16000 } }", "0", file, DType::String, {});
        const Tensor wanted = tone(16000);
        for (const Tensor& sound : {valueOf(file, {any}, {.sampleRate = 16000}), valueOf(file, {1, 16000}),
                                    valueIn("'Mfcc'", "16000", file, DType::Float32, {any}),
                                    decodeWav(encoded.only<std::string>()).samples}) {
            QCOMPARE(sound.count(), 16000);
            for (Index i = 100; i < 15900; i += 7) {
                QVERIFY(std::abs(sound.toDouble(i) - wanted.toDouble(i)) < 1e-3);
            }
        }
        QCOMPARE(valueOf(file, {any}).count(), 44100);
        QVERIFY(valueOf(file, {}, {}, DType::String).only<std::string>() == file);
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

        const Spread row = spreadsAlong(*source, {0, 1, 3, 1}, progress).at(0);
        QCOMPARE((std::vector{row.min, row.max, row.mean()}), (std::vector{50'000.0, 99'999.0, 74'999.5}));
        const Spread columns = spreadsAlong(*source, {1, 10'000, 50'000, 20'000}, progress).at(1);
        QCOMPARE((std::vector{columns.min, columns.max}), (std::vector{30'000.0, 149'998.0}));
        QCOMPARE(columns.nonFinite, 1);
    }
};

QTEST_APPLESS_MAIN(UserInputsTest)
#include "user_inputs_test.moc"
