#include "core/ops/arguments.h"
#include "core/ops/control/list_fact.h"
#include "core/ops/control/tensor_array.h"
#include "core/ops/control/variants.h"

// An op's `flow` is a scalar that means nothing: passing it on puts the ops on one array in order.

namespace tensorscope {
namespace {

TensorArray& arrayOf(const KernelContext& c) {
    return objectIn<TensorArray>(c.input(0));
}

void setHandle(KernelContext& c, const std::shared_ptr<TensorArray>& array) {
    c.setOutput(0, Tensor::holding(DType::Resource, array));
    if (c.outputCount() > 1) {
        c.setOutput(1, Tensor::scalar(0.0F));
    }
}

void passFlowOn(KernelContext& c) {
    c.setOutput(0, c.takeInput(c.inputCount() - 1));
}

void inferNew(InferContext& c) {
    expectRank(c, 0, 0);
    inferScalars(c);
    const Index size = c.node().flag("dynamic_size") ? unknownSize : c.index(0).value_or(unknownSize);
    setList(c, {c.node().type("dtype"), c.node().shape("element_shape"), std::max(size, unknownSize)});
}

void runNew(KernelContext& c) {
    const Node& node = c.node();
    const TensorArray::Rules rules{.grows = node.flag("dynamic_size"),
                                   .clearsAfterRead = node.flag("clear_after_read"),
                                   .hasOneShape = node.hasFlag("identical_element_shapes")};
    setHandle(
        c, std::make_shared<TensorArray>(node.type("dtype"), node.shape("element_shape"), c.input(0).toIndex(), rules));
}

void inferGradients(InferContext& c) {
    inferScalars(c);
    const Fact content = c.content(0);
    c.setContent(0, content.dtype, (c.inputCount() > 2 ? elementShapeIn(c, 2) : Shape{}) + content.shape);
}

void runGradients(KernelContext& c) {
    const Shape leading = c.inputCount() > 2 ? elementShapeIn(c.input(2)) : Shape{};
    setHandle(c, arrayOf(c).gradients(c.node().text("source"), leading));
}

void runSize(KernelContext& c) {
    c.setOutput(0, Tensor::ofIndices(DType::Int32, {}, Indices{arrayOf(c).size()}));
}

void inferRead(InferContext& c) {
    expectRank(c, 1, 0);
    c.setShape(0, c.content(0).shape);
}

void runRead(KernelContext& c) {
    TensorArray& array = arrayOf(c);
    array.expect(c.outputType(0), Shape::unknown());
    c.setOutput(0, array.read(c.input(1).toIndex()));
}

/// Without indices, it gathers every element.
void inferGather(InferContext& c) {
    const Index count = c.inputCount() > 2 ? expectRank(c, 1, 1)[0] : unknownSize;
    c.setShape(0, Shape{count} + merge(c.content(0).shape, c.node().shape("element_shape")));
}

void runGather(KernelContext& c) {
    TensorArray& array = arrayOf(c);
    array.expect(c.outputType(0), c.node().shape("element_shape"));
    const Indices indices = c.inputCount() > 2 ? c.input(1).toIndices() : allPositions(array.size());
    c.setOutput(0, stacked(array.read(indices), c.outputType(0), array.elementShape()));
}

void inferConcat(InferContext& c) {
    c.setShape(0, Shape{unknownSize} + c.node().shape("element_shape_except0"));
    c.setShape(1, {unknownSize});
}

void runConcat(KernelContext& c) {
    TensorArray& array = arrayOf(c);
    array.expect(c.outputType(0), Shape::unknown());
    const auto [joined, lengths] =
        concatenated(array.read(allPositions(array.size())), c.outputType(0), c.node().shape("element_shape_except0"));
    c.setOutput(0, joined);
    c.setOutput(1, lengths);
}

void inferWrite(InferContext& c) {
    expectRank(c, 1, 0);
    inferScalars(c);
}

void runWrite(KernelContext& c) {
    arrayOf(c).write(c.input(1).toIndex(), c.input(2));
    passFlowOn(c);
}

/// Without indices, the rows go to their own positions.
void inferScatter(InferContext& c) {
    const Shape rows = c.shape(c.inputCount() - 2).withRankAtLeast(1);
    if (c.inputCount() > 3) {
        checkIndexPerRow(c.shape(1), rows);
    }
    inferScalars(c);
}

void runScatter(KernelContext& c) {
    TensorArray& array = arrayOf(c);
    const Tensor& rows = c.input(c.inputCount() - 2);
    const Indices indices = c.inputCount() > 3 ? c.input(1).toIndices() : allPositions(rows.dim(0));
    for (Index i = 0; i < std::ssize(indices); ++i) {
        array.write(indices[i], itemOf(rows, i));
    }
    passFlowOn(c);
}

void inferSplit(InferContext& c) {
    c.shape(1).withRankAtLeast(1);
    expectRank(c, 2, 1);
    inferScalars(c);
}

void runSplit(KernelContext& c) {
    TensorArray& array = arrayOf(c);
    const Tensors pieces = splitRows(c.input(1), c.input(2).toIndices());
    require(array.size() <= std::ssize(pieces), "{} pieces do not fill an array of {}", pieces.size(), array.size());
    for (Index i = 0; i < std::ssize(pieces); ++i) {
        array.write(i, pieces[i]);
    }
    passFlowOn(c);
}

void add(OpRegistry& ops, std::initializer_list<std::string_view> names, OpDef row) {
    row.effect = Effect::Stateful;
    ops.addEach(names, row);
}

void registerMakers(OpRegistry& ops) {
    add(ops, {"TensorArray", "TensorArrayV2"},
        {.inputs = "size: int32",
         .outputs = "handle: resource",
         .attributes = "dtype: type, element_shape: shape = ?, dynamic_size: bool = false, "
                       "clear_after_read: bool = true, tensor_array_name: string = ''",
         .summary = "An array of tensors, each to be written once.",
         .infer = inferNew,
         .kernel = runNew});
    add(ops, {"TensorArrayV3"},
        {.inputs = "size: int32",
         .outputs = "handle: resource, flow: float32",
         .attributes = "dtype: type, element_shape: shape = ?, dynamic_size: bool = false, "
                       "clear_after_read: bool = true, identical_element_shapes: bool = false, "
                       "tensor_array_name: string = ''",
         .summary = "An array of tensors, each to be written once.",
         .infer = inferNew,
         .kernel = runNew});
    const auto gradients = [](std::string_view inputs, std::string_view outputs) -> OpDef {
        return {.inputs = inputs,
                .outputs = outputs,
                .attributes = "source: string",
                .summary = "The array that sums the gradients of another's elements.",
                .infer = inferGradients,
                .kernel = runGradients};
    };
    add(ops, {"TensorArrayGrad", "TensorArrayGradV2"},
        gradients("handle: resource, flow_in: float32", "grad_handle: resource"));
    add(ops, {"TensorArrayGradV3"},
        gradients("handle: resource, flow_in: float32", "grad_handle: resource, flow_out: float32"));
    add(ops, {"TensorArrayGradWithShape"},
        gradients("handle: resource, flow_in: float32, shape_to_prepend: int32",
                  "grad_handle: resource, flow_out: float32"));
    add(ops, {"TensorArrayClose", "TensorArrayCloseV2", "TensorArrayCloseV3"},
        {.inputs = "handle: resource",
         .summary = "Says that an array is no longer needed.",
         .kernel = [](KernelContext&) {}});
}

void registerReaders(OpRegistry& ops) {
    add(ops, {"TensorArraySize", "TensorArraySizeV2", "TensorArraySizeV3"},
        {.inputs = "handle: resource, flow_in: float32",
         .outputs = "size: int32",
         .summary = "The number of elements in an array.",
         .infer = inferLength,
         .kernel = runSize});
    add(ops, {"TensorArrayRead", "TensorArrayReadV2", "TensorArrayReadV3"},
        {.inputs = "handle: resource, index: int32, flow_in: float32",
         .outputs = "value: dtype",
         .attributes = "dtype: type",
         .summary = "One element of an array.",
         .infer = inferRead,
         .kernel = runRead});
    const auto gather = [](std::string_view inputs) -> OpDef {
        return {.inputs = inputs,
                .outputs = "value: dtype",
                .attributes = "dtype: type, element_shape: shape = ?",
                .summary = "Elements of an array, stacked along a new first axis.",
                .infer = inferGather,
                .kernel = runGather};
    };
    add(ops, {"TensorArrayPack"}, gather("handle: resource, flow_in: float32"));
    add(ops, {"TensorArrayGather", "TensorArrayGatherV2", "TensorArrayGatherV3"},
        gather("handle: resource, indices: int32, flow_in: float32"));
    add(ops, {"TensorArrayConcat", "TensorArrayConcatV2", "TensorArrayConcatV3"},
        {.inputs = "handle: resource, flow_in: float32",
         .outputs = "value: dtype, lengths: int64",
         .attributes = "dtype: type, element_shape_except0: shape = ?",
         .summary = "An array's elements, joined along their first axis.",
         .infer = inferConcat,
         .kernel = runConcat});
}

OpDef writerRow(std::string_view inputs, std::string_view summary, void (*infer)(InferContext&),
                void (*kernel)(KernelContext&)) {
    return {.inputs = inputs,
            .outputs = "flow_out: float32",
            .attributes = "T: type",
            .summary = summary,
            .infer = infer,
            .kernel = kernel};
}

}  // namespace

void registerTensorArrayOps(OpRegistry& ops) {
    registerMakers(ops);
    registerReaders(ops);
    add(ops, {"TensorArrayWrite", "TensorArrayWriteV2", "TensorArrayWriteV3"},
        writerRow("handle: resource, index: int32, value: T, flow_in: float32", "Writes one element of an array.",
                  inferWrite, runWrite));
    add(ops, {"TensorArrayUnpack"},
        writerRow("handle: resource, value: T, flow_in: float32", "Writes a tensor's rows into an array.", inferScatter,
                  runScatter));
    add(ops, {"TensorArrayScatter", "TensorArrayScatterV2", "TensorArrayScatterV3"},
        writerRow("handle: resource, indices: int32, value: T, flow_in: float32",
                  "Writes a tensor's rows at chosen positions of an array.", inferScatter, runScatter));
    add(ops, {"TensorArraySplit", "TensorArraySplitV2", "TensorArraySplitV3"},
        writerRow("handle: resource, value: T, lengths: int64, flow_in: float32",
                  "Writes a tensor's pieces along its first axis into an array.", inferSplit, runSplit));
}

}  // namespace tensorscope
