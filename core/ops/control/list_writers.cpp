#include "core/base/callback.h"
#include "core/ops/arguments.h"
#include "core/ops/control/list_fact.h"
#include "core/ops/control/tensor_list.h"

namespace tensorscope {
namespace {

ListFact newListFact(const InferContext& c, int shapeInput, Index length) {
    ListFact list{c.node().type("element_dtype"), elementShapeIn(c, shapeInput), length};
    if (c.value(shapeInput) != nullptr) {
        list.held.reset();
    }
    return list;
}

/// The list in input 0, once it has taken that element.
ListFact listWith(const InferContext& c, const Shape& element) {
    ListFact list = ListFact::of(c.content(0));
    list.admit(element);
    return list;
}

/// Makes output 0 an empty list.
TensorList& newList(KernelContext& c, int shapeInput, Index capacity = -1) {
    const auto list =
        std::make_shared<TensorList>(c.node().type("element_dtype"), elementShapeIn(c.input(shapeInput)), capacity);
    c.setOutput(0, Tensor::holding(DType::Variant, list));
    return *list;
}

/// Makes output 0 the list in input 0, to change. It is copied only if something else still sees it.
TensorList& changedList(KernelContext& c) {
    Tensor handle = c.takeInput(0);
    if (!handle.isSoleOwner() || handle.only<ObjectPointer>().use_count() > 1) {
        handle = Tensor::holding(DType::Variant, objectIn<TensorList>(handle).clone());
    }
    TensorList& list = objectIn<TensorList>(handle);
    c.setOutput(0, std::move(handle));
    return list;
}

void inferEmpty(InferContext& c) {
    setList(c, newListFact(c, 0, 0));
}

void runEmpty(KernelContext& c) {
    newList(c, 0, c.input(1).toIndex());
}

void inferReserve(InferContext& c) {
    setList(c, newListFact(c, 0, sizeInput(c, 1, "the number of elements")));
}

void runReserve(KernelContext& c) {
    newList(c, 0).resize(c.input(1).toIndex());
}

void scatterRows(TensorList& list, const Tensor& rows, std::span<const Index> indices) {
    for (Index i = 0; i < std::ssize(indices); ++i) {
        list.resize(std::max(list.elements().size(), indices[i] + 1));
        list.put(indices[i], itemOf(rows, i));
    }
}

void inferFromTensor(InferContext& c) {
    ListFact list = newListFact(c, 1, c.shape(0).withRankAtLeast(1)[0]);
    list.held = merge(c.shape(0).from(1), list.declared);
    setList(c, list);
}

void runFromTensor(KernelContext& c) {
    scatterRows(newList(c, 1), c.input(0), allPositions(c.input(0).dim(0)));
}

void inferScatter(InferContext& c) {
    checkIndexPerRow(c.shape(1), c.shape(0));
    ListFact list =
        newListFact(c, 2, c.inputCount() > 3 ? std::max(c.index(3).value_or(-1), unknownSize) : unknownSize);
    list.admit(c.shape(0).from(1));
    setList(c, list);
}

void runScatter(KernelContext& c) {
    const Index size = c.inputCount() > 3 ? c.input(3).toIndex() : -1;
    TensorList& list = newList(c, 2);
    list.resize(size == -1 ? 0 : size);
    scatterRows(list, c.input(0), c.input(1).toIndices());
    require(size == -1 || list.elements().size() == size, "index {} is out of range for {} elements",
            list.elements().size() - 1, size);
}

void inferScatterInto(InferContext& c) {
    checkIndexPerRow(c.shape(2), c.shape(1));
    ListFact list = listWith(c, c.shape(1).from(1));
    list.length = unknownSize;
    setList(c, list);
}

void runScatterInto(KernelContext& c) {
    scatterRows(changedList(c), c.input(1), c.input(2).toIndices());
}

void inferSplit(InferContext& c) {
    ListFact list = newListFact(c, 1, expectRank(c, 2, 1)[0]);
    list.admit(Shape{unknownSize} + c.shape(0).withRankAtLeast(1).from(1));
    setList(c, list);
}

void runSplit(KernelContext& c) {
    TensorList& list = newList(c, 1);
    for (Tensor& piece : splitRows(c.input(0), c.input(2).toIndices())) {
        list.append(std::move(piece));
    }
}

void inferSetItem(InferContext& c) {
    ListFact list = listWith(c, c.shape(2));
    list.length = c.node().flag("resize_if_index_out_of_bounds") ? unknownSize : list.length;
    setList(c, list);
}

void runSetItem(KernelContext& c) {
    TensorList& list = changedList(c);
    const Index index = c.input(1).toIndex();
    if (index >= list.elements().size() && c.node().flag("resize_if_index_out_of_bounds")) {
        list.resize(index + 1);
    }
    list.put(index, c.takeInput(2));
}

void inferPushBack(InferContext& c) {
    ListFact list = listWith(c, c.shape(1));
    list.length = addSizes(list.length, 1);
    setList(c, list);
}

void runPushBack(KernelContext& c) {
    changedList(c).append(c.takeInput(1));
}

void inferPopBack(InferContext& c) {
    ListFact list = ListFact::of(c.content(0));
    list.length = list.length > 0 ? list.length - 1 : unknownSize;
    setList(c, list);
    c.setShape(1, list.elementShape(c, 1));
}

void runPopBack(KernelContext& c) {
    TensorList& list = changedList(c);
    list.requireDType(c.outputType(1));
    c.setOutput(1, list.pop(c.outputShape(1)));
}

void inferResize(InferContext& c) {
    ListFact list = ListFact::of(c.content(0));
    list.length = sizeInput(c, 1, "the number of elements");
    setList(c, list);
}

void runResize(KernelContext& c) {
    changedList(c).resize(c.input(1).toIndex());
}

/// Makes output 0 hold a changed copy of each of the lists in input 0.
void changeEachList(KernelContext& c, Callback<void(TensorList&, Index)> change) {
    const std::span<ObjectPointer> lists = c.makeOutput(0).mutableValues<ObjectPointer>();
    for (Index i = 0; i < std::ssize(lists); ++i) {
        const auto list = std::make_shared<TensorList>(objectIn<TensorList>(c.input(0).part(i, {})));
        change(*list, i);
        lists[i] = list;
    }
}

void inferPushBackBatch(InferContext& c) {
    c.setShape(0, merge(c.shape(0), {c.shape(1).withRankAtLeast(1)[0]}));
}

void runPushBackBatch(KernelContext& c) {
    changeEachList(c, [&](TensorList& list, Index i) { list.append(itemOf(c.input(1), i)); });
}

void inferConcatLists(InferContext& c) {
    c.setShape(0, merge(c.shape(0), c.shape(1)));
}

void runConcatLists(KernelContext& c) {
    changeEachList(c, [&](TensorList& list, Index i) {
        const Elements& tail = objectIn<TensorList>(c.input(1).part(i, {})).elements();
        const Index size = list.elements().size();
        list.resize(addSizes(size, tail.size()));
        for (Index j = 0; j < std::ssize(tail.stored()); ++j) {
            if (tail[j]) {
                list.put(size + j, tail[j]);
            }
        }
    });
}

void registerMakers(OpRegistry& ops) {
    const auto add = [&](std::string_view name, std::string_view inputs, std::string_view outputs,
                         std::string_view summary, void (*infer)(InferContext&), void (*kernel)(KernelContext&)) {
        ops.add({.name = name,
                 .inputs = inputs,
                 .outputs = outputs,
                 .attributes = "element_dtype: type, shape_type: type",
                 .summary = summary,
                 .infer = infer,
                 .kernel = kernel});
    };
    add("EmptyTensorList", "element_shape: shape_type, max_num_elements: int32", "handle: variant",
        "A list without elements.", inferEmpty, runEmpty);
    add("TensorListReserve", "element_shape: shape_type, num_elements: int32", "handle: variant",
        "A list whose elements are not set yet.", inferReserve, runReserve);
    add("TensorListFromTensor", "tensor: element_dtype, element_shape: shape_type", "output_handle: variant",
        "A list of a tensor's rows.", inferFromTensor, runFromTensor);
    add("TensorListScatter", "tensor: element_dtype, indices: int32, element_shape: shape_type",
        "output_handle: variant", "A list with a tensor's rows at chosen positions.", inferScatter, runScatter);
    add("TensorListScatterV2", "tensor: element_dtype, indices: int32, element_shape: shape_type, num_elements: int32",
        "output_handle: variant", "A list of a given length with a tensor's rows at chosen positions.", inferScatter,
        runScatter);
    add("TensorListSplit", "tensor: element_dtype, element_shape: shape_type, lengths: int64", "output_handle: variant",
        "A list of a tensor's pieces along its first axis.", inferSplit, runSplit);
}

}  // namespace

void registerListWriterOps(OpRegistry& ops) {
    registerMakers(ops);
    ops.add({.name = "TensorListSetItem",
             .inputs = "input_handle: variant, index: int32, item: element_dtype",
             .outputs = "output_handle: variant",
             .attributes = "element_dtype: type, resize_if_index_out_of_bounds: bool = false",
             .summary = "A list with one element replaced.",
             .infer = inferSetItem,
             .kernel = runSetItem});
    ops.add({.name = "TensorListScatterIntoExistingList",
             .inputs = "input_handle: variant, tensor: element_dtype, indices: int32",
             .outputs = "output_handle: variant",
             .attributes = "element_dtype: type",
             .summary = "A list with chosen elements replaced by a tensor's rows.",
             .infer = inferScatterInto,
             .kernel = runScatterInto});
    ops.add({.name = "TensorListPushBack",
             .inputs = "input_handle: variant, tensor: element_dtype",
             .outputs = "output_handle: variant",
             .attributes = "element_dtype: type",
             .summary = "A list with one more element at its end.",
             .infer = inferPushBack,
             .kernel = runPushBack});
    ops.add({.name = "TensorListPopBack",
             .inputs = "input_handle: variant, element_shape: int32",
             .outputs = "output_handle: variant, tensor: element_dtype",
             .attributes = "element_dtype: type",
             .summary = "A list without its last element, and that element.",
             .infer = inferPopBack,
             .kernel = runPopBack});
    ops.add({.name = "TensorListResize",
             .inputs = "input_handle: variant, size: int32",
             .outputs = "output_handle: variant",
             .summary = "A list cut or extended to a length.",
             .infer = inferResize,
             .kernel = runResize});
    ops.add({.name = "TensorListPushBackBatch",
             .inputs = "input_handles: variant, tensor: element_dtype",
             .outputs = "output_handles: variant",
             .attributes = "element_dtype: type",
             .summary = "Several lists, each with its row of a tensor added at the end.",
             .infer = inferPushBackBatch,
             .kernel = runPushBackBatch});
    ops.add({.name = "TensorListConcatLists",
             .inputs = "input_a: variant, input_b: variant",
             .outputs = "output: variant",
             .attributes = "element_dtype: type",
             .summary = "The elements of one list, then those of another.",
             .infer = inferConcatLists,
             .kernel = runConcatLists});
}

}  // namespace tensorscope
