#include "core/base/error.h"
#include "core/graph/infer_context.h"
#include "core/graph/op_registry.h"

namespace tensorscope {
namespace {

void inferSwitch(InferContext& c) {
    c.shape(1).withRank(0);
    c.output(0) = c.output(1) = c.fact(0);
}

void inferMerge(InferContext& c) {
    c.output(0) = c.fact(0);
    for (int i = 1; i < c.inputCount(); ++i) {
        c.output(0) = either(c.output(0), c.fact(i));
    }
    c.setShape(1, {});
}

void inferPassedOn(InferContext& c) {
    c.output(0) = c.fact(0);
}

}  // namespace

/// TensorFlow 1's control flow. These rows have no kernels: a Plan routes the values itself.
void registerRoutingOps(OpRegistry& ops) {
    const auto addWithRefForm = [&](OpDef row, std::string_view name, std::string_view inputs,
                                    std::string_view outputs) {
        ops.add(row);
        row.name = name;
        row.inputs = inputs;
        row.outputs = outputs;
        ops.add(row);
    };
    addWithRefForm({.name = "Switch",
                    .inputs = "data: T, pred: bool",
                    .outputs = "output_false: T, output_true: T",
                    .attributes = "T: type",
                    .summary = "Sends its input down one of two branches.",
                    .infer = inferSwitch,
                    .routing = Routing::Switch},
                   "RefSwitch", "data: Ref(T), pred: bool", "output_false: Ref(T), output_true: Ref(T)");
    addWithRefForm({.name = "Merge",
                    .inputs = "inputs: N*T",
                    .outputs = "output: T, value_index: int32",
                    .attributes = "T: type, N: int",
                    .summary = "Passes on the input whose branch was taken.",
                    .infer = inferMerge,
                    .routing = Routing::Merge},
                   "RefMerge", "inputs: N*Ref(T)", "output: Ref(T), value_index: int32");
    addWithRefForm(
        {.name = "Enter",
         .inputs = "data: T",
         .outputs = "output: T",
         .attributes = "T: type, frame_name: string, is_constant: bool = false, parallel_iterations: int = 10",
         .summary = "Brings a value into a loop.",
         .infer = inferPassedOn,
         .routing = Routing::Enter},
        "RefEnter", "data: Ref(T)", "output: Ref(T)");
    addWithRefForm({.name = "Exit",
                    .inputs = "data: T",
                    .outputs = "output: T",
                    .attributes = "T: type",
                    .summary = "Takes a value out of a loop.",
                    .infer = inferPassedOn,
                    .routing = Routing::Exit},
                   "RefExit", "data: Ref(T)", "output: Ref(T)");
    addWithRefForm({.name = "NextIteration",
                    .inputs = "data: T",
                    .outputs = "output: T",
                    .attributes = "T: type",
                    .summary = "Hands a value to a loop's next iteration.",
                    .infer = inferPassedOn,
                    .routing = Routing::NextIteration},
                   "RefNextIteration", "data: Ref(T)", "output: Ref(T)");
    ops.add({.name = "LoopCond",
             .inputs = "input: bool",
             .outputs = "output: bool",
             .summary = "Decides whether a loop goes on.",
             .infer = inferScalars,
             .routing = Routing::LoopCond});
    ops.add({.name = "ControlTrigger",
             .summary = "Waits for its control inputs, also those in untaken branches.",
             .routing = Routing::ControlTrigger});
}

}  // namespace tensorscope
