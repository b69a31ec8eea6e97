#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/formats/tensors/csv_rows.h"
#include "core/formats/tensors/number_text.h"
#include "core/formats/tensors/tensor_format.h"

namespace tensorscope {
namespace {

constexpr Index sampleSize = 256 << 10;
constexpr int sampleRows = 100;
constexpr std::string_view digits = "0123456789";

/// Also reads a decimal comma and a typographic minus.
std::optional<float> numberIn(std::string_view cell) {
    if (const std::optional<float> plain = parseFloat(cell)) {
        return plain;
    }
    constexpr std::string_view minus = "\u2212";
    std::string text = cell.starts_with(minus) ? "-" + std::string(cell.substr(minus.size())) : std::string(cell);
    std::ranges::replace(text, ',', '.');
    return parseFloat(text);
}

bool isNumber(std::string_view cell) {
    return numberIn(cell).has_value();
}

/// The separator that finds the most numbers in the first rows; nothing if no row is mostly numbers.
std::optional<char> separatorOf(std::string_view text) {
    std::optional<char> best;
    Index mostNumbers = 0;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
        Index numbers = 0;
        CsvRows rows(text.substr(0, sampleSize), separator);
        for (int row = 0; row < sampleRows && rows.next(); ++row) {
            const Index found = std::ranges::count_if(rows.cells(), isNumber);
            const Index others = std::ssize(rows.cells()) - found;
            // In "1,5;2,5", commas find two numbers as well, but leave a cell that is none.
            numbers += found > others || (found == others && separator != ' ') ? 2 * found - others : 0;
        }
        if (numbers > mostNumbers) {
            best = separator;
            mostNumbers = numbers;
        }
    }
    return best;
}

/// As "1,234" or "-12,345" could be read with a thousands separator.
bool looksGrouped(std::string_view cell) {
    cell.remove_prefix(std::min(cell.find_first_of(digits), cell.size()));
    const std::size_t comma = cell.find_first_not_of(digits);
    return comma <= 3 && !cell.starts_with('0') && cell.size() == comma + 4 &&
           cell.find_first_not_of(digits, comma + 1) == std::string_view::npos;
}

/// pandas numbers its unnamed columns, as in ",0,1,2". Any other numbers after an empty cell are a row that lacks one.
bool isDefaultHeading(std::span<const std::string_view> cells) {
    Index column = 0;
    return cells.front().empty() && std::ranges::all_of(cells.subspan(1), [&](std::string_view cell) {
               return cell == std::to_string(column++);
           });
}

/// Turns rows into a matrix, and refuses whatever could be read in two ways.
class MatrixParser {
public:
    MatrixParser(std::string_view text, char separator) : rows_(text, separator), separator_(separator) {}

    Tensor parse(Progress& progress) {
        skipHeadings();
        const Index firstLine = rows_.line();
        const std::size_t cellCount = rows_.cells().size();
        if (nameCount_ <= cellCount && rows_.endsEmpty()) {
            notices.push_back(fmt::format("column {} has no values, and is left out", cellCount + 1));
        }
        Index emptyRow = 0;
        do {
            emptyRow = emptyRow == 0 && !values_.empty() ? rows_.emptyRowBefore() : emptyRow;
            require(rows_.cells().size() == cellCount, "line {} has {} values, but line {} has {}", rows_.line(),
                    rows_.cells().size(), firstLine, cellCount);
            for (std::size_t column = labelColumns_; column < cellCount; ++column) {
                values_.push_back(parseCell(column));
            }
            progress.check();
        } while (rows_.next());
        if (emptyRow != 0) {
            notices.push_back(fmt::format("rows without values, as on line {}, are left out", emptyRow));
        }
        requireClearDecimalMark();
        require(!(separator_ == ',' && nameCount_ == 1 && cellCount == 2 && !withPoint_),
                "line {}: one heading stands over numbers with a comma, which could be a decimal mark or a separator; "
                "write a point, or name both columns",
                firstLine);
        const Index columns = static_cast<Index>(cellCount - labelColumns_);
        return Tensor::of({std::ssize(values_) / columns, columns}, values_);
    }

    std::vector<std::string> notices;

private:
    struct Example {
        Index line;
        std::string_view cell;
    };

    /// Titles and column names are the rows at the top that have no number.
    void skipHeadings() {
        std::vector<std::string_view> names;
        Index namesLine = 0;
        while (true) {
            require(rows_.next(), "it holds no numbers");
            const auto& cells = rows_.cells();
            if (!(names.empty() && isDefaultHeading(cells)) && std::ranges::any_of(cells, isNumber)) {
                break;
            }
            names = cells;
            namesLine = rows_.line();
        }
        if (names.empty()) {
            return;
        }
        nameCount_ = names.size();
        notices.push_back(fmt::format("the numbers start after the headings, which end on line {}", namesLine));
        if (nameCount_ > rows_.cells().size()) {
            notices.push_back(fmt::format("the column '{}' has no values, and is left out", excerpt(names.back())));
        }
        // pandas and R write row labels first, under an empty name.
        if (names.front().empty()) {
            require(names.size() == rows_.cells().size(), "line {}, column 1 is empty", namesLine);
            labelColumns_ = 1;
            notices.emplace_back("the first column has no name, and is left out as row labels");
        }
    }

    float parseCell(std::size_t column) {
        const std::string_view cell = rows_.cells()[column];
        require(!cell.empty(), "line {}, column {} is empty; write nan for a missing value", rows_.line(), column + 1);
        const std::optional<float> value = numberIn(cell);
        if (!value) {
            fail("line {}, column {}: '{}' is not a float32 number", rows_.line(), column + 1, excerpt(cell));
        }
        if (std::ranges::find(cell, ',') != cell.end()) {
            withComma_ = withComma_.value_or(Example{rows_.line(), cell});
            commaIsDecimal_ = commaIsDecimal_ || separator_ == ';' || !looksGrouped(cell);
        } else if (!withPoint_ && cell.find('.') != std::string_view::npos) {
            withPoint_ = {rows_.line(), cell};
        }
        return *value;
    }

    void requireClearDecimalMark() const {
        if (withComma_ && withPoint_) {
            fail("'{}' on line {} and '{}' on line {} have different decimal marks; remove any thousands separators",
                 excerpt(withComma_->cell), withComma_->line, excerpt(withPoint_->cell), withPoint_->line);
        }
        if (withComma_ && !commaIsDecimal_) {
            fail("line {}: the comma in '{}' could be a decimal mark or a thousands separator; write a point or none",
                 withComma_->line, excerpt(withComma_->cell));
        }
    }

    CsvRows rows_;
    char separator_;
    std::size_t nameCount_ = 0;
    std::size_t labelColumns_ = 0;
    std::vector<float> values_;
    std::optional<Example> withComma_;
    std::optional<Example> withPoint_;
    bool commaIsDecimal_ = false;
};

class CsvReader final : public FormatReader {
public:
    Match sniff(const InputFile& file) const override {
        const std::string sample = readText(file, sampleSize);
        const bool isText = std::ranges::none_of(sample, [](unsigned char byte) { return byte < '\t'; });
        return isText && separatorOf(sample) ? Match::Plausible : Match::No;
    }

    Model read(const std::shared_ptr<const InputFile>& file, Progress& progress) const override {
        const std::string text = readText(*file, file->size());
        const char separator = separatorOf(text).value_or(',');
        MatrixParser parser(text, separator);
        const Tensor matrix = withSubject(file->path(), [&] { return parser.parse(progress); });
        Model model = modelOfTensors(*file, separator == '\t' ? "TSV" : "CSV", {{stemOf(*file), sourceOf(matrix)}});
        for (const std::string& notice : parser.notices) {
            model.notices.push_back(fmt::format("{}: {}", file->path(), notice));
        }
        return model;
    }
};

}  // namespace

const FormatReader& csvReader() {
    static const CsvReader reader;
    return reader;
}

}  // namespace tensorscope
