#pragma once

#include "core/base/callback.h"
#include "core/graph/graph.h"
#include "proto/graph.pb.h"

#include <memory>
#include <memory_resource>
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
};

/// The last version of TensorFlow's graphs in which an empty shape on an input means an unknown one.
inline constexpr int lastVersionWithoutScalarInputs = 21;

/// Finds nodes by name while their Graph is being made. The names must outlive it.
class NodeNames {
public:
    explicit NodeNames(std::size_t count) { ids_.reserve(count); }

    void add(std::string_view name, NodeId id) { ids_.emplace(name, id); }
    /// noNode if there is none.
    NodeId find(std::string_view name) const;

private:
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_map<std::string_view, NodeId> ids_{&memory_};
};

/// Takes the name of a data input, and gives noNode if the graph lacks it.
using InputFinder = Callback<Output(std::string_view)>;

/// Everything but the inputs. No attribute makes it fail: what we cannot use becomes an OpaqueAttribute.
Node nodeFromProto(const tensorflow::NodeDef& proto, const NodeContext& context);
void connectInputs(Node& node, const tensorflow::NodeDef& proto, const NodeNames& names, InputFinder findTensor);

GraphPointer graphFromProto(const tensorflow::LazyGraph& proto, const NodeContext& context);

}  // namespace tensorscope
