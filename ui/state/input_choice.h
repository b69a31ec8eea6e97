#pragma once

#include "core/base/progress.h"
#include "core/model/entry_point.h"
#include "core/model/model.h"

#include <QString>

#include <map>
#include <string>

namespace tensorscope::ui {

/// Where the value for one input comes from.
struct InputChoice {
    enum class Source { Random, Zeros, Ones, Typed, File, Default };

    Source source = Source::Random;
    std::string typed = {};
    std::string path = {};
};

/// The choices for all inputs. One that the user has left alone gets a value with which a run is likely to work.
class InputChoices {
public:
    /// `example` may be null.
    explicit InputChoices(TensorStorePointer example = {}) : example_(std::move(example)) {}

    InputChoice of(const Endpoint& input) const;
    void choose(const Endpoint& input, InputChoice choice) { chosen_[input.tensor] = std::move(choice); }

private:
    TensorStorePointer example_;
    std::map<Output, InputChoice> chosen_;
};

/// No tensor where the graph's own default is chosen. It may read a file, or a tensor of `model`.
Tensor valueFor(const Endpoint& input, const InputChoice& choice, const Snapshot& model, Progress& progress);

/// Sizes as a user types them: "[1, ?, 3]", "1x224x224x3". Throws if they do not fit `input`.
Shape typedShape(const QString& text, const Endpoint& input);

}  // namespace tensorscope::ui
