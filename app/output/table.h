#pragma once

#include <string>
#include <vector>

namespace tensorscope {

/// Aligned text for a terminal. Cells are made printable, and a column whose cells are all empty is left out.
class Table {
public:
    enum class Align { Left, Right };

    struct Column {
        /// Where no column has one, there is no line of titles.
        std::string title;
        Align align = Align::Left;
    };

    explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

    /// Missing cells are empty.
    void add(std::vector<std::string> cells);
    std::string text(int indent = 0) const;

private:
    std::vector<Column> columns_;
    /// Every cell, row by row, each ended by a line feed, which no printable text holds.
    std::string cells_;
    /// Of each column's widest cell.
    std::vector<std::size_t> widths_ = std::vector<std::size_t>(columns_.size());
};

}  // namespace tensorscope
