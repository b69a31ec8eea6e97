#include "core/ops/arguments.h"
#include "core/ops/state/row_adder.h"

// Queues and readers never run. Their rows say what the tensors are that the user can feed in their place.

namespace tensorscope {
namespace {

/// A longer chain of facts could not be compared or destroyed within the stack.
constexpr std::size_t mostDescribedComponents = 1000;

/// A queue's content is its first component, whose content is the next, and so on.
void inferQueue(InferContext& c) {
    c.setShape(0, {});
    const std::span<const Shape> shapes = c.node().shapes("shapes");
    std::shared_ptr<const Fact> components;
    for (std::size_t i = std::min(shapes.size(), mostDescribedComponents); i > 0; --i) {
        components = std::make_shared<Fact>(Fact{.shape = shapes[i - 1], .content = components});
    }
    c.output(0).content = components;
}

/// Its first component is a priority, which `shapes` leaves out.
void inferPriorityQueue(InferContext& c) {
    inferQueue(c);
    c.output(0).content = std::make_shared<Fact>(Fact{.shape = {}, .content = c.output(0).content});
}

void setComponentShapes(InferContext& c, const Shape& batch) {
    const Fact* component = c.fact(0).content.get();
    for (int i = 0; i < c.outputCount() && component != nullptr; ++i) {
        c.setShape(i, batch + component->shape);
        component = component->content.get();
    }
}

void inferDequeue(InferContext& c) {
    setComponentShapes(c, {});
}

void inferDequeueMany(InferContext& c) {
    setComponentShapes(c, {c.index(1).value_or(unknownSize)});
}

void inferDequeueUpTo(InferContext& c) {
    setComponentShapes(c, {unknownSize});
}

void inferVectors(InferContext& c) {
    setAllShapes(c, {unknownSize});
}

void inferRecordBatch(InferContext& c) {
    c.setShape(0, {c.node().integer("batch_size")});
}

void registerQueues(const RowAdder& add) {
    add({"FIFOQueue", "FIFOQueueV2"}, "", "handle: resource",
        "component_types: list(type), shapes: list(shape) = [], capacity: int = -1, "
        "container: string = '', shared_name: string = ''",
        "A queue: first in, first out.", inferQueue);
    add({"PaddingFIFOQueue", "PaddingFIFOQueueV2"}, "", "handle: resource",
        "component_types: list(type), shapes: list(shape) = [], capacity: int = -1, "
        "container: string = '', shared_name: string = ''",
        "A queue that pads its elements to batch them.", inferQueue);
    add({"RandomShuffleQueue", "RandomShuffleQueueV2"}, "", "handle: resource",
        "component_types: list(type), shapes: list(shape) = [], capacity: int = -1, "
        "min_after_dequeue: int = 0, seed: int = 0, seed2: int = 0, container: string = '', "
        "shared_name: string = ''",
        "A queue that gives its elements in a random order.", inferQueue);
    add({"PriorityQueue", "PriorityQueueV2"}, "", "handle: resource",
        "component_types: list(type) = [], shapes: list(shape), capacity: int = -1, "
        "container: string = '', shared_name: string = ''",
        "A queue sorted by its first component.", inferPriorityQueue);
    add({"QueueEnqueue", "QueueEnqueueV2", "QueueEnqueueMany", "QueueEnqueueManyV2"},
        "handle: resource, components: Tcomponents", "", "Tcomponents: list(type), timeout_ms: int = -1",
        "Puts elements into a queue.");
    add({"QueueDequeue", "QueueDequeueV2"}, "handle: resource", "components: component_types",
        "component_types: list(type), timeout_ms: int = -1", "Takes one element from a queue.", inferDequeue);
    add({"QueueDequeueMany", "QueueDequeueManyV2"}, "handle: resource, n: int32", "components: component_types",
        "component_types: list(type), timeout_ms: int = -1", "Takes a batch of n elements from a queue.",
        inferDequeueMany);
    add({"QueueDequeueUpTo", "QueueDequeueUpToV2"}, "handle: resource, n: int32", "components: component_types",
        "component_types: list(type), timeout_ms: int = -1", "Takes a batch of at most n elements from a queue.",
        inferDequeueUpTo);
    add({"QueueSize", "QueueSizeV2"}, "handle: resource", "size: int32", "", "The number of elements in a queue.",
        inferScalars);
    add({"QueueClose", "QueueCloseV2"}, "handle: resource", "", "cancel_pending_enqueues: bool = false",
        "Says that a queue will get no more elements.");
    add({"QueueIsClosed", "QueueIsClosedV2"}, "handle: resource", "is_closed: bool", "", "Whether a queue is closed.",
        inferScalars);
    add({"Stage"}, "values: dtypes", "",
        "capacity: int = 0, memory_limit: int = 0, dtypes: list(type), container: string = '', "
        "shared_name: string = ''",
        "Puts tensors into a staging area.");
    add({"Unstage"}, "", "values: dtypes",
        "capacity: int = 0, memory_limit: int = 0, dtypes: list(type), container: string = '', "
        "shared_name: string = ''",
        "Takes tensors from a staging area.");
    add({"StageSize"}, "", "size: int32",
        "capacity: int = 0, memory_limit: int = 0, dtypes: list(type), container: string = '', "
        "shared_name: string = ''",
        "The number of elements in a staging area.", inferScalars);
    add({"StageClear"}, "", "",
        "capacity: int = 0, memory_limit: int = 0, dtypes: list(type), container: string = '', "
        "shared_name: string = ''",
        "Empties a staging area.");
}

void registerReaders(const RowAdder& add) {
    add({"WholeFileReader", "WholeFileReaderV2"}, "", "reader_handle: resource",
        "container: string = '', shared_name: string = ''", "A reader whose records are whole files.", inferScalars);
    add({"IdentityReader", "IdentityReaderV2"}, "", "reader_handle: resource",
        "container: string = '', shared_name: string = ''", "A reader whose records are the names that it is given.",
        inferScalars);
    add({"TextLineReader", "TextLineReaderV2"}, "", "reader_handle: resource",
        "skip_header_lines: int = 0, container: string = '', shared_name: string = ''",
        "A reader of the lines of text files.", inferScalars);
    add({"TFRecordReader", "TFRecordReaderV2"}, "", "reader_handle: resource",
        "container: string = '', shared_name: string = '', compression_type: string = ''",
        "A reader of TFRecord files.", inferScalars);
    add({"FixedLengthRecordReader"}, "", "reader_handle: resource",
        "header_bytes: int = 0, record_bytes: int, footer_bytes: int = 0, hop_bytes: int = 0, "
        "container: string = '', shared_name: string = ''",
        "A reader of records that have one length.", inferScalars);
    add({"FixedLengthRecordReaderV2"}, "", "reader_handle: resource",
        "header_bytes: int = 0, record_bytes: int, footer_bytes: int = 0, hop_bytes: int = 0, "
        "container: string = '', shared_name: string = '', encoding: string = ''",
        "A reader of records that have one length.", inferScalars);
    add({"ReaderRead", "ReaderReadV2"}, "reader_handle: resource, queue_handle: resource", "key: string, value: string",
        "", "A reader's next record, and its key.", inferScalars);
    add({"ReaderReadUpTo", "ReaderReadUpToV2"}, "reader_handle: resource, queue_handle: resource, num_records: int64",
        "keys: string, values: string", "", "A reader's next records, and their keys.", inferVectors);
    add({"ReaderNumRecordsProduced", "ReaderNumRecordsProducedV2"}, "reader_handle: resource",
        "records_produced: int64", "", "How many records a reader has given.", inferScalars);
    add({"ReaderNumWorkUnitsCompleted", "ReaderNumWorkUnitsCompletedV2"}, "reader_handle: resource",
        "units_completed: int64", "", "How many files a reader has finished.", inferScalars);
    add({"ReaderReset", "ReaderResetV2"}, "reader_handle: resource", "", "", "Makes a reader start again.");
    add({"ReaderSerializeState", "ReaderSerializeStateV2"}, "reader_handle: resource", "state: string", "",
        "A reader's position, as a string.", inferScalars);
    add({"ReaderRestoreState", "ReaderRestoreStateV2"}, "reader_handle: resource, state: string", "", "",
        "Moves a reader to a saved position.");
    add({"RecordInput"}, "", "records: string",
        "file_pattern: string, file_random_seed: int = 301, file_shuffle_shift_ratio: float = 0, "
        "file_buffer_size: int = 10000, file_parallelism: int = 16, batch_size: int = 32, "
        "compression_type: string = ''",
        "A batch of random records from TFRecord files.", inferRecordBatch);
    add({"MatchingFiles"}, "pattern: string", "filenames: string", "", "The paths that match a pattern.", inferVectors);
}

}  // namespace

void registerQueueOps(OpRegistry& ops) {
    const RowAdder add(ops, Effect::InputPipeline);
    registerQueues(add);
    registerReaders(add);
}

}  // namespace tensorscope
