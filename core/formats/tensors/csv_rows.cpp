#include "core/formats/tensors/csv_rows.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>

namespace tensorscope {
namespace {

/// Spreadsheets and web pages pad with no-break spaces too.
std::string_view withoutPadding(std::string_view cell) {
    constexpr std::string_view noBreakSpace = "\xc2\xa0";
    cell = trimmed(cell);
    while (cell.starts_with(noBreakSpace)) {
        cell = trimmed(cell.substr(noBreakSpace.size()));
    }
    while (cell.ends_with(noBreakSpace)) {
        cell = trimmed(cell.substr(0, cell.size() - noBreakSpace.size()));
    }
    return cell;
}

}  // namespace

bool CsvRows::next() {
    cells_.clear();
    emptyRowBefore_ = 0;
    while (cells_.empty() && !rest_.empty()) {
        line_ = nextLine_;
        skipBlanks();
        if (isAtComment()) {
            rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
        }
        bool endsWithSeparator = false;
        while (!isAtLineEnd()) {
            cells_.push_back(withoutPadding(takeCell()));
            endsWithSeparator = !isAtLineEnd() && separator_ != ' ';
            rest_.remove_prefix(isAtLineEnd() ? 0 : 1);
            skipBlanks();
        }
        takeLineEnd();
        endsEmpty_ = endsWithSeparator || (!cells_.empty() && cells_.back().empty());
        while (!cells_.empty() && cells_.back().empty()) {
            cells_.pop_back();
        }
        if (cells_.empty() && endsEmpty_) {
            emptyRowBefore_ = line_;
        }
    }
    return !cells_.empty();
}

std::string_view CsvRows::takeCell() {
    std::size_t quoteEnd = 0;
    while (rest_.substr(quoteEnd).starts_with('"') && rest_.find('"', quoteEnd + 1) != std::string_view::npos) {
        quoteEnd = rest_.find('"', quoteEnd + 1) + 1;
    }
    nextLine_ += std::ranges::count(rest_.substr(0, quoteEnd), '\n');
    const auto* end = std::find_if(rest_.begin() + quoteEnd, rest_.end(), [this](char letter) {
        return letter == separator_ || letter == '\n' || letter == '\r' || (letter == '\t' && separator_ == ' ');
    });
    const std::string_view cell = trimmed({rest_.begin(), end});
    rest_ = {end, rest_.end()};
    return quoteEnd > 0 && cell.size() == quoteEnd ? cell.substr(1, cell.size() - 2) : cell;
}

// A spreadsheet's errors, such as #N/A and #DIV/0!, are cells: passing over them would drop a row.
bool CsvRows::isAtComment() const {
    constexpr std::array errors{"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
    return rest_.starts_with('#') && std::ranges::none_of(errors, [&](auto error) { return rest_.starts_with(error); });
}

void CsvRows::takeLineEnd() {
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    ++nextLine_;
}

void CsvRows::skipBlanks() {
    while (rest_.starts_with(' ') || (rest_.starts_with('\t') && separator_ != '\t')) {
        rest_.remove_prefix(1);
    }
}

}  // namespace tensorscope
