#include "core/base/checked_math.h"
#include "core/ops/arguments.h"
#include "core/ops/sparse/ragged_tensor.h"
#include "core/ops/sparse/sparse_tensor.h"
#include "core/ops/text/hashes.h"
#include "core/ops/text/strings.h"

#include <map>

namespace tensorscope {
namespace {

/// One of the features that are crossed: some strings or int64s for each row of the batch.
struct Column {
    Tensor values;
    Indices splits;
    bool isSparse = false;
};
using Columns = std::vector<Column>;

Column sparseColumn(const Tensor& indices, const Tensor& values, const Tensor& denseShape) {
    const SparseTensor matrix(indices, values, denseShape);
    require(matrix.rank() == 2, "its sparse inputs must have the rank 2, but one has {}", matrix.rank());
    const Tensor rowOfValue = columnOf(indices, 0);
    return {values, splitsOfRows(rowOfValue, matrix.shape[0]), true};
}

Columns sparseColumns(const KernelContext& c, std::string_view indicesName, std::string_view valuesName,
                      std::string_view shapesName) {
    const Tensors indices = inputsNamed(c, indicesName);
    const Tensors values = inputsNamed(c, valuesName);
    const Tensors shapes = inputsNamed(c, shapesName);
    require(indices.size() == values.size(), "it has {} sparse inputs, but values for {}", indices.size(),
            values.size());
    Columns columns;
    for (std::size_t i = 0; i < values.size(); ++i) {
        columns.push_back(sparseColumn(indices[i], values[i], shapes[i]));
    }
    return columns;
}

void addDenseColumns(const KernelContext& c, Columns& columns) {
    for (const Tensor& values : inputsNamed(c, "dense_inputs")) {
        const Shape shape = values.shape().withRank(2);
        columns.push_back({values, evenSplits(shape[0], shape[1])});
    }
}

Columns sparseAndDenseColumns(const KernelContext& c) {
    Columns columns = sparseColumns(c, "indices", "values", "shapes");
    addDenseColumns(c, columns);
    return columns;
}

/// `input_order` has an R, S or D for each column: the next ragged, sparse or dense input.
Columns columnsInOrder(const KernelContext& c) {
    std::map<char, Columns> byKind = {{'S', sparseColumns(c, "sparse_indices", "sparse_values", "sparse_shape")}};
    addDenseColumns(c, byKind['D']);
    const Tensors values = inputsNamed(c, "ragged_values");
    const Tensors splits = inputsNamed(c, "ragged_row_splits");
    for (std::size_t i = 0; i < std::min(values.size(), splits.size()); ++i) {
        byKind['R'].push_back({values[i], checkedRowSplits(splits[i], values[i].shape().withRank(1)[0])});
    }
    Columns columns;
    for (const char kind : c.node().text("input_order")) {
        Columns& left = byKind[kind];
        require(!left.empty(), "its input_order does not fit its inputs");
        columns.push_back(std::move(left.front()));
        left.erase(left.begin());
    }
    return columns;
}

/// Every way to take one value from each column within a row. The last column runs fastest.
class Crossing {
public:
    explicit Crossing(Columns columns) : columns_(std::move(columns)) {
        const std::size_t splitCount = columns_.empty() ? 1 : columns_.front().splits.size();
        for (const Column& column : columns_) {
            require(column.splits.size() == splitCount, "its inputs must have the same batch size, but have {} and {}",
                    splitCount - 1, column.splits.size() - 1);
        }
        for (std::size_t row = 0; row + 1 < splitCount; ++row) {
            Index count = 1;
            for (const Column& column : columns_) {
                count = checkedMultiply(count, column.splits[row + 1] - column.splits[row]);
            }
            splits_.push_back(checkedAdd(splits_.back(), count));
        }
    }

    const Indices& splits() const { return splits_; }

    Tensor spelled(std::string_view separator) const {
        return crossed<std::string>([&](std::span<const Index> picks) {
            std::string text;
            for (std::size_t i = 0; i < picks.size(); ++i) {
                const Tensor& values = columns_[i].values;
                text += i > 0 ? separator : "";
                text += values.dtype() == DType::String ? values.data<std::string>()[picks[i]]
                                                        : fmt::to_string(values.data<Index>()[picks[i]]);
            }
            return text;
        });
    }

    /// Without a seed, the first value's hash is the start.
    Tensor hashed(std::optional<std::uint64_t> seed, Index buckets,
                  Callback<std::uint64_t(const Column&, Index)> hashValue) const {
        return crossed<Index>([&](std::span<const Index> picks) {
            std::optional<std::uint64_t> hash = seed;
            for (std::size_t i = 0; i < picks.size(); ++i) {
                const std::uint64_t next = hashValue(columns_[i], picks[i]);
                hash = hash ? combineFingerprints(*hash, next) : next;
            }
            return static_cast<Index>(*hash % (buckets > 0 ? buckets : std::numeric_limits<Index>::max()));
        });
    }

private:
    template <class T>
    Tensor crossed(Callback<T(std::span<const Index>)> combine) const {
        Tensor result(dtypeOf<T>, {splits_.back()});
        Indices picks(columns_.size());
        for (std::size_t row = 0; row + 1 < splits_.size(); ++row) {
            for (Index position = splits_[row]; position < splits_[row + 1]; ++position) {
                checkCancelled();
                Index rest = position - splits_[row];
                for (std::size_t i = columns_.size(); i-- > 0;) {
                    const Index length = columns_[i].splits[row + 1] - columns_[i].splits[row];
                    picks[i] = columns_[i].splits[row] + rest % length;
                    rest /= length;
                }
                result.mutableData<T>()[position] = combine(picks);
            }
        }
        return result;
    }

    Columns columns_;
    Indices splits_ = {0};
};

std::uint64_t plainHash(const Column& column, Index position) {
    return column.values.dtype() == DType::String ? fingerprint64(column.values.data<std::string>()[position])
                                                  : column.values.data<Index>()[position];
}

Tensor crossedByAttributes(const Crossing& crossing, const Node& node, DType dtype) {
    return dtype == DType::String
               ? crossing.spelled("_X_")
               : crossing.hashed(node.integer("hash_key"), node.integer("num_buckets"),
                                 [](const Column& column, Index position) { return plainHash(column, position); });
}

void runSparseCross(KernelContext& c) {
    const Crossing crossing(sparseAndDenseColumns(c));
    setSparseMatrix(c, crossing.splits(), crossedByAttributes(crossing, c.node(), c.outputType(1)));
}

void runSparseCrossV2(KernelContext& c) {
    const Crossing crossing(sparseAndDenseColumns(c));
    setSparseMatrix(c, crossing.splits(), crossing.spelled(c.input(c.inputCount() - 1).only<std::string>()));
}

void runSparseCrossHashed(KernelContext& c) {
    const Index buckets = c.input(c.inputCount() - 3).toIndex();
    const bool isKeyed = c.input(c.inputCount() - 2).only<bool>();
    const HashKey key = hashKeyOf(c.input(c.inputCount() - 1).toIndices());
    const auto hashValue = [&](const Column& column, Index position) {
        const bool isText = column.values.dtype() == DType::String;
        if (!isKeyed && (isText || !column.isSparse)) {
            return plainHash(column, position);
        }
        // Of a number, TensorFlow hashes only the four low bytes.
        const std::string_view bytes =
            isText ? column.values.data<std::string>()[position]
                   : std::string_view(reinterpret_cast<const char*>(column.values.data<Index>() + position), 4);
        return isKeyed ? keyedHash64(key, bytes) : fingerprint64(bytes);
    };
    const Crossing crossing(sparseAndDenseColumns(c));
    setSparseMatrix(c, crossing.splits(), crossing.hashed(std::nullopt, buckets, hashValue));
}

void inferRaggedCross(InferContext& c) {
    c.setShape(0, {unknownSize});
    Index splitCount = unknownSize;
    for (int position = 0; const Port& port : c.node().inputPorts()) {
        if (port.argument->name == "ragged_row_splits") {
            splitCount = mergeSizes(splitCount, expectRank(c, position, 1)[0]);
        } else if (port.argument->name == "dense_inputs") {
            splitCount = mergeSizes(splitCount, addSizes(expectRank(c, position, 2)[0], 1));
        }
        ++position;
    }
    c.setShape(1, {splitCount});
}

void runRaggedCross(KernelContext& c) {
    const Crossing crossing(columnsInOrder(c));
    c.setOutput(0, crossedByAttributes(crossing, c.node(), c.outputType(0)));
    c.setOutput(1, indexVector(c.outputType(1), crossing.splits()));
}

}  // namespace

void registerCrossOps(OpRegistry& ops) {
    ops.add({.name = "SparseCross",
             .inputs = "indices: N*int64, values: sparse_types, shapes: N*int64, dense_inputs: dense_types",
             .outputs = "output_indices: int64, output_values: out_type, output_shape: int64",
             .attributes = "N: int, hashed_output: bool, num_buckets: int, hash_key: int, sparse_types: list(type), "
                           "dense_types: list(type), out_type: type, internal_type: type",
             .summary = "All combinations of the features in each row, as strings or hashes.",
             .infer = inferSparseMatrix,
             .kernel = runSparseCross});
    ops.add(
        {.name = "SparseCrossV2",
         .inputs = "indices: N*int64, values: sparse_types, shapes: N*int64, dense_inputs: dense_types, sep: string",
         .outputs = "output_indices: int64, output_values: string, output_shape: int64",
         .attributes = "N: int, sparse_types: list(type), dense_types: list(type)",
         .summary = "All combinations of the features in each row, as joined strings.",
         .infer = inferSparseMatrix,
         .kernel = runSparseCrossV2});
    ops.add({.name = "SparseCrossHashed",
             .inputs = "indices: N*int64, values: sparse_types, shapes: N*int64, dense_inputs: dense_types, "
                       "num_buckets: int64, strong_hash: bool, salt: int64",
             .outputs = "output_indices: int64, output_values: int64, output_shape: int64",
             .attributes = "N: int, sparse_types: list(type), dense_types: list(type)",
             .summary = "All combinations of the features in each row, as hashes.",
             .infer = inferSparseMatrix,
             .kernel = runSparseCrossHashed});
    ops.add({.name = "RaggedCross",
             .inputs = "ragged_values: ragged_values_types, ragged_row_splits: ragged_splits_types, "
                       "sparse_indices: Nsparse*int64, sparse_values: sparse_values_types, "
                       "sparse_shape: Nsparse*int64, dense_inputs: dense_types",
             .outputs = "output_values: out_values_type, output_row_splits: out_row_splits_type",
             .attributes = "Nsparse: int, input_order: string, hashed_output: bool, num_buckets: int, hash_key: int, "
                           "ragged_values_types: list(type), ragged_splits_types: list(type), "
                           "sparse_values_types: list(type), dense_types: list(type), out_values_type: type, "
                           "out_row_splits_type: type",
             .summary = "All combinations of the features in each row, as ragged strings or hashes.",
             .infer = inferRaggedCross,
             .kernel = runRaggedCross});
}

}  // namespace tensorscope
