#include "core/expression/typed_value.h"

#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/expression/expression.h"
#include "core/formats/input_value.h"
#include "core/formats/tensors/tensor_files.h"
#include "core/model/input_values.h"

namespace tensorscope {
namespace {

Tensor stringsOrPlainText(std::string_view text, const ExpressionContext& context, Progress& progress) {
    if (trimmed(text).starts_with('[') || trimmed(text).starts_with('"')) {
        return evaluate(text, context, progress);
    }
    try {
        if (Tensor value = evaluate(text, context, progress); value.dtype() == DType::String) {
            return value;
        }
    } catch (const Error&) {
        // Most plain text is no expression.
    }
    return Tensor::scalar(std::string(text));
}

}  // namespace

Tensor typedValue(std::string_view text, const Endpoint& input, Progress& progress, const Snapshot& model) {
    const ExpressionContext context{.model = model, .dtype = input.dtype, .shape = suggestedShape(input)};
    if (input.dtype != DType::String) {
        return evaluate(text, context, progress);
    }
    Tensor value = stringsOrPlainText(text, context, progress);
    return value.rank() == 0 && value.dtype() == DType::String ? stringValue(value.only<std::string>(), input) : value;
}

bool namesFile(const std::string& text) {
    return isFile(text) || (hasTensorFileExtension(text) && !text.starts_with('@'));
}

Tensor inputValue(const std::string& text, const Endpoint& input, Progress& progress, const MediaOptions& media,
                  const Snapshot& model) {
    return withSubject(fmt::format("input '{}'", input.name), [&] {
        if (namesFile(text)) {
            return fileValue(text, input, progress, media);
        }
        return withSubject(fmt::format("there is no file '{}', and read as an expression", text),
                           [&] { return typedValue(text, input, progress, model); });
    });
}

}  // namespace tensorscope
