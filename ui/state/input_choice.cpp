#include "ui/state/input_choice.h"

#include "core/base/error.h"
#include "core/expression/typed_value.h"
#include "core/formats/input_value.h"
#include "core/model/input_values.h"

namespace tensorscope::ui {

using Source = InputChoice::Source;

InputChoices::InputChoices(GraphPointer graph, TensorStorePointer example)
    : graph_(std::move(graph)), example_(std::move(example)) {
    for (auto& [tensor, form] : exampleFormsOf(*graph_)) {
        forms_[tensor] = std::make_shared<ExampleForm>(std::move(form));
    }
}

InputChoice InputChoices::of(const Endpoint& input) const {
    const auto chosen = chosen_.find(input.tensor);
    const auto form = forms_.find(input.tensor);
    InputChoice choice = chosen != chosen_.end() ? chosen->second : firstChoice(input, form != forms_.end());
    choice.form = form != forms_.end() ? form->second : nullptr;
    choice.media.graph = graph_;
    return choice;
}

InputChoice InputChoices::firstChoice(const Endpoint& input, bool hasForm) const {
    if (example_ && example_->find(input.name) != nullptr) {
        return {.source = Source::File, .path = example_->path()};
    }
    if (hasForm) {
        return {Source::Features};
    }
    if (input.hasDefault) {
        return {Source::Default};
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
            require(!choice.path.empty(), "no file is chosen for input '{}'", input.name);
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
