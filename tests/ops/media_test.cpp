#include "core/base/little_endian.h"
#include "core/ops/audio/wav.h"
#include "core/ops/image/codecs.h"
#include "tests/support/checks.h"

#include <random>

using namespace tensorscope;
using namespace std::string_literals;

namespace {

Tensor noise(const Shape& shape) {
    Tensor image(DType::UInt8, shape);
    std::ranges::generate(image.mutableValues<std::uint8_t>(), std::mt19937(1));
    return image;
}

/// The first pixel is red, and the data ends after it.
std::string gifOfSize(std::uint16_t side) {
    std::string size;
    appendLittleEndian(size, side);
    appendLittleEndian(size, side);
    return "GIF89a" + size + "\x80\0\0\xff\0\0\0\0\0,\0\0\0\0"s + size + "\0\2\2\x44\1\0;"s;
}

/// It has one blue pixel, whatever the header says.
std::string bmpOfSize(std::int32_t side) {
    std::string bytes = "BM";
    for (const std::int32_t field : {58, 0, 54, 40, side, side, 1 | 24 << 16, 0, 0, 0, 0, 0, 0, 0xff}) {
        appendLittleEndian(bytes, field);
    }
    return bytes;
}

std::string jpegOfLargestSize() {
    std::string bytes = encodeJpeg(noise({8, 8, 3}));
    return bytes.replace(bytes.find("\xff\xc0") + 5, 4, "\xff\xdc\xff\xdc");
}

std::string stereoWav() {
    return encodeWav({Tensor::of<float>({2, 2}, {0.5F, -1, 0.25F, 0}), 8000});
}

Tensor decode(const std::string& bytes) {
    return isWav(bytes) ? decodeWav(bytes).samples : decodeImage(bytes);
}

}  // namespace

Q_DECLARE_METATYPE(std::string)

class MediaTest : public QObject {
    Q_OBJECT

private slots:
    void damageEndsInAnErrorOrAResult_data() {
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<QString>("format");
        QTest::newRow("PNG") << encodePng(noise({5, 4, 3})) << "PNG";
        QTest::newRow("JPEG") << encodeJpeg(noise({20, 20, 3})) << "JPEG";
        QTest::newRow("progressive JPEG") << encodeJpeg(noise({9, 9, 3}), {.isProgressive = true}) << "JPEG";
        QTest::newRow("GIF") << gifOfSize(1) << "GIF";
        QTest::newRow("BMP") << bmpOfSize(1) << "BMP";
        QTest::newRow("WAV") << stereoWav() << "WAV";
    }

    void damageEndsInAnErrorOrAResult() {
        QFETCH(std::string, bytes);
        QFETCH(QString, format);
        QVERIFY(decode(bytes).count() > 0);
        constexpr std::size_t longestSignature = 12;
        constexpr std::size_t longestTrailer = 2;
        for (std::size_t size = longestSignature; size + longestTrailer < bytes.size(); ++size) {
            VERIFY_ERROR(decode(bytes.substr(0, size)), format);
        }
        std::mt19937 random(2);
        int refusals = 0;
        for (int trial = 0; trial < 200; ++trial) {
            std::string damaged = bytes;
            damaged[random() % damaged.size()] ^= static_cast<char>(1 << random() % 8);
            refusals += errorOf([&] { decode(damaged); }).isEmpty() ? 0 : 1;
        }
        QVERIFY(refusals > 0);
    }

    void hugeSizesAreRefused() {
        VERIFY_ERROR(decodeImage(jpegOfLargestSize()), "past the limit");
        VERIFY_ERROR(decodeImage(gifOfSize(40000)), "past the limit");
        VERIFY_ERROR(decodeImage(bmpOfSize(std::numeric_limits<std::int32_t>::max())), "too few");
    }

    void aCutJpegIsRecoveredOnRequest() {
        const std::string whole = encodeJpeg(noise({64, 16, 1}));
        const std::string cut = whole.substr(0, whole.size() - 200);
        const Tensor expected = decodeJpeg(whole, 0);
        const Tensor padded = decodeJpeg(cut, 0, {.recoversTruncated = true});
        const Tensor blackened = decodeJpeg(cut, 0, {.acceptableFraction = 0.5F});
        for (const Tensor& image : {padded, blackened}) {
            QCOMPARE(image.shape(), expected.shape());
            QVERIFY(std::ranges::equal(image.values<std::uint8_t>().first(512),
                                       expected.values<std::uint8_t>().first(512)));
        }
        QCOMPARE(blackened.values<std::uint8_t>().back(), 0);
        VERIFY_ERROR(decodeJpeg(cut, 0, {.acceptableFraction = 0.95F}), "cut short");
    }

    void otherWavChunksAreSkipped() {
        const Audio audio = decodeWav(stereoWav().insert(12, "LIST\3\0\0\0abc\0"s));
        QCOMPARE(audio.sampleRate, 8000);
        QVERIFY(std::ranges::equal(audio.samples.values<float>(), std::array{0.5F, -1.0F, 0.25F, 0.0F}));
    }
};

QTEST_APPLESS_MAIN(MediaTest)
#include "media_test.moc"
