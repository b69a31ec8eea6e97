#include "core/formats/foreign.h"

#include "core/base/input_file.h"
#include "core/base/text.h"
#include "core/base/text_encoding.h"
#include "core/formats/reader.h"
#include "core/graph/wire.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t sampleSize = 4096;

struct Magic {
    std::size_t offset;
    std::string_view bytes;
    std::string_view description;
};

constexpr auto pointerMagics = std::to_array<Magic>({
    {0, "version https://git-lfs", "a Git LFS pointer, not the file itself: fetch that with `git lfs pull`"},
    {0, "/annex/objects/", "a git-annex pointer, not the file itself: fetch that with `git annex get`"},
});

constexpr auto magics = std::to_array<Magic>({
    {4, "TFL3", "a TensorFlow Lite model, which Tensorscope does not read"},
    {0, "\x89HDF\r\n\x1a\n", "an HDF5 file, such as a Keras .h5 model, which Tensorscope does not read"},
    {0, "GGUF", "a GGUF model, which Tensorscope does not read"},
    {0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", "a PyTorch file, which Tensorscope does not read"},
    {0, "\x80\x02", "a Python pickle, which Tensorscope does not read"},
    {0, "\x80\x03", "a Python pickle, which Tensorscope does not read"},
    {0, "\x80\x04\x95", "a Python pickle, which Tensorscope does not read"},
    {0, "\x80\x05\x95", "a Python pickle, which Tensorscope does not read"},
    {0, "\x1f\x8b\x08", "a gzip archive: unpack it first"},
    {4, "1AY&SY", "a bzip2 archive: unpack it first"},
    {0, "\xfd\x37zXZ", "an xz archive: unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "a Zstandard archive: unpack it first"},
    {0, "7z\xbc\xaf\x27\x1c", "a 7-Zip archive: unpack it first"},
    {0, "Rar!\x1a\x07", "a RAR archive: unpack it first"},
    {257, "ustar", "a tar archive: unpack it first"},
    {0, "\x89PNG", "a PNG image, not a model"},
    {0, "\xff\xd8\xff", "a JPEG image, not a model"},
    {0, "GIF8", "a GIF image, not a model"},
    {8, "WAVEfmt", "a WAV sound, not a model"},
    {0, "%PDF-", "a PDF document, not a model"},
    {0, "\177ELF", "a program or a library, not a model"},
});

std::string sampleOf(const InputFile& file) {
    return headOf(file, sampleSize);
}

bool holds(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// A ZIP file begins with the name of its first member.
std::string_view describeZip(std::string_view sample) {
    if (holds(sample, "/data.pkl") || holds(sample, "/constants.pkl") || holds(sample, ".format_version")) {
        return "a PyTorch file, which Tensorscope does not read";
    }
    if (holds(sample, "keras_version") || (holds(sample, "metadata.json") && holds(sample, "config.json"))) {
        return "a Keras model, which Tensorscope does not read: export it as a SavedModel with `model.export`";
    }
    return "a ZIP archive: unpack it first";
}

/// A small version number comes first, and a graph of nodes is in field 7.
bool isOnnx(std::string_view sample) {
    constexpr int graphField = 7;
    constexpr std::uint64_t smallestGraph = 16;
    const WireField graph = wireField(sample, graphField);
    const std::string_view producer = wireField(sample, 2).bytes;
    return sample.starts_with('\x08') && graph.value >= smallestGraph && graph.bytes.starts_with('\n') &&
           printable(producer) == producer;
}

/// A record's length is a small 64-bit number, which a checksum and a message follow.
bool isRecordFile(std::string_view sample) {
    constexpr std::size_t headerSize = 12;
    return sample.size() > headerSize && sample.substr(4, 4) == "\0\0\0\0"sv && sample[headerSize] == '\n';
}

std::optional<std::string_view> describeMarkup(std::string_view sample) {
    std::string text(trimmed(withoutByteOrderMark(sample)));
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
    if (text.starts_with('<') && (holds(text, "<html") || holds(text, "<!doctype html") || holds(text, "<head"))) {
        return "an HTML page, not a model: a download may have saved the web page in place of the file";
    }
    if (text.starts_with("<?xml")) {
        return "an XML document, not a TensorFlow model";
    }
    if (!text.starts_with('{')) {
        return std::nullopt;
    }
    if (holds(text, "modeltopology") || holds(text, "weightsmanifest")) {
        return "a TensorFlow.js model, which Tensorscope does not read";
    }
    return holds(text, "\"class_name\"") ? "a Keras model's JSON, which Tensorscope does not read"
                                         : "a JSON document, not a TensorFlow model";
}

std::optional<std::string_view> describeByMagic(std::string_view sample, std::span<const Magic> candidates) {
    for (const Magic& magic : candidates) {
        if (sample.size() >= magic.offset && sample.substr(magic.offset).starts_with(magic.bytes)) {
            return magic.description;
        }
    }
    return std::nullopt;
}

std::optional<std::string_view> describe(std::string_view sample) {
    if (const auto description = describeByMagic(sample, magics)) {
        return description;
    }
    if (sample.starts_with("PK\x03\x04") || sample.starts_with("PK\x05\x06")) {
        return describeZip(sample);
    }
    if (isOnnx(sample)) {
        return "an ONNX model, which Tensorscope does not read";
    }
    if (isRecordFile(sample)) {
        return "a TFRecord file of data, not a model";
    }
    return describeMarkup(sample);
}

}  // namespace

std::optional<std::string> describeForeignFile(const InputFile& file) {
    const std::optional<std::string> pointer = describePointerFile(file);
    return pointer ? pointer : std::optional<std::string>(describe(sampleOf(file)));
}

std::optional<std::string> describePointerFile(const InputFile& file) {
    return std::optional<std::string>(describeByMagic(sampleOf(file), pointerMagics));
}

std::string describeUnknownFile(const InputFile& file) {
    const std::string sample = sampleOf(file);
    if (sample.starts_with("\xff\xfe") || sample.starts_with("\xfe\xff")) {
        return "UTF-16 text: save it as UTF-8";
    }
    if (sample.find_first_not_of('\0') == std::string::npos) {
        return "damaged: it begins with nothing but zeros, as after an unfinished download";
    }
    if (trimmed(sample).empty() && file.size() <= sampleSize) {
        return "empty but for white space";
    }
    constexpr std::size_t quotedLength = 40;
    const std::string_view start = trimmed(sample).substr(0, quotedLength);
    return fmt::format("in no format that Tensorscope recognizes, or damaged: it begins with \"{}\"",
                       printable(start.substr(0, start.find_first_of("\r\n"))));
}

}  // namespace tensorscope
