// What a user types or drops on an input. The first byte says what the rest is, and the second what it is for.
#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/edit/cells.h"
#include "core/expression/expression.h"
#include "core/formats/example_input.h"
#include "core/formats/media_input.h"
#include "core/formats/open.h"
#include "core/model/input_values.h"
#include "core/tensor/value_text.h"
#include "tests/fuzz/harness/files.h"
#include "tests/fuzz/harness/targets.h"
#include "tests/support/checks.h"
#include "tests/support/tensors.h"

namespace tensorscope::fuzz {
namespace {

enum Kind : char { Expression = 'e', Cells = 'c', Example = 'x', Medium = 'm' };

Endpoint inputChosenBy(unsigned char choice) {
    const std::array dtypes{DType::Float32, DType::Int32,   DType::UInt8, DType::String,
                            DType::Int64,   DType::Float16, DType::Bool,  DType::Complex64};
    const std::array<Shape, 8> shapes{Shape::unknown(), {-1, -1, -1, 3}, {2, 1, 4, 4}, {-1, 9}, {5, 2}, {-1}, {},
                                      {0, -1, 2}};
    return {"input", {}, dtypes.at(choice % 8), shapes.at(choice / 8 % 8)};
}

Tensor exampleOf(std::string_view text, const Endpoint& input) {
    const ExampleForm form{{{"a", DType::Float32, 2, true}, {"b", DType::Int64}, {"c", DType::String, 1}}};
    FeatureTexts texts;
    for (const std::string_view line : split(text, '\n')) {
        texts.emplace(line.substr(0, 1), line.substr(line.empty() ? 0 : 1));
    }
    return form.filledIn(texts, input);
}

Tensor mediumOf(std::string_view bytes, const Endpoint& input) {
    const MediaOptions options{.sampleRate = bytes.size() % 3 == 0 ? std::optional(16000) : std::nullopt};
    const auto fitted = fitMedium(InputFile(emptyFolder().write("input", bytes)), input, options);
    require(fitted.has_value(), "it is neither a picture nor a sound");
    return fitted->value;
}

Tensor valueOf(char kind, std::string_view text, const Endpoint& input, Progress& progress) {
    static const Snapshot model = openModel(dataPath("checkpoints/dtypes"), progress);
    switch (kind) {
        case Cells:
            return parseCells(text, input.dtype);
        case Example:
            return exampleOf(text, input);
        case Medium:
            return mediumOf(text, input);
        default:
            // It would open whatever files of this machine the fuzzer happens to name.
            require(text.find("load") == std::string_view::npos, "it loads a file");
            tolerate([&] { shapeFromText(std::string(text)); });
            return evaluate(
                text, {nullptr, model, input.dtype, input.shape, sourceOf(counting(DType::Float32, {2, 3}))}, progress);
    }
}

std::vector<std::string> seeds() {
    std::vector<std::string> all;
    const auto add = [&](Kind kind, std::string_view text) {
        all.push_back(std::string{kind, static_cast<char>(all.size() % 3 * 8)}.append(text));
    };
    for (const std::string_view text :
         {"[[1.5, 2], [3, nan]] @ x * -pi // 2 % 3 ** 2", "(x > 0) & ~(x <= 1e-4) | true ^ (x != inf)", "[2, 3]",
          "x[0, 1:5][..., ::-1][None, [0, 1]]", "x[x > 1]", R"(@"float32" + @int32 - "a\x41\n")", "ConcatV2([x, x], 0)",
          "TopKV2(x, 2, sorted=false)[1]", "Cast(x, DstT=int64)", "replace(x, nan, 0)",
          "he_normal([3, 4], seed=1, dtype=float64)", "variance_scaling([2], 2, mode=\"fan_in\")",
          "MaxPool(ones([1, 4, 4, 1]), ksize=[1, 2, 2, 1], strides=[1, 1, 1, 1], padding=\"SAME\")",
          "Einsum([x, x], equation=\"ij,kj->ik\")"}) {
        add(Expression, text);
    }
    for (const std::string& name : functionNames()) {
        add(Expression, name + (all.size() % 2 == 0 ? "(x)" : "(x, [1, 0])"));
    }
    add(Cells, "1\t2.5\r\n-3e2\tnan\r\n");
    add(Cells, "true\t(1+2j)");
    add(Example, "a1.5, 2\nb1,2,3\nctext");
    Progress progress;
    const auto addMade = [&](std::string_view expression) {
        add(Medium, evaluate(expression, {}, progress).only<std::string>());
    };
    addMade("EncodeWav(random([6, 2]), 8000)");
    addMade("EncodePng(random([3, 4, 4], dtype=uint8))");
    addMade("EncodeJpeg(random([3, 4, 3], dtype=uint8))");
    return all;
}

void use(std::string_view input, Progress& progress) {
    require(input.size() >= 2, "it is too short");
    tensorText(valueOf(input[0], input.substr(2), inputChosenBy(input[1]), progress), 20);
}

}  // namespace

Target typedValuesTarget() {
    return {"typed_values", seeds, use};
}

}  // namespace tensorscope::fuzz
