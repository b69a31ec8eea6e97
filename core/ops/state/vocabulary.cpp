#include "core/ops/state/vocabulary.h"

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/tensor/dispatch.h"

namespace tensorscope {
namespace {

std::vector<std::string_view> linesOf(std::string_view text, Index size) {
    std::vector<std::string_view> lines = split(text, '\n');
    if (lines.back().empty()) {
        lines.pop_back();
    }
    require(size <= std::ssize(lines), "it must have {} lines, but has {}", size, lines.size());
    lines.resize(size < 0 ? lines.size() : size);
    require(!lines.empty(), "it is empty");
    return lines;
}

std::string partOf(std::string_view rawLine, Index number, const VocabularyFormat& format, Index part) {
    std::string line(rawLine);
    std::erase(line, '\r');
    require(!line.empty(), "line {} is empty", number + 1);
    if (part < 0) {
        return part == wholeLine ? line : std::to_string(number + format.firstLineNumber);
    }
    const std::vector<std::string_view> fields = split(line, format.delimiter);
    require(part < std::ssize(fields), "line {} has {} fields, but field {} is needed", number + 1, fields.size(),
            part);
    return std::string(fields[part]);
}

template <class T>
T parsed(const std::string& text, Index number) {
    if constexpr (std::is_same_v<T, std::string>) {
        return text;
    } else {
        std::string_view digits = trimmed(text);
        digits.remove_prefix(digits.starts_with('+') ? 1 : 0);
        const std::optional<T> value = parseNumber<T>(digits);
        require(value.has_value(), "line {} has '{}', which is no {}", number + 1, text, dtypeOf<T>);
        return *value;
    }
}

}  // namespace

Tensor vocabularyColumn(std::string_view text, const VocabularyFormat& format, Index part, DType dtype) {
    require(part >= wholeLine, "a line has no part {}", part);
    const std::vector<std::string_view> lines = linesOf(text, format.size);
    Tensor column(dtype, {std::ssize(lines)});
    dispatch(indexTypes + floatTypes + Types<std::string>{}, dtype, [&]<class T>() {
        for (Index i = 0; i < column.count(); ++i) {
            column.mutableData<T>()[i] = parsed<T>(partOf(lines[i], i, format, part), i);
        }
    });
    return column;
}

}  // namespace tensorscope
