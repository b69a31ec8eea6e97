#pragma once

#include "core/base/progress.h"
#include "core/formats/media_input.h"
#include "ui/state/contents.h"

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
    /// What was chosen stays.
    void follow(ContentsPointer contents) { contents_ = std::move(contents); }

    InputChoice of(const Endpoint& input) const;
    void choose(const Endpoint& input, InputChoice choice);

private:
    InputChoice firstChoice(const Endpoint& input) const;

    ContentsPointer contents_;
    std::map<Output, InputChoice> chosen_;
};

/// No tensor where the graph's own default is chosen. It may read a file, or a tensor of `model`.
Tensor valueFor(const Endpoint& input, const InputChoice& choice, const Snapshot& model, Progress& progress);

/// Sizes as a user types them: "[1, ?, 3]", "1x224x224x3". Throws if they do not fit `input`.
Shape typedShape(const QString& text, const Endpoint& input);

}  // namespace tensorscope::ui
