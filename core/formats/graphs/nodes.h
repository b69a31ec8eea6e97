#pragma once

#include "core/base/callback.h"
#include "core/graph/graph.h"
#include "proto/graph.pb.h"

#include <memory>
#include <unordered_map>

namespace tensorscope {

/// A library's FunctionDefs, still unparsed, by name.
using FunctionBytes = std::unordered_map<std::string_view, std::string_view>;

/// What the nodes of one graph or function have in common.
struct NodeContext {
    /// Keeps the NodeDefs alive for the constants, which stay in them.
    std::shared_ptr<const void> owner;
    std::string_view path;
    int producerVersion = 0;
    /// A function hides an op of the same name.
    const FunctionBytes& functions;
    /// The values of the placeholders, in an instance of a template.
    Attributes bindings = {};
};

/// The last version of TensorFlow's graphs in which an empty shape on an input means an unknown one.
inline constexpr int lastVersionWithoutScalarInputs = 21;

/// Finds nodes by name while their Graph is being made. It is one flat table, since the cache misses of a
/// std::unordered_map took a sixth of the time to open a large graph.
class NodeNames {
public:
    /// For up to `count` names.
    explicit NodeNames(std::size_t count);

    /// The name must outlive this. Of two equal ones, the first stays.
    void add(std::string_view name, NodeId id);
    /// noNode if there is none.
    NodeId find(std::string_view name) const { return slots_[positionOf(name)].id; }

private:
    struct Slot {
        const char* name = nullptr;
        std::uint32_t length = 0;
        NodeId id = noNode;
    };

    /// Where the name is, or else the free slot where it belongs.
    std::size_t positionOf(std::string_view name) const;

    std::vector<Slot> slots_;
};

/// Takes the name of a data input, and gives noNode if the graph lacks it.
using InputFinder = Callback<Output(std::string_view)>;

/// Everything but the inputs. No attribute makes it fail: what we cannot use becomes an OpaqueAttribute.
Node nodeFromProto(const tensorflow::NodeDef& proto, const NodeContext& context);
/// The same for one value.
AttributeValue attributeFromProto(const tensorflow::AttrValue& value, const NodeContext& context);
void connectInputs(Node& node, const tensorflow::NodeDef& proto, const NodeNames& names, InputFinder findTensor);

GraphPointer graphFromProto(const tensorflow::LazyGraph& proto, const NodeContext& context);

}  // namespace tensorscope
