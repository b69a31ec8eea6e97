#include "core/kernels/cast.h"
#include "core/kernels/element_ops.h"
#include "core/kernels/reduce.h"
#include "core/kernels/rows.h"
#include "core/ops/arguments.h"
#include "core/ops/array/gather.h"

namespace tensorscope {
namespace {

namespace element = kernels::element;
using kernels::Combine;
using kernels::Reduction;
using Kernel = void (*)(KernelContext&);

/// What a segment's sum is divided by.
enum class Divisor { None, Size, RootOfSize };

Shape rowCountIn(InferContext& c, int input) {
    require(c.shape(input).rank() <= 0 || c.shape(input).count() == 1 || !c.shape(input).isComplete(),
            "the number of rows must be a scalar, but has the shape {}", c.shape(input));
    return {sizeInput(c, input, "the number of rows")};
}

void inferSorted(InferContext& c) {
    const Shape data = c.shape(0).withRankAtLeast(1);
    require(compatible(c.shape(1), {data[0]}), "the segment ids have the shape {}, but the data {}", c.shape(1), data);
    c.setShape(0, Shape{unknownSize} + data.from(1));
}

void inferUnsorted(InferContext& c) {
    const Shape& data = c.shape(0);
    const Shape& ids = c.shape(1);
    const Shape rows = rowCountIn(c, 2);
    if (data.hasRank() && ids.hasRank()) {
        require(ids.rank() <= data.rank() && compatible(ids, data.slice(0, ids.rank())),
                "the data's shape {} does not start with that of the segment ids, {}", data, ids);
        c.setShape(0, rows + data.from(ids.rank()));
    }
}

void inferSparse(InferContext& c) {
    merge(c.shape(1).withRank(1), c.shape(2));
    const Shape rows = c.inputCount() > 3 ? rowCountIn(c, 3) : Shape{unknownSize};
    c.setShape(0, rows + c.shape(0).withRankAtLeast(1).from(1));
}

void inferCompactGradient(InferContext& c) {
    inferSparse(c);
    c.output(0).shape.set(0, unknownSize);
    c.setShape(1, {unknownSize});
}

/// How many segments sorted ids call for.
Index segmentCountOf(const Tensor& sortedIds) {
    const Indices ids = sortedIds.toIndices();
    require(std::ranges::is_sorted(ids), "the segment ids are not sorted");
    return ids.empty() ? 0 : addSizes(std::max<Index>(ids.back(), 0), 1);
}

Index rowLengthOf(const Shape& shape) {
    return shape.count(1, shape.rank());
}

Tensor combineSegments(Reduction reduction, const Tensor& start, const Tensor& rows, const Indices& ids,
                       const Shape& shape) {
    const Combine combine = reduction == Reduction::Max       ? Combine::Max
                            : reduction == Reduction::Min     ? Combine::Min
                            : reduction == Reduction::Product ? Combine::Multiply
                                                              : Combine::Add;
    Tensor result = filled(shape, start);
    kernels::combineRows(result, ids, rowLengthOf(shape), rows, combine);
    return result;
}

Tensor sumSegments(const Tensor& rows, const Indices& ids, const Shape& shape) {
    return combineSegments(Reduction::Sum, kernels::scalarOf(rows.dtype(), 0), rows, ids, shape);
}

/// How many ids name each row of that shape, as float64 that broadcasts along the rows.
Tensor segmentSizes(const Indices& ids, const Shape& shape) {
    Indices sizes(shape.rank(), 1);
    sizes[0] = shape[0];
    return sumSegments(Tensor::scalar(1.0), ids, Shape(sizes));
}

Tensor dividedBy(Divisor divisor, Tensor segments, const Indices& ids) {
    if (divisor == Divisor::None || segments.count() == 0) {
        return segments;
    }
    Tensor sizes = kernels::apply(element::maximum, segmentSizes(ids, segments.shape()), Tensor::scalar(1.0));
    sizes =
        kernels::cast(divisor == Divisor::RootOfSize ? kernels::apply(element::sqrt, sizes) : sizes, segments.dtype());
    return kernels::apply(element::divide, std::move(segments), sizes);
}

template <Reduction reduction>
void runSorted(KernelContext& c) {
    const Tensor& data = c.input(0);
    const Shape shape = Shape{segmentCountOf(c.input(1))} + data.shape().from(1);
    const Indices ids = checkedRows(c.input(1), shape[0], "segment id");
    Tensor result = combineSegments(reduction, kernels::identityOf(reduction, data.dtype()), data, ids, shape);
    if ((reduction == Reduction::Max || reduction == Reduction::Min) && result.count() > 0) {
        result = kernels::select(kernels::cast(segmentSizes(ids, shape), DType::Bool), result,
                                 kernels::scalarOf(data.dtype(), 0));
    }
    c.setOutput(0, dividedBy(reduction == Reduction::Mean ? Divisor::Size : Divisor::None, result, ids));
}

/// An empty unsorted segment holds the largest finite value, where a reduction would give infinity.
Tensor finiteIdentityOf(Reduction reduction, DType dtype) {
    if (!isFloating(dtype) || (reduction != Reduction::Max && reduction != Reduction::Min)) {
        return kernels::identityOf(reduction, dtype);
    }
    const double largest = dtype == DType::Float16    ? 0x1.ffcp15
                           : dtype == DType::BFloat16 ? 0x1.fep127
                           : dtype == DType::Float32  ? std::numeric_limits<float>::max()
                                                      : std::numeric_limits<double>::max();
    return kernels::scalarOf(dtype, reduction == Reduction::Max ? -largest : largest);
}

template <Reduction reduction>
void runUnsorted(KernelContext& c) {
    const Shape& shape = c.outputShape(0);
    Indices ids = c.input(1).toIndices();
    for (Index& id : ids) {
        require(id < shape[0], "the segment id {} is not in [0, {})", id, shape[0]);
        id = id < 0 ? kernels::noRow : id;
    }
    const Tensor start = kernels::cast(finiteIdentityOf(reduction, c.outputType(0)), c.input(0).dtype());
    c.setOutput(0, combineSegments(reduction, start, c.input(0), ids, shape));
}

template <Divisor divisor>
void runSparse(KernelContext& c) {
    const Tensor& data = c.input(0);
    const Index named = segmentCountOf(c.input(2));
    const Shape shape = c.inputCount() > 3 ? c.outputShape(0) : Shape{named} + data.shape().from(1);
    const Indices ids = checkedRows(c.input(2), shape[0], "segment id");
    const Tensor rows = pickRows(data, checkedRows(c.input(1), data.dim(0)));
    c.setOutput(0, dividedBy(divisor, sumSegments(rows, ids, shape), ids));
}

/// With a second output, the gradient holds only the rows that were used, and that output lists them.
template <Divisor divisor>
void runSparseGradient(KernelContext& c) {
    const Tensor& gradient = c.input(0);
    const Indices ids = checkedRows(c.input(2), gradient.dim(0), "segment id");
    Index rowCount = c.input(3).toIndex();
    Indices targets = checkedRows(c.input(1), rowCount);
    if (c.outputCount() == 2) {
        Indices used = targets;
        std::ranges::sort(used);
        used.erase(std::unique(used.begin(), used.end()), used.end());
        for (Index& target : targets) {
            target = std::ranges::lower_bound(used, target) - used.begin();
        }
        rowCount = std::ssize(used);
        c.setOutput(1, indexVector(c.outputType(1), used));
    }
    const Tensor rows = pickRows(dividedBy(divisor, gradient, ids), ids);
    c.setOutput(0, sumSegments(rows, targets, Shape{rowCount} + gradient.shape().from(1)));
}

struct Form {
    std::string_view inputs;
    std::string_view attributes;
    void (*infer)(InferContext&);
    std::string_view outputs = "output: T";
};

constexpr Form sorted{"data: T, segment_ids: Tindices", "T: type, Tindices: type", inferSorted};
constexpr Form unsorted{"data: T, segment_ids: Tindices, num_segments: Tnumsegments",
                        "T: type, Tindices: type, Tnumsegments: type = int32", inferUnsorted};
constexpr Form sparse{"data: T, indices: Tidx, segment_ids: Tsegmentids",
                      "T: type, Tidx: type = int32, Tsegmentids: type = int32, sparse_gradient: bool = false",
                      inferSparse};
constexpr Form countedSparse{
    "data: T, indices: Tidx, segment_ids: Tsegmentids, num_segments: Tnumsegments",
    "T: type, Tidx: type = int32, Tnumsegments: type = int32, Tsegmentids: type = int32, sparse_gradient: bool = false",
    inferSparse};
constexpr Form denseGradient{"grad: T, indices: Tidx, segment_ids: Tsegmentids, output_dim0: int32",
                             "T: type, Tidx: type = int32, Tsegmentids: type = int32", inferSparse};
constexpr Form compactGradient{"grad: T, indices: Tidx, segment_ids: Tsegmentids, dense_output_dim0: int32",
                               denseGradient.attributes, inferCompactGradient,
                               "output: T, sorted_unique_indices: Tidx"};

void addRow(OpRegistry& ops, const char* name, const Form& form, Kernel kernel, const char* summary) {
    ops.add({.name = name,
             .inputs = form.inputs,
             .outputs = form.outputs,
             .attributes = form.attributes,
             .summary = summary,
             .infer = form.infer,
             .cost = costPerInputElement,
             .kernel = kernel,
             .widens = true});
}

}  // namespace

void registerSegmentOps(OpRegistry& ops) {
    using enum Reduction;
    addRow(ops, "SegmentSum", sorted, runSorted<Sum>, "The sum of each run of rows with one id.");
    addRow(ops, "SegmentMean", sorted, runSorted<Mean>, "The mean of each run of rows with one id.");
    addRow(ops, "SegmentProd", sorted, runSorted<Product>, "The product of each run of rows with one id.");
    addRow(ops, "SegmentMax", sorted, runSorted<Max>, "The maximum of each run of rows with one id.");
    addRow(ops, "SegmentMin", sorted, runSorted<Min>, "The minimum of each run of rows with one id.");
    for (const char* name : {"UnsortedSegmentSum", "SegmentSumV2"}) {
        addRow(ops, name, unsorted, runUnsorted<Sum>, "The sum of the rows with each id.");
    }
    for (const char* name : {"UnsortedSegmentProd", "SegmentProdV2"}) {
        addRow(ops, name, unsorted, runUnsorted<Product>, "The product of the rows with each id.");
    }
    for (const char* name : {"UnsortedSegmentMax", "SegmentMaxV2"}) {
        addRow(ops, name, unsorted, runUnsorted<Max>, "The maximum of the rows with each id.");
    }
    for (const char* name : {"UnsortedSegmentMin", "SegmentMinV2"}) {
        addRow(ops, name, unsorted, runUnsorted<Min>, "The minimum of the rows with each id.");
    }

    using enum Divisor;
    addRow(ops, "SparseSegmentSum", sparse, runSparse<None>, "The sums of groups of chosen rows.");
    addRow(ops, "SparseSegmentMean", sparse, runSparse<Size>, "The means of groups of chosen rows.");
    addRow(ops, "SparseSegmentSqrtN", sparse, runSparse<RootOfSize>,
           "The sums of groups of chosen rows, each over the root of its size.");
    addRow(ops, "SparseSegmentSumWithNumSegments", countedSparse, runSparse<None>,
           "SparseSegmentSum with a given number of groups.");
    addRow(ops, "SparseSegmentMeanWithNumSegments", countedSparse, runSparse<Size>,
           "SparseSegmentMean with a given number of groups.");
    addRow(ops, "SparseSegmentSqrtNWithNumSegments", countedSparse, runSparse<RootOfSize>,
           "SparseSegmentSqrtN with a given number of groups.");
    addRow(ops, "SparseSegmentSumGrad", denseGradient, runSparseGradient<None>, "The gradient of SparseSegmentSum.");
    addRow(ops, "SparseSegmentMeanGrad", denseGradient, runSparseGradient<Size>, "The gradient of SparseSegmentMean.");
    addRow(ops, "SparseSegmentSqrtNGrad", denseGradient, runSparseGradient<RootOfSize>,
           "The gradient of SparseSegmentSqrtN.");
    addRow(ops, "SparseSegmentSumGradV2", compactGradient, runSparseGradient<None>,
           "The gradient of SparseSegmentSum, for the chosen rows only.");
    addRow(ops, "SparseSegmentMeanGradV2", compactGradient, runSparseGradient<Size>,
           "The gradient of SparseSegmentMean, for the chosen rows only.");
    addRow(ops, "SparseSegmentSqrtNGradV2", compactGradient, runSparseGradient<RootOfSize>,
           "The gradient of SparseSegmentSqrtN, for the chosen rows only.");
}

}  // namespace tensorscope
