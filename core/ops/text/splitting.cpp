#include "core/base/checked_math.h"
#include "core/base/memory.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"
#include "core/ops/sparse/ragged_tensor.h"
#include "core/ops/text/strings.h"

namespace tensorscope {
namespace {

using Parts = std::vector<std::string_view>;

void inferJoin(InferContext& c) {
    Shape shape = Shape::unknown();
    bool areAllScalars = true;
    for (int i = 0; i < c.inputCount(); ++i) {
        areAllScalars &= c.shape(i).rank() == 0;
        shape = c.shape(i).rank() > 0 ? merge(shape, c.shape(i)) : shape;
    }
    c.setShape(0, areAllScalars ? Shape() : shape);
}

void runJoin(KernelContext& c) {
    const std::string& separator = c.node().text("separator");
    std::vector<std::span<const std::string>> inputs(c.inputCount());
    for (int i = 0; i < c.inputCount(); ++i) {
        inputs[i] = c.input(i).values<std::string>();
    }
    generateStrings(c.makeOutput(0), [&](Index position) {
        const auto partAt = [&](Index i) -> std::string_view {
            return inputs[i][inputs[i].size() == 1 ? 0 : position];
        };
        return joined(std::ssize(inputs), partAt, separator);
    });
}

/// The kept axes, then the joined ones, of which the first that is given runs fastest.
Indices joiningOrder(const Shape& shape, const Indices& axes) {
    Indices order = countingIndices(shape.rank());
    auto keptEnd = order.end();
    for (const Index axis : axes) {
        const auto found = std::find(order.begin(), keptEnd, shape.axis(axis));
        require(found != keptEnd, "axis {} is given twice", axis);
        std::rotate(found, found + 1, keptEnd--);
    }
    return order;
}

void inferReduceJoin(InferContext& c) {
    const bool keepsAxes = c.node().flag("keep_dims");
    const std::optional<Indices> axes = c.indices(1);
    Shape shape = c.shape(0);
    if (!axes || !shape.hasRank()) {
        c.setShape(0, keepsAxes ? Shape::ofRank(shape.rank()) : Shape::unknown());
        return;
    }
    Indices order = joiningOrder(shape, *axes);
    const std::span joinedAxes = std::span(order).last(axes->size());
    std::ranges::sort(joinedAxes, std::greater());
    for (const Index axis : joinedAxes) {
        keepsAxes ? shape.set(axis, 1) : shape.erase(axis);
    }
    c.setShape(0, shape);
}

void runReduceJoin(KernelContext& c) {
    const Tensor texts = kernels::transpose(c.input(0), joiningOrder(c.input(0).shape(), c.input(1).toIndices()));
    const Index groupSize = texts.count() / c.outputShape(0).count();
    const std::string& separator = c.node().text("separator");
    generateStrings(c.makeOutput(0), [&](Index i) {
        const std::string* first = texts.data<std::string>() + i * groupSize;
        return joined(Parts(first, first + groupSize), separator);
    });
}

void inferSegmentJoin(InferContext& c) {
    expectRank(c, 2, 0);
    const Index count = sizeInput(c, 2, "the number of segments");
    const Shape& ids = c.shape(1);
    if (ids.hasRank() && c.shape(0).hasRank()) {
        merge(c.shape(0).withRankAtLeast(ids.rank()).slice(0, ids.rank()), ids);
        c.setShape(0, Shape{count} + c.shape(0).from(ids.rank()));
    }
}

void runSegmentJoin(KernelContext& c) {
    const Index segmentCount = c.outputShape(0)[0];
    const Index width = c.outputShape(0).from(1).count();
    requireMemory(checkedMultiply(segmentCount, sizeof(Indices)));
    std::vector<Indices> rowsOfSegment(segmentCount);
    for (Index row = 0; const Index id : checkedRows(c.input(1), segmentCount, "segment id")) {
        rowsOfSegment[id].push_back(row++);
    }
    const std::string& separator = c.node().text("separator");
    generateStrings(c.makeOutput(0), [&](Index i) {
        Parts parts;
        for (const Index row : rowsOfSegment[i / width]) {
            parts.push_back(c.input(0).data<std::string>()[row * width + i % width]);
        }
        return joined(parts, separator);
    });
}

void inferSplit(InferContext& c) {
    expectRank(c, 0, 1);
    expectRank(c, 1, 0);
    inferSparseMatrix(c);
}

void splitEach(KernelContext& c, Callback<void(std::string_view, Parts&)> addTokens) {
    Parts tokens;
    Indices splits = {0};
    for (const std::string& text : c.input(0).values<std::string>()) {
        addTokens(text, tokens);
        splits.push_back(std::ssize(tokens));
    }
    Tensor values(DType::String, {std::ssize(tokens)});
    std::ranges::copy(tokens, values.mutableData<std::string>());
    setSparseMatrix(c, splits, std::move(values));
}

void runSplit(KernelContext& c) {
    const std::string& delimiters = c.input(1).only<std::string>();
    const bool skipsEmpty = c.node().flag("skip_empty");
    splitEach(c, [&](std::string_view text, Parts& tokens) {
        if (delimiters.empty() || text.empty()) {
            for (const char& byte : text) {
                tokens.emplace_back(&byte, 1);
            }
            return;
        }
        for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
            end = std::min(text.find_first_of(delimiters, begin), text.size());
            if (end > begin || !skipsEmpty) {
                tokens.push_back(text.substr(begin, end - begin));
            }
        }
    });
}

void splitAtSpaces(std::string_view text, Index splitsLeft, Parts& tokens) {
    const auto isSpace = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
    const auto skipSpaces = [&] { text = {std::ranges::find_if_not(text, isSpace), text.end()}; };
    for (skipSpaces(); !text.empty() && splitsLeft != 0; skipSpaces(), --splitsLeft) {
        text.remove_prefix(tokens.emplace_back(text.begin(), std::ranges::find_if(text, isSpace)).size());
    }
    if (splitsLeft == 0) {
        tokens.push_back(text);
    }
}

void runSplitV2(KernelContext& c) {
    const std::string& separator = c.input(1).only<std::string>();
    const Index mostSplits = std::max<Index>(c.node().integer("maxsplit"), -1);
    splitEach(c, [&](std::string_view text, Parts& tokens) {
        if (separator.empty() && mostSplits != 0) {
            splitAtSpaces(text, mostSplits, tokens);
            return;
        }
        std::size_t end = 0;
        for (Index left = mostSplits; left != 0 && (end = text.find(separator)) != std::string_view::npos; --left) {
            tokens.push_back(text.substr(0, end));
            text.remove_prefix(end + separator.size());
        }
        tokens.push_back(text);
    });
}

void inferNGrams(InferContext& c) {
    constexpr Index widest = std::numeric_limits<std::int32_t>::max();
    for (const Index width : c.node().integers("ngram_widths")) {
        require(width > 0 && width <= widest, "an n-gram cannot have the width {}", width);
    }
    require(c.node().integer("pad_width") <= widest, "its pad_width is too large");
    expectRank(c, 0, 1);
    c.setShape(0, {unknownSize});
    c.setShape(1, expectRank(c, 1, 1));
}

class NGramMaker {
public:
    explicit NGramMaker(const Node& node)
        : widths_(node.integers("ngram_widths")),
          separator_(node.text("separator")),
          leftPad_(node.text("left_pad")),
          rightPad_(node.text("right_pad")),
          padWidth_(node.integer("pad_width")),
          keepsShortRows_(node.flag("preserve_short_sequences")) {}

    Index count() const { return count_; }

    void addRow(std::span<const std::string> tokens) {
        const Index before = count_;
        for (const Index width : widths_) {
            addWindows(tokens, width);
        }
        if (keepsShortRows_ && count_ == before && !tokens.empty()) {
            require(padWidth_ >= 0, "its pad_width cannot be negative where a short sequence is kept whole");
            addWindows(tokens, checkedAdd(std::ssize(tokens), checkedMultiply(2, padWidth_)));
        }
    }

    std::string operator[](Index number) const {
        const Windows& own = std::ranges::upper_bound(windows_, number, {}, &Windows::firstNumber)[-1];
        const auto partAt = [&, first = number - own.firstNumber - own.padding](Index i) {
            return first + i < 0 ? leftPad_ : first + i < std::ssize(own.tokens) ? own.tokens[first + i] : rightPad_;
        };
        return joined(own.width, partAt, separator_);
    }

private:
    /// All those of one width over one row.
    struct Windows {
        std::span<const std::string> tokens;
        Index width;
        Index padding;
        Index firstNumber;
    };

    void addWindows(std::span<const std::string> tokens, Index width) {
        const Index padding = padWidth_ < 0 ? width - 1 : std::min(padWidth_, width - 1);
        const Index count = checkedAdd(std::ssize(tokens), checkedMultiply(2, padding)) - width + 1;
        if (count > 0) {
            const Index padSize = std::ssize(separator_) + std::ssize(leftPad_) + std::ssize(rightPad_) + 1;
            requireMemory(checkedMultiply(checkedMultiply(count, width), padSize));
            windows_.push_back({tokens, width, padding, std::exchange(count_, count_ + count)});
        }
    }

    std::vector<Windows> windows_;
    Index count_ = 0;
    std::span<const Index> widths_;
    std::string_view separator_;
    std::string_view leftPad_;
    std::string_view rightPad_;
    Index padWidth_;
    bool keepsShortRows_;
};

void runNGrams(KernelContext& c) {
    const std::span<const std::string> tokens = c.input(0).values<std::string>();
    NGramMaker maker(c.node());
    Indices ngramSplits(c.input(1).count());
    if (!ngramSplits.empty()) {
        const Indices splits = checkedRowSplits(c.input(1), std::ssize(tokens));
        for (std::size_t row = 1; row < splits.size() && !tokens.empty(); ++row) {
            maker.addRow(tokens.subspan(splits[row - 1], splits[row] - splits[row - 1]));
            ngramSplits[row] = maker.count();
        }
    }
    generateStrings(c.makeOutput(0, {maker.count()}), [&](Index i) { return maker[i]; });
    c.setOutput(1, Tensor::ofIndices(c.outputType(1), c.outputShape(1), ngramSplits));
}

}  // namespace

void registerStringSplittingOps(OpRegistry& ops) {
    ops.add({.name = "StringJoin",
             .inputs = "inputs: N*string",
             .outputs = "output: string",
             .attributes = "N: int, separator: string = ''",
             .summary = "Joins the strings that have the same place in each input.",
             .infer = inferJoin,
             .kernel = runJoin});
    ops.add({.name = "ReduceJoin",
             .inputs = "inputs: string, reduction_indices: int32",
             .outputs = "output: string",
             .attributes = "keep_dims: bool = false, separator: string = ''",
             .summary = "Joins strings along axes.",
             .infer = inferReduceJoin,
             .kernel = runReduceJoin});
    ops.add({.name = "UnsortedSegmentJoin",
             .inputs = "inputs: string, segment_ids: Tindices, num_segments: Tnumsegments",
             .outputs = "output: string",
             .attributes = "separator: string = '', Tindices: type, Tnumsegments: type = int32",
             .summary = "Joins the strings of the rows that share a segment id.",
             .infer = inferSegmentJoin,
             .kernel = runSegmentJoin});
    ops.add({.name = "StringSplit",
             .inputs = "input: string, delimiter: string",
             .outputs = "indices: int64, values: string, shape: int64",
             .attributes = "skip_empty: bool = true",
             .summary = "Splits each string at any of some bytes, into a row of a sparse matrix.",
             .infer = inferSplit,
             .kernel = runSplit});
    ops.add({.name = "StringSplitV2",
             .inputs = "input: string, sep: string",
             .outputs = "indices: int64, values: string, shape: int64",
             .attributes = "maxsplit: int = -1",
             .summary = "Splits each string at a separator or at white space, into a row of a sparse matrix.",
             .infer = inferSplit,
             .kernel = runSplitV2});
    ops.add({.name = "StringNGrams",
             .inputs = "data: string, data_splits: Tsplits",
             .outputs = "ngrams: string, ngrams_splits: Tsplits",
             .attributes = "separator: string, ngram_widths: list(int), left_pad: string, right_pad: string, "
                           "pad_width: int, preserve_short_sequences: bool, Tsplits: type = int64",
             .summary = "Joins each run of neighbouring tokens in ragged rows.",
             .infer = inferNGrams,
             .kernel = runNGrams});
}

}  // namespace tensorscope
