#pragma once

#include "core/formats/media_input.h"
#include "core/model/model.h"

#include <string>
#include <string_view>

namespace tensorscope {

class Progress;

/// An expression for `input`, whose dtype and suggested shape are the defaults; `@name` is a tensor of `model`.
/// A string input takes any text that gives no string as it is.
Tensor typedValue(std::string_view text, const Endpoint& input, Progress& progress, const Snapshot& model = {});

/// Whether a VALUE is meant as a file, which need not exist, rather than as an expression.
bool namesFile(const std::string& text);

/// fileValue() or typedValue(), whichever `text` is meant for.
Tensor inputValue(const std::string& text, const Endpoint& input, Progress& progress, const MediaOptions& media = {},
                  const Snapshot& model = {});

}  // namespace tensorscope
