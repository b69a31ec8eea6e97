#include "core/graph/state.h"
#include "core/ops/arguments.h"
#include "core/ops/state/row_adder.h"
#include "core/tensor/value_text.h"

#include <chrono>

// Assertions hold. What would print, log or lock runs without doing so, since any tensor can be looked at anyway.

namespace tensorscope {
namespace {

void inferAssert(InferContext& c) {
    expectRank(c, 0, 0);
}

std::string firstElements(const Tensor& tensor, Index limit) {
    const Index shown = limit < 0 ? tensor.count() : std::min(limit, tensor.count());
    std::string text;
    for (Index i = 0; i < shown; ++i) {
        text += (i > 0 ? " " : "") + elementText(tensor, i);
    }
    return shown < tensor.count() ? text + "..." : text;
}

void runAssert(KernelContext& c) {
    if (c.input(0).only<bool>()) {
        return;
    }
    std::string data;
    for (int i = 1; i < c.inputCount(); ++i) {
        data += fmt::format(" [{}]", firstElements(c.input(i), c.node().integer("summarize")));
    }
    fail("assertion failed:{}", data);
}

void runAbort(KernelContext& c) {
    fail("the graph asks to stop: {}", c.node().text("error_msg"));
}

void runTimestamp(KernelContext& c) {
    const std::chrono::duration<double> sinceEpoch = std::chrono::system_clock::now().time_since_epoch();
    c.setOutput(0, Tensor::scalar(sinceEpoch.count()));
}

void passOn(KernelContext& c) {
    c.setOutput(0, c.takeInput(0));
}

void doNothing(KernelContext& /*c*/) {}

/// No bytes are a valid Summary message.
void giveEmptySummary(KernelContext& c) {
    c.makeOutput(0);
}

void giveHandle(KernelContext& c) {
    c.setOutput(0, makeHandle(resourceKey(c.node())));
}

void registerSummaries(OpRegistry& ops) {
    const RowAdder add(ops, Effect::None);
    add({"ScalarSummary"}, "tags: string, values: T", "summary: string", "T: type",
        "A summary of scalars for TensorBoard, left empty.", inferScalars, giveEmptySummary);
    add({"HistogramSummary"}, "tag: string, values: T", "summary: string", "T: type = float32",
        "A summary of a histogram for TensorBoard, left empty.", inferScalars, giveEmptySummary);
    add({"ImageSummary"}, "tag: string, tensor: T", "summary: string",
        "max_images: int = 3, T: type = float32, bad_color: tensor", "A summary of images for TensorBoard, left empty.",
        inferScalars, giveEmptySummary);
    add({"AudioSummary"}, "tag: string, tensor: float32", "summary: string", "sample_rate: float, max_outputs: int = 3",
        "A summary of sounds for TensorBoard, left empty.", inferScalars, giveEmptySummary);
    add({"AudioSummaryV2"}, "tag: string, tensor: float32, sample_rate: float32", "summary: string",
        "max_outputs: int = 3", "A summary of sounds for TensorBoard, left empty.", inferScalars, giveEmptySummary);
    add({"TensorSummary"}, "tensor: T", "summary: string",
        "T: type, description: string = '', labels: list(string) = [], display_name: string = ''",
        "A summary of a tensor for TensorBoard, left empty.", inferScalars, giveEmptySummary);
    add({"TensorSummaryV2"}, "tag: string, tensor: T, serialized_summary_metadata: string", "summary: string",
        "T: type", "A summary of a tensor for TensorBoard, left empty.", inferScalars, giveEmptySummary);
    add({"MergeSummary"}, "inputs: N*string", "summary: string", "N: int",
        "A summary of other summaries for TensorBoard, left empty.", inferScalars, giveEmptySummary);

    const RowAdder addWriter(ops, Effect::Stateful);
    addWriter({"SummaryWriter"}, "", "writer: resource", "shared_name: string = '', container: string = ''",
              "A handle to a log for TensorBoard.", inferScalars, giveHandle);
    addWriter({"CreateSummaryFileWriter"},
              "writer: resource, logdir: string, max_queue: int32, flush_millis: int32, "
              "filename_suffix: string",
              "", "", "Would start a log, and does nothing.", nullptr, doNothing);
    addWriter({"CreateSummaryDbWriter"},
              "writer: resource, db_uri: string, experiment_name: string, run_name: string, user_name: string", "", "",
              "Would start a log, and does nothing.", nullptr, doNothing);
    addWriter({"WriteSummary"}, "writer: resource, step: int64, tensor: T, tag: string, summary_metadata: string", "",
              "T: type", "Would write to a log, and does nothing.", nullptr, doNothing);
    addWriter({"WriteScalarSummary"}, "writer: resource, step: int64, tag: string, value: T", "", "T: type",
              "Would write to a log, and does nothing.", nullptr, doNothing);
    addWriter({"WriteHistogramSummary"}, "writer: resource, step: int64, tag: string, values: T", "",
              "T: type = float32", "Would write to a log, and does nothing.", nullptr, doNothing);
    addWriter({"WriteImageSummary"}, "writer: resource, step: int64, tag: string, tensor: T, bad_color: uint8", "",
              "max_images: int = 3, T: type = float32", "Would write to a log, and does nothing.", nullptr, doNothing);
    addWriter({"WriteAudioSummary"},
              "writer: resource, step: int64, tag: string, tensor: float32, sample_rate: float32", "",
              "max_outputs: int = 3", "Would write to a log, and does nothing.", nullptr, doNothing);
    addWriter({"WriteGraphSummary", "WriteRawProtoSummary"}, "writer: resource, step: int64, tensor: string", "", "",
              "Would write to a log, and does nothing.", nullptr, doNothing);
    addWriter({"ImportEvent"}, "writer: resource, event: string", "", "", "Would write to a log, and does nothing.",
              nullptr, doNothing);
    addWriter({"FlushSummaryWriter", "CloseSummaryWriter"}, "writer: resource", "", "",
              "Would write to a log, and does nothing.", nullptr, doNothing);
}

}  // namespace

void registerDiagnosticOps(OpRegistry& ops) {
    registerSummaries(ops);

    const RowAdder add(ops, Effect::Stateful);
    add({"Assert"}, "condition: bool, data: T", "", "T: list(type), summarize: int = 3",
        "Stops the run unless a condition holds.", inferAssert, runAssert);
    add({"Abort"}, "", "", "error_msg: string = '', exit_without_error: bool = false", "Stops the run.", nullptr,
        runAbort);
    add({"Timestamp"}, "", "ts: float64", "", "The seconds since 1970.", inferScalars, runTimestamp);
    add({"PrintV2"}, "input: string", "", "output_stream: string = 'stderr', end: string = '\n'",
        "Would print a text, and does nothing.", nullptr, doNothing);
    add({"MutexV2"}, "", "resource: resource", "container: string = '', shared_name: string = ''",
        "A lock, which is always free since ops run one at a time.", inferScalars, giveHandle);
    add({"MutexLock"}, "mutex: resource", "mutex_lock: variant", "", "Takes a lock.", inferScalars,
        [](KernelContext& c) { c.makeOutput(0); });
    add({"ConsumeMutexLock"}, "mutex_lock: variant", "", "", "Gives a lock back.", nullptr, doNothing);

    const RowAdder addPure(ops, Effect::None);
    addPure({"Print"}, "input: T, data: U", "output: T",
            "T: type, U: list(type), message: string = '', first_n: int = -1, summarize: int = 3",
            "Passes its input on, without printing.", inferSameShape, passOn);
    addPure({"DebugIdentity"}, "input: T", "output: T",
            "T: type, device_name: string = '', tensor_name: string = '', debug_urls: list(string) = [], "
            "gated_grpc: bool = false",
            "Passes its input on, without telling a debugger.", inferSameShape, passOn);
    addPure({"DebugIdentityV2"}, "input: T", "output: T",
            "T: type, tfdbg_context_id: string = '', op_name: string = '', output_slot: int = -1, "
            "tensor_debug_mode: int = -1, debug_urls: list(string) = [], circular_buffer_size: int = 1000, "
            "tfdbg_run_id: string = ''",
            "Passes its input on, without telling a debugger.", inferSameShape, passOn);
    addPure({"DebugIdentityV3"}, "input: T", "output: T",
            "T: type, device_name: string = '', tensor_name: string = '', io_of_node: string = '', "
            "is_input: bool = false, io_index: int = -1, debug_urls: list(string) = [], "
            "gated_grpc: bool = false",
            "Passes its input on, without telling a debugger.", inferSameShape, passOn);
    addPure({"DebugGradientIdentity"}, "input: T", "output: T", "T: type",
            "Passes its input on, without telling a debugger.", inferSameShape, passOn);
}

}  // namespace tensorscope
