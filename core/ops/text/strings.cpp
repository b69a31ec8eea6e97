#include "core/ops/text/strings.h"

#include "core/base/error.h"
#include "core/base/text.h"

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

void generateStrings(Tensor& strings, Callback<std::string(Index)> make) {
    const std::span<std::string> results = strings.mutableValues<std::string>();
    parallelFor(std::ssize(results), stringCost, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            // Made in its place, since moving a short string costs as much as making it.
            std::destroy_at(&results[i]);
            try {
                new (&results[i]) std::string(make(i));
            } catch (...) {
                std::construct_at(&results[i]);
                throw;
            }
        }
    });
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
