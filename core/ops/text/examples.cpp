#include "core/graph/op_registry.h"
#include "core/ops/text/example_parser.h"

namespace tensorscope {
namespace {

OpDef exampleRow(std::string_view name, std::string_view summary, std::string_view inputs, std::string_view outputs,
                 std::string_view attributes) {
    return {.name = name,
            .inputs = inputs,
            .outputs = outputs,
            .attributes = attributes,
            .summary = summary,
            .infer = inferExamples,
            .kernel = parseExamples};
}

}  // namespace

void registerExampleOps(OpRegistry& ops) {
    ops.add(exampleRow(
        "ParseExample", "Tensors of the features in a batch of tf.Example records.",
        "serialized: string, names: string, sparse_keys: Nsparse*string, dense_keys: Ndense*string, "
        "dense_defaults: Tdense",
        "sparse_indices: Nsparse*int64, sparse_values: sparse_types, sparse_shapes: Nsparse*int64, "
        "dense_values: Tdense",
        "Nsparse: int, Ndense: int, sparse_types: list(type), Tdense: list(type), dense_shapes: list(shape)"));
    ops.add(
        exampleRow("ParseExampleV2", "Dense, sparse and ragged tensors of the features in tf.Example records.",
                   "serialized: string, names: string, sparse_keys: string, dense_keys: string, ragged_keys: string, "
                   "dense_defaults: Tdense",
                   "sparse_indices: num_sparse*int64, sparse_values: sparse_types, sparse_shapes: num_sparse*int64, "
                   "dense_values: Tdense, ragged_values: ragged_value_types, ragged_row_splits: ragged_split_types",
                   "Tdense: list(type), num_sparse: int, sparse_types: list(type), ragged_value_types: list(type), "
                   "ragged_split_types: list(type), dense_shapes: list(shape)"));
    ops.add(
        exampleRow("ParseSingleExample", "Tensors of the features in one tf.Example record.",
                   "serialized: string, dense_defaults: Tdense",
                   "sparse_indices: num_sparse*int64, sparse_values: sparse_types, sparse_shapes: num_sparse*int64, "
                   "dense_values: Tdense",
                   "num_sparse: int, sparse_keys: list(string), dense_keys: list(string), sparse_types: list(type), "
                   "Tdense: list(type), dense_shapes: list(shape)"));
    ops.add(exampleRow(
        "ParseSequenceExample", "Tensors of the features and lists in a batch of tf.SequenceExample records.",
        "serialized: string, debug_name: string, context_dense_defaults: Tcontext_dense",
        "context_sparse_indices: Ncontext_sparse*int64, context_sparse_values: context_sparse_types, "
        "context_sparse_shapes: Ncontext_sparse*int64, context_dense_values: Tcontext_dense, "
        "feature_list_sparse_indices: Nfeature_list_sparse*int64, "
        "feature_list_sparse_values: feature_list_sparse_types, "
        "feature_list_sparse_shapes: Nfeature_list_sparse*int64, "
        "feature_list_dense_values: feature_list_dense_types, feature_list_dense_lengths: Nfeature_list_dense*int64",
        "feature_list_dense_missing_assumed_empty: list(string), context_sparse_keys: list(string), "
        "context_dense_keys: list(string), feature_list_sparse_keys: list(string), "
        "feature_list_dense_keys: list(string), Ncontext_sparse: int = 0, Ncontext_dense: int = 0, "
        "Nfeature_list_sparse: int = 0, Nfeature_list_dense: int = 0, context_sparse_types: list(type) = [], "
        "Tcontext_dense: list(type) = [], feature_list_dense_types: list(type) = [], "
        "context_dense_shapes: list(shape) = [], feature_list_sparse_types: list(type) = [], "
        "feature_list_dense_shapes: list(shape) = []"));
    ops.add(exampleRow(
        "ParseSequenceExampleV2", "Dense, sparse and ragged tensors of what tf.SequenceExample records hold.",
        "serialized: string, debug_name: string, context_sparse_keys: string, context_dense_keys: string, "
        "context_ragged_keys: string, feature_list_sparse_keys: string, feature_list_dense_keys: string, "
        "feature_list_ragged_keys: string, feature_list_dense_missing_assumed_empty: bool, "
        "context_dense_defaults: Tcontext_dense",
        "context_sparse_indices: Ncontext_sparse*int64, context_sparse_values: context_sparse_types, "
        "context_sparse_shapes: Ncontext_sparse*int64, context_dense_values: Tcontext_dense, "
        "context_ragged_values: context_ragged_value_types, context_ragged_row_splits: context_ragged_split_types, "
        "feature_list_sparse_indices: Nfeature_list_sparse*int64, "
        "feature_list_sparse_values: feature_list_sparse_types, "
        "feature_list_sparse_shapes: Nfeature_list_sparse*int64, "
        "feature_list_dense_values: feature_list_dense_types, feature_list_dense_lengths: Nfeature_list_dense*int64, "
        "feature_list_ragged_values: feature_list_ragged_value_types, "
        "feature_list_ragged_outer_splits: feature_list_ragged_split_types, "
        "feature_list_ragged_inner_splits: feature_list_ragged_split_types",
        "Ncontext_sparse: int = 0, Tcontext_dense: list(type) = [], context_sparse_types: list(type) = [], "
        "context_ragged_value_types: list(type) = [], context_ragged_split_types: list(type) = [], "
        "context_dense_shapes: list(shape) = [], Nfeature_list_sparse: int = 0, Nfeature_list_dense: int = 0, "
        "feature_list_dense_types: list(type) = [], feature_list_sparse_types: list(type) = [], "
        "feature_list_ragged_value_types: list(type) = [], feature_list_ragged_split_types: list(type) = [], "
        "feature_list_dense_shapes: list(shape) = []"));
    ops.add(exampleRow(
        "ParseSingleSequenceExample", "Tensors of the features and lists in one tf.SequenceExample record.",
        "serialized: string, feature_list_dense_missing_assumed_empty: string, "
        "context_sparse_keys: Ncontext_sparse*string, context_dense_keys: Ncontext_dense*string, "
        "feature_list_sparse_keys: Nfeature_list_sparse*string, feature_list_dense_keys: Nfeature_list_dense*string, "
        "context_dense_defaults: Tcontext_dense, debug_name: string",
        "context_sparse_indices: Ncontext_sparse*int64, context_sparse_values: context_sparse_types, "
        "context_sparse_shapes: Ncontext_sparse*int64, context_dense_values: Tcontext_dense, "
        "feature_list_sparse_indices: Nfeature_list_sparse*int64, "
        "feature_list_sparse_values: feature_list_sparse_types, "
        "feature_list_sparse_shapes: Nfeature_list_sparse*int64, feature_list_dense_values: feature_list_dense_types",
        "Ncontext_sparse: int = 0, Ncontext_dense: int = 0, Nfeature_list_sparse: int = 0, "
        "Nfeature_list_dense: int = 0, context_sparse_types: list(type) = [], Tcontext_dense: list(type) = [], "
        "feature_list_dense_types: list(type) = [], context_dense_shapes: list(shape) = [], "
        "feature_list_sparse_types: list(type) = [], feature_list_dense_shapes: list(shape) = []"));
}

}  // namespace tensorscope
