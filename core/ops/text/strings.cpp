#include "core/ops/text/strings.h"

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#include <mutex>

namespace tensorscope {

OpDef perStringRow(std::string_view name, std::string_view output, std::string_view attributes,
                   std::string_view summary, void (*kernel)(KernelContext&)) {
    return {.name = name,
            .inputs = "input: string",
            .outputs = output,
            .attributes = attributes,
            .summary = summary,
            .infer = inferSameShape,
            .kernel = kernel};
}

// Workers that allocate at the same time mostly wait for the heap's lock. So each collects its strings in one
// buffer, and they take turns to give them memory of their own.
void generateStrings(KernelContext& c, Callback<std::string(Index)> make) {
    constexpr std::size_t longestCollected = 1024;
    const std::size_t longestInline = std::string().capacity();
    const std::span<std::string> results = c.makeOutput(0).mutableValues<std::string>();
    std::mutex turn;
    parallelFor(std::ssize(results), stringCost, [&](Index begin, Index end) {
        std::string buffer;
        std::vector<std::pair<Index, std::size_t>> lengths;
        for (Index i = begin; i < end; ++i) {
            results[i] = make(i);
            if (results[i].capacity() > longestInline && results[i].size() <= longestCollected) {
                lengths.emplace_back(i, results[i].size());
                buffer += std::exchange(results[i], {});
            }
        }
        const std::lock_guard lock(turn);
        for (std::size_t offset = 0; const auto& [i, length] : lengths) {
            results[i] = buffer.substr(std::exchange(offset, offset + length), length);
        }
    });
}

std::string joined(std::span<const std::string_view> parts, std::string_view separator) {
    Index size = 0;
    for (const std::string_view part : parts) {
        size += std::ssize(part) + std::ssize(separator);
    }
    requireMemory(size);
    std::string text(parts.empty() ? 0 : size - separator.size(), '\0');
    char* next = text.data();
    for (std::size_t i = 0; i < parts.size(); ++i) {
        next += i > 0 ? separator.copy(next, separator.size()) : 0;
        next += parts[i].copy(next, parts[i].size());
    }
    return text;
}

std::string quotedText(std::string_view text) {
    constexpr std::size_t longest = 60;
    return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

SparseLayout sparseLayoutOf(std::span<const Index> rowSplits) {
    const Index rows = std::ssize(rowSplits) - 1;
    Tensor indices(DType::Int64, {rowSplits.back(), 2});
    Index* next = indices.mutableData<Index>();
    Index longest = 0;
    for (Index row = 0; row < rows; ++row) {
        const Index length = rowSplits[row + 1] - rowSplits[row];
        longest = std::max(longest, length);
        for (Index column = 0; column < length; ++column) {
            *next++ = row;
            *next++ = column;
        }
    }
    return {indices, Tensor::vector(Indices{rows, longest})};
}

void inferSparseMatrix(InferContext& c) {
    c.setShape(0, {unknownSize, 2});
    c.setShape(1, {unknownSize});
    c.setShape(2, {2});
}

void setSparseMatrix(KernelContext& c, std::span<const Index> rowSplits, Tensor values) {
    SparseLayout layout = sparseLayoutOf(rowSplits);
    c.setOutput(0, std::move(layout.indices));
    c.setOutput(1, std::move(values));
    c.setOutput(2, std::move(layout.denseShape));
}

}  // namespace tensorscope
