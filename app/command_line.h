#pragma once

#include "app/command.h"

#include <span>

namespace tensorscope {

/// Runs the command that the words after the program's name ask for, or prints help or what is wrong.
ExitStatus runCommandLine(std::span<const Command> commands, std::vector<std::string> words);

}  // namespace tensorscope
