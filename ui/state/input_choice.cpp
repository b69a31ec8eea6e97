#include "ui/state/input_choice.h"

#include "core/base/error.h"
#include "core/expression/typed_value.h"
#include "core/formats/input_value.h"
#include "core/model/input_values.h"

namespace tensorscope::ui {

using Source = InputChoice::Source;

InputChoice InputChoices::of(const Endpoint& input) const {
    const auto chosen = chosen_.find(input.tensor);
    InputChoice choice = chosen != chosen_.end() ? chosen->second : firstChoice(input);
    if (const auto form = contents_->exampleForms.find(input.tensor); form != contents_->exampleForms.end()) {
        choice.form = std::shared_ptr<const ExampleForm>(contents_, &form->second);
    } else if (choice.source == Source::Features) {
        choice = firstChoice(input);  // a reload took the form away
    }
    choice.media.graph = contents_->network->graphPointer();
    return choice;
}

void InputChoices::choose(const Endpoint& input, InputChoice choice) {
    // These would keep this version of the model alive, and of() adds them again.
    choice.form = nullptr;
    choice.media.graph = nullptr;
    chosen_[input.tensor] = std::move(choice);
}

InputChoice InputChoices::firstChoice(const Endpoint& input) const {
    if (const TensorStorePointer& example = contents_->example; example && example->find(input.name) != nullptr) {
        return {.source = Source::File, .path = example->path()};
    }
    if (contents_->exampleForms.contains(input.tensor)) {
        return {Source::Features};
    }
    if (input.hasDefault) {
        return {Source::Default};
    }
    if (contents_->mediaInputs.contains(input.tensor)) {
        return {Source::File};
    }
    // Such inputs are mostly switches: whether to train, and how much dropout keeps.
    if (input.dtype == DType::Bool) {
        return {Source::Zeros};
    }
    return {isFloating(input.dtype) && suggestedShape(input).rank() == 0 ? Source::Ones : Source::Random};
}

Tensor valueFor(const Endpoint& input, const InputChoice& choice, const Snapshot& model, Progress& progress) {
    const auto filled = [&](Fill fill) { return filledTensor(fill, input.dtype, suggestedShape(input)); };
    switch (choice.source) {
        case Source::Random:
            return filled(Fill::Random);
        case Source::Zeros:
            return filled(Fill::Zeros);
        case Source::Ones:
            return filled(Fill::Ones);
        case Source::Typed:
            return withSubject(fmt::format("input '{}'", input.name),
                               [&] { return typedValue(choice.typed, input, progress, model); });
        case Source::File:
            require(!choice.path.empty(), "input '{}' needs a file: choose one, or drop it on the input", input.name);
            return fileValue(choice.path, input, progress, choice.media);
        case Source::Features:
            return choice.form->filledIn(choice.features, input);
        case Source::Default:
            break;
    }
    return {};
}

Shape typedShape(const QString& text, const Endpoint& input) {
    const Shape shape =
        withSubject(fmt::format("input '{}'", input.name), [&] { return shapeFromText(text.toStdString()); });
    require(compatible(shape, input.shape), "input '{}' has shape {}, which {} does not fit", input.name, input.shape,
            shape);
    return merge(shape, input.shape);
}

}  // namespace tensorscope::ui
