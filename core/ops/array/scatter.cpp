#include "core/ops/array/scatter.h"

#include "core/ops/arguments.h"

namespace tensorscope {
namespace {

/// A vector of indices is one tuple of coordinates, unless the updates show it to be a list of rows.
bool listsRows(const Shape& target, const Shape& indices, const Shape& updates) {
    return indices.rank() == 1 && target.rank() != 0 && compatible(updates, gatheredShape(target, indices));
}

template <Combine combine>
void runTensorScatter(KernelContext& c) {
    Tensor target = unshared(c.takeInput(0));
    scatterNd(target, c.input(1), c.input(2), combine, badIndicesPolicy(c.node()));
    c.setOutput(0, std::move(target));
}

void inferTensorScatter(InferContext& c) {
    checkScatterNdShapes(c.shape(0), c.shape(1), c.shape(2));
    inferSameShape(c);
}

void inferScatterNd(InferContext& c) {
    const Shape shape = c.valueAsShape(2);
    checkScatterNdShapes(shape, c.shape(0), c.shape(1));
    c.setShape(0, shape);
}

void runScatterNd(KernelContext& c) {
    Tensor sums = Tensor::zeros(c.outputType(0), c.outputShape(0));
    scatterNd(sums, c.input(0), c.input(1), Combine::Add, badIndicesPolicy(c.node()));
    c.setOutput(0, std::move(sums));
}

void inferInplace(InferContext& c) {
    checkScatterShapes(c.shape(0), {vectorLength(c, 1)}, c.shape(2).withRankAtLeast(1));
    inferSameShape(c);
}

/// These ops wrap their indices around.
template <Combine combine>
void runInplace(KernelContext& c) {
    Tensor target = unshared(c.takeInput(0));
    const Index size = std::max<Index>(target.dim(0), 1);
    Indices rows = c.input(1).toIndices();
    for (Index& row : rows) {
        row = (row % size + size) % size;
    }
    scatter(target, Tensor::vector(rows), c.input(2), combine);
    c.setOutput(0, std::move(target));
}

double costPerUpdate(const InferContext& c) {
    return static_cast<double>(c.shape(2).count());
}

template <Combine combine>
OpDef tensorScatterRow(std::string_view name, std::string_view summary,
                       std::string_view inputs = "tensor: T, indices: Tindices, updates: T") {
    return {.name = name,
            .inputs = inputs,
            .outputs = "output: T",
            .attributes = "T: type, Tindices: type, bad_indices_policy: string = ''",
            .summary = summary,
            .infer = inferTensorScatter,
            .cost = combine == Combine::Assign ? nullptr : costPerUpdate,
            .kernel = runTensorScatter<combine>};
}

template <Combine combine>
OpDef inplaceRow(std::string_view name, std::string_view summary) {
    return {.name = name,
            .inputs = "x: T, i: int32, v: T",
            .outputs = "y: T",
            .attributes = "T: type",
            .summary = summary,
            .infer = inferInplace,
            .cost = combine == Combine::Assign ? nullptr : costPerUpdate,
            .kernel = runInplace<combine>};
}

void requireUpdatesOfShape(const Shape& updates, const Shape& expected) {
    require(compatible(updates, expected), "the updates have the shape {}, but the indices call for {}", updates,
            expected);
}

}  // namespace

void checkScatterShapes(const Shape& target, const Shape& indices, const Shape& updates) {
    const Shape expected = gatheredShape(target, indices);
    if (updates.rank() != 0) {
        requireUpdatesOfShape(updates, expected);
    }
}

void scatter(Tensor& target, const Tensor& indices, const Tensor& updates, Combine combine) {
    checkScatterShapes(target.shape(), indices.shape(), updates.shape());
    const kernels::RowLayout layout = rowsAlong(target.shape(), 0, 1);
    kernels::combineRows(target, checkedRows(indices, layout.rows), layout.length, updates, combine);
}

void checkScatterNdShapes(const Shape& target, const Shape& indices, const Shape& updates) {
    const bool mayBeEmpty = indices.count() <= 0 && updates.count() <= 0;
    if (!mayBeEmpty && !listsRows(target, indices, updates)) {
        require(target.count() != 0, "a tensor of shape {} has no place for updates", target);
        requireUpdatesOfShape(updates, gatheredNdShape(target, indices));
    }
}

void scatterNd(Tensor& target, const Tensor& indices, const Tensor& updates, Combine combine, BadIndices bad) {
    checkScatterNdShapes(target.shape(), indices.shape(), updates.shape());
    if (updates.count() == 0) {
        return;
    }
    const bool isList = listsRows(target.shape(), indices.shape(), updates.shape());
    const Tensor tuples = isList ? indices.reshaped({indices.count(), 1}) : indices;
    const int depth = static_cast<int>(tuples.dim(-1));
    const Indices rows = flatPositions(tuples, target.shape().slice(0, depth), bad);
    kernels::combineRows(target, rows, target.shape().count(depth, target.rank()), updates, combine);
}

Tensor unshared(Tensor tensor) {
    return tensor.isSoleOwner() ? std::move(tensor) : tensor.clone();
}

void registerScatterOps(OpRegistry& ops) {
    using enum Combine;
    ops.add({.name = "ScatterNd",
             .inputs = "indices: Tindices, updates: T, shape: Tindices",
             .outputs = "output: T",
             .attributes = "T: type, Tindices: type, bad_indices_policy: string = ''",
             .summary = "Zeros of a given shape, with updates added at tuples of coordinates.",
             .infer = inferScatterNd,
             .kernel = runScatterNd});
    ops.add(tensorScatterRow<Assign>("TensorScatterUpdate", "A copy with new values at tuples of coordinates."));
    ops.add(tensorScatterRow<Add>("TensorScatterAdd", "A copy with values added at tuples of coordinates."));
    ops.add(tensorScatterRow<Subtract>("TensorScatterSub", "A copy with values subtracted at tuples of coordinates."));
    ops.add(tensorScatterRow<Min>("TensorScatterMin", "A copy lowered to the updates at tuples of coordinates."));
    ops.add(tensorScatterRow<Max>("TensorScatterMax", "A copy raised to the updates at tuples of coordinates."));
    ops.add(tensorScatterRow<Add>("ScatterNdNonAliasingAdd", "An older name of TensorScatterAdd.",
                                  "input: T, indices: Tindices, updates: T"));
    ops.add({.name = "DeepCopy",
             .inputs = "x: T",
             .outputs = "y: T",
             .attributes = "T: type",
             .summary = "A copy for the in-place ops to change.",
             .infer = inferSameShape,
             .kernel = [](KernelContext& c) { c.setOutput(0, c.takeInput(0)); }});
    ops.add(inplaceRow<Assign>("InplaceUpdate", "A tensor with some rows replaced."));
    ops.add(inplaceRow<Add>("InplaceAdd", "A tensor with values added to some rows."));
    ops.add(inplaceRow<Subtract>("InplaceSub", "A tensor with values subtracted from some rows."));
}

}  // namespace tensorscope
