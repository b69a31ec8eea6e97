#pragma once

#include <string>
#include <vector>

namespace tensorscope {

class Progress;

/// Runs every check of a case.json. Gives a line such as "[expected] y: 2 of 6 values differ" for each that fails.
std::vector<std::string> failuresOfCase(const std::string& path, Progress& progress);

}  // namespace tensorscope
