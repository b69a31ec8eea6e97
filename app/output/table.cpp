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
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!cells[i].empty()) {
            const std::string cell = printable(cells[i]);
            widths_[i] = std::max(widths_[i], std::clamp<std::size_t>(terminalWidthOf(cell), 1, widestColumn));
            cells_ += cell;
        }
        cells_ += '\n';
    }
}

std::string Table::text(int indent) const {
    std::string titles;
    std::vector<std::size_t> widths;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        titles += columns_[i].title + '\n';
        widths.push_back(widths_[i] == 0 ? 0 : std::max(widths_[i], terminalWidthOf(columns_[i].title)));
    }
    std::string text;
    std::string line;
    const auto takeLine = [&](std::string_view& cells) {
        line.assign(indent, ' ');
        for (std::size_t i = 0; i < widths.size(); ++i) {
            const std::string_view cell(cells.begin(), std::ranges::find(cells, '\n'));
            cells.remove_prefix(cell.size() + 1);
            if (widths[i] > 0) {
                const std::size_t gap = widths[i] - std::min(widths[i], terminalWidthOf(cell));
                const std::size_t before = columns_[i].align == Align::Right ? gap : 0;
                line.append(before, ' ').append(cell).append(gap - before + 2, ' ');
            }
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text.append(line).append(line.empty() ? "" : "\n");
    };
    for (std::string_view cells : {std::string_view(titles), std::string_view(cells_)}) {
        while (!cells.empty()) {
            takeLine(cells);
        }
    }
    return text;
}

}  // namespace tensorscope
