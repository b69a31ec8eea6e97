#include "ui/models/weights_table.h"

#include "core/base/parallel.h"
#include "ui/style/wording.h"

#include <algorithm>
#include <array>

namespace tensorscope::ui {
namespace {

/// A batch takes some tens of milliseconds, so that the table fills visibly.
constexpr double valuesPerBatch = 1 << 26;
constexpr std::size_t weightsPerBatch = 8192;
constexpr int histogramBins = 24;

Cell damagedCell(const QString& text, std::string_view damage) {
    return {.text = text, .tone = Tone::Danger, .note = "unreadable", .detail = sentence(damage), .icon = "warning"};
}

Indices binsOf(const TensorSource& source, const Result<Statistics>& statistics, Progress& progress) {
    if (!statistics || !(statistics->min < statistics->max)) {
        return {};
    }
    return attempt(
               [&] { return histogramOf(source, statistics->min, statistics->max, histogramBins, progress).counts; })
        .value_or(Indices{});
}

bool hasTrainable(const Weight& weight) {
    return weight.variable != nullptr && weight.variable->trainable;
}

}  // namespace

WeightsTable::WeightsTable(ContentsPointer contents, std::vector<Field> fields)
    : Table(columnsFor(fields)), contents_(std::move(contents)), fields_(std::move(fields)) {}

WeightsTable::WeightsTable(const ContentsPointer& contents, const RunState& state, const WeightsTable* earlier)
    : WeightsTable(contents, fieldsFor(*contents)) {
    const bool isComparable = earlier != nullptr && earlier->contents_ == contents_;
    for (const Weight& weight : contents_->weights) {
        MeasuredWeight measured{state.valueOf(weight)};
        const bool isSame = isComparable && earlier->weights_[weights_.size()].source == measured.source;
        weights_.push_back(isSame ? earlier->weights_[weights_.size()] : measured);
    }
}

std::vector<WeightsTable::Field> WeightsTable::fieldsFor(const Contents& contents) {
    std::vector fields{Field::Name, Field::Dtype, Field::Shape, Field::Histogram};
    if (std::ranges::any_of(contents.weights, hasTrainable)) {
        fields.push_back(Field::Trainable);
    }
    if (std::ranges::any_of(contents.weights, [](const Weight& weight) { return !weight.initializer.empty(); })) {
        fields.push_back(Field::Initializer);
    }
    fields.insert(fields.end(), {Field::Min, Field::Max, Field::Mean, Field::Deviation, Field::Zeros});
    return fields;
}

std::vector<Column> WeightsTable::columnsFor(const std::vector<Field>& fields) {
    using Kind = Column::Kind;
    const std::array<Column, 11> all{{{"Name", Kind::Name},
                                      {"Dtype", Kind::Text, 4},
                                      {"Shape"},
                                      {"Histogram"},
                                      {"Trainable", Kind::Text, 6},
                                      {"Initializer", Kind::LongText},
                                      {"Min", Kind::Number, 2},
                                      {"Max", Kind::Number, 1},
                                      {"Mean", Kind::Number, 3},
                                      {"Std dev", Kind::Number},
                                      {"Zeros", Kind::Number, 5}}};
    std::vector<Column> columns;
    for (const Field field : fields) {
        columns.push_back(all.at(static_cast<std::size_t>(field)));
    }
    return columns;
}

std::shared_ptr<const WeightsTable> WeightsTable::measuredFurther(Progress& progress) const {
    const auto table = std::make_shared<WeightsTable>(*this);
    std::vector<MeasuredWeight*> batch;
    std::vector<TensorSourcePointer> sources;
    for (double values = 0; !table->isComplete() && values < valuesPerBatch && batch.size() < weightsPerBatch;) {
        MeasuredWeight& weight = table->weights_[table->next_++];
        if (weight.source && !weight.statistics) {
            batch.push_back(&weight);
            sources.push_back(weight.source);
            values += *shapeCell(weight.source->shape()).number;
        }
    }
    // The batch keeps its own count, so that the user sees that of the whole table. The task's CancelScope stops it.
    progress.begin("reading the variables", rowCount());
    progress.advance(static_cast<Index>(next_));
    Progress batchProgress;
    const std::vector<Result<Statistics>> results = statisticsOfEach(sources, batchProgress);
    parallelFor(std::ssize(batch), heavyItem, [&](Index begin, Index end) {
        for (Index index = begin; index < end; ++index) {
            batch[index]->statistics = results[index];
            batch[index]->bins = binsOf(*sources[index], results[index], batchProgress);
        }
    });
    progress.check();
    return table;
}

Cell WeightsTable::cell(int row, int column) const {
    const Weight& weight = contents_->weights[row];
    switch (fields_[column]) {
        case Field::Name:
            return nameCell(row);
        case Field::Dtype:
            return {shown(weight.dtype), Tone::Muted};
        case Field::Shape:
            return shapeCell(weight.shape);
        case Field::Histogram:
            return {.bars = weights_[row].bins};
        case Field::Trainable:
            return hasTrainable(weight) ? Cell{*weight.variable->trainable ? "yes" : "no", Tone::Muted} : Cell{};
        case Field::Initializer:
            return {shown(weight.initializer)};
        default:
            return statisticCell(row, fields_[column]);
    }
}

std::string WeightsTable::searchText(int row, SearchField field) const {
    const std::string text = ui::searchText(contents_->weights[row], field);
    return field == SearchField::Other ? text + '\n' + nameCell(row).note.toStdString() : text;
}

Cell WeightsTable::nameCell(int row) const {
    const Weight& weight = contents_->weights[row];
    const auto& statistics = weights_[row].statistics;
    Cell cell = weightCell(weight, shown(weight.label));
    if (statistics && !*statistics) {
        cell = damagedCell(cell.text, statistics->error().message);
    } else if (statistics && (*statistics)->nans + (*statistics)->infinities > 0) {
        cell.tone = Tone::Warning;
        cell.icon = "warning";
        cell.note = (*statistics)->nans > 0 ? countText((*statistics)->nans, "NaN")
                                            : countText((*statistics)->infinities) + " inf";
    } else if (!weights_[row].source) {
        cell.note = "no value";
    }
    return cell;
}

Cell WeightsTable::statisticCell(int row, Field field) const {
    const MeasuredWeight& weight = weights_[row];
    if (!weight.statistics) {
        return {weight.source ? "…" : "", Tone::Muted};
    }
    if (!*weight.statistics || (*weight.statistics)->finite == 0) {
        return {};
    }
    const Statistics& statistics = **weight.statistics;
    if (field == Field::Zeros) {
        const double share =
            static_cast<double>(statistics.zeros) / static_cast<double>(weight.source->shape().count());
        return {.text = percentText(share), .tone = share > 0 ? Tone::Normal : Tone::Muted, .number = share};
    }
    const double number = field == Field::Min    ? statistics.min
                          : field == Field::Max  ? statistics.max
                          : field == Field::Mean ? statistics.mean
                                                 : statistics.deviation;
    return {.text = numberText(number), .number = number};
}

QString weightsTitle(const Contents& contents) {
    if (contents.model->format == Format::Tensors) {
        return "Tensors";
    }
    const bool isFrozen = contents.network && !contents.model->stored && contents.network->variables().empty();
    return isFrozen ? "Constants" : "Variables";
}

Cell weightCell(const Weight& weight, const QString& text) {
    if (!weight.damage.empty()) {
        return damagedCell(text, weight.damage);
    }
    if (weight.role() == StoredTensor::Role::Parameter) {
        return {text};
    }
    return {text, Tone::Muted, weight.role() == StoredTensor::Role::OptimizerState ? "optimizer" : "bookkeeping"};
}

}  // namespace tensorscope::ui
