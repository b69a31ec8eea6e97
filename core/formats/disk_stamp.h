#pragma once

#include <string>

namespace tensorscope {

/// Text that changes whenever one of the files does that saving a model at `path` would replace.
std::string diskStamp(const std::string& path);

}  // namespace tensorscope
