#include "core/edit/cells.h"

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/formats/tensors/number_text.h"
#include "core/model/input_values.h"

#include <complex>
#include <map>

namespace tensorscope {
namespace {

template <class T>
std::optional<T> numberIn(std::string_view text) {
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    return parseNumber<T>(text);
}

/// As in "1.5-2j" and "2j".
std::optional<std::complex<double>> complexIn(std::string_view text) {
    if (!text.ends_with('j') && !text.ends_with('i')) {
        return std::nullopt;
    }
    text.remove_suffix(1);
    for (std::size_t cut = 0; cut < text.size(); cut = text.find_first_of("+-", cut + 1)) {
        const std::optional<double> real = cut == 0 ? 0.0 : numberIn<double>(text.substr(0, cut));
        if (const std::optional<double> imaginary = numberIn<double>(text.substr(cut)); real && imaginary) {
            return std::complex(*real, *imaginary);
        }
    }
    return std::nullopt;
}

Tensor parseCell(std::string_view cell, DType dtype) {
    if (dtype == DType::String) {
        return Tensor::scalar(std::string(cell));
    }
    const std::string_view text = trimmed(cell);
    if (const bool isTrue = text == "true" || text == "True" || text == "TRUE";
        isTrue || text == "false" || text == "False" || text == "FALSE") {
        return Tensor::scalar(isTrue);
    }
    // A double would round the largest integers.
    if (const auto whole = numberIn<std::int64_t>(text); whole && isInteger(dtype)) {
        return Tensor::scalar(*whole);
    }
    if (const auto large = numberIn<std::uint64_t>(text); large && isInteger(dtype)) {
        return Tensor::scalar(*large);
    }
    if (const auto real = numberIn<double>(text)) {
        return Tensor::scalar(*real);
    }
    const auto complex = complexIn(text);
    require(complex.has_value(), "'{}' is no number{}", excerpt(text),
            text.find(',') != std::string_view::npos ? "; write a decimal point, and tabs between cells" : "");
    return Tensor::scalar(*complex);
}

/// Some cells over a tensor that stays where it is. Each step that can be undone thus costs only its cells.
class PatchedSource final : public TensorSource {
public:
    /// Scalars, by their positions.
    using Cells = std::map<Index, Tensor>;

    PatchedSource(TensorSourcePointer below, Cells changed)
        : TensorSource(below->dtype(), below->shape()), base(std::move(below)), cells(std::move(changed)) {}

    Tensor read() const override { return patched(0, base->read()); }
    Tensor readRange(Index offset, Index count) const override {
        return patched(offset, base->readRange(offset, count));
    }
    void forEachPiece(Order order, Progress& progress, PieceVisitor visit) const override {
        base->forEachPiece(order, progress,
                           [&](Index offset, const Tensor& piece) { visit(offset, patched(offset, piece)); });
    }
    std::string knownDamage() const override { return base->knownDamage(); }

    const TensorSourcePointer base;
    const Cells cells;

private:
    Tensor patched(Index offset, Tensor values) const {
        const auto end = cells.lower_bound(offset + values.count());
        for (auto cell = cells.lower_bound(offset); cell != end; ++cell) {
            if (!values.isSoleOwner()) {
                values = values.clone();
            }
            copyElements(values, cell->first - offset, cell->second, 0, 1);
        }
        return values;
    }
};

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

TensorSourcePointer withCells(const TensorSourcePointer& source, std::span<const Index> positions,
                              const Tensor& cells) {
    // About how many values take the memory of one cell that is laid over them.
    constexpr Index costOfCell = 64;
    const auto* earlier = dynamic_cast<const PatchedSource*>(source.get());
    const Index count = std::ssize(positions) + (earlier != nullptr ? std::ssize(earlier->cells) : 0);
    if (count * costOfCell < source->shape().count()) {
        PatchedSource::Cells all = earlier != nullptr ? earlier->cells : PatchedSource::Cells();
        for (Index i = 0; i < std::ssize(positions); ++i) {
            all[positions[i]] = cells.part(i, {});
        }
        return std::make_shared<PatchedSource>(earlier != nullptr ? earlier->base : source, std::move(all));
    }
    Tensor whole = source->read();
    if (!whole.isSoleOwner()) {
        whole = whole.clone();
    }
    for (Index i = 0; i < std::ssize(positions); ++i) {
        copyElements(whole, positions[i], cells, i, 1);
    }
    return sourceOf(whole);
}

}  // namespace tensorscope
