#include "core/graph/infer_context.h"
#include "core/ops/state/row_adder.h"

// Datasets and iterators never run. Their rows say what the tensors are that the user can feed in their place.

namespace tensorscope {
namespace {

void addDataset(const RowAdder& add, std::initializer_list<std::string_view> names, std::string_view inputs,
                std::string_view attributes, std::string_view summary) {
    add(names, inputs, "handle: variant", attributes, summary, inferScalars);
}

void registerIterators(const RowAdder& add) {
    add({"Iterator", "IteratorV2"}, "", "handle: resource",
        "shared_name: string, container: string, output_types: list(type), output_shapes: list(shape)",
        "A position in a dataset.", inferScalars);
    add({"AnonymousIterator", "AnonymousIteratorV3"}, "", "handle: resource",
        "output_types: list(type), output_shapes: list(shape)", "A position in a dataset.", inferScalars);
    add({"AnonymousIteratorV2"}, "", "handle: resource, deleter: variant",
        "output_types: list(type), output_shapes: list(shape)", "A position in a dataset.", inferScalars);
    add({"OneShotIterator"}, "", "handle: resource",
        "dataset_factory: func, output_types: list(type), output_shapes: list(shape), "
        "container: string = '', shared_name: string = ''",
        "A position in the dataset that a function makes.", inferScalars);
    add({"MakeIterator"}, "dataset: variant, iterator: resource", "", "",
        "Puts an iterator at the start of a dataset.");
    add({"InitializeTableFromDataset"}, "table_handle: resource, dataset: variant", "", "",
        "Fills a table from a dataset.");
    add({"DeleteIterator"}, "handle: resource, deleter: variant", "", "", "Discards an iterator.");
    add({"IteratorGetNext", "IteratorGetNextSync"}, "iterator: resource", "components: output_types",
        "output_types: list(type), output_shapes: list(shape)", "A dataset's next element.", inferComponents);
    add({"IteratorGetNextAsOptional"}, "iterator: resource", "optional: variant",
        "output_types: list(type), output_shapes: list(shape)", "A dataset's next element, if it has one.",
        inferScalars);
    add({"IteratorToStringHandle"}, "resource_handle: resource", "string_handle: string", "",
        "A string that names an iterator.", inferScalars);
    add({"IteratorFromStringHandle", "IteratorFromStringHandleV2"}, "string_handle: string",
        "resource_handle: resource", "output_types: list(type) = [], output_shapes: list(shape) = []",
        "The iterator that a string names.", inferScalars);
    add({"SerializeIterator"}, "resource_handle: resource", "serialized: variant", "external_state_policy: int = 0",
        "An iterator's position, to be saved.");
    add({"DeserializeIterator"}, "resource_handle: resource, serialized: variant", "", "",
        "Moves an iterator to a saved position.");
    add({"DatasetToSingleElement"}, "dataset: variant", "components: output_types",
        "output_types: list(type), output_shapes: list(shape), metadata: string = ''", "A dataset's only element.",
        inferComponents);
    add({"ReduceDataset"}, "input_dataset: variant, initial_state: Tstate, other_arguments: Targuments",
        "components: output_types",
        "f: func, Tstate: list(type), Targuments: list(type), output_types: list(type), "
        "output_shapes: list(shape), use_inter_op_parallelism: bool = true, metadata: string = ''",
        "A dataset's elements, folded by a function.", inferComponents);
    add({"DatasetCardinality"}, "input_dataset: variant", "cardinality: int64", "cardinality_options: string = ''",
        "The number of elements in a dataset.", inferScalars);
    add({"DummySeedGenerator", "DummyMemoryCache"}, "", "handle: resource", "", "A stand-in for a dataset's state.",
        inferScalars);
}

void registerSources(const RowAdder& add) {
    addDataset(add, {"TensorDataset"}, "components: Toutput_types",
               "Toutput_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset of one element.");
    addDataset(add, {"TensorSliceDataset"}, "components: Toutput_types",
               "Toutput_types: list(type), output_shapes: list(shape), is_files: bool = false, "
               "metadata: string = '', replicate_on_split: bool = false",
               "A dataset of the rows of tensors.");
    addDataset(add, {"RangeDataset"}, "start: int64, stop: int64, step: int64",
               "output_types: list(type), output_shapes: list(shape), metadata: string = '', "
               "replicate_on_split: bool = false",
               "A dataset of evenly spaced integers.");
    addDataset(add, {"GeneratorDataset"},
               "init_func_other_args: Tinit_func_args, next_func_other_args: Tnext_func_args, "
               "finalize_func_other_args: Tfinalize_func_args",
               "init_func: func, next_func: func, finalize_func: func, Tinit_func_args: list(type), "
               "Tnext_func_args: list(type), Tfinalize_func_args: list(type), output_types: list(type), "
               "output_shapes: list(shape), metadata: string = ''",
               "A dataset whose elements a function makes.");
    addDataset(add, {"TextLineDataset"}, "filenames: string, compression_type: string, buffer_size: int64",
               "metadata: string = ''", "A dataset of the lines of text files.");
    addDataset(add, {"TFRecordDataset"}, "filenames: string, compression_type: string, buffer_size: int64",
               "metadata: string = ''", "A dataset of the records in TFRecord files.");
    addDataset(add, {"TFRecordDatasetV2"},
               "filenames: string, compression_type: string, buffer_size: int64, byte_offsets: int64",
               "metadata: string = ''", "A dataset of the records in TFRecord files.");
    addDataset(add, {"FixedLengthRecordDataset"},
               "filenames: string, header_bytes: int64, record_bytes: int64, footer_bytes: int64, "
               "buffer_size: int64",
               "metadata: string = ''", "A dataset of records that have one length.");
    addDataset(add, {"FixedLengthRecordDatasetV2"},
               "filenames: string, header_bytes: int64, record_bytes: int64, footer_bytes: int64, "
               "buffer_size: int64, compression_type: string",
               "metadata: string = ''", "A dataset of records that have one length.");
}

void registerArrangements(const RowAdder& add) {
    addDataset(add, {"BatchDataset"}, "input_dataset: variant, batch_size: int64",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''", "A dataset in batches.");
    addDataset(add, {"BatchDatasetV2"}, "input_dataset: variant, batch_size: int64, drop_remainder: bool",
               "parallel_copy: bool = false, output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "A dataset in batches.");
    addDataset(add, {"PaddedBatchDataset"},
               "input_dataset: variant, batch_size: int64, padded_shapes: N*int64, "
               "padding_values: Toutput_types",
               "Toutput_types: list(type), output_shapes: list(shape), N: int, metadata: string = ''",
               "A dataset in padded batches.");
    addDataset(add, {"PaddedBatchDatasetV2"},
               "input_dataset: variant, batch_size: int64, padded_shapes: N*int64, "
               "padding_values: Toutput_types, drop_remainder: bool",
               "parallel_copy: bool = false, Toutput_types: list(type), output_shapes: list(shape), N: int, "
               "metadata: string = ''",
               "A dataset in padded batches.");
    addDataset(add, {"UnbatchDataset"}, "input_dataset: variant",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "The rows of a dataset's elements.");
    addDataset(add, {"RepeatDataset"}, "input_dataset: variant, count: int64",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset, several times over.");
    addDataset(add, {"ShuffleDataset"}, "input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64",
               "reshuffle_each_iteration: bool = true, output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "A dataset in a random order.");
    addDataset(add, {"ShuffleDatasetV2"}, "input_dataset: variant, buffer_size: int64, seed_generator: resource",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset in a random order.");
    addDataset(add, {"ShuffleDatasetV3"},
               "input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64, seed_generator: resource",
               "reshuffle_each_iteration: bool = true, output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "A dataset in a random order.");
    addDataset(add, {"ShuffleAndRepeatDataset"},
               "input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64, count: int64",
               "output_types: list(type), output_shapes: list(shape), reshuffle_each_iteration: bool = true, "
               "metadata: string = ''",
               "A dataset in a random order, several times over.");
    addDataset(add, {"ShuffleAndRepeatDatasetV2"},
               "input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64, count: int64, "
               "seed_generator: resource",
               "reshuffle_each_iteration: bool = true, output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "A dataset in a random order, several times over.");
    addDataset(add, {"TakeDataset"}, "input_dataset: variant, count: int64",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset's first elements.");
    addDataset(add, {"SkipDataset"}, "input_dataset: variant, count: int64",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset without its first elements.");
    addDataset(add, {"ShardDataset"}, "input_dataset: variant, num_shards: int64, index: int64",
               "require_non_empty: bool = false, output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "Every nth element of a dataset.");
    addDataset(add, {"ZipDataset"}, "input_datasets: N*variant",
               "output_types: list(type), output_shapes: list(shape), N: int, metadata: string = ''",
               "Several datasets side by side.");
    addDataset(add, {"ConcatenateDataset"}, "input_dataset: variant, another_dataset: variant",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "One dataset after another.");
    addDataset(add, {"CacheDataset"}, "input_dataset: variant, filename: string",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset that is kept after its first pass.");
    addDataset(add, {"CacheDatasetV2"}, "input_dataset: variant, filename: string, cache: resource",
               "output_types: list(type), output_shapes: list(shape), metadata: string = ''",
               "A dataset that is kept after its first pass.");
    addDataset(add, {"PrefetchDataset"}, "input_dataset: variant, buffer_size: int64",
               "output_types: list(type), output_shapes: list(shape), slack_period: int = 0, "
               "legacy_autotune: bool = true, buffer_size_min: int = 0, metadata: string = ''",
               "A dataset that is read ahead.");
    addDataset(add, {"ModelDataset"}, "input_dataset: variant",
               "algorithm: int = 0, cpu_budget: int = 0, ram_budget: int = 0, output_types: list(type), "
               "output_shapes: list(shape)",
               "A dataset with settings for its speed.");
    addDataset(add, {"OptionsDataset"}, "input_dataset: variant",
               "serialized_options: string, output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "A dataset with settings for its speed.");
    addDataset(add, {"OptimizeDataset"}, "input_dataset: variant, optimizations: string",
               "output_types: list(type), output_shapes: list(shape), optimization_configs: list(string) = []",
               "A dataset with settings for its speed.");
    addDataset(add, {"OptimizeDatasetV2"},
               "input_dataset: variant, optimizations_enabled: string, optimizations_disabled: string, "
               "optimizations_default: string",
               "output_types: list(type), output_shapes: list(shape), optimization_configs: list(string) = []",
               "A dataset with settings for its speed.");
}

void registerTransformations(const RowAdder& add) {
    addDataset(add, {"MapDataset"}, "input_dataset: variant, other_arguments: Targuments",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "use_inter_op_parallelism: bool = true, preserve_cardinality: bool = false, "
               "force_synchronous: bool = false, metadata: string = ''",
               "A function of each element of a dataset.");
    addDataset(add, {"ParallelMapDataset"},
               "input_dataset: variant, other_arguments: Targuments, num_parallel_calls: int32",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "use_inter_op_parallelism: bool = true, sloppy: bool = false, "
               "preserve_cardinality: bool = false, metadata: string = ''",
               "A function of each element of a dataset.");
    addDataset(add, {"ParallelMapDatasetV2"},
               "input_dataset: variant, other_arguments: Targuments, num_parallel_calls: int64",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "use_inter_op_parallelism: bool = true, deterministic: string = 'default', "
               "preserve_cardinality: bool = false, use_unbounded_threadpool: bool = false, "
               "metadata: string = ''",
               "A function of each element of a dataset.");
    addDataset(add, {"MapAndBatchDataset"},
               "input_dataset: variant, other_arguments: Targuments, batch_size: int64, "
               "num_parallel_calls: int64, drop_remainder: bool",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "preserve_cardinality: bool = false, metadata: string = ''",
               "A function of each element of a dataset, in batches.");
    addDataset(add, {"FilterDataset"}, "input_dataset: variant, other_arguments: Targuments",
               "predicate: func, Targuments: list(type), output_types: list(type), "
               "output_shapes: list(shape), metadata: string = ''",
               "The elements of a dataset that a function accepts.");
    addDataset(add, {"FlatMapDataset"}, "input_dataset: variant, other_arguments: Targuments",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "The datasets that a function makes, one after the other.");
    addDataset(add, {"InterleaveDataset"},
               "input_dataset: variant, other_arguments: Targuments, cycle_length: int64, block_length: int64",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "metadata: string = ''",
               "The datasets that a function makes, taking turns.");
    addDataset(add, {"ParallelInterleaveDatasetV2"},
               "input_dataset: variant, other_arguments: Targuments, cycle_length: int64, "
               "block_length: int64, num_parallel_calls: int64",
               "f: func, Targuments: list(type), output_types: list(type), output_shapes: list(shape), "
               "sloppy: bool = false, metadata: string = ''",
               "The datasets that a function makes, taking turns.");
    addDataset(add, {"ParallelInterleaveDatasetV4"},
               "input_dataset: variant, other_arguments: Targuments, cycle_length: int64, "
               "block_length: int64, buffer_output_elements: int64, prefetch_input_elements: int64, "
               "num_parallel_calls: int64",
               "f: func, deterministic: string = 'default', Targuments: list(type), output_types: list(type), "
               "output_shapes: list(shape), metadata: string = ''",
               "The datasets that a function makes, taking turns.");
}

}  // namespace

void registerDatasetOps(OpRegistry& ops) {
    const RowAdder add(ops, Effect::InputPipeline);
    registerIterators(add);
    registerSources(add);
    registerArrangements(add);
    registerTransformations(add);
}

}  // namespace tensorscope
