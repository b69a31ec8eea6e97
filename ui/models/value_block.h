#pragma once

#include "ui/models/tensor_slice.h"

#include <QString>

#include <vector>

namespace tensorscope::ui {

/// The cells of a slice that are on screen or near it, ready to be drawn.
struct ValueBlock {
    /// It reads from the source, so it belongs on a worker.
    static ValueBlock read(const TensorSource& source, const TensorSlice& slice, const GridRange& range, int digits,
                           const Progress& progress);

    /// With all the digits that tell it from its neighbours.
    QString exactText(GridPoint point) const;
    /// Why exactText() is not the value itself, for a string that it cuts or escapes; else empty.
    QString whyInexact(GridPoint point) const;

    GridRange range;
    Tensor values;
    /// Row by row. The texts are rounded; a number is 0 for what is no real number.
    std::vector<QString> texts;
    std::vector<double> numbers;
    qsizetype longestText = 0;
};

/// Values with tabs and line breaks between them.
struct CopiedCells {
    /// Throws if there are too many.
    static CopiedCells read(const TensorSource& source, const TensorSlice& slice, const GridRange& range,
                            const Progress& progress);

    /// As a spreadsheet takes them. Numbers are exact, but a string may be escaped or get an apostrophe.
    QString text;
    /// The strings themselves, each percent-encoded; empty for other dtypes.
    QByteArray encodedStrings;
};

}  // namespace tensorscope::ui
