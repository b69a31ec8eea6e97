#include "app/output/table.h"

#include "core/base/terminal.h"
#include "core/base/text.h"

#include <algorithm>

namespace tensorscope {
namespace {

/// A longer cell sticks out, rather than push every other row aside.
constexpr std::size_t widestColumn = 120;

}  // namespace

void Table::add(std::vector<std::string> cells) {
    cells.resize(columns_.size());
    for (std::string& cell : cells) {
        cell = printable(cell);
    }
    rows_.push_back(std::move(cells));
}

std::string Table::text(int indent) const {
    std::vector<std::string> titles;
    std::vector<std::size_t> widths;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        std::size_t width = 0;
        for (const std::vector<std::string>& row : rows_) {
            width = std::max(width, std::min(terminalWidthOf(row[i]), widestColumn));
        }
        titles.push_back(columns_[i].title);
        widths.push_back(width == 0 ? 0 : std::max(width, terminalWidthOf(titles.back())));
    }

    std::string text;
    const auto addLine = [&](const std::vector<std::string>& cells) {
        std::string line(indent, ' ');
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (widths[i] > 0) {
                const std::string gap(widths[i] - std::min(widths[i], terminalWidthOf(cells[i])), ' ');
                line += (columns_[i].align == Align::Right ? gap + cells[i] : cells[i] + gap) + "  ";
            }
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text += line.empty() ? line : line + "\n";
    };
    addLine(titles);
    std::ranges::for_each(rows_, addLine);
    return text;
}

}  // namespace tensorscope
