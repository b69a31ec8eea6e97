#pragma once

#include "core/analysis/statistics.h"
#include "ui/models/table.h"
#include "ui/state/runner.h"

namespace tensorscope::ui {

struct MeasuredWeight {
    /// Its current value; null if it has none.
    TensorSourcePointer source;
    /// Nothing until it has been read.
    std::optional<Result<Statistics>> statistics = {};
    /// Its histogram's; none if its values are all the same.
    Indices bins = {};
};

/// The variables table at one moment. Its statistics are filled a batch at a time.
class WeightsTable final : public Table {
public:
    /// Takes over the statistics that `earlier`, which may be null, has of values that are still the same.
    WeightsTable(const ContentsPointer& contents, const RunState& state, const WeightsTable* earlier);

    bool isComplete() const { return next_ == weights_.size(); }
    /// A copy with the statistics of some more weights.
    std::shared_ptr<const WeightsTable> measuredFurther(Progress& progress) const;

    int rowCount() const override { return static_cast<int>(weights_.size()); }
    Cell cell(int row, int column) const override;
    std::optional<Item> itemAt(int row) const override { return Item{Item::Kind::Weight, row}; }
    std::string searchText(int row, SearchField field) const override;

private:
    enum class Field { Name, Dtype, Shape, Histogram, Trainable, Initializer, Min, Max, Mean, Deviation, Zeros };

    WeightsTable(ContentsPointer contents, std::vector<Field> fields);
    static std::vector<Field> fieldsFor(const Contents& contents);
    static std::vector<Column> columnsFor(const std::vector<Field>& fields);
    Cell statisticCell(int row, Field field) const;
    Cell nameCell(int row) const;

    ContentsPointer contents_;
    std::vector<Field> fields_;
    std::vector<MeasuredWeight> weights_;
    /// All before this one are measured.
    std::size_t next_ = 0;
};

/// What a model's weights are called: its variables, constants or tensors.
QString weightsTitle(const Contents& contents);

/// A weight's name, marked if it is damaged or no parameter.
Cell weightCell(const Weight& weight, const QString& text);

}  // namespace tensorscope::ui
