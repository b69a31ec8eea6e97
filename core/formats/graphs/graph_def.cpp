#include "core/formats/graphs/graph_def.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/graphs/nodes.h"
#include "core/graph/tensor_proto.h"
#include "core/graph/wire.h"
#include "core/ops/builtin_ops.h"

namespace tensorscope {
namespace {

using tensorflow::FunctionDef;

/// What the functions of one library need, whenever each is built.
struct LibrarySource {
    FileMessagePointer file;
    int producerVersion;
    const tensorflow::OpList& declaredOps;
    FunctionBytes functions = {};
};

std::string_view signatureBytes(std::string_view function) {
    return wireField(function, FunctionDef::kSignatureFieldNumber).bytes;
}

/// One output argument of a node, and where its tensors lie among all the node's outputs.
struct OutputRange {
    std::string name;
    int first = 0;
    int count = 0;
};
using OutputRanges = std::vector<OutputRange>;

void appendRange(OutputRanges& ranges, std::string_view name, Index count) {
    const int first = ranges.empty() ? 0 : ranges.back().first + ranges.back().count;
    require(count >= 0 && count <= std::numeric_limits<int>::max() - first, "it has {} outputs", count);
    ranges.push_back({std::string(name), first, static_cast<int>(count)});
}

OutputRanges rangesOfKnownOp(const Node& node) {
    OutputRanges ranges;
    for (const Argument& argument : node.op->outputArguments) {
        appendRange(ranges, argument.name, node.lengthOf(argument));
    }
    return ranges;
}

Index declaredLength(const Node& node, const tensorflow::OpDef& op, const tensorflow::OpDef::ArgDef& argument) {
    const bool isTypeList = argument.number_attr().empty();
    const std::string& attribute = isTypeList ? argument.type_list_attr() : argument.number_attr();
    if (attribute.empty()) {
        return 1;
    }
    const auto declared = std::ranges::find(op.attr(), attribute, &tensorflow::OpDef::AttrDef::name);
    if (node.findAttribute(attribute) == nullptr && declared != op.attr().end()) {
        return isTypeList ? declared->default_value().list().type_size() : declared->default_value().i();
    }
    return isTypeList ? std::ssize(node.types(attribute)) : node.integer(attribute);
}

OutputRanges rangesOfDeclaredOp(const Node& node, const tensorflow::OpDef& op) {
    OutputRanges ranges;
    for (const auto& argument : op.output_arg()) {
        appendRange(ranges, argument.name(), declaredLength(node, op, argument));
    }
    return ranges;
}

class FunctionReader {
public:
    FunctionReader(const LibrarySource& source, std::shared_ptr<const FunctionDef> proto)
        : source_(source),
          proto_(std::move(proto)),
          context_{proto_, source.file->path(), source.producerVersion, source.functions},
          argumentNames_(proto_->signature().input_arg_size()),
          nodeNames_(proto_->signature().input_arg_size() + proto_->node_def_size()) {}

    Function read() {
        const int argumentCount = proto_->signature().input_arg_size();
        addNodes();
        for (NodeId id = argumentCount; const tensorflow::NodeDef& node : proto_->node_def()) {
            connectInputs(nodes_[id++], node, nodeNames_, [&](std::string_view name) { return findTensor(name); });
        }
        Function function{proto_->signature().name(), nullptr, argumentCount, results(), controlResults()};
        function.body = std::make_shared<const Graph>(std::move(nodes_));
        return function;
    }

    /// Reads a template, with the given values or else the defaults in place of its placeholders.
    Function instantiate(const Attributes& given) {
        for (const auto* arguments : {&proto_->signature().input_arg(), &proto_->signature().output_arg()}) {
            for (const auto& argument : *arguments) {
                require(argument.number_attr().empty() && argument.type_list_attr().empty(),
                        "its argument '{}' is a list, which is not supported", printable(argument.name()));
            }
        }
        std::vector<Attribute> bindings;
        for (const auto& declared : proto_->signature().attr()) {
            const AttributeValue* value = given.find(declared.name());
            require(value != nullptr || declared.has_default_value(), "its caller gives no value for '{}'",
                    printable(declared.name()));
            bindings.push_back(
                {declared.name(), value != nullptr ? *value : attributeFromProto(declared.default_value(), context_)});
        }
        context_.bindings = std::move(bindings);
        return read();
    }

private:
    void addNodes() {
        const auto& arguments = proto_->signature().input_arg();
        nodes_.reserve(arguments.size() + proto_->node_def_size());
        for (NodeId id = arguments.size(); const tensorflow::NodeDef& node : proto_->node_def()) {
            nodeNames_.add(node.name(), id++);
        }
        for (const auto& argument : arguments) {
            addArgument(argument);
        }
        for (const tensorflow::NodeDef& node : proto_->node_def()) {
            nodes_.push_back(nodeFromProto(node, context_));
        }
        outputRanges_.resize(nodes_.size());
    }

    /// A node may have the name of an argument, since an input's spelling tells them apart.
    void addArgument(const tensorflow::OpDef::ArgDef& argument) {
        const auto id = static_cast<NodeId>(nodes_.size());
        const bool isTaken = nodeNames_.find(argument.name()) != noNode;
        const auto* bound = std::get_if<DType>(context_.bindings.find(argument.type_attr()));
        argumentNames_.add(argument.name(), id);
        nodeNames_.add(argument.name(), id);
        nodes_.push_back({.name = isTaken ? argument.name() + "/_argument" : argument.name(),
                          .opName = "_Arg",
                          .op = builtinOps().find("_Arg"),
                          .attributes = {{"T", bound != nullptr ? *bound : dtypeFromProto(argument.type())}}});
    }

    std::vector<Output> results() {
        std::unordered_map<std::string_view, std::string_view> returned;
        for (const tensorflow::StringEntry& entry : proto_->ret()) {
            returned[entry.key()] = entry.value();
        }
        std::vector<Output> results;
        for (const auto& output : proto_->signature().output_arg()) {
            if (results.emplace_back(findTensor(returned[output.name()])).node == noNode) {
                fail("its result '{}' is '{}', which does not exist", printable(output.name()),
                     printable(returned[output.name()]));
            }
        }
        return results;
    }

    std::vector<NodeId> controlResults() const {
        std::vector<NodeId> ids;
        for (const tensorflow::StringEntry& entry : proto_->control_ret()) {
            if (ids.emplace_back(nodeNames_.find(entry.value())) == noNode) {
                fail("it must run the node '{}', which does not exist", printable(entry.value()));
            }
        }
        std::ranges::sort(ids);
        return ids;
    }

    /// The name is an argument's, `node:output`, or `node:output:index`, where the index counts within that output.
    Output findTensor(std::string_view name) {
        const std::size_t colon = name.find(':');
        if (colon == std::string_view::npos) {
            return {argumentNames_.find(name)};
        }
        const NodeId id = nodeNames_.find(name.substr(0, colon));
        if (id == noNode) {
            return {};
        }
        const auto [output, index] = parseTensorName(name.substr(colon + 1));
        const OutputRange* range = findRange(id, output, index);
        return range != nullptr && index < range->count ? Output{id, range->first + index} : Output{};
    }

    const OutputRange* findRange(NodeId id, std::string_view output, int index) {
        NodeOutputs& outputs = outputRanges_[id];
        if (outputs.ranges.empty()) {
            outputs.ranges = declaredRanges(nodes_[id]);
            outputs.isGuessed = outputs.ranges.empty();
        }
        auto range = std::ranges::find(outputs.ranges, output, &OutputRange::name);
        if (range == outputs.ranges.end() && outputs.isGuessed && outputs.ranges.size() < mostGuessedOutputs) {
            appendRange(outputs.ranges, output, 1);
            range = outputs.ranges.end() - 1;
        }
        if (range == outputs.ranges.end()) {
            return nullptr;
        }
        if (outputs.isGuessed && index < mostGuessedOutputs) {
            range->count = std::max(range->count, index + 1);
        }
        return &*range;
    }

    /// Empty if neither we nor the file know the op, or the node's attributes are wrong. Such a node cannot run,
    /// so its outputs are simply numbered as they are met.
    OutputRanges declaredRanges(const Node& node) const try {
        if (node.op != nullptr) {
            return rangesOfKnownOp(node);
        }
        if (const auto callee = source_.functions.find(node.opName); callee != source_.functions.end()) {
            tensorflow::OpDef signature;
            return parseQuietly(signatureBytes(callee->second), signature) ? rangesOfDeclaredOp(node, signature)
                                                                           : OutputRanges();
        }
        const auto& ops = source_.declaredOps.op();
        const auto op = std::ranges::find(ops, node.opName, &tensorflow::OpDef::name);
        return op == ops.end() ? OutputRanges() : rangesOfDeclaredOp(node, *op);
    } catch (const Error&) {
        return {};
    }

    struct NodeOutputs {
        OutputRanges ranges;
        bool isGuessed = false;
    };
    static constexpr int mostGuessedOutputs = 1 << 12;

    const LibrarySource& source_;
    std::shared_ptr<const FunctionDef> proto_;
    NodeContext context_;
    NodeNames argumentNames_;
    NodeNames nodeNames_;
    std::vector<Node> nodes_;
    std::vector<NodeOutputs> outputRanges_;
};

Function readFunction(const std::shared_ptr<const LibrarySource>& source, std::string_view bytes,
                      const std::string& subject) {
    google::protobuf::ArenaOptions options;
    options.start_block_size = options.max_block_size = std::clamp<std::size_t>(bytes.size() * 2, 1 << 10, 1 << 16);
    const auto arena = std::make_shared<google::protobuf::Arena>(options);
    auto* proto = google::protobuf::Arena::CreateMessage<FunctionDef>(arena.get());
    if (!parseQuietly(bytes, *proto)) {
        fail("it {}", describeDamage(bytes, *proto));
    }
    const std::shared_ptr<const FunctionDef> shared(arena, proto);
    Function function = FunctionReader(*source, shared).read();
    if (!proto->signature().attr().empty()) {
        function.instantiate = [source, shared, subject](const Attributes& given) {
            return withSubject(subject, [&] { return FunctionReader(*source, shared).instantiate(given); });
        };
    }
    return function;
}

}  // namespace

MetaGraph readGraphDef(const FileMessagePointer& file, const tensorflow::LazyGraph& proto,
                       const tensorflow::OpList& declaredOps) {
    const auto source = std::make_shared<LibrarySource>(LibrarySource{file, proto.versions().producer(), declaredOps});
    const auto library = std::make_shared<FunctionLibrary>();
    for (const std::string_view bytes : proto.library().function()) {
        const std::string_view name = wireField(signatureBytes(bytes), tensorflow::OpDef::kNameFieldNumber).bytes;
        if (source->functions.emplace(name, bytes).second) {
            library->add(std::string(name), [source, name, bytes] {
                const std::string subject = fmt::format("{}: function '{}'", source->file->path(), printable(name));
                return withSubject(subject, [&] { return readFunction(source, bytes, subject); });
            });
        }
    }
    MetaGraph metaGraph;
    metaGraph.graph = withSubject(file->path(), [&] {
        return graphFromProto(proto, {file, file->path(), source->producerVersion, source->functions});
    });
    metaGraph.library = library;
    metaGraph.producerVersion = source->producerVersion;
    return metaGraph;
}

}  // namespace tensorscope
