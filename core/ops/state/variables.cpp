#include "core/graph/state.h"
#include "core/ops/arguments.h"
#include "core/ops/state/variable_access.h"

namespace tensorscope {
namespace {

/// The first Variable op could not tell a scalar from an unknown shape.
void inferOldVariable(InferContext& c) {
    if (c.node().shape("shape").rank() > 0) {
        inferDeclaredShape(c);
    }
}

void inferVariableHandle(InferContext& c) {
    c.setShape(0, {});
    c.setContent(0, c.node().type("dtype"), c.node().shape("shape"));
}

void runVariable(KernelContext& c) {
    c.setOutput(0, c.prepared([&] { return makeHandle(resourceKey(c.node())); }));
}

void runTemporaryVariable(KernelContext& c) {
    c.state().assign(resourceKey(c.node()), Tensor::zeros(c.node().type("dtype"), c.node().shape("shape")));
    runVariable(c);
}

void inferRead(InferContext& c) {
    c.setShape(0, variableFact(c, 0).shape);
}

void runRead(KernelContext& c) {
    c.setOutput(0, readVariable(c, 0, c.outputType(0)));
}

void runDestroy(KernelContext& c) {
    const std::string& key = keyOf(c.input(0));
    c.state().assign(key, {});
    c.state().setResource(key, nullptr);
}

void runDestroyTemporary(KernelContext& c) {
    runRead(c);
    runDestroy(c);
}

void runIsInitialized(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(c.state().isInitialized(keyOf(c.input(0)))));
}

void inferVariableShape(InferContext& c) {
    setShapeVector(c, 0, c.content(0).shape);
}

void runVariableShape(KernelContext& c) {
    const Shape& shape = c.state().read(keyOf(c.input(0))).shape();
    c.setOutput(0, indexVector(c.outputType(0), shape.sizes()));
}

void inferAssign(InferContext& c) {
    const bool validates = c.node().flag("validate_shape");
    setRefShape(c, validates ? merge(variableFact(c, 0).shape, c.shape(1)) : c.shape(1));
}

void runAssign(KernelContext& c) {
    const std::string& variable = keyOf(c.input(0));
    Tensor value = c.takeInput(1);
    if (const TensorSourcePointer old = c.state().peek(variable)) {
        require(old->dtype() == value.dtype(), "variable '{}' holds {} values, not {}", variable, old->dtype(),
                value.dtype());
        require(!c.node().flag("validate_shape") || old->shape() == value.shape(),
                "variable '{}' has the shape {}, but the value has {}", variable, old->shape(), value.shape());
    }
    c.state().assign(variable, std::move(value));
    passRefOn(c);
}

void runCountUpTo(KernelContext& c) {
    const Tensor counter = readVariable(c, 0, c.outputType(0));
    const Index limit = c.node().integer("limit");
    require(counter.rank() == 0, "the counter must be a scalar, but its shape is {}", counter.shape());
    require(counter.toIndex() < limit, "the counter has reached its limit of {}", limit);
    c.state().assign(keyOf(c.input(0)), Tensor::ofIndices(counter.dtype(), {}, Indices{counter.toIndex() + 1}));
    c.setOutput(0, counter);
}

void runRefSelect(KernelContext& c) {
    const Index index = c.input(0).toIndex();
    require(index >= 0 && index < c.inputCount() - 1, "index {} is not one of {} inputs", index, c.inputCount() - 1);
    c.setOutput(0, c.input(static_cast<int>(index) + 1));
}

void inferRefSelect(InferContext& c) {
    Shape shape = c.shape(1);
    for (int i = 2; i < c.inputCount(); ++i) {
        shape = either(shape, c.shape(i));
    }
    c.setShape(0, shape);
}

void registerDeclarations(OpRegistry& ops) {
    const auto refVariable = [](std::string_view name, void (*infer)(InferContext&)) -> OpDef {
        return {.name = name,
                .outputs = "ref: Ref(dtype)",
                .attributes = "shape: shape, dtype: type, container: string = '', shared_name: string = ''",
                .summary = "A tensor that keeps its value from one run to the next.",
                .infer = infer,
                .kernel = runVariable,
                .effect = Effect::ReadsVariables};
    };
    ops.add(refVariable("Variable", inferOldVariable));
    ops.add(refVariable("VariableV2", inferDeclaredShape));
    ops.add({.name = "VarHandleOp",
             .outputs = "resource: resource",
             .attributes = "container: string = '', shared_name: string = '', debug_name: string = '', dtype: type, "
                           "shape: shape, allowed_devices: list(string) = []",
             .summary = "A handle to a tensor that keeps its value from one run to the next.",
             .infer = inferVariableHandle,
             .kernel = runVariable,
             .effect = Effect::ReadsVariables});
    ops.add({.name = "TemporaryVariable",
             .outputs = "ref: Ref(dtype)",
             .attributes = "shape: shape, dtype: type, var_name: string = ''",
             .summary = "A variable for use within one run.",
             .infer = inferDeclaredShape,
             .kernel = runTemporaryVariable,
             .effect = Effect::WritesVariables});
    ops.add({.name = "DestroyTemporaryVariable",
             .inputs = "ref: Ref(T)",
             .outputs = "value: T",
             .attributes = "T: type, var_name: string",
             .summary = "Ends a temporary variable, and gives its last value.",
             .infer = inferRead,
             .kernel = runDestroyTemporary,
             .effect = Effect::WritesVariables});
    ops.add({.name = "DestroyResourceOp",
             .inputs = "resource: resource",
             .attributes = "ignore_lookup_error: bool = true",
             .summary = "Discards a variable's value, or a table.",
             .kernel = runDestroy,
             .effect = Effect::WritesVariables});
}

void registerReaders(OpRegistry& ops) {
    ops.add({.name = "ReadVariableOp",
             .inputs = "resource: resource",
             .outputs = "value: dtype",
             .attributes = "dtype: type",
             .summary = "A variable's value.",
             .infer = inferRead,
             .kernel = runRead,
             .effect = Effect::ReadsVariables});
    const auto isInitialized = [](std::string_view name, std::string_view input, std::string_view attributes) -> OpDef {
        return {.name = name,
                .inputs = input,
                .outputs = "is_initialized: bool",
                .attributes = attributes,
                .summary = "Whether a variable has a value.",
                .infer = inferScalars,
                .kernel = runIsInitialized,
                .effect = Effect::ReadsVariables};
    };
    ops.add(isInitialized("IsVariableInitialized", "ref: Ref(dtype)", "dtype: type"));
    ops.add(isInitialized("VarIsInitializedOp", "resource: resource", ""));
    ops.add({.name = "VariableShape",
             .inputs = "input: resource",
             .outputs = "output: out_type",
             .attributes = "out_type: type = int32",
             .summary = "The shape of a variable's value.",
             .infer = inferVariableShape,
             .kernel = runVariableShape,
             .effect = Effect::ReadsVariables});
    ops.add({.name = "RefSelect",
             .inputs = "index: int32, inputs: N*Ref(T)",
             .outputs = "output: Ref(T)",
             .attributes = "T: type, N: int",
             .summary = "One of several variables, by its position.",
             .infer = inferRefSelect,
             .kernel = runRefSelect,
             .effect = Effect::ReadsVariables});
    ops.add({.name = "DisableCopyOnRead",
             .inputs = "resource: resource",
             .summary = "A hint about a variable's memory, which changes no value.",
             .kernel = [](KernelContext&) {},
             .effect = Effect::ReadsVariables});
}

void registerWriters(OpRegistry& ops) {
    ops.add({.name = "Assign",
             .inputs = "ref: Ref(T), value: T",
             .outputs = "output_ref: Ref(T)",
             .attributes = "T: type, validate_shape: bool = true, use_locking: bool = true",
             .summary = "Gives a variable a new value.",
             .infer = inferAssign,
             .kernel = runAssign,
             .effect = Effect::WritesVariables});
    ops.add({.name = "AssignVariableOp",
             .inputs = "resource: resource, value: dtype",
             .attributes = "dtype: type, validate_shape: bool = false",
             .summary = "Gives a variable a new value.",
             .infer = inferAssign,
             .kernel = runAssign,
             .effect = Effect::WritesVariables});
    for (const auto& [name, input] :
         {std::pair{"CountUpTo", "ref: Ref(T)"}, {"ResourceCountUpTo", "resource: resource"}}) {
        ops.add({.name = name,
                 .inputs = input,
                 .outputs = "output: T",
                 .attributes = "limit: int, T: type",
                 .summary = "Gives a counter's value and adds one to it, until it reaches a limit.",
                 .infer = inferScalars,
                 .kernel = runCountUpTo,
                 .effect = Effect::WritesVariables});
    }
}

}  // namespace

void registerVariableOps(OpRegistry& ops) {
    registerDeclarations(ops);
    registerReaders(ops);
    registerWriters(ops);
}

}  // namespace tensorscope
