#include "core/base/text.h"
#include "core/formats/spreadsheet.h"
#include "core/formats/tensors/tensor_format.h"
#include "core/tensor/value_text.h"

namespace tensorscope {
namespace {

/// A vector is one column. Otherwise the last axis gives the columns, and all the others the rows.
Index columnsOf(const Shape& shape) {
    return shape.rank() < 2 ? 1 : shape[-1];
}

Fit fitInCsv(const StoredTensor& tensor) {
    const DType dtype = tensor.source->dtype();
    const Shape& shape = tensor.source->shape();
    if (shape.count() == 0) {
        return {dtype, "becomes an empty file"};
    }
    if (dtype == DType::Float32 && shape.rank() == 2) {
        return {dtype};
    }
    // Text for a 16-bit float must read back as the same float32.
    const DType written = dtype == DType::Bool ? DType::UInt8 : isFloating(dtype) ? widened(dtype) : dtype;
    const Index columns = columnsOf(shape);
    return {written, fmt::format("becomes a table of {} by {} cells, with no dtype", shape.count() / columns, columns)};
}

/// In quotes, and with an apostrophe before anything that a spreadsheet would run as a formula.
std::string cellOfString(std::string_view bytes) {
    const std::string text = printable(bytes);
    return fmt::format("\"{}{}\"", looksLikeFormula(text) ? "'" : "", fmt::join(split(text, '"'), "\"\""));
}

template <char separator>
void writeTable(OutputFile& file, std::span<const OutgoingTensor> tensors, Progress& progress) {
    const Index columns = columnsOf(tensors.front().source.shape());
    tensors.front().forEachPiece(progress, [&](Index offset, const Tensor& piece) {
        for (Index i = 0; i < piece.count(); ++i) {
            std::string cell = elementText(piece, i);
            if (piece.dtype() == DType::String) {
                cell = cellOfString(cell);
            }
            cell += (offset + i + 1) % columns == 0 ? '\n' : separator;
            file.write(cell);
        }
    });
}

}  // namespace

TensorWriter csvWriter() {
    return {{".csv", "Comma-separated values"}, fitInCsv, writeTable<','>};
}

TensorWriter tsvWriter() {
    return {{".tsv", "Tab-separated values"}, fitInCsv, writeTable<'\t'>};
}

}  // namespace tensorscope
