#include "core/formats/editing/derived_graph.h"

#include "core/base/error.h"
#include "core/formats/editing/attribute_writer.h"
#include "core/formats/editing/function_bytes.h"
#include "core/formats/editing/message_draft.h"
#include "core/formats/editing/name_changes.h"
#include "core/formats/graphs/graph_files.h"
#include "core/graph/tensor_proto.h"

namespace tensorscope {
namespace {

namespace pb = google::protobuf;
using tensorflow::FunctionDef;
using tensorflow::LazyGraph;
using tensorflow::NodeDef;

/// An attribute of these kinds holds more than a Node knows, or is too large to copy.
bool isSameOpaqueValue(const AttributeValue& value, const AttributeValue* original) {
    if (const auto* tensor = std::get_if<TensorSourcePointer>(&value)) {
        const auto* other = std::get_if<TensorSourcePointer>(original);
        return other != nullptr && *other == *tensor;
    }
    if (const auto* function = std::get_if<FunctionName>(&value)) {
        const auto* other = std::get_if<FunctionName>(original);
        return other != nullptr && other->name == function->name;
    }
    return std::holds_alternative<OpaqueAttribute>(value) && original != nullptr;
}

/// Turns `proto`, which was read as `original` or is empty, into `node` but for its inputs.
void rewriteNode(NodeDef& proto, const Node& original, const Node& node) {
    proto.set_name(node.name);
    proto.set_op(node.opName);
    proto.set_device(node.device);
    proto.clear_input();
    proto.clear_experimental_type();
    for (const Attribute& attribute : original.attributes.all()) {
        if (node.attributes.find(attribute.name) == nullptr) {
            dropAttribute(proto, attribute.name);
        }
    }
    for (const auto& [name, value] : node.attributes.all()) {
        if (!isSameOpaqueValue(value, original.attributes.find(name))) {
            writeAttribute(proto, name, value);
        }
    }
}

class VariantWriter {
public:
    VariantWriter(const FunctionVariant& variant, const Function& original, std::string_view bytes)
        : variant_(variant), body_(*variant.function.body), original_(original), proto_(parseFunction(bytes, arena_)) {
        for (NodeId id = original.argumentCount; const NodeDef& node : proto_.node_def()) {
            const std::vector<Output>& inputs = (*original.body)[id++].inputs;
            for (int i = 0; i < std::ssize(inputs); ++i) {
                spellings_[inputs[i]] = node.input(i);
            }
        }
    }

    std::string write() {
        tensorflow::OpDef& signature = *proto_.mutable_signature();
        signature.set_name(variant_.function.name);
        forgetArgumentNotes(proto_);  // they describe handles
        for (int i = 0; i < signature.input_arg_size(); ++i) {
            retype(*signature.mutable_input_arg(i), body_[i].type("T"));
        }
        for (int i = 0; i < signature.output_arg_size(); ++i) {
            retype(*signature.mutable_output_arg(i), variant_.resultTypes[i]);
            const Output result = variant_.function.results[i];
            if (body_[result.node].op != nullptr) {
                std::ranges::find(*proto_.mutable_ret(), signature.output_arg(i).name(), &tensorflow::StringEntry::key)
                    ->set_value(spell(result));
            }
        }
        for (NodeId id = original_.argumentCount; id < body_.size(); ++id) {
            writeNode(id);
        }
        return proto_.SerializeAsString();
    }

private:
    static void retype(tensorflow::OpDef::ArgDef& argument, DType dtype) {
        if (const auto type = static_cast<tensorflow::DataType>(dtype);
            dtype != DType::Invalid && type != argument.type()) {
            argument.set_type(type);
            argument.clear_handle_data();
            argument.clear_experimental_full_type();
        }
    }

    void writeNode(NodeId id) {
        const Node& node = body_[id];
        const bool isNew = id >= original_.body->size();
        NodeDef& target = isNew ? *proto_.add_node_def() : *proto_.mutable_node_def(id - original_.argumentCount);
        rewriteNode(target, isNew ? Node{} : (*original_.body)[id], node);
        for (const Output input : node.inputs) {
            target.add_input(spell(input));
        }
        for (const NodeId control : node.controlInputs) {
            target.add_input("^" + (control < original_.argumentCount ? spell({control, 0}) : body_[control].name));
        }
    }

    /// Within a function, a tensor is an argument's name or `node:output:index`.
    std::string spell(Output tensor) const {
        if (tensor.node < original_.argumentCount) {
            return proto_.signature().input_arg(tensor.node).name();
        }
        const Node& node = body_[tensor.node];
        if (node.op == nullptr) {
            return spellings_.at(tensor);
        }
        for (const Argument& argument : node.op->outputArguments) {
            if (tensor.index < node.lengthOf(argument)) {
                return fmt::format("{}:{}:{}", node.name, argument.name, tensor.index);
            }
            tensor.index -= node.lengthOf(argument);
        }
        fail("{} lacks an output that is used", node.subject());
    }

    const FunctionVariant& variant_;
    const Graph& body_;
    const Function& original_;
    pb::Arena arena_;
    FunctionDef& proto_;
    std::map<Output, std::string> spellings_;
};

void writeLibrary(const LazyGraph& from, const FunctionLibrary& library, const Graph& graph,
                  std::span<const FunctionVariant> variants, LazyGraph& to) {
    std::map<std::string_view, std::string_view> bytesOf;
    for (const std::string_view bytes : from.library().function()) {
        bytesOf.emplace(functionNameIn(bytes), bytes);
    }
    std::map<std::string_view, const FunctionVariant*> variantOf;
    for (const FunctionVariant& variant : variants) {
        variantOf.emplace(variant.function.name, &variant);
    }
    NameSet written;
    std::vector<const Graph*> waiting{&graph};
    const auto add = [&](const std::string& name) {
        if (const auto found = variantOf.find(name); found != variantOf.end() && written.insert(name).second) {
            const FunctionVariant& variant = *found->second;
            to.mutable_library()->add_function(
                VariantWriter(variant, library.get(variant.original), bytesOf.at(variant.original)).write());
            waiting.push_back(variant.function.body.get());
        } else if (bytesOf.contains(name) && written.insert(name).second) {
            to.mutable_library()->add_function(std::string(bytesOf.at(name)));
            waiting.push_back(library.get(name).body.get());
        }
    };
    while (!waiting.empty()) {
        const Graph& caller = *waiting.back();
        waiting.pop_back();
        for (const Node& node : caller.nodes()) {
            add(node.opName);
            std::ranges::for_each(calledFunctions(node, library), add);
        }
    }
}

void writeTensors(std::span<const SignatureTensor> tensors,
                  pb::RepeatedPtrField<tensorflow::SignatureDef::TensorEntry>& entries) {
    for (const SignatureTensor& tensor : tensors) {
        auto& entry = *entries.Add();
        entry.set_key(tensor.name);
        entry.mutable_value()->set_name(tensor.tensorName);
        entry.mutable_value()->set_dtype(static_cast<tensorflow::DataType>(tensor.dtype));
        writeShape(tensor.shape, *entry.mutable_value()->mutable_tensor_shape());
    }
}

/// Gives the place for its graph.
LazyGraph& writeMetaGraph(const MetaGraphParts& parts, tensorflow::LazyMetaGraph& metaGraph) {
    tensorflow::SignatureEntry& signature = *metaGraph.add_signature_def();
    signature.set_key(parts.signature.key);
    signature.mutable_value()->set_method_name(parts.signature.method);
    writeTensors(parts.signature.inputs, *signature.mutable_value()->mutable_inputs());
    writeTensors(parts.signature.outputs, *signature.mutable_value()->mutable_outputs());
    if (parts.saver) {
        tensorflow::SaverDef& saver = *metaGraph.mutable_saver_def();
        saver.set_filename_tensor_name(parts.saver->fileName);
        saver.set_save_tensor_name(parts.saver->save);
        saver.set_restore_op_name(parts.saver->restore);
        saver.set_version(tensorflow::SaverDef::V2);
    }
    return *metaGraph.mutable_graph_def();
}

}  // namespace

Snapshot deriveGraph(const Model& model, const MetaGraph& source, const Graph& graph,
                     std::span<const FunctionVariant> variants, TensorStorePointer stored,
                     const MetaGraphParts* parts) {
    const FileMessagePointer base = messageOf(model);
    const LazyGraph& from = graphOf(*base, static_cast<int>(&source - model.metaGraphs.data()));
    const Format format = parts != nullptr ? Format::MetaGraph : Format::Graph;
    const auto message = std::make_shared<FileMessage>(base->path(), format, Encoding::Binary, base);
    pb::Message& root = message->mutableRoot();
    LazyGraph& to = parts != nullptr ? writeMetaGraph(*parts, dynamic_cast<tensorflow::LazyMetaGraph&>(root))
                                     : dynamic_cast<LazyGraph&>(root);
    *to.mutable_versions() = from.versions();
    for (NodeId id = 0; id < graph.size(); ++id) {
        const NodeId original = source.graph->find(graph[id].name);
        NodeDef& node =
            shallowCopy(original != noNode ? from.node(original) : NodeDef::default_instance(), to.GetArena());
        rewriteNode(node, original != noNode ? (*source.graph)[original] : Node{}, graph[id]);
        for (std::string& input : graph.inputNames(id)) {
            node.add_input(std::move(input));
        }
        to.mutable_node()->UnsafeArenaAddAllocated(&node);
    }
    writeLibrary(from, *source.library, graph, variants, to);

    auto derived = std::make_shared<Model>();
    derived->path = model.path;
    derived->format = format;
    derived->description = fmt::format("{} (binary)", message->kind().name);
    derived->folder = model.folder;
    derived->stored = std::move(stored);
    readMessage(*derived, message);
    return derived;
}

}  // namespace tensorscope
