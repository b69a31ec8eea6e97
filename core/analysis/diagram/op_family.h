#pragma once

#include <string_view>

namespace tensorscope {

/// What kind of work an op does. The earlier a family, the more it says about a layer that holds such an op.
enum class OpFamily {
    Convolution,
    Product,
    Normalization,
    Pooling,
    Activation,
    Data,
    Arithmetic,
    Control,
    Shape,
    Storage,
};
inline constexpr int opFamilyCount = static_cast<int>(OpFamily::Storage) + 1;

/// Judged by the name alone, so that unknown ops have one too.
OpFamily familyOf(std::string_view opName);
std::string_view nameOf(OpFamily family);

}  // namespace tensorscope
