#include "core/ops/arguments.h"
#include "core/ops/state/lookup_table.h"
#include "core/ops/state/vocabulary.h"

namespace tensorscope {
namespace {

template <class Table, class Stored>
Table& asTable(Stored* resource, const std::string& key) {
    auto* table = dynamic_cast<Table*>(resource);
    require(table != nullptr, "'{}' is no lookup table", key);
    return *table;
}

const LookupTable& readTable(KernelContext& c) {
    const std::string& key = keyOf(c.input(0));
    return asTable<const LookupTable>(c.state().findResource(key), key);
}

LookupTable& modifyTable(KernelContext& c) {
    const std::string& key = keyOf(c.input(0));
    return asTable<LookupTable>(c.state().modifyResource(key), key);
}

Shape valueShapeOf(const Node& node) {
    return node.findAttribute("value_shape") != nullptr ? node.shape("value_shape") : Shape{};
}

/// A handle's content is one value, and is described only where each key is a scalar.
void inferTable(InferContext& c) {
    c.setShape(0, {});
    if (c.inputCount() == 0 || c.shape(0).rank() == 0) {
        c.setContent(0, c.node().type("value_dtype"), valueShapeOf(c.node()));
    }
}

/// A dense table's inputs are the keys that it reserves.
void runTable(KernelContext& c) {
    const Node& node = c.node();
    const std::string key = resourceKey(node);
    if (c.state().findResource(key) == nullptr || node.opName.starts_with("Anonymous")) {
        auto table = std::make_unique<LookupTable>(
            LookupTable::Layout{.keyType = node.type("key_dtype"),
                                .valueType = node.type("value_dtype"),
                                .keyShape = c.inputCount() > 0 ? c.input(0).shape() : Shape{},
                                .valueShape = valueShapeOf(node),
                                .isMutable = node.opName.find("Mutable") != std::string::npos});
        for (int i = 0; i < c.inputCount(); ++i) {
            table->reserveKey(c.input(i));
        }
        c.state().setResource(key, std::move(table));
    }
    c.setOutput(0, makeHandle(key));
}

void inferFind(InferContext& c) {
    c.setShape(0, c.shape(1) + c.content(0).shape);
}

void runFind(KernelContext& c) {
    c.setOutput(0, readTable(c).find(c.input(1), c.input(2)));
}

void runSize(KernelContext& c) {
    c.setOutput(0, Tensor::scalar(readTable(c).size()));
}

/// A dense table's checkpoints have a row for each bucket, even where a key or a value is a scalar.
Tensor withoutBucketAxis(const Tensor& rows, const Shape& each) {
    return rows.rank() == 2 && rows.dim(1) == 1 && each.rank() == 0 ? rows.reshaped({rows.dim(0)}) : rows;
}

void runImport(KernelContext& c) {
    LookupTable& table = modifyTable(c);
    table.load(withoutBucketAxis(c.input(1), table.layout().keyShape),
               withoutBucketAxis(c.input(2), table.layout().valueShape));
}

void inferInitialize(InferContext& c) {
    merge(c.shape(1).withRank(1), c.shape(2));
}

void runInitializeFromFile(KernelContext& c) {
    const Node& node = c.node();
    const std::string& delimiter = node.text("delimiter");
    require(delimiter.size() == 1, "the delimiter must be one character, not '{}'", delimiter);
    const VocabularyFormat format{delimiter[0], node.integer("vocab_size"), node.integer("offset")};
    const std::string& path = c.input(1).only<std::string>();
    const std::string text = c.state().readAsset(path);
    LookupTable& table = modifyTable(c);
    withSubject(fmt::format("vocabulary '{}'", path), [&] {
        table.load(vocabularyColumn(text, format, node.integer("key_index"), table.layout().keyType),
                   vocabularyColumn(text, format, node.integer("value_index"), table.layout().valueType));
    });
}

void inferExport(InferContext& c) {
    const Shape value = c.content(0).shape;
    if (value.hasRank()) {
        c.setShape(0, {unknownSize});
        c.setShape(1, Shape{unknownSize} + value);
    }
}

void runExport(KernelContext& c) {
    const auto [keys, values] = readTable(c).contents();
    require(keys.dtype() == c.outputType(0) && values.dtype() == c.outputType(1),
            "the table maps {} to {}, not {} to {}", keys.dtype(), values.dtype(), c.outputType(0), c.outputType(1));
    c.setOutput(0, keys);
    c.setOutput(1, values);
}

void registerDeclarations(OpRegistry& ops) {
    const auto add = [&](std::initializer_list<std::string_view> names, std::string_view inputs,
                         std::string_view attributes, std::string_view summary) {
        ops.addEach(names, {.inputs = inputs,
                            .outputs = "table_handle: resource",
                            .attributes = attributes,
                            .summary = summary,
                            .infer = inferTable,
                            .kernel = runTable,
                            .effect = Effect::Stateful});
    };
    // Every kind of table has a run of the dense one's attributes.
    constexpr std::string_view dense =
        "container: string = '', shared_name: string = '', use_node_name_sharing: bool = false, key_dtype: type, "
        "value_dtype: type, value_shape: shape = [], initial_num_buckets: int = 131072, max_load_factor: float = 0.8";
    constexpr std::string_view ofTensors = dense.substr(0, dense.find(", initial_num_buckets"));
    constexpr std::string_view ofScalars = dense.substr(0, dense.find(", value_shape"));
    const auto unnamed = [](std::string_view attributes) { return attributes.substr(attributes.find("key_dtype")); };

    const std::string_view fixed = "A lookup table that is filled once.";
    const std::string_view changing = "A lookup table that can be changed.";
    const std::string_view bothKeys = "empty_key: key_dtype, deleted_key: key_dtype";
    add({"HashTable", "HashTableV2"}, "", ofScalars, fixed);
    add({"MutableHashTable", "MutableHashTableV2"}, "", ofScalars, changing);
    add({"MutableHashTableOfTensors", "MutableHashTableOfTensorsV2"}, "", ofTensors, changing);
    add({"MutableDenseHashTable"}, "empty_key: key_dtype", dense, changing);
    add({"MutableDenseHashTableV2"}, bothKeys, dense, changing);
    add({"AnonymousHashTable"}, "", unnamed(ofScalars), fixed);
    add({"AnonymousMutableHashTable"}, "", unnamed(ofScalars), changing);
    add({"AnonymousMutableHashTableOfTensors"}, "", unnamed(ofTensors), changing);
    add({"AnonymousMutableDenseHashTable"}, bothKeys, unnamed(dense), changing);
}

}  // namespace

void registerTableOps(OpRegistry& ops) {
    registerDeclarations(ops);
    ops.addEach({"InitializeTable", "InitializeTableV2"}, {.inputs = "table_handle: resource, keys: Tkey, values: Tval",
                                                           .attributes = "Tkey: type, Tval: type",
                                                           .summary = "Fills a table from two vectors.",
                                                           .infer = inferInitialize,
                                                           .kernel = runImport,
                                                           .effect = Effect::Stateful});
    ops.addEach(
        {"InitializeTableFromTextFile", "InitializeTableFromTextFileV2"},
        {.inputs = "table_handle: resource, filename: string",
         .attributes =
             "key_index: int, value_index: int, vocab_size: int = -1, delimiter: string = '\t', offset: int = 0",
         .summary = "Fills a table from a vocabulary file in the model's folder.",
         .kernel = runInitializeFromFile,
         .effect = Effect::Stateful});
    ops.addEach({"LookupTableFind", "LookupTableFindV2"},
                {.inputs = "table_handle: resource, keys: Tin, default_value: Tout",
                 .outputs = "values: Tout",
                 .attributes = "Tin: type, Tout: type",
                 .summary = "The values of keys in a table, or a default.",
                 .infer = inferFind,
                 .kernel = runFind,
                 .effect = Effect::Stateful});
    ops.addEach({"LookupTableSize", "LookupTableSizeV2"}, {.inputs = "table_handle: resource",
                                                           .outputs = "size: int64",
                                                           .summary = "The number of keys in a table.",
                                                           .infer = inferScalars,
                                                           .kernel = runSize,
                                                           .effect = Effect::Stateful});
    ops.addEach({"LookupTableInsert", "LookupTableInsertV2"},
                {.inputs = "table_handle: resource, keys: Tin, values: Tout",
                 .attributes = "Tin: type, Tout: type",
                 .summary = "Adds keys to a table, or gives them new values.",
                 .kernel = [](KernelContext& c) { modifyTable(c).insert(c.input(1), c.input(2)); },
                 .effect = Effect::Stateful});
    ops.add({.name = "LookupTableRemoveV2",
             .inputs = "table_handle: resource, keys: Tin",
             .attributes = "Tin: type",
             .summary = "Takes keys out of a table.",
             .kernel = [](KernelContext& c) { modifyTable(c).remove(c.input(1)); },
             .effect = Effect::Stateful});
    ops.addEach({"LookupTableImport", "LookupTableImportV2"},
                {.inputs = "table_handle: resource, keys: Tin, values: Tout",
                 .attributes = "Tin: type, Tout: type",
                 .summary = "Replaces a table's contents.",
                 .kernel = runImport,
                 .effect = Effect::Stateful});
    ops.addEach({"LookupTableExport", "LookupTableExportV2"}, {.inputs = "table_handle: resource",
                                                               .outputs = "keys: Tkeys, values: Tvalues",
                                                               .attributes = "Tkeys: type, Tvalues: type",
                                                               .summary = "All of a table's keys, and their values.",
                                                               .infer = inferExport,
                                                               .kernel = runExport,
                                                               .effect = Effect::Stateful});
}

}  // namespace tensorscope
