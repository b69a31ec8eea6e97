#include "core/graph/kernel_context.h"
#include "core/graph/op_registry.h"
#include "core/ops/control/list_fact.h"
#include "core/ops/control/tensor_list.h"

namespace tensorscope {
namespace {

/// The list in input 0, whose elements go to output 0.
const TensorList& sourceList(const KernelContext& c) {
    const TensorList& list = objectIn<TensorList>(c.input(0));
    list.requireDType(c.outputType(0));
    return list;
}

void runLength(KernelContext& c) {
    c.setOutput(0, Tensor::ofIndices(DType::Int32, {}, Indices{objectIn<TensorList>(c.input(0)).elements().size()}));
}

void runElementShape(KernelContext& c) {
    const Shape& shape = objectIn<TensorList>(c.input(0)).elementShape();
    c.setOutput(0, shape.hasRank() ? Tensor::ofIndices(c.outputType(0), {shape.rank()}, shape.sizes())
                                   : Tensor::ofIndices(c.outputType(0), {}, Indices{-1}));
}

void inferGetItem(InferContext& c) {
    c.setShape(0, ListFact::of(c.content(0)).elementShape(c, 2));
}

void runGetItem(KernelContext& c) {
    c.setOutput(0, sourceList(c).get(c.input(1).toIndex(), c.outputShape(0)));
}

void inferStack(InferContext& c) {
    const ListFact list = ListFact::of(c.content(0));
    c.setShape(0, Shape{mergeSizes(c.node().integer("num_elements"), list.length)} + list.elementShape(c, 1));
}

void runStack(KernelContext& c) {
    const TensorList& list = sourceList(c);
    const Index size = list.elements().size();
    const Index expected = c.node().integer("num_elements");
    require(expected == unknownSize || expected == size, "the list must have {} elements, but has {}", expected, size);
    c.setOutput(0, list.gather(allPositions(size), elementShapeIn(c.input(1))));
}

void inferGather(InferContext& c) {
    c.setShape(0, Shape{c.shape(1).count()} + ListFact::of(c.content(0)).elementShape(c, 2));
}

void runGather(KernelContext& c) {
    c.setOutput(0, sourceList(c).gather(c.input(1).toIndices(), elementShapeIn(c.input(2))));
}

void inferConcat(InferContext& c) {
    const Shape declared = c.inputCount() > 1 ? elementShapeIn(c, 1) : c.node().shape("element_shape");
    const Shape rowShape = merge(declared.withRankAtLeast(1).from(1), c.content(0).shape.withRankAtLeast(1).from(1));
    c.setShape(0, Shape{unknownSize} + rowShape);
    c.setShape(1, {unknownSize});
}

/// How many rows an unset element has: as its list says, else as `leadingSizes` does, else as all the others have.
Index unsetRowCount(const TensorList& list, std::span<const Index> leadingSizes, Index commonSize, Index position) {
    if (list.elementShape()[0] != unknownSize) {
        return list.elementShape()[0];
    }
    return position < std::ssize(leadingSizes) ? leadingSizes[position] : commonSize;
}

void runConcat(KernelContext& c) {
    const TensorList& list = sourceList(c);
    Shape rowShape = merge(c.outputShape(0).from(1), list.elementShape().withRankAtLeast(1).from(1));
    std::optional<Shape> common;
    for (const Tensor& element : list.elements().stored()) {
        if (element) {
            rowShape = merge(rowShape, element.shape().withRankAtLeast(1).from(1));
            common = either(common.value_or(element.shape()), element.shape());
        }
    }
    const Indices leadingSizes = c.inputCount() > 2 ? c.input(2).toIndices() : Indices{};
    Tensors elements;
    for (const Index i : allPositions(list.elements().size())) {
        const Index rows = unsetRowCount(list, leadingSizes, common ? (*common)[0] : unknownSize, i);
        const Tensor& element = list.elements()[i];
        elements.push_back(element ? element : unsetElement(c.outputType(0), Shape{rows} + rowShape));
    }
    const auto [joined, lengths] = concatenated(elements, c.outputType(0), rowShape);
    c.setOutput(0, joined);
    c.setOutput(1, lengths);
}

OpDef concatRow(std::string_view name, std::string_view inputs, std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = "tensor: element_dtype, lengths: int64",
            .attributes = attributes,
            .summary = "A list's elements, joined along their first axis.",
            .infer = inferConcat,
            .kernel = runConcat};
}

}  // namespace

void registerListReaderOps(OpRegistry& ops) {
    ops.add({.name = "TensorListLength",
             .inputs = "input_handle: variant",
             .outputs = "length: int32",
             .summary = "The number of elements in a list.",
             .infer = inferLength,
             .kernel = runLength});
    ops.add({.name = "TensorListElementShape",
             .inputs = "input_handle: variant",
             .outputs = "element_shape: shape_type",
             .attributes = "shape_type: type",
             .summary = "The shape that a list demands of its elements.",
             .kernel = runElementShape});
    ops.add({.name = "TensorListGetItem",
             .inputs = "input_handle: variant, index: int32, element_shape: int32",
             .outputs = "item: element_dtype",
             .attributes = "element_dtype: type",
             .summary = "One element of a list.",
             .infer = inferGetItem,
             .kernel = runGetItem});
    ops.add({.name = "TensorListStack",
             .inputs = "input_handle: variant, element_shape: int32",
             .outputs = "tensor: element_dtype",
             .attributes = "element_dtype: type, num_elements: int = -1",
             .summary = "A list's elements, stacked along a new first axis.",
             .infer = inferStack,
             .kernel = runStack});
    ops.add({.name = "TensorListGather",
             .inputs = "input_handle: variant, indices: int32, element_shape: int32",
             .outputs = "values: element_dtype",
             .attributes = "element_dtype: type",
             .summary = "Chosen elements of a list, stacked along a new first axis.",
             .infer = inferGather,
             .kernel = runGather});
    ops.add(concatRow("TensorListConcat", "input_handle: variant", "element_dtype: type, element_shape: shape = ?"));
    ops.add(concatRow("TensorListConcatV2", "input_handle: variant, element_shape: shape_type, leading_dims: int64",
                      "element_dtype: type, shape_type: type"));
}

}  // namespace tensorscope
