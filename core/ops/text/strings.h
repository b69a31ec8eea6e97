#pragma once

#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/graph/infer_context.h"
#include "core/graph/kernel_context.h"

#include <string>
#include <string_view>

namespace tensorscope {

/// A rough parallelFor cost of making or scanning one short string.
inline constexpr Index stringCost = 200;

/// Sets each string to `make` of its flat position.
void generateStrings(Tensor& strings, Callback<std::string(Index)> make);

/// Sets each element of output 0 to `convert` of the string in its place in input 0.
template <class Convert>
void mapStrings(KernelContext& c, Convert convert) {
    const std::span<const std::string> texts = c.input(0).values<std::string>();
    using Result = decltype(convert(texts[0]));
    if constexpr (std::is_same_v<Result, std::string>) {
        generateStrings(c.makeOutput(0), [&](Index i) { return convert(texts[i]); });
    } else {
        Result* results = c.makeOutput(0).mutableData<Result>();
        parallelFor(std::ssize(texts), stringCost, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                results[i] = convert(texts[i]);
            }
        });
    }
}

/// The row of an op that gives one value for each string of its only input.
OpDef perStringRow(std::string_view name, std::string_view output, std::string_view attributes,
                   std::string_view summary, void (*kernel)(KernelContext&));

/// The `count` texts that `partAt` gives, with the separator between them.
std::string joined(Index count, const auto& partAt, std::string_view separator) {
    Index size = std::max<Index>(count - 1, 0) * std::ssize(separator);
    for (Index i = 0; i < count; ++i) {
        size += std::ssize(partAt(i));
    }
    if (constexpr Index large = 1 << 20; size > large) {
        requireMemory(size);
    }
    std::string text(size, '\0');
    char* next = text.data();
    for (Index i = 0; i < count; ++i) {
        next = i > 0 ? std::ranges::copy(separator, next).out : next;
        next += partAt(i).copy(next, std::string_view::npos);
    }
    return text;
}

inline std::string joined(std::span<const std::string_view> parts, std::string_view separator) {
    return joined(std::ssize(parts), [&](Index i) { return parts[i]; }, separator);
}

/// The string in quotes, safe and short enough for a message.
std::string quotedText(std::string_view text);

/// Where the values of rows with these splits lie in a sparse matrix.
struct SparseLayout {
    Tensor indices;
    Tensor denseShape;
};
SparseLayout sparseLayoutOf(std::span<const Index> rowSplits);

/// Outputs 0 to 2 are the indices, values and dense shape of a sparse matrix.
void inferSparseMatrix(InferContext& c);
void setSparseMatrix(KernelContext& c, std::span<const Index> rowSplits, Tensor values);

}  // namespace tensorscope
