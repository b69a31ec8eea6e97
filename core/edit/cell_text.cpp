#include "core/edit/cell_text.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/tensors/number_text.h"
#include "core/model/input_values.h"

#include <charconv>

namespace tensorscope {
namespace {

template <class T>
bool parseWhole(std::string_view text, Tensor& value) {
    T number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    value = Tensor::scalar(number);
    return error == std::errc() && end == text.end();
}

Tensor parseCell(std::string_view cell, DType dtype) {
    if (dtype == DType::String) {
        return Tensor::scalar(std::string(cell));
    }
    const std::string_view text = trimmed(cell);
    if (text == "true" || text == "TRUE" || text == "false" || text == "FALSE") {
        return Tensor::scalar(text.size() == std::string_view("true").size());
    }
    // A double would round the largest integers.
    Tensor value;
    if ((!isInteger(dtype) || (!parseWhole<std::int64_t>(text, value) && !parseWhole<std::uint64_t>(text, value))) &&
        !parseWhole<double>(text, value)) {
        fail("'{}' is no number", excerpt(text));
    }
    return value;
}

}  // namespace

Tensor parseCells(std::string_view text, DType dtype) {
    text.remove_suffix(text.ends_with('\n') ? 1 : 0);
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto columns = std::ssize(split(lines.front(), '\t'));
    Tensor cells(dtype, {std::ssize(lines), columns});
    Index position = 0;
    for (std::string_view line : lines) {
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        const std::vector<std::string_view> row = split(line, '\t');
        require(std::ssize(row) == columns, "the first row has {} cells, and another has {}", columns, row.size());
        for (const std::string_view cell : row) {
            copyElements(cells, position++, convertValues(parseCell(cell, dtype), dtype), 0, 1);
        }
    }
    return cells;
}

}  // namespace tensorscope
