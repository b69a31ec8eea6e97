// NumPy's indexing. Numbers and slices become one StridedSlice; lists and masks, a GatherNd after it.
#include "core/expression/compiler.h"

namespace tensorscope::expression {
namespace {

using Kind = Syntax::Kind;

bool isNewAxis(const Syntax& index) {
    return index.isNone() || (index.kind == Kind::Name && index.text == "newaxis");
}

/// The arguments of a StridedSlice, one entry at a time.
class Slicer {
public:
    explicit Slicer(TermGraph& graph) : graph_(graph) {}

    void addRange(const std::array<std::optional<Term>, 3>& bounds) {
        require(std::ssize(bounds_[0]) < 2 * maxRank - 1, "there are too many indices");
        masks_["begin_mask"] |= bounds[0] ? 0 : nextBit();
        masks_["end_mask"] |= bounds[1] ? 0 : nextBit();
        for (std::size_t i = 0; i < bounds.size(); ++i) {
            bounds_[i].emplace_back(graph_.as(bounds[i].value_or(whole(i == 2 ? 1 : 0)), DType::Int64));
        }
    }
    void addMarked(const char* mask, const std::optional<Term>& position = {}) {
        masks_[mask] |= nextBit();
        addRange({position, position ? std::optional(graph_.infix("+", *position, whole(1))) : std::nullopt, {}});
    }
    Output slice(const Term& operand) {
        std::vector<Attribute> attributes;
        for (const auto& [name, bits] : masks_) {
            attributes.push_back({name, bits});
        }
        return graph_.apply("StridedSlice",
                            {operand, graph_.list(bounds_[0]), graph_.list(bounds_[1]), graph_.list(bounds_[2])},
                            attributes);
    }

private:
    Index nextBit() const { return Index{1} << bounds_[0].size(); }

    TermGraph& graph_;
    std::array<std::vector<Term>, 3> bounds_;
    std::map<std::string, Index> masks_;
};

/// Positions along an axis of the sliced tensor.
struct Pick {
    Index axis;
    Term positions;
};

/// The picks broadcast together. Their shape takes the place of their axes if those are neighbours, else the front.
Output gather(TermGraph& graph, Output source, std::span<const Pick> picks) {
    const Output sizes = graph.apply("Shape", {source}, {{"out_type", DType::Int64}});
    Indices order;
    Term zeros = whole(0);
    for (const Pick& pick : picks) {
        order.push_back(pick.axis);
        zeros = graph.infix("+", zeros, graph.apply("ZerosLike", {pick.positions}));
    }
    std::vector<Term> coordinates;
    for (const auto& [axis, positions] : picks) {
        const Output size = graph.apply("GatherV2", {sizes, whole(axis), whole(0)});
        const Term wrap = graph.infix("*", graph.infix("<", positions, whole(0)), size);
        coordinates.push_back(graph.infix("+", graph.infix("+", positions, wrap), zeros));
    }
    const int rank = graph.shapeOf(source).rank();
    for (Index axis = 0; axis < rank; ++axis) {
        if (std::ranges::find(picks, axis, &Pick::axis) == picks.end()) {
            order.push_back(axis);
        }
    }
    const Output picked = graph.apply(
        "GatherNd", {graph.apply("Transpose", {source, Tensor::vector(order)}), graph.list(coordinates, -1)});
    const Index first = picks.front().axis;
    if (first == 0 || picks.back().axis - first >= std::ssize(picks)) {
        return picked;
    }
    const int pickRank = graph.shapeOf(zeros).rank();
    require(pickRank >= 0, "the rank of the indices must be known before anything runs");
    Indices back(pickRank + rank - picks.size());
    std::iota(back.begin(), back.end(), 0);
    std::rotate(back.begin(), back.begin() + pickRank, back.begin() + pickRank + first);
    return graph.apply("Transpose", {picked, Tensor::vector(back)});
}

class Indexer {
public:
    Indexer(Compiler& compiler, const Term& operand)
        : compiler_(compiler),
          graph_(compiler.graph()),
          operand_(operand),
          shape_(graph_.shapeOf(operand)),
          slicer_(graph_) {}

    Term index(std::span<const Syntax> indices) {
        require(shape_.hasRank(), "the rank of what is indexed must be known before anything runs");
        std::vector<std::optional<Term>> values;
        int namedAxes = 0;
        for (const Syntax& index : indices) {
            const bool isValue = index.kind != Kind::Slice && index.kind != Kind::Ellipsis && !isNewAxis(index);
            const auto& value = values.emplace_back(isValue ? std::optional(compiler_.term(index)) : std::nullopt);
            namedAxes += value ? axesOf(*value) : static_cast<int>(index.kind == Kind::Slice);
            gathers_ |= value && graph_.shapeOf(*value).rank() != 0;
        }
        require(namedAxes <= shape_.rank(), "{} indices are too many for the shape {}", namedAxes, shape_);
        require(std::ranges::count(indices, Kind::Ellipsis, &Syntax::kind) <= 1, "there can be only one '...'");
        for (std::size_t i = 0; i < indices.size(); ++i) {
            atColumn(indices[i].column, [&] { values[i] ? addValue(*values[i]) : add(indices[i], namedAxes); });
        }
        const Output sliced = slicer_.slice(operand_);
        return gathers_ ? gather(graph_, sliced, picks_) : sliced;
    }

private:
    bool isMask(const Term& value) const { return graph_.typeOf(value) == DType::Bool; }
    int axesOf(const Term& value) const { return isMask(value) ? graph_.shapeOf(value).rank() : 1; }

    void add(const Syntax& index, int namedAxes) {
        if (index.kind == Kind::Slice) {
            slicer_.addRange({bound(index.parts[0]), bound(index.parts[1]), bound(index.parts[2])});
            ++axis_;
        } else if (index.kind == Kind::Ellipsis) {
            slicer_.addMarked("ellipsis_mask");
            axis_ += shape_.rank() - namedAxes;
        } else {
            slicer_.addMarked("new_axis_mask");
            ++addedAxes_;
        }
    }

    std::optional<Term> bound(const Syntax& syntax) {
        if (syntax.isNone()) {
            return std::nullopt;
        }
        const Term term = compiler_.term(syntax);
        if (!isInteger(graph_.typeOf(term)) || graph_.shapeOf(term).rank() != 0) {
            throw ColumnError(syntax.column, "a slice takes whole numbers");
        }
        return term;
    }

    void addValue(const Term& value) {
        if (isMask(value)) {
            return addMask(value);
        }
        require(isInteger(graph_.typeOf(value)), "an index is a whole number or a mask, not {}", graph_.typeOf(value));
        if (const Index size = shape_[axis_]; value.literal && size != unknownSize) {
            for (const Index position : value.literal.toIndices()) {
                require(position >= -size && position < size, "index {} is outside axis {} of the shape {}", position,
                        axis_, shape_);
            }
        }
        if (gathers_) {
            return addPick(graph_.as(value, DType::Int64));
        }
        slicer_.addMarked("shrink_axis_mask", value);
        ++axis_;
    }

    void addMask(const Term& mask) {
        const Shape shape = graph_.shapeOf(mask);
        require(shape.rank() > 0 && compatible(shape, shape_.slice(axis_, axis_ + shape.rank())),
                "a mask of shape {} does not fit the shape {}", shape, shape_);
        const Operation coordinates =
            graph_.add("Unpack", {graph_.apply("Where", {mask})}, {{"num", Index{shape.rank()}}, {"axis", Index{1}}});
        for (int i = 0; i < shape.rank(); ++i) {
            addPick(coordinates.output(i));
        }
    }

    void addPick(Output positions) {
        slicer_.addRange({});
        picks_.push_back({axis_++ + addedAxes_, positions});
    }

    Compiler& compiler_;
    TermGraph& graph_;
    const Term& operand_;
    Shape shape_;
    Slicer slicer_;
    std::vector<Pick> picks_;
    /// With any list or mask, plain numbers are picks too.
    bool gathers_ = false;
    /// The operand's axis to which the next index applies.
    int axis_ = 0;
    int addedAxes_ = 0;
};

}  // namespace

Term subscript(Compiler& compiler, const Term& operand, std::span<const Syntax> indices) {
    return Indexer(compiler, operand).index(indices);
}

}  // namespace tensorscope::expression
