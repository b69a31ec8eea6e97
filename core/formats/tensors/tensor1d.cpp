// DeepNetts' text for a vector: the lines "dims:1", "shape:N" and "values:", then floats with commas between them.
#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/formats/tensors/number_text.h"
#include "core/formats/tensors/tensor_format.h"

#include <charconv>
#include <cmath>
#include <utility>

namespace tensorscope {
namespace {

/// Takes the next line, which must start with `key` and a colon, and gives the rest of it.
std::string_view takeField(std::string_view& text, std::string_view key) {
    text = trimmed(text);
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    require(line.starts_with(fmt::format("{}:", key)), "a line '{}:' is expected, not '{}'", key, excerpt(line));
    text.remove_prefix(line.size());
    return trimmed(line.substr(key.size() + 1));
}

Tensor parseTensor1d(std::string_view text, Progress& progress) {
    const std::string_view dims = takeField(text, "dims");
    require(dims == "1", "it has dims:{}, but only a Tensor1D (dims:1) can be read", excerpt(dims));
    const std::string_view size = takeField(text, "shape");
    const std::string_view onSameLine = takeField(text, "values");
    text = trimmed(onSameLine.empty() ? text : std::string_view(onSameLine.begin(), text.end()));

    std::vector<float> values;
    while (!text.empty()) {
        const std::string_view number = text.substr(0, text.find(','));
        const std::optional<float> value = parseFloat(trimmed(number));
        if (!value) {
            fail("value {}, '{}', is not a float32 number", values.size() + 1, excerpt(number));
        }
        values.push_back(*value);
        text.remove_prefix(std::min(number.size() + 1, text.size()));
        progress.check();
    }
    require(size == std::to_string(values.size()), "it has shape:{}, but {} values", excerpt(size), values.size());
    return Tensor::vector(values);
}

class Tensor1dReader final : public FormatReader {
public:
    Match sniff(const InputFile& file) const override {
        const std::string head = readText(file, 256);
        const bool matches = trimmed(head).starts_with("dims:") && head.find("shape:") != std::string::npos;
        return matches ? Match::Certain : Match::No;
    }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& progress) const override {
        const std::string text = readText(*file, file->size());
        const Tensor values = withSubject(file->path(), [&] { return parseTensor1d(text, progress); });
        return modelOfTensors(*file, "Tensor1D text", {{stemOf(*file), sourceOf(values)}});
    }
};

/// As Java's Float.toString spells it.
std::string javaText(float value) {
    if (!std::isfinite(value)) {
        return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    }
    const bool isFixed = value == 0 || (std::abs(value) >= 1e-3F && std::abs(value) < 1e7F);
    std::array<char, 32> buffer{};
    char* end = std::to_chars(buffer.begin(), buffer.end(), value,
                              isFixed ? std::chars_format::fixed : std::chars_format::scientific)
                    .ptr;
    char* exponent = std::find(buffer.begin(), end, 'e');
    std::string text(buffer.begin(), exponent);
    text += text.find('.') == std::string::npos ? ".0" : "";
    return isFixed ? text : fmt::format("{}E{}", text, std::atoi(exponent + 1));
}

Fit fitInTensor1d(const StoredTensor& tensor) {
    const TensorSource& source = *tensor.source;
    if (source.dtype() == DType::String || isComplex(source.dtype())) {
        return {};
    }
    const bool isExact = source.dtype() == DType::Float32 && source.shape().rank() == 1;
    return {DType::Float32, isExact ? "" : fmt::format("becomes float32 [{}]", source.shape().count())};
}

void writeTensor1d(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress) {
    file.write(fmt::format("dims:1\nshape:{}\nvalues:\n", tensors.front().source.shape().count()));
    std::string_view separator;
    tensors.front().forEachPiece(progress, [&](Index /*offset*/, const Tensor& piece) {
        for (const float value : piece.values<float>()) {
            file.write(std::exchange(separator, ","));
            file.write(javaText(value));
        }
    });
    file.write("\n");
}

}  // namespace

const FormatReader& tensor1dReader() {
    static const Tensor1dReader reader;
    return reader;
}

TensorWriter tensor1dWriter() {
    return {{".t1d", "Tensor1D text"}, fitInTensor1d, writeTensor1d};
}

}  // namespace tensorscope
