#include "core/formats/editing/attribute_writer.h"

#include "core/base/error.h"
#include "core/graph/tensor_proto.h"
#include "proto/graph.pb.h"

namespace tensorscope {
namespace {

using tensorflow::AttrEntry;
using tensorflow::AttrValue;

struct ValueWriter {
    AttrValue& target;

    void operator()(const OpaqueAttribute& value) const { fail("it cannot be written, being {}", value.text); }
    void operator()(Index value) const { target.set_i(value); }
    void operator()(float value) const { target.set_f(value); }
    void operator()(bool value) const { target.set_b(value); }
    void operator()(const std::string& value) const { target.set_s(value); }
    void operator()(DType value) const { target.set_type(static_cast<tensorflow::DataType>(value)); }
    void operator()(const Shape& value) const { writeShape(value, *target.mutable_shape()); }
    void operator()(const TensorSourcePointer& value) const { writeTensor(value->read(), *target.mutable_tensor()); }
    void operator()(const FunctionName& value) const { target.mutable_func()->set_name(value.name); }
    void operator()(EmptyList /*value*/) const { target.mutable_list(); }

    template <class Element>
    void operator()(const std::vector<Element>& values) const {
        AttrValue::ListValue& list = *target.mutable_list();
        for (const auto& value : values) {
            add(list, value);
        }
    }

    using List = AttrValue::ListValue;
    static void add(List& list, Index value) { list.add_i(value); }
    static void add(List& list, float value) { list.add_f(value); }
    static void add(List& list, bool value) { list.add_b(value); }
    static void add(List& list, const std::string& value) { list.add_s(value); }
    static void add(List& list, DType value) { list.add_type(static_cast<tensorflow::DataType>(value)); }
    static void add(List& list, const Shape& value) { writeShape(value, *list.add_shape()); }
    static void add(List& list, const TensorSourcePointer& value) { writeTensor(value->read(), *list.add_tensor()); }
    static void add(List& list, const FunctionName& value) { list.add_func()->set_name(value.name); }
};

int positionOf(const tensorflow::NodeDef& node, std::string_view name) {
    return static_cast<int>(std::ranges::find(node.attr(), name, &AttrEntry::key) - node.attr().begin());
}

}  // namespace

void writeAttribute(tensorflow::NodeDef& node, std::string_view name, const AttributeValue& value) {
    auto* entry = google::protobuf::Arena::CreateMessage<AttrEntry>(node.GetArena());
    entry->set_key(std::string(name));
    withSubject(fmt::format("attribute '{}' of '{}'", name, node.name()),
                [&] { std::visit(ValueWriter{*entry->mutable_value()}, value); });
    if (const int position = positionOf(node, name); position < node.attr_size()) {
        node.mutable_attr()->pointer_begin()[position] = entry;
    } else {
        node.mutable_attr()->UnsafeArenaAddAllocated(entry);
    }
}

void dropAttribute(tensorflow::NodeDef& node, std::string_view name) {
    if (const int position = positionOf(node, name); position < node.attr_size()) {
        node.mutable_attr()->UnsafeArenaExtractSubrange(position, 1, nullptr);
    }
}

}  // namespace tensorscope
