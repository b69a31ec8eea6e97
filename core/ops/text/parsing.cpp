// Ops that read numbers and fields from text.
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/ops/arguments.h"
#include "core/ops/text/strings.h"
#include "core/tensor/dispatch.h"

#include <charconv>

namespace tensorscope {
namespace {

/// Takes a number without a sign. One that is too large is infinite, and one that is too small is zero.
template <class T>
std::optional<T> parseMagnitude(std::string_view text) {
    const bool isHex = text.starts_with("0x") || text.starts_with("0X");
    text.remove_prefix(isHex ? 2 : 0);
    T value = 0;
    const auto [end, error] =
        std::from_chars(text.begin(), text.end(), value, isHex ? std::chars_format::hex : std::chars_format::general);
    if (error == std::errc::invalid_argument || end != text.end() || text.starts_with('-')) {
        return std::nullopt;
    }
    if (error == std::errc::result_out_of_range) {
        const std::size_t exponent = text.find_first_of(isHex ? "pP" : "eE");
        const bool isTiny = exponent == std::string_view::npos ? text.find_first_not_of('0') == text.find('.')
                                                               : text[exponent + 1] == '-';
        return isTiny ? 0 : std::numeric_limits<T>::infinity();
    }
    return value;
}

template <class T>
T numberIn(std::string_view spelled) {
    std::string_view text = trimmed(spelled);
    const bool isNegative = text.starts_with('-');
    if constexpr (std::is_floating_point_v<T>) {
        if (const std::optional<T> value = parseMagnitude<T>(text.substr(isNegative || text.starts_with('+')))) {
            return isNegative ? -*value : *value;
        }
    } else {
        text.remove_prefix(text.starts_with('+') && !text.starts_with("+-"));
        if (const std::optional<T> value = parseNumber<T>(text)) {
            return *value;
        }
    }
    fail("the string {} cannot be converted to a number of type {}", quotedText(spelled), dtypeOf<T>);
}

void setParsed(Tensor& target, Index position, std::string_view text) {
    if (target.dtype() == DType::String) {
        target.mutableData<std::string>()[position] = text;
        return;
    }
    dispatch(wideRealTypes + Types<std::uint32_t>{}, target.dtype(),
             [&]<class T>() { target.mutableData<T>()[position] = numberIn<T>(text); });
}

void runToNumber(KernelContext& c) {
    const std::span<const std::string> texts = c.input(0).values<std::string>();
    Tensor& numbers = c.makeOutput(0);
    parallelFor(std::ssize(texts), stringCost, [&](Index begin, Index end) {
        for (Index i = begin; i < end; ++i) {
            setParsed(numbers, i, texts[i]);
        }
    });
}

/// Takes a field in quotes, in which a quote is doubled, off the front of `rest`.
std::string takeQuotedField(std::string_view& rest, char delimiter) {
    std::string field;
    do {
        const std::size_t quote = rest.find('"', 1);
        require(quote != std::string_view::npos, "a quoted field lacks its closing quote");
        field += rest.substr(1, quote);
        rest.remove_prefix(quote + 1);
    } while (rest.starts_with('"'));
    require(rest.empty() || rest.starts_with(delimiter), "a quote inside a quoted field must be doubled");
    field.pop_back();
    return field;
}

std::vector<std::string> csvFields(std::string_view rest, char delimiter, bool hasQuotes) {
    std::vector<std::string> fields;
    for (bool hasMore = !rest.empty(); hasMore; hasMore = !rest.empty(), rest.remove_prefix(hasMore)) {
        rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
        if (hasQuotes && rest.starts_with('"')) {
            fields.push_back(takeQuotedField(rest, delimiter));
            continue;
        }
        const std::string& field = fields.emplace_back(rest.substr(0, rest.find(delimiter)));
        require(std::ranges::none_of(
                    field, [&](char byte) { return byte == '\r' || byte == '\n' || (hasQuotes && byte == '"'); }),
                "a field without quotes holds a quote or a line break");
        rest.remove_prefix(field.size());
    }
    return fields;
}

void inferDecodeCsv(InferContext& c) {
    require(c.node().text("field_delim").size() == 1, "its field_delim must be one byte");
    const std::span<const Index> columns = c.node().integers("select_cols");
    const bool rises = std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end();
    require(columns.empty() || (std::ssize(columns) == c.outputCount() && rises && columns.front() >= 0),
            "its select_cols must be {} rising column numbers", c.outputCount());
    for (int i = 0; i < c.outputCount(); ++i) {
        require(c.shape(i + 1).rank() <= 1 && c.shape(i + 1).count() <= 1,
                "the default of field {} must be one value or none, but has the shape {}", i, c.shape(i + 1));
        c.setShape(i, c.shape(0));
    }
}

void runDecodeCsv(KernelContext& c) {
    const Node& node = c.node();
    const std::span<const Index> selected = node.integers("select_cols");
    const std::string& missing = node.text("na_value");
    const char delimiter = node.text("field_delim").front();
    const bool hasQuotes = node.flag("use_quote_delim");
    std::vector<Tensor*> columns(c.outputCount());
    for (int i = 0; i < c.outputCount(); ++i) {
        columns[i] = &c.makeOutput(i);
    }
    const auto decode = [&](Index row, const std::string& record) {
        const std::vector<std::string> fields = csvFields(record, delimiter, hasQuotes);
        const Index needed = selected.empty() ? c.outputCount() : selected.back();
        require(selected.empty() ? std::ssize(fields) == needed : std::ssize(fields) > needed,
                "it has {} fields, but {} {} is expected", fields.size(), selected.empty() ? "a count of" : "column",
                needed);
        for (int i = 0; i < c.outputCount(); ++i) {
            const std::string& field = fields[selected.empty() ? i : selected[i]];
            if (field.empty() || field == missing) {
                require(c.input(i + 1).count() == 1, "field {} is required, but missing", i);
                copyElements(*columns[i], row, c.input(i + 1), 0, 1);
            } else {
                setParsed(*columns[i], row, field);
            }
        }
    };
    const std::span<const std::string> records = c.input(0).values<std::string>();
    parallelFor(std::ssize(records), stringCost * c.outputCount(), [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            try {
                decode(row, records[row]);
            } catch (const Error& error) {
                fail("record {}: {}", row, error.what());
            }
        }
    });
}

}  // namespace

void registerParsingOps(OpRegistry& ops) {
    ops.add({.name = "StringToNumber",
             .inputs = "string_tensor: string",
             .outputs = "output: out_type",
             .attributes = "out_type: type = float32",
             .summary = "The number that each string spells.",
             .infer = inferSameShape,
             .kernel = runToNumber});
    ops.add({.name = "DecodeCSV",
             .inputs = "records: string, record_defaults: OUT_TYPE",
             .outputs = "output: OUT_TYPE",
             .attributes = "OUT_TYPE: list(type), field_delim: string = ',', use_quote_delim: bool = true, "
                           "na_value: string = '', select_cols: list(int) = []",
             .summary = "Splits CSV records into one tensor for each column.",
             .infer = inferDecodeCsv,
             .kernel = runDecodeCsv});
}

}  // namespace tensorscope
