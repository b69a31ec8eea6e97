#include "core/formats/input_value.h"

#include "core/base/error.h"
#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/formats/open.h"
#include "core/formats/tensors/tensor_files.h"
#include "core/model/input_values.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// Any text may pass for CSV, so a string input asks for certainty.
bool isSurelyTensorFile(const InputFile& file) {
    return std::ranges::any_of(tensorFileReaders(),
                               [&](const FormatReader* reader) { return reader->sniff(file) == Match::Certain; });
}

Tensor storedValue(const Model& model, const Endpoint& input) {
    require(model.stored != nullptr, "{} is no tensor file: its format is {}", model.path, model.description);
    const std::span<const StoredTensor> tensors = model.stored->tensors();
    const StoredTensor* chosen = tensors.size() == 1 ? tensors.data() : model.stored->find(input.name);
    chosen = chosen != nullptr ? chosen : model.stored->find(input.name + ":0");
    require(chosen != nullptr, "{} holds {} tensors, and none is named '{}'", model.path, tensors.size(), input.name);
    return chosen->source->read();
}

std::string pixelsText(const FittedMedium& fitted, const MediaOptions& media) {
    return fitted.scale ? fmt::format(", scaled {}, {}", pixelScaleNames.at(static_cast<std::size_t>(*fitted.scale)),
                                      media.isBgr ? "BGR" : "RGB")
                        : "";
}

}  // namespace

Tensor ValueFile::valueFor(const Endpoint& input, Progress& progress, const MediaOptions& media) {
    if (input.dtype == DType::String || isFile(path_)) {
        const InputFile file(path_);
        if (const auto fitted = withSubject(path_, [&] { return fitMedium(file, input, media); })) {
            if (media.tell) {
                media.tell(fmt::format("{}: {}{}", path_, fitted->summary, pixelsText(*fitted, media)));
            }
            return fitted->value;
        }
        if (input.dtype == DType::String && !isSurelyTensorFile(file)) {
            return stringValue(file.readAll(), input);
        }
    }
    if (model_ == nullptr) {
        model_ = openModel(path_, progress);
    }
    return storedValue(*model_, input);
}

Tensor fileValue(const std::string& path, const Endpoint& input, Progress& progress, const MediaOptions& media) {
    return ValueFile(path).valueFor(input, progress, media);
}

}  // namespace tensorscope
