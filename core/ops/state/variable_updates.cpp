#include "core/base/error.h"
#include "core/graph/op_registry.h"
#include "core/ops/array/scatter.h"
#include "core/ops/array/strided_slice.h"
#include "core/ops/state/variable_access.h"

// The ops that read or change a part of a variable, or change it by an amount, all without copying it.

namespace tensorscope {
namespace {

/// The variable to change, which has the dtype of the last input.
Tensor& target(KernelContext& c) {
    passRefOn(c);
    return modifyVariable(c, 0, c.input(c.inputCount() - 1).dtype());
}

void inferIncrement(InferContext& c) {
    setRefShape(c, merge(variableFact(c, 0).shape, c.shape(1)));
}

template <Combine How>
void runIncrement(KernelContext& c) {
    Tensor& variable = target(c);
    const Tensor& amount = c.input(1);
    require(variable.shape() == amount.shape(), "the variable has the shape {}, but the value has {}", variable.shape(),
            amount.shape());
    kernels::combineRows(variable, Indices{0}, variable.count(), amount, How);
}

template <void (*CheckShapes)(const Shape&, const Shape&, const Shape&)>
void inferScatter(InferContext& c) {
    const Shape shape = variableFact(c, 0).shape;
    CheckShapes(shape, c.shape(1), c.shape(2));
    setRefShape(c, shape);
}

template <Combine How>
void runScatter(KernelContext& c) {
    scatter(target(c), c.input(1), c.input(2), How);
}

template <Combine How>
void runScatterNd(KernelContext& c) {
    scatterNd(target(c), c.input(1), c.input(2), How, badIndicesPolicy(c.node()));
}

void inferSliceAssign(InferContext& c) {
    const Shape shape = variableFact(c, 0).shape;
    stridedSliceShape(c, shape);
    setRefShape(c, shape);
}

void runSliceAssign(KernelContext& c) {
    assignStridedSlice(c, target(c), c.input(4));
}

void inferGather(InferContext& c) {
    const Index batchAxes = c.node().integer("batch_dims");
    require(batchAxes >= 0, "batch_dims cannot be {}", batchAxes);
    c.setShape(0, gatheredShape(c.content(0).shape, c.shape(1), batchAxes, batchAxes));
}

void runGather(KernelContext& c) {
    const Index batchAxes = c.node().integer("batch_dims");
    c.setOutput(0, gather(readVariable(c, 0, c.outputType(0)), c.input(1), batchAxes, batchAxes));
}

void inferGatherNd(InferContext& c) {
    c.setShape(0, gatheredNdShape(c.content(0).shape, c.shape(1)));
}

void runGatherNd(KernelContext& c) {
    c.setOutput(0, gatherNd(readVariable(c, 0, c.outputType(0)), c.input(1)));
}

struct Signature {
    std::string_view name;
    std::string_view inputs;
    std::string_view attributes;
};

void addBothForms(OpRegistry& ops, const Signature& ref, const Signature& resource, std::string_view summary,
                  void (*infer)(InferContext&), void (*kernel)(KernelContext&)) {
    for (const Signature* form : {&ref, &resource}) {
        ops.add({.name = form->name,
                 .inputs = form->inputs,
                 .outputs = form == &ref ? "output_ref: Ref(T)" : "",
                 .attributes = form->attributes,
                 .summary = summary,
                 .infer = infer,
                 .kernel = kernel,
                 .effect = Effect::WritesVariables});
    }
}

template <Combine How>
void addIncrement(OpRegistry& ops, std::string_view ref, std::string_view resource, std::string_view summary) {
    addBothForms(ops, {ref, "ref: Ref(T), value: T", "T: type, use_locking: bool = false"},
                 {resource, "resource: resource, value: dtype", "dtype: type"}, summary, inferIncrement,
                 runIncrement<How>);
}

template <Combine How>
void addScatter(OpRegistry& ops, std::string_view ref, std::string_view resource, std::string_view summary) {
    addBothForms(ops,
                 {ref, "ref: Ref(T), indices: Tindices, updates: T",
                  How == Combine::Assign ? "T: type, Tindices: type, use_locking: bool = true"
                                         : "T: type, Tindices: type, use_locking: bool = false"},
                 {resource, "resource: resource, indices: Tindices, updates: dtype", "dtype: type, Tindices: type"},
                 summary, inferScatter<checkScatterShapes>, runScatter<How>);
}

template <Combine How>
void addScatterNd(OpRegistry& ops, std::string_view ref, std::string_view resource, std::string_view summary) {
    const std::string_view locking =
        "T: type, Tindices: type, use_locking: bool = true, bad_indices_policy: string = ''";
    const std::string_view plain =
        "T: type, Tindices: type, use_locking: bool = false, bad_indices_policy: string = ''";
    addBothForms(ops, {ref, "ref: Ref(T), indices: Tindices, updates: T", How == Combine::Assign ? locking : plain},
                 {resource, "ref: resource, indices: Tindices, updates: T", locking}, summary,
                 inferScatter<checkScatterNdShapes>, runScatterNd<How>);
}

}  // namespace

void registerVariableUpdateOps(OpRegistry& ops) {
    using enum Combine;
    addIncrement<Add>(ops, "AssignAdd", "AssignAddVariableOp", "Adds to a variable.");
    addIncrement<Subtract>(ops, "AssignSub", "AssignSubVariableOp", "Subtracts from a variable.");

    addScatter<Assign>(ops, "ScatterUpdate", "ResourceScatterUpdate", "Replaces rows of a variable.");
    addScatter<Add>(ops, "ScatterAdd", "ResourceScatterAdd", "Adds to rows of a variable.");
    addScatter<Subtract>(ops, "ScatterSub", "ResourceScatterSub", "Subtracts from rows of a variable.");
    addScatter<Multiply>(ops, "ScatterMul", "ResourceScatterMul", "Multiplies rows of a variable.");
    addScatter<Divide>(ops, "ScatterDiv", "ResourceScatterDiv", "Divides rows of a variable.");
    addScatter<Min>(ops, "ScatterMin", "ResourceScatterMin", "Lowers rows of a variable to the updates.");
    addScatter<Max>(ops, "ScatterMax", "ResourceScatterMax", "Raises rows of a variable to the updates.");

    addScatterNd<Assign>(ops, "ScatterNdUpdate", "ResourceScatterNdUpdate", "Replaces slices of a variable.");
    addScatterNd<Add>(ops, "ScatterNdAdd", "ResourceScatterNdAdd", "Adds to slices of a variable.");
    addScatterNd<Subtract>(ops, "ScatterNdSub", "ResourceScatterNdSub", "Subtracts from slices of a variable.");
    addScatterNd<Min>(ops, "ScatterNdMin", "ResourceScatterNdMin", "Lowers slices of a variable to the updates.");
    addScatterNd<Max>(ops, "ScatterNdMax", "ResourceScatterNdMax", "Raises slices of a variable to the updates.");

    const std::string_view masks =
        "T: type, Index: type, begin_mask: int = 0, end_mask: int = 0, ellipsis_mask: int = 0, "
        "new_axis_mask: int = 0, shrink_axis_mask: int = 0";
    addBothForms(
        ops, {"StridedSliceAssign", "ref: Ref(T), begin: Index, end: Index, strides: Index, value: T", masks},
        {"ResourceStridedSliceAssign", "ref: resource, begin: Index, end: Index, strides: Index, value: T", masks},
        "Replaces a strided slice of a variable.", inferSliceAssign, runSliceAssign);

    ops.add({.name = "ResourceGather",
             .inputs = "resource: resource, indices: Tindices",
             .outputs = "output: dtype",
             .attributes = "batch_dims: int = 0, validate_indices: bool = true, dtype: type, Tindices: type",
             .summary = "Chosen rows of a variable.",
             .infer = inferGather,
             .kernel = runGather,
             .effect = Effect::ReadsVariables});
    ops.add({.name = "ResourceGatherNd",
             .inputs = "resource: resource, indices: Tindices",
             .outputs = "output: dtype",
             .attributes = "dtype: type, Tindices: type",
             .summary = "Slices of a variable, chosen by their leading coordinates.",
             .infer = inferGatherNd,
             .kernel = runGatherNd,
             .effect = Effect::ReadsVariables});
}

}  // namespace tensorscope
