// Slice, and Python's general slices with their masks, ellipsis and new axes.
#include "core/ops/array/strided_slice.h"

#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/array/range.h"
#include "core/ops/array/scatter.h"

#include <bit>

namespace tensorscope {
namespace {

/// The masks have a bit for each entry of a slice.
constexpr int mostEntries = 32;

/// Begin, end or strides. Any number is a fair bound, so gaps are flagged only if the value is not whole.
struct Bounds {
    Indices values;
    bool hasGaps = false;

    std::optional<Index> operator[](int entry) const {
        return hasGaps && values[entry] == unknownElement ? std::nullopt : std::optional(values[entry]);
    }
};

struct Masks {
    explicit Masks(const Node& node)
        : begin(node.integer("begin_mask")),
          end(node.integer("end_mask")),
          ellipsis(node.integer("ellipsis_mask")),
          newAxis(node.integer("new_axis_mask") & ~ellipsis),
          shrink(node.integer("shrink_axis_mask")) {}

    /// How many of the first entries are not marked.
    static int countWithout(std::uint64_t marks, Index entries) {
        return std::popcount(~marks & ((std::uint64_t{1} << entries) - 1));
    }
    int axesNamed(Index entries) const { return countWithout(ellipsis | newAxis, entries); }
    bool hasBoundedRange(Index entries) const {
        return countWithout(ellipsis | newAxis | shrink | (begin & end), entries) > 0;
    }

    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t ellipsis;
    std::uint64_t newAxis;
    std::uint64_t shrink;
};

bool has(std::uint64_t mask, int entry) {
    return (mask >> entry & 1) != 0;
}

/// What a slice takes from one axis.
struct Steps {
    Index first = 0;
    Index step = 1;
    Index count = unknownSize;
};

Steps singleStep(Index size, std::optional<Index> index, std::optional<Index> step) {
    require(step.value_or(1) > 0, "a single index cannot have the stride {}", step.value_or(1));
    if (!index || size == unknownSize) {
        return {.count = 1};
    }
    require(*index >= -size && *index < size, "index {} is out of range for an axis of size {}", *index, size);
    return {.first = *index < 0 ? *index + size : *index, .count = 1};
}

Steps stepsBetween(Index size, std::optional<Index> begin, std::optional<Index> end, Index step) {
    if (!begin || !end || size == unknownSize) {
        return {};
    }
    const Index lowest = step > 0 ? 0 : -1;
    const auto clamped = [&](Index bound) {
        return std::clamp(bound < 0 ? bound + size : bound, lowest, size + lowest);
    };
    const Index count = rangeLength(clamped(*begin), clamped(*end), step);
    return {clamped(*begin), count > 1 ? step : 1, count};
}

struct Selection {
    std::vector<Steps> axes;
    /// With the new axes, and without those of which a single index is taken.
    Shape shape;
};

Selection select(const Node& node, const Shape& whole, const Bounds& begin, const Bounds& end, const Bounds& strides) {
    const Masks masks(node);
    require(std::popcount(masks.ellipsis) <= 1, "a slice can have only one ellipsis");
    const int entries = static_cast<int>(begin.values.size());
    const int named = masks.axesNamed(entries);
    require(named <= whole.rank(), "shape {} has too few axes for a slice of {}", whole, named);

    Selection selection;
    selection.axes.reserve(whole.rank());
    const auto nextSize = [&] { return whole[std::ssize(selection.axes)]; };
    const auto takeWholeAxes = [&](Index count) {
        for (Index i = 0; i < count; ++i) {
            selection.shape.append(nextSize());
            selection.axes.push_back({.count = nextSize()});
        }
    };
    for (int entry = 0; entry < entries; ++entry) {
        const std::optional<Index> step = strides[entry];
        if (has(masks.ellipsis, entry)) {
            takeWholeAxes(whole.rank() - named);
        } else if (has(masks.newAxis, entry)) {
            selection.shape.append(1);
        } else if (has(masks.shrink, entry)) {
            selection.axes.push_back(singleStep(nextSize(), begin[entry], step));
        } else {
            const Index after = std::numeric_limits<Index>::max();
            const Index before = -after;
            const std::optional<Index> from = has(masks.begin, entry) ? (step > 0 ? before : after) : begin[entry];
            const std::optional<Index> to = has(masks.end, entry) ? (step > 0 ? after : before) : end[entry];
            selection.axes.push_back(step ? stepsBetween(nextSize(), from, to, *step) : Steps{});
            selection.shape.append(selection.axes.back().count);
        }
    }
    takeWholeAxes(whole.rank() - std::ssize(selection.axes));
    return selection;
}

/// Where a slice's elements lie in the whole tensor.
struct Window {
    kernels::Layout layout;
    Shape sizes;
    Shape shape;
    bool isContiguous = true;

    kernels::Layout packed() const { return {0, sizes.strides()}; }
};

Window locate(const KernelContext& c, const Shape& whole) {
    const Selection selection =
        select(c.node(), whole, {c.input(1).toIndices()}, {c.input(2).toIndices()}, {c.input(3).toIndices()});
    Window window{{0, whole.strides()}, whole, selection.shape};
    Index inner = 1;
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
        const Steps& steps = selection.axes[axis];
        Index& stride = window.layout.strides[axis];
        window.layout.offset += steps.first * stride;
        stride *= steps.step;
        window.sizes.set(axis, steps.count);
        window.isContiguous &= steps.count == 1 || stride == inner;
        inner *= steps.count;
    }
    return window;
}

void inferStridedSlice(InferContext& c) {
    c.setShape(0, stridedSliceShape(c, c.shape(0)));
}

void runStridedSlice(KernelContext& c) {
    const Tensor& input = c.input(0);
    const auto read = [&](const Window& window) {
        if (window.isContiguous) {
            c.setOutput(0, input.part(window.layout.offset, window.shape));
        } else {
            kernels::copyStrided(c.makeOutput(0), window.packed(), input, window.layout, window.sizes.sizes());
        }
    };
    const auto find = [&] { return locate(c, input.shape()); };
    if (c.isConstant(1) && c.isConstant(2) && c.isConstant(3)) {
        read(c.prepared(find));
    } else {
        read(find());
    }
}

void inferStridedSliceGrad(InferContext& c) {
    const Shape whole = c.valueAsShape(0);
    const Shape slice = stridedSliceShape(c, whole);
    require(compatible(slice, c.shape(4)), "the gradient has the shape {}, but the slice {}", c.shape(4), slice);
    c.setShape(0, whole);
}

void writeSlice(KernelContext& c, Tensor target) {
    assignStridedSlice(c, target, c.input(4));
    c.setOutput(0, std::move(target));
}

void inferSliceUpdate(InferContext& c) {
    stridedSliceShape(c, c.shape(0));
    inferSameShape(c);
}

void inferSlice(InferContext& c) {
    const Shape whole = withRankIfKnown(c.shape(0), mergeSizes(vectorLength(c, 1), vectorLength(c, 2)));
    if (!whole.hasRank()) {
        return;
    }
    const Indices begins = elementsOf(c, 1, whole.rank());
    const Indices sizes = elementsOf(c, 2, whole.rank());
    Shape shape;
    for (int axis = 0; axis < whole.rank(); ++axis) {
        const Index begin = asSize(begins[axis], "the start of a slice");
        const bool isKnown = begin != unknownSize && whole[axis] != unknownSize;
        const Index rest = isKnown ? whole[axis] - begin : unknownSize;
        const Index size = sizes[axis] == -1 ? rest : asSize(sizes[axis], "the size of a slice");
        require(!isKnown || (rest >= 0 && size <= rest), "a slice of size {} from {} leaves axis {} of shape {}",
                sizes[axis], begin, axis, whole);
        shape.append(size);
    }
    c.setShape(0, shape);
}

void runSlice(KernelContext& c) {
    c.setOutput(0, kernels::slice(c.input(0), c.input(1).toIndices(), c.outputShape(0)));
}

OpDef stridedRow(OpDef row) {
    row.outputs = "output: T";
    row.attributes =
        "T: type, Index: type, begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0, "
        "new_axis_mask: int = 0, shrink_axis_mask: int = 0";
    return row;
}

}  // namespace

Shape stridedSliceShape(const InferContext& c, const Shape& whole) {
    const Index entries = mergeSizes(mergeSizes(vectorLength(c, 1), vectorLength(c, 2)), vectorLength(c, 3));
    require(entries <= mostEntries, "a slice of {} entries is above the limit of {}", entries, mostEntries);
    if (entries == unknownSize || !whole.hasRank()) {
        return Shape::unknown();
    }
    const auto bounds = [&](int input) { return Bounds{elementsOf(c, input, entries), c.value(input) == nullptr}; };
    // In a run, x[:, i] leaves `i` to the kernel, so that a loop over it is inferred only once.
    if (c.calls() == nullptr && !Masks(c.node()).hasBoundedRange(entries)) {
        const Bounds unknown{Indices(entries, unknownElement), true};
        return select(c.node(), whole, unknown, unknown, bounds(3)).shape;
    }
    return select(c.node(), whole, bounds(1), bounds(2), bounds(3)).shape;
}

void assignStridedSlice(const KernelContext& c, Tensor& target, const Tensor& value) {
    const Index entries = c.input(1).count();
    require(entries <= mostEntries && c.input(2).count() == entries && c.input(3).count() == entries,
            "begin, end and strides must have one length of at most {}", mostEntries);
    const Window window = locate(c, target.shape());
    if (window.shape.count() > 0) {
        const Tensor block = value.shape() == window.shape ? value : kernels::broadcastTo(value, window.shape);
        kernels::copyStrided(target, window.layout, block, window.packed(), window.sizes.sizes());
    }
}

void registerSliceOps(OpRegistry& ops) {
    ops.add({.name = "Slice",
             .inputs = "input: T, begin: Index, size: Index",
             .outputs = "output: T",
             .attributes = "T: type, Index: type",
             .summary = "The block of a given start and size.",
             .infer = inferSlice,
             .kernel = runSlice,
             .moves = "input"});
    ops.add(stridedRow({.name = "StridedSlice",
                        .inputs = "input: T, begin: Index, end: Index, strides: Index",
                        .summary = "A slice as Python writes it, with steps, single indices and new axes.",
                        .infer = inferStridedSlice,
                        .kernel = runStridedSlice,
                        .moves = "input"}));
    ops.add(stridedRow(
        {.name = "StridedSliceGrad",
         .inputs = "shape: Index, begin: Index, end: Index, strides: Index, dy: T",
         .summary = "The gradient of StridedSlice: zeros, with the slice's gradient in its place.",
         .infer = inferStridedSliceGrad,
         .kernel = [](KernelContext& c) { writeSlice(c, Tensor::zeros(c.outputType(0), c.outputShape(0))); }}));
    ops.add(stridedRow({.name = "TensorStridedSliceUpdate",
                        .inputs = "input: T, begin: Index, end: Index, strides: Index, value: T",
                        .summary = "A copy of a tensor in which a slice has new values.",
                        .infer = inferSliceUpdate,
                        .kernel = [](KernelContext& c) { writeSlice(c, unshared(c.takeInput(0))); }}));
}

}  // namespace tensorscope
