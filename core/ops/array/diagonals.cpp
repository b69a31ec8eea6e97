// Ops that read or write diagonals. The first versions have the main diagonal only, and so fewer inputs.
#include "core/base/parallel.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/scatter.h"

namespace tensorscope {
namespace {

void inferDiag(InferContext& c) {
    c.setShape(0, c.shape(0).withRankAtLeast(1) + c.shape(0));
}

void runDiag(KernelContext& c) {
    const Index count = c.input(0).count();
    Tensor output = Tensor::zeros(c.outputType(0), c.outputShape(0));
    kernels::copyStrided(output, {0, {count + 1}}, c.input(0), {0, {1}}, std::array{count});
    c.setOutput(0, std::move(output));
}

void inferDiagPart(InferContext& c) {
    const Shape shape = c.shape(0).withRankAtLeast(2);
    c.setShape(0, merge(shape.slice(0, shape.rank() / 2), shape.from(shape.rank() / 2)));
}

void runDiagPart(KernelContext& c) {
    Tensor& output = c.makeOutput(0);
    kernels::copyStrided(output, {0, {1}}, c.input(0), {0, {output.count() + 1}}, std::array{output.count()});
}

/// Neighbouring diagonals. The main one is 0, and those above it are positive.
struct Band {
    Index lowest = 0;
    Index highest = 0;

    Index count() const { return highest - lowest + 1; }
    /// How many axes its packed form has for each matrix.
    int axes() const { return count() == 1 ? 1 : 2; }
    Index longest(Index rows, Index columns) const {
        return std::min(rows + std::min<Index>(highest, 0), columns - std::max<Index>(lowest, 0));
    }
};

Band bandIn(const Tensor& k) {
    require(k.rank() <= 1 && (k.count() == 1 || k.count() == 2), "k must be one or two numbers, but its shape is {}",
            k.shape());
    const Indices ends = k.toIndices();
    require(ends.front() <= ends.back(), "the lowest diagonal, {}, is above the highest, {}", ends.front(),
            ends.back());
    return {ends.front(), ends.back()};
}

std::optional<Band> bandOf(const InferContext& c, int input) {
    if (input >= c.inputCount()) {
        return Band{};
    }
    const Tensor* k = c.value(input);
    return k != nullptr ? std::optional(bandIn(*k)) : std::nullopt;
}

Band bandOf(const KernelContext& c, int input) {
    return input < c.inputCount() ? bandIn(c.input(input)) : Band{};
}

/// The shape in which that band of these matrices is packed: a row for each diagonal, the highest first.
Shape packedShape(const Shape& matrices, const Band& band) {
    const Index rows = matrices.withRankAtLeast(2)[-2];
    const Index columns = matrices[-1];
    Index longest = unknownSize;
    if (rows != unknownSize && columns != unknownSize) {
        for (const Index diagonal : {band.lowest, band.highest}) {
            require(diagonal == 0 || (diagonal > -rows && diagonal < columns),
                    "matrices of shape {} have no diagonal {}", matrices, diagonal);
        }
        longest = band.longest(rows, columns);
    }
    return matrices.slice(0, -2) + (band.axes() == 1 ? Shape{longest} : Shape{band.count(), longest});
}

/// Where each of the `count` packed elements lies in the matrices; noRow where it pads a short diagonal.
Indices bandPositions(const Node& node, const Shape& matrices, const Band& band, Index count) {
    const int align = node.op->name.ends_with("V3")
                          ? choiceOf(node, "align", {"LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT"})
                          : 0;
    const bool upperIsRight = align / 2 == 1;
    const bool lowerIsRight = align % 2 == 1;
    const Index rows = matrices[-2];
    const Index columns = matrices[-1];
    const Index longest = band.longest(rows, columns);
    Indices positions = filledIndices(count, kernels::noRow);
    for (Index packedRow = 0; packedRow * longest < count; ++packedRow) {
        const Index diagonal = band.highest - packedRow % band.count();
        const Index length = Band{diagonal, diagonal}.longest(rows, columns);
        const bool isRight = diagonal > 0 ? upperIsRight : lowerIsRight;
        const Index first = packedRow / band.count() * rows * columns + (diagonal > 0 ? diagonal : -diagonal * columns);
        for (Index i = 0; i < length; ++i) {
            positions[packedRow * longest + (isRight ? longest - length : 0) + i] = first + i * (columns + 1);
        }
    }
    return positions;
}

void writeBand(KernelContext& c, Tensor matrices, const Tensor& packed, const Band& band) {
    const Indices positions = bandPositions(c.node(), matrices.shape(), band, packed.count());
    kernels::combineRows(matrices, positions, 1, packed, Combine::Assign);
    c.setOutput(0, std::move(matrices));
}

/// The smallest matrices that hold the band, where rows or columns are given as -1.
Shape matrixShape(const Band& band, Index longest, std::optional<Index> rows, std::optional<Index> columns) {
    if (longest == unknownSize || !rows || !columns) {
        return {rows.value_or(unknownSize), columns.value_or(unknownSize)};
    }
    const Index fewestRows = addSizes(longest, -std::min<Index>(band.highest, 0));
    const Index fewestColumns = addSizes(longest, std::max<Index>(band.lowest, 0));
    if (rows == -1 && columns == -1) {
        return {std::max(fewestRows, fewestColumns), std::max(fewestRows, fewestColumns)};
    }
    const Shape shape{rows == -1 ? fewestRows : *rows, columns == -1 ? fewestColumns : *columns};
    require(band.longest(shape[0], shape[1]) == longest, "diagonals of length {} do not fit a matrix of shape {}",
            longest, shape);
    return shape;
}

void inferMatrixDiag(InferContext& c) {
    const std::optional<Band> band = bandOf(c, 1);
    if (!band) {
        return;
    }
    const Shape packed = c.shape(0).withRankAtLeast(band->axes());
    require(band->axes() == 1 || compatible({packed[-2]}, {band->count()}), "shape {} does not hold {} diagonals",
            packed, band->count());
    const auto given = [&](int input) { return input < c.inputCount() ? c.index(input) : -1; };
    c.setShape(0, packed.slice(0, -band->axes()) + matrixShape(*band, packed[-1], given(2), given(3)));
}

void runMatrixDiag(KernelContext& c) {
    const Tensor padding = c.inputCount() > 1 ? c.input(4) : Tensor::zeros(c.outputType(0), {});
    writeBand(c, filled(c.outputShape(0), padding), c.input(0), bandOf(c, 1));
}

void inferMatrixDiagPart(InferContext& c) {
    if (const std::optional<Band> band = bandOf(c, 1)) {
        c.setShape(0, packedShape(c.shape(0), *band));
    }
}

void runMatrixDiagPart(KernelContext& c) {
    const Tensor& matrices = c.input(0);
    const Indices positions = bandPositions(c.node(), matrices.shape(), bandOf(c, 1), c.outputShape(0).count());
    Tensor packed = kernels::takeRows(matrices, {.rows = matrices.count()}, positions, c.outputShape(0));
    if (c.inputCount() > 1) {
        const Indices gaps = positionsWhere(packed.count(), [&](Index i) { return positions[i] == kernels::noRow; });
        kernels::combineRows(packed, gaps, 1, c.input(2).reshaped({}), Combine::Assign);
    }
    c.setOutput(0, std::move(packed));
}

void inferMatrixSetDiag(InferContext& c) {
    Shape matrices = c.shape(0).withRankAtLeast(2);
    if (const std::optional<Band> band = bandOf(c, 2)) {
        const Shape expected = packedShape(matrices, *band);
        require(compatible(c.shape(1), expected), "the diagonals must have the shape {}, not {}", expected, c.shape(1));
        matrices = merge(matrices, c.shape(1).slice(0, -band->axes()) + Shape::ofRank(2));
    }
    c.setShape(0, matrices);
}

void runMatrixSetDiag(KernelContext& c) {
    writeBand(c, unshared(c.takeInput(0)), c.input(1), bandOf(c, 2));
}

void inferMatrixBandPart(InferContext& c) {
    const Shape shape = c.shape(0).withRankAtLeast(2);
    for (const int input : {1, 2}) {
        const Index kept = c.index(input).value_or(-1);
        const Index size = shape[input - 3];
        require(size == unknownSize || kept <= size, "matrices of shape {} have no {} diagonals on one side", shape,
                kept);
    }
    c.setShape(0, shape);
}

void runMatrixBandPart(KernelContext& c) {
    const Tensor& input = c.input(0);
    const Index rows = input.dim(-2);
    const Index columns = input.dim(-1);
    const Index below = c.input(1).toIndex() < 0 ? rows : c.input(1).toIndex();
    const Index above = c.input(2).toIndex() < 0 ? columns : c.input(2).toIndex();
    Tensor output = Tensor::zeros(input.dtype(), input.shape());
    parallelFor(input.shape().count(0, input.rank() - 1), columns, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            const Index first = row * columns + std::clamp<Index>(row % rows - below, 0, columns);
            const Index last = row * columns + std::min(row % rows + above + 1, columns);
            copyElements(output, first, input, first, last - first);
        }
    });
    c.setOutput(0, std::move(output));
}

/// Adds the first version of an op, which `row` describes, then the two that take a band.
void addBandVersions(OpRegistry& ops, OpDef row, std::array<std::string_view, 4> names, std::string_view bandInputs) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        row.name = names[i];
        row.inputs = row.name.ends_with("V2") || row.name.ends_with("V3") ? bandInputs : row.inputs;
        row.attributes = row.name.ends_with("V3") ? "T: type, align: string = 'RIGHT_LEFT'" : "T: type";
        ops.add(row);
    }
}

}  // namespace

void registerDiagonalOps(OpRegistry& ops) {
    ops.add({.name = "Diag",
             .inputs = "diagonal: T",
             .outputs = "output: T",
             .attributes = "T: type",
             .summary = "A tensor of twice the rank, with the input on its diagonal and zeros elsewhere.",
             .infer = inferDiag,
             .kernel = runDiag});
    ops.add({.name = "DiagPart",
             .inputs = "input: T",
             .outputs = "diagonal: T",
             .attributes = "T: type",
             .summary = "The diagonal of a tensor whose shape has two equal halves.",
             .infer = inferDiagPart,
             .kernel = runDiagPart});
    addBandVersions(ops,
                    {.inputs = "diagonal: T",
                     .outputs = "output: T",
                     .summary = "Matrices with the given diagonals.",
                     .infer = inferMatrixDiag,
                     .kernel = runMatrixDiag},
                    {"BatchMatrixDiag", "MatrixDiag", "MatrixDiagV2", "MatrixDiagV3"},
                    "diagonal: T, k: int32, num_rows: int32, num_cols: int32, padding_value: T");
    addBandVersions(ops,
                    {.inputs = "input: T",
                     .outputs = "diagonal: T",
                     .summary = "Diagonals of each matrix.",
                     .infer = inferMatrixDiagPart,
                     .kernel = runMatrixDiagPart},
                    {"BatchMatrixDiagPart", "MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3"},
                    "input: T, k: int32, padding_value: T");
    addBandVersions(ops,
                    {.inputs = "input: T, diagonal: T",
                     .outputs = "output: T",
                     .summary = "Matrices with diagonals replaced.",
                     .infer = inferMatrixSetDiag,
                     .kernel = runMatrixSetDiag},
                    {"BatchMatrixSetDiag", "MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3"},
                    "input: T, diagonal: T, k: int32");
    OpDef bandPart{.name = "MatrixBandPart",
                   .inputs = "input: T, num_lower: Tindex, num_upper: Tindex",
                   .outputs = "band: T",
                   .attributes = "T: type, Tindex: type = int64",
                   .summary = "Matrices with zeros outside a band around the diagonal.",
                   .infer = inferMatrixBandPart,
                   .kernel = runMatrixBandPart};
    ops.add(bandPart);
    bandPart.name = "BatchMatrixBandPart";
    bandPart.inputs = "input: T, num_lower: int64, num_upper: int64";
    bandPart.attributes = "T: type";
    ops.add(bandPart);
}

}  // namespace tensorscope
