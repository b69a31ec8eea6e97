#pragma once

#include "app/command.h"

#include <span>

namespace tensorscope {

inline constexpr std::string_view productSummary =
    "Open any TensorFlow model, run it without TensorFlow, and see every tensor.";
inline constexpr std::string_view exitStatusText = "0 fine, 1 a finding such as a failed case, 2 bad usage or input.";

/// The commands' own help, in the language of `man`.
std::string manualPage(std::span<const Command> commands, std::string_view version);

}  // namespace tensorscope
