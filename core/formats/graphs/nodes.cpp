#include "core/formats/graphs/nodes.h"

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/graph/tensor_proto.h"
#include "core/ops/builtin_ops.h"

#include <bit>

namespace tensorscope {
namespace {

using tensorflow::AttrValue;

template <class Element, class List, class Convert = std::identity>
AttributeValue listOf(const List& list, Convert convert = {}) {
    std::vector<Element> elements;
    elements.reserve(list.size());
    for (const auto& element : list) {
        elements.push_back(convert(element));
    }
    return elements;
}

/// Converts the attributes of one node.
class AttributeReader {
public:
    AttributeReader(const tensorflow::NodeDef& node, const NodeContext& context) : node_(node), context_(context) {}

    Attributes readAll(const google::protobuf::RepeatedPtrField<tensorflow::AttrEntry>& entries) const {
        std::vector<Attribute> attributes;
        attributes.reserve(entries.size());
        for (const tensorflow::AttrEntry& entry : entries) {
            attributes.push_back(
                {entry.key(), isLegacyUnknownShape(entry) ? Shape::unknown() : readOrDescribe(entry.value())});
        }
        return attributes;
    }

    AttributeValue readOrDescribe(const AttrValue& value) const {
        try {
            return read(value);
        } catch (const Error& error) {
            return OpaqueAttribute{error.what()};
        }
    }

private:
    bool isLegacyUnknownShape(const tensorflow::AttrEntry& entry) const {
        return entry.value().has_shape() && entry.value().shape().dim().empty() &&
               context_.producerVersion <= lastVersionWithoutScalarInputs && node_.op() == "Placeholder" &&
               entry.key() == "shape";
    }

    AttributeValue read(const AttrValue& value) const {
        switch (value.value_case()) {
            case AttrValue::kList:
                return readList(value.list());
            case AttrValue::kS:
                return value.s();
            case AttrValue::kI:
                return Index{value.i()};
            case AttrValue::kF:
                return value.f();
            case AttrValue::kB:
                return value.b();
            case AttrValue::kType:
                return dtypeFromProto(value.type());
            case AttrValue::kShape:
                return shapeFromProto(value.shape());
            case AttrValue::kTensor:
                return readTensor(value.tensor());
            case AttrValue::kFunc:
                return readFunction(value.func());
            case AttrValue::kPlaceholder:
                if (const AttributeValue* bound = context_.bindings.find(value.placeholder())) {
                    return *bound;
                }
                return OpaqueAttribute{"$" + printable(value.placeholder())};
            case AttrValue::VALUE_NOT_SET:
                break;
        }
        // TensorFlow lets an empty list be left out.
        return value.ByteSizeLong() == 0 ? AttributeValue(EmptyList{}) : OpaqueAttribute{"a value of an unknown kind"};
    }

    AttributeValue readList(const AttrValue::ListValue& list) const {
        if (!list.shape().empty()) {
            return listOf<Shape>(list.shape(), shapeFromProto);
        }
        if (!list.i().empty()) {
            return listOf<Index>(list.i());
        }
        if (!list.s().empty()) {
            return listOf<std::string>(list.s());
        }
        if (!list.type().empty()) {
            return listOf<DType>(list.type(), dtypeFromProto);
        }
        if (!list.f().empty()) {
            return listOf<float>(list.f());
        }
        if (!list.b().empty()) {
            return listOf<bool>(list.b());
        }
        if (!list.func().empty()) {
            return listOf<FunctionName>(list.func(), [&](const auto& function) { return readFunction(function); });
        }
        if (!list.tensor().empty()) {
            return listOf<TensorSourcePointer>(list.tensor(), [&](const auto& tensor) { return readTensor(tensor); });
        }
        return EmptyList{};
    }

    FunctionName readFunction(const tensorflow::NameAttrList& function) const {
        return {function.name(), function.attr().empty() ? Attributes() : readAll(function.attr())};
    }

    TensorSourcePointer readTensor(const tensorflow::TensorProto& tensor) const {
        return sourceOfProto({context_.owner, &tensor},
                             fmt::format("{}: constant '{}'", context_.path, printable(node_.name())));
    }

    const tensorflow::NodeDef& node_;
    const NodeContext& context_;
};

}  // namespace

NodeNames::NodeNames(std::size_t count) : slots_(std::bit_ceil(2 * count + 1)) {}

void NodeNames::add(std::string_view name, NodeId id) {
    if (Slot& slot = slots_[positionOf(name)]; slot.id == noNode) {
        slot = {name.data(), static_cast<std::uint32_t>(name.size()), id};
    }
}

std::size_t NodeNames::positionOf(std::string_view name) const {
    for (std::size_t position = std::hash<std::string_view>()(name);; ++position) {
        position &= slots_.size() - 1;
        const Slot& slot = slots_[position];
        if (slot.id == noNode || name == std::string_view(slot.name, slot.length)) {
            return position;
        }
    }
}

Node nodeFromProto(const tensorflow::NodeDef& proto, const NodeContext& context) {
    return {.name = proto.name(),
            .opName = proto.op(),
            .op = context.functions.contains(proto.op()) ? nullptr : findModelOp(proto.op()),
            .attributes = AttributeReader(proto, context).readAll(proto.attr()),
            .device = proto.device()};
}

AttributeValue attributeFromProto(const AttrValue& value, const NodeContext& context) {
    return AttributeReader(tensorflow::NodeDef::default_instance(), context).readOrDescribe(value);
}

void connectInputs(Node& node, const tensorflow::NodeDef& proto, const NodeNames& names, InputFinder findTensor) {
    node.inputs.reserve(proto.input_size());
    for (const std::string_view name : proto.input()) {
        if (!name.starts_with('^')) {
            Output& input = node.inputs.emplace_back(findTensor(name));
            if (input.node == noNode) {
                input.index = static_cast<int>(node.missingInputs.size());
                node.missingInputs.emplace_back(name);
            }
        } else if (const NodeId source = names.find(name.substr(1)); source != noNode) {
            node.controlInputs.push_back(source);
        } else {
            node.missingInputs.emplace_back(name);
        }
    }
}

GraphPointer graphFromProto(const tensorflow::LazyGraph& proto, const NodeContext& context) {
    requireMemory(proto.node_size() * Index{sizeof(Node)});
    NodeNames names(proto.node_size());
    for (NodeId id = 0; id < proto.node_size(); ++id) {
        names.add(proto.node(id).name(), id);
    }
    const auto findTensor = [&](std::string_view name) {
        const TensorName tensor = parseTensorName(name);
        return Output{names.find(tensor.node), tensor.index};
    };
    std::vector<Node> nodes(proto.node_size());
    constexpr Index nodeCost = 500;
    parallelFor(proto.node_size(), nodeCost, [&](Index begin, Index end) {
        for (auto id = static_cast<NodeId>(begin); id < end; ++id) {
            nodes[id] = nodeFromProto(proto.node(id), context);
            connectInputs(nodes[id], proto.node(id), names, findTensor);
        }
    });
    return std::make_shared<const Graph>(std::move(nodes));
}

}  // namespace tensorscope
