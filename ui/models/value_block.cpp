#include "ui/models/value_block.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/spreadsheet.h"
#include "core/tensor/value_text.h"
#include "ui/style/wording.h"

#include <algorithm>

namespace tensorscope::ui {
namespace {

constexpr Index mostCopiedValues = 1'000'000;

}  // namespace

ValueBlock ValueBlock::read(const TensorSource& source, const TensorSlice& slice, const GridRange& range, int digits,
                            const Progress& progress) {
    ValueBlock block{range, slice.read(source, range, progress), {}, {}};
    const bool isReal = isPlain(source.dtype()) && !isComplex(source.dtype());
    for (Index position = 0; position < block.values.count(); ++position) {
        block.texts.push_back(shown(elementText(block.values, position, digits)));
        block.numbers.push_back(isReal ? block.values.toDouble(position) : 0);
        block.longestText = std::max(block.longestText, block.texts.back().size());
    }
    return block;
}

QString ValueBlock::exactText(GridPoint point) const {
    return shown(elementText(values, range.positionOf(point)));
}

QString ValueBlock::whyInexact(GridPoint point) const {
    const std::string bytes = elementText(values, range.positionOf(point));
    if (bytes.size() > mostShownBytes) {
        return "is longer than " + countText(mostShownBytes, "byte");
    }
    return shown(bytes).toStdString() == bytes ? "" : "has bytes that are not plain text";
}

CopiedCells CopiedCells::read(const TensorSource& source, const TensorSlice& slice, const GridRange& range,
                              const Progress& progress) {
    require(range.rows() * range.columns() <= mostCopiedValues,
            "more than a million values are too many to copy; export the tensor instead");
    const Tensor values = slice.read(source, range, progress);
    std::string text;
    QByteArray encoded;
    for (Index position = 0; position < values.count(); ++position) {
        if (position > 0) {
            text += position % range.columns() == 0 ? '\n' : '\t';
        }
        const std::string bytes = elementText(values, position);
        if (values.dtype() == DType::String) {
            encoded += QByteArray::fromStdString(bytes).toPercentEncoding();
            encoded += (position + 1) % range.columns() == 0 ? '\n' : '\t';
        }
        const std::string cell = printable(bytes);
        // An opening quote would swallow the cells that follow.
        if (values.dtype() == DType::String && (looksLikeFormula(cell) || trimmed(cell).starts_with('"'))) {
            text += '\'';
        }
        text += cell;
    }
    return {QString::fromStdString(text), encoded};
}

}  // namespace tensorscope::ui
