#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tensorscope {

/// Splits text into rows of cells, which point into it. A space as the separator stands for any run of blanks.
/// Lines that begin with '#', and rows whose cells are all empty, are passed over.
class CsvRows {
public:
    CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {}

    /// Moves to the next row. False at the end.
    bool next();
    /// Without their quotes and the white space around them, and without empty cells at the end.
    const std::vector<std::string_view>& cells() const { return cells_; }
    /// Where the row starts, counted from 1.
    std::int64_t line() const { return line_; }
    /// Whether cells() lacks any.
    bool endsEmpty() const { return endsEmpty_; }
    /// The line of a row of empty cells that was passed over on the way here; else 0.
    std::int64_t emptyRowBefore() const { return emptyRowBefore_; }

private:
    std::string_view takeCell();
    void takeLineEnd();
    void skipBlanks();
    bool isAtComment() const;
    bool isAtLineEnd() const { return rest_.empty() || rest_.front() == '\n' || rest_.front() == '\r'; }

    std::string_view rest_;
    char separator_;
    std::vector<std::string_view> cells_;
    std::int64_t line_ = 0;
    std::int64_t nextLine_ = 1;
    bool endsEmpty_ = false;
    std::int64_t emptyRowBefore_ = 0;
};

}  // namespace tensorscope
