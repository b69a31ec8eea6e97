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
    std::vector<std::vector<std::string>> rows_;
};

}  // namespace tensorscope
