#include "tests/fuzz/harness/graph_mutation.h"

#include "core/base/error.h"
#include "core/graph/op_registry.h"
#include "core/graph/tensor_proto.h"
#include "core/kernels/cast.h"
#include "core/ops/builtin_ops.h"
#include "proto/model.pb.h"
#include "tests/fuzz/harness/targets.h"

#include <random>

namespace tensorscope::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using tensorflow::AttrValue;
using tensorflow::NodeDef;
using tensorflow::TensorProto;

constexpr Index mostValues = 4096;

class Mutator {
public:
    Mutator(tensorflow::MetaGraphDef& graph, unsigned seed, Callback<void(std::string&)> mutateBytes)
        : graph_(graph), random_(seed), mutateBytes_(mutateBytes) {}

    void mutate() {
        static constexpr std::array changes{
            &Mutator::changeElement,   &Mutator::changeElement,   &Mutator::changeElement,  &Mutator::changeShape,
            &Mutator::changeShape,     &Mutator::changeEachSize,  &Mutator::changeEachSize, &Mutator::changeEachDType,
            &Mutator::changeAttribute, &Mutator::changeAttribute, &Mutator::changeOp,       &Mutator::changeInput,
            &Mutator::changeField,     &Mutator::changeField};
        do {
            tolerate([&] { (this->*pick(changes))(); });
        } while (oneIn(3));
        for (NodeDef* node : all<NodeDef>()) {
            if (hasReshaped_ && node->op() == "Placeholder") {
                attribute(*node, "shape").mutable_shape()->set_unknown_rank(true);
            }
        }
    }

private:
    int below(Index count) {
        require(count > 0, "there is nothing to choose from");
        return static_cast<int>(random_() % count);
    }
    bool oneIn(int count) { return below(count) == 0; }
    template <class List>
    typename List::value_type pick(const List& list) {
        return list[below(std::ssize(list))];
    }

    Index integer() {
        const auto edge =
            static_cast<Index>(std::uint64_t{1} << pick(std::array{7, 8, 15, 16, 30, 31, 32, 40, 62, 63}));
        const auto nearEdge = static_cast<Index>((oneIn(3) ? -std::uint64_t(edge) : std::uint64_t(edge)) - below(2));
        return oneIn(3) ? nearEdge : oneIn(4) ? below(70) : below(9) - 3;
    }
    double real() {
        return pick(std::array<double, 10>{NAN, INFINITY, -INFINITY, 0, -0.5, 0.5, 1e-38, 3e38, -3e38, 1e10});
    }
    Index size() { return oneIn(3) ? 0 : oneIn(3) ? below(70) : oneIn(6) ? std::max<Index>(integer(), 0) : below(5); }
    tensorflow::DataType dtype() { return static_cast<tensorflow::DataType>(1 + below(tensorflow::DT_UINT64)); }

    static void collect(Message& message, std::vector<Message*>& found) {
        found.push_back(&message);
        const auto* reflection = message.GetReflection();
        std::vector<const FieldDescriptor*> fields;
        reflection->ListFields(message, &fields);
        for (const FieldDescriptor* field : fields) {
            if (field->message_type() != nullptr && !field->is_repeated()) {
                collect(*reflection->MutableMessage(&message, field), found);
            } else if (field->message_type() != nullptr) {
                for (int i = 0; i < reflection->FieldSize(message, field); ++i) {
                    collect(*reflection->MutableRepeatedMessage(&message, field, i), found);
                }
            }
        }
    }

    /// Those of the graph and of its functions.
    template <class T>
    std::vector<T*> all() {
        std::vector<T*> found;
        const auto add = [&](auto& nodes) {
            for (NodeDef& node : nodes) {
                if constexpr (std::is_same_v<T, NodeDef>) {
                    found.push_back(&node);
                } else {
                    for (auto& entry : *node.mutable_attr()) {
                        if (entry.value().has_tensor()) {
                            found.push_back(entry.mutable_value()->mutable_tensor());
                        }
                    }
                }
            }
        };
        add(*graph_.mutable_graph_def()->mutable_node());
        for (auto& function : *graph_.mutable_graph_def()->mutable_library()->mutable_function()) {
            add(*function.mutable_node_def());
        }
        return found;
    }

    NodeDef& computingNode() {
        std::vector<NodeDef*> nodes = all<NodeDef>();
        std::erase_if(nodes, [](const NodeDef* node) { return node->op() == "Const" || node->op() == "Placeholder"; });
        return *pick(nodes);
    }

    static AttrValue& attribute(NodeDef& node, std::string_view name) {
        for (auto& entry : *node.mutable_attr()) {
            if (entry.key() == name) {
                return *entry.mutable_value();
            }
        }
        auto& added = *node.add_attr();
        added.set_key(std::string(name));
        return *added.mutable_value();
    }

    static Tensor valuesOf(const TensorProto& proto) {
        require(shapeFromProto(proto.tensor_shape()).count() <= 4 * mostValues, "it is too large");
        return tensorFromProto(proto);
    }

    void reshape(TensorProto& proto, const Shape& shape) {
        require(shape.count() <= mostValues, "it is too large");
        const Tensor old = valuesOf(proto);
        Tensor made = Tensor::zeros(old.dtype(), shape);
        for (Index done = 0; old.count() > 0 && done < made.count(); done += old.count()) {
            copyElements(made, done, old, 0, std::min(old.count(), made.count() - done));
        }
        writeTensor(made, proto);
        hasReshaped_ = true;
    }

    void changeElement() {
        TensorProto& proto = *pick(all<TensorProto>());
        Tensor values = valuesOf(proto);
        const Index position = below(values.count());
        if (values.dtype() == DType::String) {
            mutateBytes_(values.mutableValues<std::string>()[position]);
        } else {
            const bool isReal = isFloating(values.dtype()) && !oneIn(3);
            const Tensor value =
                kernels::cast(isReal ? Tensor::scalar(real()) : Tensor::scalar(integer()), values.dtype());
            for (Index i = position, end = oneIn(4) ? values.count() : position + 1; i < end; ++i) {
                copyElements(values, i, value, 0, 1);
            }
        }
        writeTensor(values, proto);
    }

    void changeShape() {
        TensorProto& proto = *pick(all<TensorProto>());
        Shape shape = shapeFromProto(proto.tensor_shape());
        do {
            if (shape.rank() <= 0 || oneIn(5)) {
                shape.insert(below(shape.rank() + 1), size());
            } else {
                oneIn(5) ? shape.erase(below(shape.rank())) : shape.set(below(shape.rank()), size());
            }
        } while (oneIn(3));
        reshape(proto, shape);
    }

    /// Keeps the shapes in agreement with each other, and so gets past the checks.
    void changeEachSize() {
        const Shape some = shapeFromProto(pick(all<TensorProto>())->tensor_shape());
        const Index old = some[below(some.rank())];
        const Index wanted = size();
        for (TensorProto* proto : all<TensorProto>()) {
            const Shape shape = shapeFromProto(proto->tensor_shape());
            Indices sizes(shape.begin(), shape.end());
            std::ranges::replace(sizes, old, wanted);
            reshape(*proto, Shape(sizes));
        }
    }

    void changeEachDType() {
        const tensorflow::DataType old = pick(all<TensorProto>())->dtype();
        const tensorflow::DataType wanted = dtype();
        for (TensorProto* proto : all<TensorProto>()) {
            if (proto->dtype() == old &&
                !tolerate([&] { writeTensor(kernels::cast(valuesOf(*proto), dtypeFromProto(wanted)), *proto); })) {
                proto->set_dtype(wanted);
                proto->clear_tensor_content();
            }
        }
        for (NodeDef* node : all<NodeDef>()) {
            for (auto& entry : *node->mutable_attr()) {
                if (entry.value().type() == old) {
                    entry.mutable_value()->set_type(wanted);
                }
            }
        }
    }

    void changeValue(AttrValue& value, std::string_view kind) {
        if (kind == "int") {
            value.set_i(integer());
        } else if (kind == "float") {
            value.set_f(static_cast<float>(oneIn(2) ? real() : static_cast<double>(integer())));
        } else if (kind == "bool") {
            value.set_b(!value.b());
        } else if (kind == "type") {
            value.set_type(oneIn(2) ? dtype() : pick(all<TensorProto>())->dtype());
        } else if (kind == "string" && oneIn(2)) {
            value.set_s(pick(std::array{"", "SAME", "VALID", "EXPLICIT", "NHWC", "NCHW", "NCDHW"}));
        } else if (kind == "list(int)" && !oneIn(4)) {
            while (value.list().i().empty() || oneIn(8)) {
                value.mutable_list()->add_i(1);
            }
            value.mutable_list()->set_i(below(value.list().i_size()), integer());
        } else {
            changeFieldBelow(value);
        }
    }

    void changeAttribute() {
        NodeDef& node = computingNode();
        const Op* op = builtinOps().find(node.op());
        require(op != nullptr, "it has no known attributes");
        const AttributeDef chosen = pick(op->attributeDefs);
        changeValue(attribute(node, chosen.name), chosen.kind);
    }

    /// To a relative, which is near in the alphabet, or to any op. Inputs and attributes are made to suit it.
    void changeOp() {
        static const std::vector<const Op*> ops = builtinOps().all();
        NodeDef& node = computingNode();
        const Index position = std::ranges::find(ops, builtinOps().find(node.op())) - ops.begin();
        const Op& op =
            *ops[oneIn(2) ? below(std::ssize(ops)) : (position + std::ssize(ops) + below(7) - 3) % ops.size()];
        node.set_op(std::string(op.name));
        while (node.input_size() < std::ssize(op.inputArguments)) {
            node.add_input(pick(all<NodeDef>())->name());
        }
        if (std::ranges::all_of(op.inputArguments, &std::string_view::empty, &Argument::countAttribute)) {
            const int wanted = static_cast<int>(op.inputArguments.size());
            node.mutable_input()->DeleteSubrange(wanted, node.input_size() - wanted);
        }
        for (const AttributeDef& needed : op.attributeDefs) {
            if (!needed.byDefault && attribute(node, needed.name).value_case() == AttrValue::VALUE_NOT_SET) {
                changeValue(attribute(node, needed.name), needed.kind);
            }
        }
    }

    void changeInput() {
        NodeDef& node = computingNode();
        const NodeDef& other = *pick(all<NodeDef>());
        const std::string input = oneIn(2) && other.input_size() > 0
                                      ? pick(other.input())
                                      : fmt::format("{}{}", oneIn(8) ? "^" : "", other.name());
        *(oneIn(6) ? node.add_input() : node.mutable_input(below(node.input_size()))) = input;
    }

    void changeField() { changeFieldBelow(oneIn(2) ? static_cast<Message&>(computingNode()) : graph_); }

    void changeFieldBelow(Message& root) {
        std::vector<Message*> messages;
        collect(root, messages);
        Message& message = *pick(messages);
        const auto* reflection = message.GetReflection();
        std::vector<const FieldDescriptor*> fields;
        reflection->ListFields(message, &fields);
        const auto* descriptor = message.GetDescriptor();
        const FieldDescriptor* field =
            fields.empty() || oneIn(5) ? descriptor->field(below(descriptor->field_count())) : pick(fields);
        if (!field->is_repeated()) {
            return oneIn(6) ? reflection->ClearField(&message, field) : setField(message, field);
        }
        const int count = reflection->FieldSize(message, field);
        if (count > 0 && !oneIn(3)) {
            reflection->SwapElements(&message, field, below(count), count - 1);
            reflection->RemoveLast(&message, field);
        }
        if (field->message_type() != nullptr && reflection->FieldSize(message, field) > 0 && oneIn(2)) {
            const Message& twin =
                reflection->GetRepeatedMessage(message, field, below(reflection->FieldSize(message, field)));
            reflection->AddMessage(&message, field)->CopyFrom(twin);
        } else if (oneIn(2)) {
            setField(message, field);
        }
    }

    /// A repeated field gets one more value.
    void setField(Message& message, const FieldDescriptor* field) {
        using Reflection = google::protobuf::Reflection;
        const Reflection* reflection = message.GetReflection();
        const auto put = [&]<class T>(void (Reflection::*set)(Message*, const FieldDescriptor*, T) const,
                                      decltype(set) add, const auto& value) {
            (reflection->*(field->is_repeated() ? add : set))(&message, field, static_cast<T>(value));
        };
        switch (field->cpp_type()) {
            case FieldDescriptor::CPPTYPE_INT32:
                return put(&Reflection::SetInt32, &Reflection::AddInt32, integer());
            case FieldDescriptor::CPPTYPE_INT64:
                return put(&Reflection::SetInt64, &Reflection::AddInt64, integer());
            case FieldDescriptor::CPPTYPE_FLOAT:
                return put(&Reflection::SetFloat, &Reflection::AddFloat, real());
            case FieldDescriptor::CPPTYPE_BOOL:
                return put(&Reflection::SetBool, &Reflection::AddBool, oneIn(2));
            case FieldDescriptor::CPPTYPE_ENUM:
                return put(&Reflection::SetEnumValue, &Reflection::AddEnumValue, oneIn(8) ? integer() : Index{dtype()});
            case FieldDescriptor::CPPTYPE_STRING:
                return put(&Reflection::SetString, &Reflection::AddString, textFor(message, field));
            case FieldDescriptor::CPPTYPE_MESSAGE:
                field->is_repeated() ? reflection->AddMessage(&message, field)
                                     : reflection->MutableMessage(&message, field);
                return;
            default:
                return;
        }
    }

    std::string textFor(const Message& message, const FieldDescriptor* field) {
        const auto& functions = graph_.graph_def().library().function();
        if (!functions.empty() && message.GetDescriptor() == tensorflow::NameAttrList::descriptor()) {
            return functions[below(functions.size())].signature().name();
        }
        if (field->is_repeated() || oneIn(3)) {
            return pick(all<NodeDef>())->name();
        }
        std::string text = message.GetReflection()->GetString(message, field);
        mutateBytes_(text);
        return text;
    }

    tensorflow::MetaGraphDef& graph_;
    std::minstd_rand random_;
    Callback<void(std::string&)> mutateBytes_;
    /// Then the placeholders must take any shape.
    bool hasReshaped_ = false;
};

}  // namespace

std::optional<std::string> mutatedGraph(std::string_view input, unsigned seed,
                                        Callback<void(std::string&)> mutateBytes) {
    const google::protobuf::LogSilencer silencer;
    tensorflow::MetaGraphDef graph;
    if (!graph.ParseFromArray(input.data(), static_cast<int>(input.size())) || graph.graph_def().node().empty()) {
        return std::nullopt;
    }
    Mutator(graph, seed, mutateBytes).mutate();
    return graph.SerializeAsString();
}

}  // namespace tensorscope::fuzz
