#pragma once

#include "core/tensor/tensor.h"

#include <string_view>

namespace tensorscope {

/// Which part of each line of a vocabulary file to take: a field by its position, or one of these.
inline constexpr Index lineNumber = -1;
inline constexpr Index wholeLine = -2;

struct VocabularyFormat {
    char delimiter = '\t';
    /// How many lines to take; all if negative.
    Index size = -1;
    Index firstLineNumber = 0;
};

/// A vector with that part of each line. An Error names the line at fault.
Tensor vocabularyColumn(std::string_view text, const VocabularyFormat& format, Index part, DType dtype);

}  // namespace tensorscope
