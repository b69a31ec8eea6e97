#include "core/graph/state.h"
#include "core/ops/arguments.h"
#include "core/ops/state/row_adder.h"

// The ops that reach outside a run. Only a file in the model's own folder can be read; the rest are refused.

namespace tensorscope {
namespace {

void inferFromScalars(InferContext& c) {
    expectScalarsFrom(c, 0);
    inferScalars(c);
}

void runReadFile(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(c.state().readAsset(c.input(0).only<std::string>())));
}

void runShardedFilename(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(fmt::format("{}-{:05}-of-{:05}", c.input(0).only<std::string>(), c.input(1).toIndex(),
                                              c.input(2).toIndex())));
}

void runShardedFilespec(KernelContext& c) {
    c.setOutput(
        0, Tensor::scalar(fmt::format("{}-{:?<5}-of-{:05}", c.input(0).only<std::string>(), "", c.input(1).toIndex())));
}

void registerRefused(const RowAdder& add) {
    add({"WriteFile"}, "filename: string, contents: string", "", "", "Writes a file.");
    add({"Save"}, "filename: string, tensor_names: string, data: T", "", "T: list(type)",
        "Writes tensors to a checkpoint.");
    add({"SaveSlices"}, "filename: string, tensor_names: string, shapes_and_slices: string, data: T", "",
        "T: list(type)", "Writes tensors to a checkpoint.");
    add({"SaveV2"}, "prefix: string, tensor_names: string, shape_and_slices: string, tensors: dtypes", "",
        "dtypes: list(type)", "Writes tensors to a checkpoint.");
    add({"MergeV2Checkpoints"}, "checkpoint_prefixes: string, destination_prefix: string", "",
        "delete_old_dirs: bool = true, allow_missing_files: bool = false", "Joins the shards of a checkpoint.");
    add({"DatasetToTFRecord"}, "input_dataset: variant, filename: string, compression_type: string", "", "",
        "Writes a dataset to files.");
    add({"SaveDataset"}, "input_dataset: variant, path: string, shard_func_other_args: Tshard_func_args", "",
        "compression: string = '', shard_func: func, use_shard_func: bool = true, "
        "Tshard_func_args: list(type)",
        "Writes a dataset to files.");
    add({"ImmutableConst"}, "", "tensor: dtype", "dtype: type, shape: shape, memory_region_name: string",
        "A tensor mapped from a file.", inferDeclaredShape);
    add({"PyFunc", "PyFuncStateless"}, "input: Tin", "output: Tout", "token: string, Tin: list(type), Tout: list(type)",
        "Calls a Python function.");
    add({"EagerPyFunc"}, "input: Tin", "output: Tout",
        "token: string, is_async: bool = false, Tin: list(type), Tout: list(type)", "Calls a Python function.");
    add({"RemoteCall"}, "target: string, args: Tin", "output: Tout", "Tin: list(type), Tout: list(type), f: func",
        "Calls a function on another device.");
    add({"Send", "_Send", "_HostSend"}, "tensor: T", "",
        "T: type, tensor_name: string, send_device: string, send_device_incarnation: int, "
        "recv_device: string, client_terminated: bool = false",
        "Sends a tensor to another device.");
    add({"Recv", "_Recv", "_HostRecv"}, "", "tensor: tensor_type",
        "tensor_type: type, tensor_name: string, send_device: string, send_device_incarnation: int, "
        "recv_device: string, client_terminated: bool = false",
        "Receives a tensor from another device.");
    add({"CollectiveReduce"}, "input: T", "data: T",
        "T: type, group_size: int, group_key: int, instance_key: int, merge_op: string, "
        "final_op: string, subdiv_offsets: list(int), wait_for: list(int) = [], "
        "communication_hint: string = 'auto', timeout_seconds: float = 0",
        "Combines the tensors of several devices.", inferSameShape);
    add({"CollectiveReduceV2"},
        "input: T, group_size: int32, group_key: int32, instance_key: int32, "
        "ordering_token: Nordering_token*resource",
        "data: T",
        "T: type, merge_op: string, final_op: string, communication_hint: string = 'auto', "
        "timeout_seconds: float = 0, is_stateless: bool = false, Nordering_token: int = 0, "
        "max_subdivs_per_device: int = -1",
        "Combines the tensors of several devices.", inferSameShape);
    add({"NcclAllReduce"}, "input: T", "data: T", "reduction: string, T: type, num_devices: int, shared_name: string",
        "Combines the tensors of several devices.", inferSameShape);
    add({"CollectiveGather"}, "input: T", "data: T",
        "T: type, group_size: int, group_key: int, instance_key: int, shape: shape, "
        "communication_hint: string = 'auto', timeout_seconds: float = 0",
        "Joins the tensors of several devices.");
    add({"CollectiveGatherV2"},
        "input: T, group_size: int32, group_key: int32, instance_key: int32, "
        "ordering_token: Nordering_token*resource",
        "data: T",
        "T: type, communication_hint: string = 'auto', timeout_seconds: float = 0, "
        "is_stateless: bool = false, Nordering_token: int = 0",
        "Joins the tensors of several devices.");
    add({"CollectiveBcastSend"}, "input: T", "data: T",
        "T: type, group_size: int, group_key: int, instance_key: int, shape: shape, "
        "communication_hint: string = 'auto', timeout_seconds: float = 0",
        "Sends a tensor to several devices.", inferSameShape);
    add({"CollectiveBcastSendV2"}, "input: T, group_size: int32, group_key: int32, instance_key: int32", "data: T",
        "T: type, communication_hint: string = 'auto', timeout_seconds: float = 0",
        "Sends a tensor to several devices.", inferSameShape);
    add({"CollectiveBcastRecv"}, "", "data: T",
        "T: type, group_size: int, group_key: int, instance_key: int, shape: shape, "
        "communication_hint: string = 'auto', timeout_seconds: float = 0",
        "Receives a tensor that was sent to several devices.");
    add({"CollectiveBcastRecvV2"}, "group_size: int32, group_key: int32, instance_key: int32, shape: Tshape", "data: T",
        "T: type, Tshape: type = int32, communication_hint: string = 'auto', timeout_seconds: float = 0",
        "Receives a tensor that was sent to several devices.");
}

}  // namespace

void registerOutsideOps(OpRegistry& ops) {
    registerRefused(RowAdder(ops, Effect::Unsafe));

    const RowAdder addPure(ops, Effect::None);
    addPure({"ShardedFilename"}, "basename: string, shard: int32, num_shards: int32", "filename: string", "",
            "The name of one shard of a checkpoint.", inferFromScalars, runShardedFilename);
    addPure({"ShardedFilespec"}, "basename: string, num_shards: int32", "filename: string", "",
            "A pattern for the names of a checkpoint's shards.", inferFromScalars, runShardedFilespec);

    const RowAdder addReader(ops, Effect::Stateful);
    addReader({"ReadFile"}, "filename: string", "contents: string", "", "The bytes of a file in the model's folder.",
              inferFromScalars, runReadFile);
    // These have no kernels: opening a model follows them to bind its checkpoint to its variables.
    addReader({"Restore"}, "file_pattern: string, tensor_name: string", "tensor: dt",
              "dt: type, preferred_shard: int = -1", "Reads tensors from a checkpoint.");
    addReader({"RestoreSlice"}, "file_pattern: string, tensor_name: string, shape_and_slice: string", "tensor: dt",
              "dt: type, preferred_shard: int = -1", "Reads tensors from a checkpoint.");
    addReader({"RestoreV2"}, "prefix: string, tensor_names: string, shape_and_slices: string", "tensors: dtypes",
              "dtypes: list(type)", "Reads tensors from a checkpoint.");
}

}  // namespace tensorscope
