#pragma once

#include "core/base/progress.h"
#include "core/formats/example_input.h"
#include "core/formats/media_input.h"
#include "core/model/model.h"

#include <QString>

#include <map>
#include <string>

namespace tensorscope::ui {

/// Where the value for one input comes from.
struct InputChoice {
    enum class Source { Random, Zeros, Ones, Typed, File, Features, Default };

    Source source = Source::Random;
    std::string typed = {};
    std::string path = {};
    MediaOptions media = {};
    /// Null unless the graph parses the input as a tf.Example.
    std::shared_ptr<const ExampleForm> form = {};
    FeatureTexts features = {};
};

/// The choices for all inputs. One that the user has left alone gets a value with which a run is likely to work.
class InputChoices {
public:
    InputChoices() = default;
    /// `example` may be null.
    InputChoices(GraphPointer graph, TensorStorePointer example);

    InputChoice of(const Endpoint& input) const;
    void choose(const Endpoint& input, InputChoice choice) { chosen_[input.tensor] = std::move(choice); }

private:
    InputChoice firstChoice(const Endpoint& input, bool hasForm) const;

    GraphPointer graph_;
    TensorStorePointer example_;
    std::map<Output, std::shared_ptr<const ExampleForm>> forms_;
    std::map<Output, InputChoice> chosen_;
};

/// No tensor where the graph's own default is chosen. It may read a file, or a tensor of `model`.
Tensor valueFor(const Endpoint& input, const InputChoice& choice, const Snapshot& model, Progress& progress);

/// Sizes as a user types them: "[1, ?, 3]", "1x224x224x3". Throws if they do not fit `input`.
Shape typedShape(const QString& text, const Endpoint& input);

}  // namespace tensorscope::ui
