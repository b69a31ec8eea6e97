#pragma once

#include "core/analysis/query.h"
#include "ui/state/selection.h"
#include "ui/style/theme.h"

#include <QIcon>
#include <QStringList>
#include <QVariant>

#include <memory>
#include <optional>
#include <vector>

namespace tensorscope::ui {

/// What the tables and the outline show in one place. All its texts are plain.
struct Cell {
    QString text = {};
    Tone tone = Tone::Normal;
    /// Dimmed, at the right edge.
    QString note = {};
    /// More for the tool tip.
    QString detail = {};
    const char* icon = nullptr;
    bool isHeading = false;
    /// What it sorts by, if not by its text.
    std::optional<double> number = {};
    /// A bar of this part of the cell's width.
    double share = 0;
    /// A small histogram in place of a text.
    std::vector<std::int64_t> bars = {};
};

/// Item data roles for what Qt has none: the whole Cell, and where a text that is too long is cut.
enum ItemRole { CellRole = Qt::UserRole, ElisionRole };

/// Null if it has none.
QIcon iconOf(const Cell& cell);
QVariant cellData(const Cell& cell, int role);

struct Column {
    enum class Kind {
        /// These two share the width that the others leave. A name loses its middle when it is too long.
        Name,
        LongText,
        Text,
        Number,
    };

    QString title;
    Kind kind = Kind::Text;
    /// Where the columns do not all fit, those above 0 make way, the highest first.
    int dispensability = 0;

    bool operator==(const Column&) const = default;
};

/// Rows that never change, so that a worker can sort and filter them.
class Table {
public:
    explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}
    virtual ~Table() = default;

    const std::vector<Column>& columns() const { return columns_; }
    virtual int rowCount() const = 0;
    virtual Cell cell(int row, int column) const = 0;
    /// What a click on the row selects.
    virtual std::optional<Item> itemAt(int row) const = 0;
    /// What a Query sees of a row: by default its cells but for numbers, each as the field that its column shows.
    virtual std::string searchText(int row, SearchField field) const;

private:
    std::vector<Column> columns_;
};

using TablePointer = std::shared_ptr<const Table>;

/// A table whose cells are made up front.
class PlainTable final : public Table {
public:
    using Table::Table;

    /// Cells that are left out at the end are empty.
    void add(std::vector<Cell> cells, std::optional<Item> item = {});

    int rowCount() const override { return static_cast<int>(rows_.size()); }
    Cell cell(int row, int column) const override { return rows_[row].cells[column]; }
    std::optional<Item> itemAt(int row) const override { return rows_[row].item; }

private:
    struct Row {
        std::vector<Cell> cells;
        std::optional<Item> item;
    };

    std::vector<Row> rows_;
};

Cell shapeCell(const Shape& shape);
/// A rounded count, or nothing for none.
Cell amountCell(double amount, double total = 0);

}  // namespace tensorscope::ui
