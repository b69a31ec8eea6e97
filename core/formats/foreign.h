#pragma once

#include <optional>
#include <string>

namespace tensorscope {

class InputFile;

/// What a file is, if it is of a well-known kind that we do not read, such as "a TensorFlow Lite model, ...".
std::optional<std::string> describeForeignFile(const InputFile& file);

/// The same for a pointer that stands in for a large file. It suits a file that could begin with any other bytes.
std::optional<std::string> describePointerFile(const InputFile& file);

/// The little that can be said of a file of no known kind.
std::string describeUnknownFile(const InputFile& file);

}  // namespace tensorscope
