#include "core/ops/text/example_parser.h"

#include "core/base/error.h"
#include "core/kernels/strided.h"
#include "core/ops/arguments.h"
#include "core/ops/text/features.h"
#include "core/ops/text/strings.h"
#include "proto/example.pb.h"

#include <map>

// The six ops differ in whether keys are inputs or attributes, in whether they take one record or a batch, and in
// the prefixes of their names. So all are read by name, and one record is parsed as a batch of one.

namespace tensorscope {
namespace {

using tensorflow::SequenceExample;
using Entry = tensorflow::Features::Entry;

/// Visits what a message holds as the field with that number.
void forEachPart(std::string_view message, int number, const auto& visit) {
    forEachField(message, [&](const WireField& field) {
        if (field.number == number && field.type == WireType::Bytes) {
            visit(field.bytes);
        }
    });
}

/// The features of an Example, of a SequenceExample's context, or of its lists.
struct Group {
    Group(const Node& node, std::string_view namePrefix, std::string_view denseTypesName)
        : prefix(namePrefix),
          sparseTypes(node.types(prefix + "sparse_types")),
          denseTypes(node.types(denseTypesName)),
          denseShapes(node.shapes(prefix + "dense_shapes")) {
        require(denseShapes.size() == denseTypes.size(), "it has {} dense features, but {} shapes for them",
                denseTypes.size(), denseShapes.size());
        if (node.findAttribute(prefix + "ragged_value_types") != nullptr) {
            raggedTypes = node.types(prefix + "ragged_value_types");
        }
    }

    std::string prefix;
    std::span<const DType> sparseTypes;
    std::span<const DType> denseTypes;
    std::span<const Shape> denseShapes;
    std::span<const DType> raggedTypes;
};

bool parsesSequences(const Node& node) {
    return node.opName.find("Sequence") != std::string::npos;
}

Group featureGroup(const Node& node) {
    return parsesSequences(node) ? Group(node, "context_", "Tcontext_dense") : Group(node, "", "Tdense");
}

Group listGroup(const Node& node) {
    return {node, "feature_list_", "feature_list_dense_types"};
}

struct OutputRange {
    int first = 0;
    int count = 0;
};

/// The outputs of one argument, which has one for each feature; none if the op has no such argument.
OutputRange outputsNamed(const Node& node, const Group& group, std::string_view name) {
    int first = 0;
    for (const Argument& argument : node.op->outputArguments) {
        if (argument.name.starts_with(group.prefix) && argument.name.substr(group.prefix.size()) == name) {
            return {first, node.lengthOf(argument)};
        }
        first += node.lengthOf(argument);
    }
    return {};
}

/// A list has one more axis than a feature has: its steps.
void inferGroup(InferContext& c, const Group& group, const Shape& batch, int stepAxes) {
    const auto setShapes = [&](std::string_view name, const Shape& shape) {
        const auto [first, count] = outputsNamed(c.node(), group, name);
        for (int output = first; output < first + count; ++output) {
            c.setShape(output, shape);
        }
    };
    const Index sparseRank = batch.hasRank() ? batch.rank() + stepAxes + 1 : unknownSize;
    const Shape splits = batch.rank() == 1           ? Shape{addSizes(batch[0], 1)}
                         : parsesSequences(c.node()) ? batch
                                                     : Shape{unknownSize};
    setShapes("sparse_indices", {unknownSize, sparseRank});
    setShapes("sparse_values", {unknownSize});
    setShapes("sparse_shapes", {sparseRank});
    setShapes("dense_lengths", batch);
    setShapes("ragged_values", {unknownSize});
    setShapes("ragged_row_splits", splits);
    setShapes("ragged_outer_splits", splits);
    setShapes("ragged_inner_splits", {unknownSize});
    for (int output = outputsNamed(c.node(), group, "dense_values").first; const Shape& shape : group.denseShapes) {
        const bool isPadded = stepAxes == 0 && shape.rank() > 0 && shape[0] == unknownSize;
        require((isPadded ? shape.from(1) : shape).isComplete(), "a dense feature cannot have the shape {}", shape);
        c.setShape(output++, batch + Shape::ofRank(stepAxes) + shape);
    }
}

/// For each key, its value in each record. Of two entries with one key, the later one counts.
class EntriesByKey {
public:
    explicit EntriesByKey(Index recordCount) : recordCount_(recordCount) {}

    void want(std::span<const std::string> keys) {
        for (const std::string& key : keys) {
            columns_[key].resize(recordCount_);
        }
    }

    /// Takes Features or FeatureLists, which are alike on the wire.
    void add(Index record, std::string_view entries) {
        forEachPart(entries, tensorflow::Features::kFeatureFieldNumber, [&](std::string_view entry) {
            std::string_view key;
            std::string_view value;
            forEachField(entry, [&](const WireField& field) {
                key = field.number == Entry::kKeyFieldNumber ? field.bytes : key;
                value = field.number == Entry::kValueFieldNumber ? field.bytes : value;
            });
            if (const auto column = columns_.find(key); column != columns_.end()) {
                column->second[record] = value;
            }
        });
    }

    FeatureRows operator[](const std::string& key) const { return columns_.at(key); }

private:
    Index recordCount_;
    std::map<std::string, std::vector<Serialized>, std::less<>> columns_;
};

/// The steps of one list in all records, one after the other.
struct Steps {
    explicit Steps(std::span<const Serialized> lists) {
        for (const Serialized& list : lists) {
            forEachPart(list.value_or(""), tensorflow::FeatureList::kFeatureFieldNumber,
                        [&](std::string_view step) { features.emplace_back(step); });
            splits.push_back(std::ssize(features));
        }
    }

    std::vector<Serialized> features;
    Indices splits = {0};
};

/// Replaces each (step, position) by (record, step within the record, position).
SparseLayout nestedLayout(const SparseLayout& steps, const SparseLayout& values) {
    Tensor indices(DType::Int64, {values.indices.dim(0), 3});
    Index* next = indices.mutableData<Index>();
    for (Index i = 0; i < indices.dim(0); ++i) {
        const Index* value = values.indices.data<Index>() + 2 * i;
        next = std::copy_n(steps.indices.data<Index>() + 2 * value[0], 2, next);
        *next++ = value[1];
    }
    Indices shape = steps.denseShape.toIndices();
    shape.push_back(values.denseShape.data<Index>()[1]);
    return {indices, Tensor::vector(shape)};
}

class ExampleParser {
public:
    explicit ExampleParser(KernelContext& c)
        : c_(c), isBatch_(c.input(0).rank() == 1), features_(c.input(0).count()), lists_(c.input(0).count()) {}

    void run() {
        const Group featuresWanted = featureGroup(c_.node());
        const Keys featureKeys = keysOf(featuresWanted, features_);
        if (parsesSequences(c_.node())) {
            const Group listsWanted = listGroup(c_.node());
            const Keys listKeys = keysOf(listsWanted, lists_);
            parseRecords();
            makeLists(listsWanted, listKeys);
        } else {
            parseRecords();
        }
        makeFeatures(featuresWanted, featureKeys);
    }

private:
    struct Keys {
        std::vector<std::string> sparse, dense, ragged;
    };

    /// From the inputs of that name, or else the attribute.
    std::vector<std::string> stringsNamed(const std::string& name) const {
        std::vector<std::string> strings;
        for (const Tensor& input : inputsNamed(c_, name)) {
            std::ranges::copy(input.values<std::string>(), std::back_inserter(strings));
        }
        if (strings.empty() && c_.node().findAttribute(name) != nullptr) {
            std::ranges::copy(c_.node().texts(name), std::back_inserter(strings));
        }
        return strings;
    }

    Keys keysOf(const Group& group, auto& entries) const {
        const auto read = [&](const std::string& name, std::span<const DType> types) {
            const std::vector<std::string> keys = stringsNamed(group.prefix + name);
            require(keys.size() == types.size(), "it has {} {}, but {} dtypes for them", keys.size(), name,
                    types.size());
            entries.want(keys);
            return keys;
        };
        return {read("sparse_keys", group.sparseTypes), read("dense_keys", group.denseTypes),
                read("ragged_keys", group.raggedTypes)};
    }

    void parseRecords() {
        const std::span<const std::string> records = c_.input(0).values<std::string>();
        constexpr Index recordCost = 5 * stringCost;
        parallelFor(std::ssize(records), recordCost, [&](Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                try {
                    forEachField(records[i], [&](const WireField& field) {
                        if (field.number == SequenceExample::kContextFieldNumber) {
                            features_.add(i, field.bytes);
                        } else if (field.number == SequenceExample::kFeatureListsFieldNumber) {
                            lists_.add(i, field.bytes);
                        }
                    });
                } catch (const Error&) {
                    fail("record {}, {}, cannot be parsed as an example", i, quotedText(records[i]));
                }
            }
        });
    }

    static void forFeatures(const std::vector<std::string>& keys, Callback<void(int, const std::string&)> make) {
        for (int i = 0; i < std::ssize(keys); ++i) {
            withSubject("feature " + quotedText(keys[i]), [&] { make(i, keys[i]); });
        }
    }

    void makeFeatures(const Group& group, const Keys& keys) {
        forFeatures(keys.sparse, [&](int i, const std::string& key) {
            const RaggedValues ragged = gatherValues(features_[key], group.sparseTypes[i]);
            setSparse(group, i, sparseLayoutOf(ragged.splits), ragged.values);
        });
        const Tensors defaults = inputsNamed(c_, group.prefix + "dense_defaults");
        forFeatures(keys.dense, [&](int i, const std::string& key) {
            setDense(group, "dense_values", i, denseFeature(features_[key], group.denseShapes[i], defaults[i]));
        });
        forFeatures(keys.ragged, [&](int i, const std::string& key) {
            const RaggedValues ragged = gatherValues(features_[key], group.raggedTypes[i]);
            set(group, "ragged_values", i, ragged.values);
            setRecordSplits(group, "ragged_row_splits", i, ragged.splits);
        });
    }

    static Tensor denseFeature(FeatureRows rows, const Shape& shape, const Tensor& byDefault) {
        if (!shape.isComplete()) {
            require(byDefault.count() == 1, "its padding must be one value, but has the shape {}", byDefault.shape());
            return paddedValues(gatherValues(rows, byDefault.dtype()), shape.from(1), byDefault);
        }
        require(byDefault.count() == 0 || byDefault.shape() == shape, "it has the shape {}, but its default has {}",
                shape, byDefault.shape());
        return fixedLengthValues(rows, byDefault.dtype(), shape, byDefault);
    }

    void makeLists(const Group& group, const Keys& keys) {
        forFeatures(keys.sparse, [&](int i, const std::string& key) {
            const Steps steps(lists_[key]);
            const RaggedValues ragged = gatherValues(steps.features, group.sparseTypes[i]);
            setSparse(group, i, nestedLayout(sparseLayoutOf(steps.splits), sparseLayoutOf(ragged.splits)),
                      ragged.values);
        });
        forFeatures(keys.dense, [&](int i, const std::string& key) {
            const bool isMissing = std::ranges::count(lists_[key], Serialized()) > 0;
            require(!isMissing || mayBeMissing(i, key), "the list is required, but missing");
            makeDenseList(group, i, Steps(lists_[key]));
        });
        forFeatures(keys.ragged, [&](int i, const std::string& key) {
            const Steps steps(lists_[key]);
            const RaggedValues ragged = gatherValues(steps.features, group.raggedTypes[i]);
            set(group, "ragged_values", i, ragged.values);
            setRecordSplits(group, "ragged_outer_splits", i, steps.splits);
            setIndices(group, "ragged_inner_splits", i, {std::ssize(ragged.splits)}, ragged.splits);
        });
    }

    bool mayBeMissing(int list, const std::string& key) const {
        const std::string name = "feature_list_dense_missing_assumed_empty";
        if (const Tensors flags = inputsNamed(c_, name); !flags.empty() && flags[0].dtype() == DType::Bool) {
            return flags[0].toDouble(list) != 0;
        }
        return std::ranges::count(stringsNamed(name), key) > 0;
    }

    void makeDenseList(const Group& group, int list, const Steps& steps) {
        const Shape& shape = group.denseShapes[list];
        const DType dtype = group.denseTypes[list];
        RaggedValues records{fixedLengthValues(steps.features, dtype, shape, Tensor(dtype, {0})), steps.splits};
        Indices lengths(records.rowCount());
        for (Index record = 0; record < records.rowCount(); ++record) {
            lengths[record] = records.lengthOf(record);
        }
        for (Index& split : records.splits) {
            split *= shape.count();
        }
        setDense(group, "dense_values", list, paddedValues(records, shape, Tensor::zeros(dtype, {})));
        setDense(group, "dense_lengths", list, Tensor::vector(lengths));
    }

    void set(const Group& group, std::string_view name, int feature, const Tensor& tensor) {
        if (const std::optional<int> output = outputOf(group, name, feature)) {
            c_.setOutput(*output, tensor);
        }
    }

    void setDense(const Group& group, std::string_view name, int feature, const Tensor& batch) {
        set(group, name, feature, isBatch_ ? batch : batch.reshaped(batch.shape().from(1)));
    }

    /// One record needs no splits: TensorFlow gives none for an example, and only their end for a sequence.
    void setRecordSplits(const Group& group, std::string_view name, int feature, const Indices& splits) {
        const Shape shape = isBatch_ ? Shape{std::ssize(splits)} : parsesSequences(c_.node()) ? Shape{} : Shape{0};
        setIndices(group, name, feature, shape, std::span(splits).last(shape.count()));
    }

    void setIndices(const Group& group, std::string_view name, int feature, const Shape& shape,
                    std::span<const Index> values) {
        if (const std::optional<int> output = outputOf(group, name, feature)) {
            c_.setOutput(*output, Tensor::ofIndices(c_.outputType(*output), shape, values));
        }
    }

    void setSparse(const Group& group, int feature, const SparseLayout& layout, const Tensor& values) {
        const Index skipped = isBatch_ ? 0 : 1;
        const Index rank = layout.denseShape.count() - skipped;
        set(group, "sparse_indices", feature,
            kernels::slice(layout.indices, Indices{0, skipped}, {values.count(), rank}));
        set(group, "sparse_values", feature, values);
        set(group, "sparse_shapes", feature, layout.denseShape.part(skipped, {rank}));
    }

    std::optional<int> outputOf(const Group& group, std::string_view name, int feature) const {
        const OutputRange range = outputsNamed(c_.node(), group, name);
        return feature < range.count ? std::optional(range.first + feature) : std::nullopt;
    }

    KernelContext& c_;
    bool isBatch_;
    EntriesByKey features_;
    EntriesByKey lists_;
};

}  // namespace

void inferExamples(InferContext& c) {
    const std::string& op = c.node().opName;
    const Shape batch = op.ends_with("V2") ? c.shape(0) : c.shape(0).withRank(op.starts_with("ParseSingle") ? 0 : 1);
    require(batch.rank() <= 1, "its records must be a scalar or a vector, but have the shape {}", batch);
    inferGroup(c, featureGroup(c.node()), batch, 0);
    if (parsesSequences(c.node())) {
        inferGroup(c, listGroup(c.node()), batch, 1);
    }
}

void parseExamples(KernelContext& c) {
    ExampleParser(c).run();
}

}  // namespace tensorscope
