#include "core/formats/graphs/meta_graph_def.h"

#include "core/base/input_file.h"
#include "core/base/paths.h"
#include "core/base/result.h"
#include "core/base/text.h"
#include "core/formats/checkpoint/tensor_roles.h"
#include "core/formats/graphs/graph_def.h"
#include "core/formats/graphs/nodes.h"
#include "core/formats/graphs/saved_model_folder.h"
#include "core/graph/tensor_proto.h"
#include "core/graph/wire.h"
#include "proto/checkpoint.pb.h"
#include "proto/model.pb.h"

namespace tensorscope {
namespace {

using tensorflow::CollectionDef;
using tensorflow::LazyMetaGraph;
using tensorflow::TensorInfo;

constexpr std::string_view initSignatureKey = "__saved_model_init_op";
constexpr std::string_view internalSignaturePrefix = "__saved_model_";

const CollectionDef& collectionNamed(const LazyMetaGraph& proto, std::string_view name) {
    const auto found = std::ranges::find(proto.collection_def(), name, &tensorflow::CollectionEntry::key);
    return found == proto.collection_def().end() ? CollectionDef::default_instance() : found->value();
}

void addTensors(std::vector<SignatureTensor>& tensors, const std::string& name, const TensorInfo& info,
                int producerVersion) {
    const DType dtype = dtypeFromProto(info.dtype());
    const bool saysNothing = info.tensor_shape().dim().empty() &&
                             (!info.has_tensor_shape() || producerVersion <= lastVersionWithoutScalarInputs);
    const Shape shape =
        saysNothing ? Shape::unknown() : tryShapeFromProto(info.tensor_shape()).value_or(Shape::unknown());
    if (info.has_coo_sparse()) {
        const TensorInfo::CooSparse& sparse = info.coo_sparse();
        const Index rank = shape.hasRank() ? shape.rank() : unknownSize;
        tensors.push_back({name + "/indices", sparse.indices_tensor_name(), DType::Int64, {unknownSize, rank}});
        tensors.push_back({name + "/values", sparse.values_tensor_name(), dtype, {unknownSize}});
        tensors.push_back({name + "/dense_shape", sparse.dense_shape_tensor_name(), DType::Int64, {rank}});
    } else if (info.has_composite_tensor()) {
        for (int position = 0; const TensorInfo& component : info.composite_tensor().components()) {
            addTensors(tensors, fmt::format("{}/{}", name, position++), component, producerVersion);
        }
    } else {
        tensors.push_back({name, info.name(), dtype, shape});
    }
}

std::vector<Signature> readSignatures(const LazyMetaGraph& proto) {
    const auto readTensors = [&](const auto& entries) {
        std::vector<SignatureTensor> tensors;
        for (const auto& entry : entries) {
            addTensors(tensors, entry.key(), entry.value(), proto.graph_def().versions().producer());
        }
        std::ranges::sort(tensors, {}, &SignatureTensor::name);
        return tensors;
    };
    std::vector<Signature> signatures;
    for (const tensorflow::SignatureEntry& entry : proto.signature_def()) {
        if (!entry.key().starts_with(internalSignaturePrefix)) {
            const tensorflow::SignatureDef& def = entry.value();
            signatures.push_back(
                {entry.key(), def.method_name(), readTensors(def.inputs()), readTensors(def.outputs())});
        }
    }
    std::ranges::sort(signatures, {}, &Signature::key);
    return signatures;
}

/// Gathers each variable once from the collections that list it.
class CollectionReader {
public:
    explicit CollectionReader(MetaGraph& target) : target_(target) {}

    void readAll(const LazyMetaGraph& proto) {
        // By name, as the order in a file is arbitrary; but `variables` first, as it has them in the order of creation.
        std::map<std::pair<bool, std::string_view>, const CollectionDef*> ordered;
        for (const tensorflow::CollectionEntry& entry : proto.collection_def()) {
            ordered[{entry.key() != "variables", entry.key()}] = &entry.value();
        }
        for (const auto& [key, collection] : ordered) {
            target_.collections.push_back({std::string(key.second), readEntries(key.second, *collection)});
        }
    }

private:
    std::vector<std::string> readEntries(std::string_view name, const CollectionDef& collection) {
        std::vector<std::string> entries(collection.node_list().value().begin(), collection.node_list().value().end());
        for (const std::string& bytes : collection.bytes_list().value()) {
            entries.push_back(readBytes(name, bytes));
        }
        for (const Index number : collection.int64_list().value()) {
            entries.push_back(fmt::to_string(number));
        }
        for (const float number : collection.float_list().value()) {
            entries.push_back(fmt::to_string(number));
        }
        for (const google::protobuf::Any& any : collection.any_list().value()) {
            entries.push_back(
                fmt::format("{}, {}", split(any.type_url(), '/').back(), byteCountText(std::ssize(any.value()))));
        }
        return entries;
    }

    std::string readBytes(std::string_view collection, const std::string& bytes) {
        tensorflow::VariableDef variable;
        if (!holdsVariables(collection) || !parseQuietly(bytes, variable) || variable.variable_name().empty()) {
            constexpr std::size_t longestShownText = 200;
            const bool isText = bytes.size() <= longestShownText && printable(bytes) == bytes;
            return isText ? bytes : byteCountText(std::ssize(bytes));
        }
        const auto [position, isNew] = positions_.emplace(variable.variable_name(), target_.variableDefs.size());
        if (isNew) {
            target_.variableDefs.push_back(variableDefFromProto(variable));
        }
        // Before TensorFlow 1.9, only the collection said so.
        target_.variableDefs[position->second].trainable |= collection == "trainable_variables";
        return variable.variable_name();
    }

    MetaGraph& target_;
    std::unordered_map<std::string, std::size_t> positions_;
};

std::vector<Asset> readAssets(const LazyMetaGraph& proto, const std::string& folder) {
    std::vector<Asset> assets;
    const auto add = [&](const tensorflow::AssetFileDef& asset) {
        const std::string path = assetPath(folder, asset.filename());
        assets.push_back({asset.tensor_info().name(), asset.filename(), path});
        if (liesWithin(path, folder)) {
            assets.back().file = attempt([&] { return std::make_shared<const InputFile>(path); }).value_or(nullptr);
        }
    };
    std::ranges::for_each(proto.asset_file_def(), add);
    // The entries of a SessionBundle, the SavedModel's forerunner, are the same on the wire.
    for (const std::string_view collection : {"saved_model_assets", "serving_assets"}) {
        for (const google::protobuf::Any& any : collectionNamed(proto, collection).any_list().value()) {
            if (tensorflow::AssetFileDef asset; proto.asset_file_def().empty() && parseQuietly(any.value(), asset)) {
                add(asset);
            }
        }
    }
    return assets;
}

std::vector<std::string> readInitOps(const LazyMetaGraph& proto) {
    std::vector<std::string> ops;
    const auto signature = std::ranges::find(proto.signature_def(), initSignatureKey, &tensorflow::SignatureEntry::key);
    if (signature != proto.signature_def().end() && !signature->value().outputs().empty()) {
        ops.push_back(signature->value().outputs(0).value().name());
    }
    for (const std::string_view name :
         {"saved_model_main_op", "legacy_init_op", "serving_init_op", "table_initializer"}) {
        if (ops.empty()) {
            const auto& listed = collectionNamed(proto, name).node_list().value();
            ops.assign(listed.begin(), listed.end());
        }
    }
    for (std::string& op : ops) {
        op.resize(parseTensorName(op).node.size());
    }
    return ops;
}

/// Object i of the SavedModel is object i of its checkpoint. The first knows what is trainable, the second the keys.
std::vector<std::string> readTrainableKeys(std::string_view objectGraph, const TensorStore* checkpoint) {
    using tensorflow::SavedObject;
    using tensorflow::TrackableObjectGraph;
    constexpr int nodesField = tensorflow::SavedObjectGraph::kNodesFieldNumber;
    constexpr int storedValuesField = TrackableObjectGraph::TrackableObject::kAttributesFieldNumber;
    constexpr int checkpointKeyField = TrackableObjectGraph::SerializedTensor::kCheckpointKeyFieldNumber;

    const StoredTensor* entry = checkpoint != nullptr ? checkpoint->find(objectGraphKey) : nullptr;
    if (entry == nullptr || objectGraph.empty()) {
        return {};
    }
    const std::string storedGraph = attempt([&] { return entry->source->read().only<std::string>(); }).value_or("");
    const std::vector<std::string_view> objects = wireFields(objectGraph, nodesField);
    const std::vector<std::string_view> storedObjects = wireFields(storedGraph, nodesField);
    std::vector<std::string> keys;
    for (std::size_t i = 0; i < std::min(objects.size(), storedObjects.size()); ++i) {
        const std::string_view variable = wireField(objects[i], SavedObject::kVariableFieldNumber).bytes;
        if (wireField(variable, SavedObject::Variable::kTrainableFieldNumber).value != 0) {
            for (const std::string_view value : wireFields(storedObjects[i], storedValuesField)) {
                keys.emplace_back(wireField(value, checkpointKeyField).bytes);
            }
        }
    }
    return keys;
}

}  // namespace

bool holdsVariables(std::string_view collection) {
    return collection.ends_with("variables") || collection == "global_step";
}

VariableDef variableDefFromProto(const tensorflow::VariableDef& proto) {
    std::optional<SaveSliceInfo> slice;
    if (proto.has_save_slice_info_def()) {
        const auto indices = [](const auto& list) { return Indices(list.begin(), list.end()); };
        const tensorflow::SaveSliceInfoDef& info = proto.save_slice_info_def();
        slice = {info.full_name(), indices(info.full_shape()), indices(info.var_offset()), indices(info.var_shape())};
    }
    return {.variableName = proto.variable_name(),
            .initialValueName = proto.initial_value_name(),
            .initializerName = proto.initializer_name(),
            .snapshotName = proto.snapshot_name(),
            .saveSliceInfo = std::move(slice),
            .isResource = proto.is_resource(),
            .trainable = proto.trainable(),
            .synchronization = proto.synchronization(),
            .aggregation = proto.aggregation()};
}

MetaGraph readMetaGraphDef(const FileMessagePointer& file, const LazyMetaGraph& proto, const Model& model) {
    const tensorflow::MetaInfoDef& info = proto.meta_info_def();
    MetaGraph metaGraph = readGraphDef(file, proto.graph_def(), info.stripped_op_list());
    metaGraph.tags.assign(info.tags().begin(), info.tags().end());
    metaGraph.signatures = readSignatures(proto);
    CollectionReader(metaGraph).readAll(proto);
    metaGraph.trainableKeys = readTrainableKeys(proto.object_graph_def(), model.stored.get());
    metaGraph.assets = readAssets(proto, model.folder);
    metaGraph.initOps = readInitOps(proto);
    metaGraph.restoreOp = parseTensorName(proto.saver_def().restore_op_name()).node;
    metaGraph.tensorflowVersion = info.tensorflow_version();
    return metaGraph;
}

}  // namespace tensorscope
