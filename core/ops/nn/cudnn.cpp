#include "core/graph/op_registry.h"

// Keras saves a GPU version of each recurrent layer beside the one that we run. These rows have no kernel; they
// give the names of the outputs, without which a function that holds such an op could not be shown.
namespace tensorscope {
namespace {

constexpr std::string_view commonAttributes =
    "T: type, rnn_mode: string = 'lstm', input_mode: string = 'linear_input', "
    "direction: string = 'unidirectional', dropout: float = 0, seed: int = 0, seed2: int = 0";

OpDef forwardRow(std::string_view name, std::string_view inputs, std::string_view outputs) {
    return {.name = name,
            .inputs = inputs,
            .outputs = outputs,
            .attributes = commonAttributes,
            .summary = "A recurrent network that runs only on a GPU.",
            .effect = Effect::Stateful};
}

OpDef backwardRow(std::string_view name, std::string_view inputs) {
    OpDef row =
        forwardRow(name, inputs, "input_backprop: T, input_h_backprop: T, input_c_backprop: T, params_backprop: T");
    row.summary = "The gradient of a recurrent network that runs only on a GPU.";
    return row;
}

}  // namespace

void registerCudnnOps(OpRegistry& ops) {
    constexpr std::string_view inputs = "input: T, input_h: T, input_c: T, params: T";
    constexpr std::string_view laterOutputs =
        "output: T, output_h: T, output_c: T, reserve_space: T, host_reserved: int8";
    ops.add(forwardRow("CudnnRNN", inputs, "output: T, output_h: T, output_c: T, reserve_space: T"));
    ops.add(forwardRow("CudnnRNNV2", inputs, laterOutputs));
    ops.add(
        forwardRow("CudnnRNNV3", "input: T, input_h: T, input_c: T, params: T, sequence_lengths: int32", laterOutputs));
    ops.add(backwardRow("CudnnRNNBackprop",
                        "input: T, input_h: T, input_c: T, params: T, output: T, output_h: T, output_c: T, "
                        "output_backprop: T, output_h_backprop: T, output_c_backprop: T, reserve_space: T"));
    ops.add(backwardRow("CudnnRNNBackpropV2",
                        "input: T, input_h: T, input_c: T, params: T, output: T, output_h: T, output_c: T, "
                        "output_backprop: T, output_h_backprop: T, output_c_backprop: T, reserve_space: T, "
                        "host_reserved: int8"));
    ops.add(backwardRow("CudnnRNNBackpropV3",
                        "input: T, input_h: T, input_c: T, params: T, sequence_lengths: int32, output: T, "
                        "output_h: T, output_c: T, output_backprop: T, output_h_backprop: T, output_c_backprop: T, "
                        "reserve_space: T, host_reserved: int8"));
}

}  // namespace tensorscope
